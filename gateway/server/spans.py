"""Exports one OpenTelemetry span for each request, by the GenAI conventions. Spans never hold a user's text."""

import logging
import os
from collections.abc import Mapping
from urllib.parse import urlsplit

from gateway.errors import SettingsError
from gateway.runtime.auth import Caller
from gateway.state.trace import Trace
from gateway.wire import ADAPTERS

log = logging.getLogger(__name__)

SERVICE = "context-gateway"
_ENDPOINTS = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")
_PROTOCOLS = ("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL")
_OPENAI_APIS = {"chat": "chat_completions", "responses": "responses"}
_NANOSECONDS = 1_000_000_000

Attributes = dict[str, str | int | float | bool]


def _first_set(environment: Mapping[str, str], *names: str) -> str:
    return next(filter(None, (environment.get(name, "").strip().lower() for name in names)), "")


def is_wanted(environment: Mapping[str, str]) -> bool:
    exporter = _first_set(environment, "OTEL_TRACES_EXPORTER")
    if exporter == "none" or _first_set(environment, "OTEL_SDK_DISABLED") == "true":
        return False
    return bool(exporter or _first_set(environment, *_ENDPOINTS))


def check_exporter(environment: Mapping[str, str]) -> None:
    """Raises `SettingsError` unless the spans that the environment asks for can be sent."""
    exporters = (_first_set(environment, "OTEL_TRACES_EXPORTER") or "otlp").replace(",", " ").split()
    if "otlp" not in exporters or _first_set(environment, *_PROTOCOLS) not in ("", "http/protobuf"):
        raise SettingsError(
            "Spans go out as OTLP over HTTP only. Set OTEL_TRACES_EXPORTER=otlp and "
            "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf, and use the collector's HTTP port (4318)."
        )
    try:
        import opentelemetry.exporter.otlp.proto.http.trace_exporter  # noqa: F401
    except ImportError as error:
        raise SettingsError("OTEL_* variables ask for spans, which need the `otel` extra: install it.") from error


def open_spans() -> "Spans | None":
    """Returns an exporter if OTEL_* variables ask for one.

    They may be meant for other programs, so errors only warn.
    """
    if not is_wanted(os.environ):
        return None
    try:
        check_exporter(os.environ)
        return Spans()
    except (SettingsError, ValueError) as error:
        log.warning("No spans are sent. %s", error)
        return None


class Spans:
    """Exports spans. The SDK reads the endpoint, headers, sampler and batch sizes from the environment."""

    def __init__(self) -> None:
        from opentelemetry import propagate, trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import OTELResourceDetector, Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        resource = Resource.create({"service.name": SERVICE}).merge(OTELResourceDetector().detect())
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("gateway")
        self._parent_in, self._kind, self._failed = propagate.extract, trace.SpanKind.CLIENT, trace.StatusCode.ERROR

    def observe(self, caller: Caller, trace: Trace) -> None:
        """Creates the span after the reply, with the request's real start and end times."""
        began, attributes = int(trace.created * _NANOSECONDS), _attributes(caller, trace)
        name = f"chat {attributes['gen_ai.request.model']}".strip()
        span = self._tracer.start_span(name, self._parent_in(caller.headers), self._kind, attributes, start_time=began)
        if "error.type" in attributes:
            span.set_status(self._failed)
        span.end(began + int(trace.seconds * _NANOSECONDS))

    def close(self) -> None:
        """Sends what is still waiting."""
        self._provider.shutdown()


def _attributes(caller: Caller, trace: Trace) -> Attributes:
    upstream = urlsplit(caller.destination(trace.model).url or "")
    known: dict[str, str | int | float | bool | None] = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": ADAPTERS[trace.api].vendor,
        # A lone surrogate would make the export of the whole batch fail.
        "gen_ai.request.model": trace.model.encode(errors="replace").decode(),
        "gen_ai.conversation.id": trace.conversation or None,
        "gen_ai.response.time_to_first_chunk": trace.first_byte_seconds,
        "openai.api.type": _OPENAI_APIS.get(trace.api),
        "server.address": upstream.hostname,
        "server.port": upstream.port or {"http": 80, "https": 443}.get(upstream.scheme),
        "error.type": _error_type(trace),
        "gateway.trace.id": trace.id,
        "gateway.tenant": caller.tenant.name,
        "gateway.prompt.kind": trace.kind,
        "gateway.bootstrap": trace.bootstrap,
        "gateway.tokens.before": trace.tokens_before,
        "gateway.tokens.after": trace.tokens_after,
        "gateway.snippets": len(trace.snippets),
        "gateway.shadow": trace.shadow,
    }
    return {name: value for name, value in known.items() if value is not None} | _usage(trace)


def _error_type(trace: Trace) -> str | None:
    if trace.outcome == "complete":
        return None
    return str(trace.status) if trace.status >= 400 else trace.outcome


def _usage(trace: Trace) -> Attributes:
    """Returns the usage that the provider reported. The conventions have no attribute for an estimate."""
    bill = trace.bill
    if not (bill and (bill.measured or bill.tokens_output)):
        return {}
    usage: Attributes = {
        "gen_ai.usage.input_tokens": bill.tokens_direct if trace.shadow else bill.tokens_sent,
        "gen_ai.usage.output_tokens": bill.tokens_output,
    }
    return usage | ({"gen_ai.usage.cache_read.input_tokens": bill.tokens_cached} if bill.measured else {})
