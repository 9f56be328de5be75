"""Exports Prometheus metrics. Request series are labelled by tenant, and a tenant sees only its own."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from gateway import tokens
from gateway.billing.limits import all_limits
from gateway.runtime.auth import Caller
from gateway.runtime.process import Runtime
from gateway.state.locations import DEFAULT_TENANT
from gateway.state.trace import Bill, Trace

MAX_MODELS = 50
"""This limits each tenant's `model` labels, because clients choose the names and a series never goes away."""
_SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_REPLY_SECONDS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300)
_ASSEMBLY_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


@contextmanager
def shared_between_workers() -> Iterator[None]:
    """Makes processes started inside the block share a metrics folder, so that a scrape of any one sums them all."""
    with tempfile.TemporaryDirectory(prefix="gateway-metrics-") as folder:
        os.environ[_SHARED_FOLDER] = folder
        try:
            yield
        finally:
            del os.environ[_SHARED_FOLDER]


class Metrics:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._registry = CollectorRegistry()
        self._models: defaultdict[str, set[str]] = defaultdict(set)
        self._requests = self._counter("requests", "Requests.", "api", "model", "kind", "bootstrap", "outcome")
        self._input = self._counter("input_tokens", "Input tokens, direct and sent.", "model", "shadow", "side")
        self._cached = self._counter("cached_tokens", "Sent tokens that were read from the cache.", "model", "shadow")
        self._output = self._counter("output_tokens", "Output tokens, as the provider reports them.", "model")
        self._dollars = self._counter("input_dollars", "Input cost, with caching counted.", "model", "shadow", "side")
        self._snippets = self._counter("snippets", "Snippets injected.")
        self._recalls = self._counter("recalls", "Proactive recalls injected.")
        self._tools = self._counter("tool_calls", "Calls of the gateway's own memory tools.", "tool")
        self._blocked = self._counter("blocked_calls", "Tool calls that the overwrite guard blocked.")
        self._hooks = self._counter("hook_failures", "Hook runs whose edits were discarded.", "hook")
        self._warned = self._counter("warned_requests", "Requests whose trace has a warning.")
        self._unfound = self._counter("unfound_files_requests", "Requests that seem to embed files, of unknown layout.")
        self._assembly = self._histogram("assembly", "Time spent editing a request.", _ASSEMBLY_SECONDS)
        self._first_byte = self._histogram("first_byte", "Time to the reply's first byte.", _REPLY_SECONDS)
        self._whole = self._histogram("request", "Time to the reply's last byte.", _REPLY_SECONDS)

    def _counter(self, name: str, about: str, *labels: str) -> Counter:
        return Counter(f"gateway_{name}", about, ("tenant", *labels), registry=self._registry)

    def _histogram(self, name: str, about: str, buckets: tuple[float, ...]) -> Histogram:
        return Histogram(f"gateway_{name}_seconds", about, ("tenant",), registry=self._registry, buckets=buckets)

    def observe(self, caller: Caller, trace: Trace) -> None:
        tenant = caller.tenant.name
        model = self._model(tenant, trace)
        self._requests.labels(tenant, trace.api, model, trace.kind, trace.bootstrap, trace.outcome).inc()
        self._assembly.labels(tenant).observe(trace.assembly_seconds)
        self._whole.labels(tenant).observe(trace.seconds)
        if trace.first_byte_seconds is not None:
            self._first_byte.labels(tenant).observe(trace.first_byte_seconds)
        if trace.bill:
            self._observe_bill(tenant, model, str(trace.shadow).lower(), trace.bill)
        # These count from zero, so that an alert on their rate sees the first.
        self._warned.labels(tenant).inc(bool(trace.warnings))
        self._blocked.labels(tenant).inc(len(trace.blocked_calls))
        self._unfound.labels(tenant).inc(trace.files_suspected)
        if not trace.shadow:
            self._snippets.labels(tenant).inc(len(trace.snippets))
            self._recalls.labels(tenant).inc(bool(trace.recall and trace.recall.snippets))
        for hook in trace.hooks:
            self._hooks.labels(tenant, hook.name).inc(bool(hook.error))
        for tool in trace.tool_calls:
            self._tools.labels(tenant, tool).inc()

    def _observe_bill(self, tenant: str, model: str, shadow: str, bill: Bill) -> None:
        sides = (("direct", bill.tokens_direct, bill.dollars_direct), ("sent", bill.tokens_sent, bill.dollars_sent))
        for side, count, dollars in sides:
            self._input.labels(tenant, model, shadow, side).inc(max(0, count))
            self._dollars.labels(tenant, model, shadow, side).inc(max(0, dollars))
        self._cached.labels(tenant, model, shadow).inc(max(0, bill.tokens_cached))
        self._output.labels(tenant, model).inc(max(0, bill.tokens_output))

    def _model(self, tenant: str, trace: Trace) -> str:
        """Returns the `model` label. A name gets its own series only after the upstream has accepted it."""
        known = self._models[tenant]
        if trace.status == 200 and len(known) < MAX_MODELS and trace.model.isprintable():
            known.add(trace.model)
        return trace.model if trace.model in known else "other"

    def seen_by(self, caller: Caller) -> Collector:
        """Returns the metrics that a caller may see. The operator's access key sees every tenant. It blocks."""
        families = [*self._counted(), *self._gauges(caller)]
        for family in families:
            family.samples = [
                sample
                for sample in family.samples
                if caller.tenant.name in (DEFAULT_TENANT, sample.labels.get("tenant"))
                and not sample.name.endswith("_created")
            ]
        return _Collected(families)

    def _counted(self) -> list[Metric]:
        if _SHARED_FOLDER in os.environ:
            return list(MultiProcessCollector(None).collect())  # type: ignore[no-untyped-call]
        return list(self._registry.collect())

    def _gauges(self, caller: Caller) -> Iterator[Metric]:
        """Yields this worker's gauges. They hold for all workers, which have the same settings and index."""
        chunks = GaugeMetricFamily("gateway_memory_chunks", "Searchable pieces of memory.", labels=["tenant"])
        unread = GaugeMetricFamily("gateway_unreadable_files", "Memory files that cannot be read.", labels=["tenant"])
        for name, tenant in caller.config.tenants.items():
            if tenant.workspace:
                chunks.add_metric([name], tenant.workspace.corpus.size)
                unread.add_metric([name], len(tenant.workspace.problems))
        yield from (chunks, unread)
        limits = self._runtime.spend.measure(all_limits(caller.config.settings))
        for period in ("daily", "monthly"):
            about = f"How much of a {period} limit is spent."
            shares = GaugeMetricFamily(f"gateway_{period}_limit_share", about, labels=["tenant", "key"])
            for limit in limits:
                if limit.period == period:
                    key = limit.account.key[:8]
                    shares.add_metric([limit.holder if key else limit.id, key], limit.share)
            yield shares
        yield GaugeMetricFamily("gateway_ready", "1 once every index is built.", self._runtime.is_ready)
        yield GaugeMetricFamily("gateway_tokens_exact", "0 while token counts are estimates.", tokens.is_exact())
        is_stale = bool(self._runtime.reload_problem)
        yield GaugeMetricFamily("gateway_reload_failed", "1 while the settings on disk are refused.", is_stale)


class _Collected(Collector):
    def __init__(self, families: list[Metric]) -> None:
        self._families = families

    def collect(self) -> list[Metric]:
        return self._families
