import pytest

from gateway.wire import ADAPTERS, CHAT
from gateway.wire.rawjson import summed
from gateway.wire.replies import usage_for_client
from gateway.wire.request import Usage
from gateway.wire.sse import encode_event, read_events
from tests.agent import APIS
from tests.model import REPLIES, Says, stream_of

SAYS = Says("好的 done", [("read", {"path": "a"}), ("exec", {})], thinking="Let me see.", tokens=(900, 7, 600))


@pytest.mark.parametrize("api", APIS)
def test_a_stream_reads_the_same_as_the_whole_reply(api):
    replies = ADAPTERS[api].replies
    reply = replies.read(b"".join(stream_of(api, SAYS)), streamed=True)
    assert reply == replies.summary(REPLIES[api](SAYS))
    assert (reply.text, reply.reasoning, reply.usage) == ("好的 done", "Let me see.", Usage(900, 7, 600))
    assert ([call.name for call in reply.calls], reply.complete) == (["read", "exec"], True)


@pytest.mark.parametrize("api", APIS)
def test_a_stream_that_stops_early_is_not_complete(api):
    assert not ADAPTERS[api].replies.read(b"".join(stream_of(api, SAYS)[:4]), streamed=True).complete


def test_calls_without_indexes_keep_their_signatures_and_are_told_apart():
    def call(name):
        return {"id": name, "function": {"name": name, "arguments": "{}"}, "extra_content": {"signature": name}}

    deltas = [{"delta": {"tool_calls": [call(name)]}} for name in ("memory_search", "read")]
    stream = b"".join(encode_event({"choices": [c]}, named=False) for c in [*deltas, {"finish_reason": "stop"}])
    assert CHAT.replies.said(CHAT.replies.whole(stream, streamed=True))[0]["tool_calls"] == [
        call("memory_search"),
        call("read"),
    ]
    merger = CHAT.replies.merger({"memory_search"})
    shown = b"".join(merger.pass_on(event, event.json()) for event in read_events(stream))
    assert [each.name for each in CHAT.replies.read(shown, streamed=True).calls] == ["read"]


def test_the_client_is_told_the_last_input_and_everything_that_was_produced():
    def usage(sent, cached, made, thought):
        details = {"prompt_tokens_details": {"cached_tokens": cached}, "prompt_cache_miss_tokens": sent - cached}
        output = {"completion_tokens": made, "completion_tokens_details": {"reasoning_tokens": thought}}
        return {"prompt_tokens": sent, "total_tokens": sent + made + thought, "cost": made / 4} | details | output

    rounds = [{"usage": usage(900, 0, 7, 30)}, {}, {"usage": usage(950, 896, 5, 20)}]
    assert usage_for_client(rounds) == usage(950, 896, 12, 50)


def test_a_messages_stream_leaves_the_client_no_cache_count_of_its_first_round():
    replies, merger = ADAPTERS["messages"].replies, ADAPTERS["messages"].replies.merger({"hidden"})
    sent = b""
    for counts in ({"cache_creation_input_tokens": 800}, {"cache_read_input_tokens": 800}):
        opening = {"type": "message_start", "message": {"usage": {"input_tokens": 5, "output_tokens": 1} | counts}}
        ending = {"type": "message_delta", "delta": {}, "usage": {"output_tokens": 7}}
        stream = encode_event(opening, named=True) + encode_event(ending, named=True)
        sent += b"".join(merger.pass_on(event, event.json()) for event in read_events(stream))
        merger.next_round(replies.whole(stream, streamed=True), last=True)
    assert replies.read(sent, streamed=True).usage == Usage(805, 14, 800, 0)


def test_streamed_reasoning_of_two_types_under_one_index_goes_back_as_two_blocks():
    texts = [{"type": "reasoning.text", "index": 0, "text": text} for text in ("Let me ", "see.")]
    sealed = {"type": "reasoning.encrypted", "index": 0, "id": "call", "data": "c2ln"}
    events = [{"choices": [{"delta": {"reasoning_details": [detail]}}]} for detail in (*texts, sealed)]
    details = CHAT.replies.gathered(events)["choices"][0]["message"]["reasoning_details"]
    assert details == [texts[0] | {"text": "Let me see."}, sealed]


@pytest.mark.parametrize(
    ("api", "reply"),
    [
        ("chat", {"choices": [{"message": {"annotations": [{"type": "url_citation"}]}}]}),
        ("messages", {"content": [{"type": "web_fetch_tool_result"}]}),
        ("responses", {"output": [{"type": "mcp_call"}]}),
    ],
)
def test_a_tool_that_the_provider_ran_is_told_from_a_call_for_the_client(api, reply):
    replies = ADAPTERS[api].replies
    assert (replies.ran_providers_tool(reply), replies.ran_providers_tool(REPLIES[api](SAYS))) == (True, False)


def test_usage_is_summed_at_any_depth():
    first, second = (
        {"a": 1, "d": {"b": 2}, "tier": "x", "n": 5},
        {"a": 2, "d": {"b": 3, "c": 1}, "tier": "y", "n": None},
    )
    assert summed(first, second) == {"a": 3, "d": {"b": 5, "c": 1}, "tier": "y", "n": 5}


@pytest.mark.parametrize(
    ("fields", "cached", "written"),
    [
        ({"cached_tokens": 600}, 600, None),
        ({"prompt_cache_hit_tokens": 600, "prompt_tokens_details": None}, 600, None),
        ({"prompt_tokens_details": {"cached_tokens": 0, "cache_creation_input_tokens": 800}}, 0, 800),
        ({"prompt_tokens_details": {"cached_tokens": None}}, None, None),
    ],
    ids=["Kimi", "DeepSeek", "Qwen", "null"],
)
def test_each_providers_cache_counts_are_read(fields, cached, written):
    usage = {"prompt_tokens": 900, "completion_tokens": 7} | fields
    assert CHAT.replies.summary({"usage": usage}).usage == Usage(900, 7, cached, written)


def test_usage_inside_a_streamed_choice_is_read_merged_over_rounds_and_raised():
    usage = {"prompt_tokens": 900, "completion_tokens": 7, "cached_tokens": 600}
    chunk = {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop", "usage": usage}]}
    whole = CHAT.replies.gathered([chunk])
    assert CHAT.replies.summary(whole).usage == Usage(900, 7, 600)
    assert CHAT.replies.summary(CHAT.replies.with_more_input(chunk, 100)).usage.input == 1000
    merger, (event,) = CHAT.replies.merger({"hidden"}), read_events(encode_event(chunk, named=False))
    merger.next_round(whole, last=True)
    assert CHAT.replies.read(merger.pass_on(event, chunk), streamed=True).usage == Usage(900, 14, 600)
