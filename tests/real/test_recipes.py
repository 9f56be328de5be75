import asyncio
import json
import os
import sys
from urllib.parse import urlsplit

import pytest
import yaml
from mcp import Client, StdioServerParameters

from tests import rig
from tests.agent import KEY_LINE, KEY_QUESTION, body
from tests.model import Says, chat_reply
from tests.real.program import Program
from tests.real.recipes import recipe

KEYS = {"OPENAI_API_KEY": "test-key", "ANTHROPIC_API_KEY": "test-key"}
CONTAINER = {"host": "host.docker.internal:8787", "authorization": "Bearer the-gateway-key"}


def run_python(heading, url, home):
    return Program([sys.executable, "-c"], home, KEYS).run(recipe(heading, "python", url))


@pytest.mark.client
@pytest.mark.parametrize(("heading", "requests"), [("OpenAI SDK", 2), ("Anthropic SDK", 1)])
def test_an_sdk_recipe_gets_memory(serve, model, sample, tmp_path, heading, requests):
    model.default = Says("In the pantry.")
    assert run_python(heading, serve(sample).url, tmp_path) == "In the pantry.\n" * requests
    assert [KEY_LINE in seen.text for seen in model.seen] == [True] * requests


@pytest.mark.client
def test_the_mcp_recipe_searches_over_http(serve, sample, tmp_path):
    assert KEY_LINE in run_python("MCP", serve(sample).url, tmp_path)


@pytest.mark.client
def test_the_mcp_recipe_searches_over_standard_input(sample, tmp_path):
    entry = json.loads(recipe("MCP", "json"))["mcpServers"]["memory"]
    rig.write_settings(config := tmp_path / "gateway.yaml", {})
    arguments = ["-m", entry["command"], *(word.replace("/path/to/notes", str(sample)) for word in entry["args"])]
    environment = os.environ | {"GATEWAY_CONFIG": str(config)}

    async def search():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=environment)) as client:
            return await client.call_tool("memory_search", {"query": KEY_QUESTION})

    assert KEY_LINE in asyncio.run(search()).content[0].text


@pytest.mark.parametrize(
    ("heading", "name", "is_free"),
    [
        ("Ollama", "qwen3:8b", True),
        ("LM Studio", "openai/gpt-oss-20b", True),
        ("OpenRouter", "anthropic/claude-sonnet-5.5", False),
    ],
)
def test_an_upstream_recipe_gets_memory_at_a_known_price(serve, model, sample, heading, name, is_free):
    settings = yaml.safe_load(recipe(heading, "yaml"))
    base = urlsplit(settings["upstream"]["url"]).path
    settings["upstream"]["url"] = url = model.url.removesuffix("/v1") + base
    gateway = serve(sample, settings, upstream=url)
    model.will(lambda handler: handler.answer(200, json.dumps(chat_reply(Says()) | {"model": name}).encode()))
    seen = gateway.send(body("chat", KEY_QUESTION, model=name, session_id="7"))
    assert (seen.path, seen.body["session_id"], KEY_LINE in seen.text) == (f"{base}/chat/completions", "7", True)
    bill = gateway.trace(seen.reply).bill
    assert (bill.dollars_sent == 0, bill.assumed) == (is_free, False)


@pytest.fixture
def behind_a_chat_ui(serve, sample, monkeypatch):
    monkeypatch.setenv("GATEWAY_KEY", "the-gateway-key")
    monkeypatch.setenv("OPENAI_API_KEY", "the-provider-key")
    # The flag keeps the test on loopback, whatever address the recipe listens on.
    return serve(sample, yaml.safe_load(recipe("A chat UI in Docker", "yaml")), host="127.0.0.1")


@pytest.mark.parametrize(("user", "is_owner"), [("you@example.com", True), ("guest@example.com", False)])
def test_the_chat_ui_recipe_gives_memory_to_its_owner_alone(behind_a_chat_ui, user, is_owner):
    seen = behind_a_chat_ui.send(body("chat", KEY_QUESTION), x_openwebui_user_email=user, **CONTAINER)
    assert (KEY_LINE in seen.text) == is_owner
    assert seen.headers["authorization"] == "Bearer the-provider-key"


@pytest.mark.parametrize(("header", "status"), [({"authorization": "Bearer wrong"}, 401), ({"host": "other"}, 403)])
def test_the_chat_ui_recipe_refuses_another_key_or_host(behind_a_chat_ui, header, status):
    assert behind_a_chat_ui.post(body("chat", KEY_QUESTION), **CONTAINER | header).status_code == status
