"""Rows for requests that the gateway refuses, or that have not ended."""

from dataclasses import replace

from gateway.runtime import after_reply
from gateway.state.trace import WAITING
from tests.agent import body
from tests.rig import eventually


def test_a_flood_of_refusals_is_bounded_and_holds_no_key(serve, monkeypatch):
    monkeypatch.setattr(after_reply, "REFUSALS_A_MINUTE", 3)
    gateway, key = serve(), "sk-proj-" + "a1B2" * 10
    traces = gateway.runtime.config.tenants["default"].traces
    for _ in range(20):
        assert gateway.client.post(f"/providers/nowhere/{key}", params={"key": key}).status_code == 404
    eventually(lambda: len(traces.newest(50)) >= 3)
    gateway.runtime.after_reply.wait_for_recording()
    assert len(traces.newest(50)) <= 6  # the minute may have turned
    assert {trace.route for trace in traces.newest(50)} == {"POST /providers/nowhere/[redacted]"}


def test_a_waiting_trace_is_only_for_those_who_ask_and_never_replaces_the_final_one(serve):
    gateway = serve()
    traces, final = gateway.runtime.config.tenants["default"].traces, gateway.trace(gateway.post(body("chat", "Hi")))
    waiting = replace(final, id="f" * 24, outcome=WAITING, seconds=1)
    traces.add_waiting(replace(final, outcome=WAITING))
    traces.add_waiting(waiting)
    assert (traces.newest(5), traces.newest(5, waiting=True)) == ([final], [waiting, final])
