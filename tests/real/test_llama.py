"""The official SDKs, through the gateway, to a real llama-server. Its model is tiny, so the questions are plain."""

from dataclasses import dataclass

import anthropic
import openai
import pytest

from tests.agent import APIS
from tests.real.llama import NEEDS, is_installed, llama_server

pytestmark = pytest.mark.llama

CONTEXT = 4096
REPLY_TOKENS = 24
FACTS = {"What is the name of the goat?": "Marzipan", "What is the name of the boat?": "Kestrel"}
GOAT, BOAT = FACTS
# Enough other lines that the gateway searches the file instead of sending it whole.
MEMORY = (
    "# Memory\n\n## Animals\n- The name of the goat is Marzipan.\n\n## Shelves\n"
    + "".join(f"- Shelf {n} in the cellar holds {n * 7} jars of plums from {1900 + n}.\n" for n in range(1, 120))
    + "\n## Harbour\n- The name of the boat is Kestrel.\n"
)


@dataclass
class Reply:
    text: str
    prompt_tokens: int
    cached_tokens: int


def ask_chat(url, messages, stream):
    options = {"model": "m", "messages": messages, "temperature": 0, "max_tokens": REPLY_TOKENS}
    with openai.OpenAI(base_url=f"{url}/v1", api_key="test-key", max_retries=0) as client:
        if stream:
            chunks = list(
                client.chat.completions.create(**options, stream=True, stream_options={"include_usage": True})
            )
            text = "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
            usage = chunks[-1].usage
        else:
            reply = client.chat.completions.create(**options)
            text, usage = reply.choices[0].message.content, reply.usage
    return Reply(text, usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens)


def ask_responses(url, messages, stream):
    turns = [{"type": "message"} | message for message in messages]
    options = {"model": "m", "input": turns, "temperature": 0, "max_output_tokens": REPLY_TOKENS, "store": False}
    with openai.OpenAI(base_url=f"{url}/v1", api_key="test-key", max_retries=0) as client:
        if stream:
            events = list(client.responses.create(**options, stream=True))
            text = "".join(event.delta for event in events if event.type == "response.output_text.delta")
            usage = events[-1].response.usage
        else:
            reply = client.responses.create(**options)
            text, usage = reply.output_text, reply.usage
    return Reply(text, usage.input_tokens, usage.input_tokens_details.cached_tokens)


def ask_messages(url, messages, stream):
    options = {"model": "m", "messages": messages, "max_tokens": REPLY_TOKENS, "extra_body": {"temperature": 0}}
    with anthropic.Anthropic(base_url=url, api_key="test-key", max_retries=0) as client:
        if stream:
            with client.messages.stream(**options) as events:
                reply = events.get_final_message()
        else:
            reply = client.messages.create(**options)
    cached = reply.usage.cache_read_input_tokens
    return Reply(reply.content[0].text, reply.usage.input_tokens + cached, cached)


def ask(api, url, *texts, stream=False):
    """`texts` are the user's and the assistant's by turns."""
    messages = [{"role": "assistant" if n % 2 else "user", "content": text} for n, text in enumerate(texts)]
    return {"chat": ask_chat, "responses": ask_responses, "messages": ask_messages}[api](url, messages, stream)


@pytest.fixture(scope="module")
def llama(need):
    need(is_installed(), NEEDS)
    with llama_server(CONTEXT) as server:
        yield server


@pytest.fixture
def start(serve, llama, tmp_path):
    (workspace := tmp_path / "notes").mkdir()
    (workspace / "MEMORY.md").write_text(MEMORY, encoding="utf-8")
    return lambda **settings: serve(workspace, settings, upstream=llama.url)


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("api", APIS)
def test_the_model_answers_from_memory(start, api, stream):
    reply = ask(api, start().url, GOAT, stream=stream)
    assert FACTS[GOAT] in reply.text
    assert reply.prompt_tokens < len(MEMORY.split()) / 3


@pytest.mark.parametrize("question", FACTS)
def test_without_the_gateway_the_model_does_not_know(llama, question):
    assert FACTS[question] not in ask("chat", llama.url, question).text


@pytest.mark.parametrize("api", APIS)
def test_the_server_finds_the_whole_earlier_prompt_in_its_cache_after_a_restart_too(start, api):
    gateway = start()
    first = ask(api, gateway.url, GOAT)
    second = ask(api, gateway.url, GOAT, first.text, BOAT, stream=True)
    gateway.stop()
    third = ask(api, start().url, GOAT, first.text, BOAT, second.text, "What is two plus two?")
    assert FACTS[BOAT] in second.text
    assert second.prompt_tokens > second.cached_tokens >= first.prompt_tokens
    assert third.prompt_tokens > third.cached_tokens >= second.prompt_tokens


def test_count_tokens_counts_what_is_then_sent(start, llama):
    def count(url):
        with anthropic.Anthropic(base_url=url, api_key="test-key") as client:
            return client.messages.count_tokens(model="m", messages=[{"role": "user", "content": GOAT}]).input_tokens

    url = start().url
    assert count(llama.url) < count(url) == ask("messages", url, GOAT).prompt_tokens


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("api", APIS)
def test_the_server_accepts_the_memory_tools(start, api, stream):
    assert FACTS[GOAT] in ask(api, start(memory={"mode": "both"}).url, GOAT, stream=stream).text
