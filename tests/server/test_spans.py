import subprocess
import sys
from contextlib import closing

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from gateway.server.spans import is_wanted
from tests.agent import KEY_QUESTION, Agent, body
from tests.model import Model, Says

TRACE, PARENT = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"


@pytest.fixture
def collector(monkeypatch):
    with closing(Model()) as server:
        server.default = lambda handler: handler.answer(200, b"")
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.url.removesuffix("/v1"))
        monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "600000")  # so that only a shutdown sends
        yield server


def values(attributes):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in attributes}


def exported(gateway, collector):
    gateway.stop()
    assert [seen.path for seen in collector.seen] == ["/v1/traces"]
    (batch,) = ExportTraceServiceRequest.FromString(collector.last.raw).resource_spans
    return values(batch.resource.attributes), batch.scope_spans[0].spans


def test_a_span_follows_the_conventions_joins_its_parent_and_holds_no_text(collector, serve, sample, model):
    gateway = serve(sample)
    model.will(Says("In the teapot.", tokens=(1700, 12, 1200)))
    trace = gateway.trace(gateway.post(Agent().say(KEY_QUESTION), traceparent=f"00-{TRACE}-{PARENT}-01"))
    resource, (span,) = exported(gateway, collector)
    assert resource["service.name"] == "context-gateway"
    assert (span.name, span.kind) == ("chat m", span.SPAN_KIND_CLIENT)
    assert (span.trace_id.hex(), span.parent_span_id.hex()) == (TRACE, PARENT)
    assert (span.end_time_unix_nano - span.start_time_unix_nano) / 1e9 == pytest.approx(trace.seconds)
    expected = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "m",
        "gen_ai.usage.input_tokens": 1700,
        "gen_ai.usage.output_tokens": 12,
        "gen_ai.usage.cache_read.input_tokens": 1200,
        "server.port": model.server_port,
        "gateway.trace.id": trace.id,
    }
    assert expected.items() <= values(span.attributes).items()
    assert not [text for text in (b"bicycle", b"teapot", b"test-key") if text in collector.last.raw]


@pytest.mark.slow
def test_a_refusal_is_an_error_and_the_last_spans_leave_on_sigterm(collector, serve, model, monkeypatch):
    monkeypatch.setenv("OTEL_SERVICE_NAME", "home")
    gateway = serve(command=True)
    model.will(lambda handler: handler.answer(429, b"{}"))
    gateway.post(body("messages", "Hello", model="half\ud83d"), "messages")
    resource, (span,) = exported(gateway, collector)
    attributes = values(span.attributes)
    assert resource["service.name"] == "home"
    assert span.status.code == span.status.STATUS_CODE_ERROR
    assert (attributes["error.type"], attributes["gen_ai.provider.name"]) == ("429", "anthropic")
    assert "gen_ai.usage.input_tokens" not in attributes


def test_a_shadow_span_has_the_usage_of_what_was_really_sent(collector, serve, sample, model):
    gateway = serve(sample, {"server": {"shadow": True}})
    model.will(Says(tokens=(5000, 12, 0)))
    gateway.post(Agent().say(KEY_QUESTION))
    _, (span,) = exported(gateway, collector)
    assert values(span.attributes)["gen_ai.usage.input_tokens"] == 5000


def test_a_protocol_that_is_not_spoken_is_said_and_requests_are_served(collector, serve, monkeypatch, caplog):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
    serve().send(body("chat", "Hello"))
    assert "http/protobuf" in caplog.text


@pytest.mark.parametrize(
    ("environment", "wanted"),
    [
        ({}, False),
        ({"OTEL_SERVICE_NAME": "home", "OTEL_EXPORTER_OTLP_ENDPOINT": ""}, False),
        ({"OTEL_TRACES_EXPORTER": "OTLP"}, True),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "set"}, True),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "set", "OTEL_SDK_DISABLED": "True"}, False),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "set", "OTEL_TRACES_EXPORTER": "none"}, False),
    ],
)
def test_the_standard_variables_switch_spans_on_and_off(environment, wanted):
    assert is_wanted(environment) == wanted


@pytest.mark.slow
def test_the_server_loads_neither_opentelemetry_nor_the_inspector_unasked():
    code = "import sys, gateway.server.run; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "gateway.server.spans" in modules
    assert not {"opentelemetry", "jinja2", "gateway.server.inspector"} & set(modules)
