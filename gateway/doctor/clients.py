"""Looks in recent requests for a loss, and for clients that never receive memory or no longer fit their profile."""

import datetime as dt
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from gateway.assemble.access import UNPARSED
from gateway.assemble.tracing import BY_CONTENT, NOT_CONTINUING
from gateway.billing.spending import weeks_loss
from gateway.doctor.context import DoctorContext, Finding
from gateway.language.sentences import counted
from gateway.state import Database
from gateway.state.locations import DEFAULT_TENANT, tenant_row_key
from gateway.state.trace import Trace
from gateway.state.traces import Traces, tenants_with_totals

RECENT = 200
ENOUGH_SEARCHES = 20
"""This many questions in a row are unlikely to be all unrelated to memory."""
_MAX_WARNINGS = 3
_DRIFT = (BY_CONTENT, NOT_CONTINUING)


def bill(context: DoctorContext, tenant: str) -> Iterator[Finding]:
    if (database := context.database) is None:
        return
    row_key = tenant_row_key(database, tenant, context.folders[tenant])
    if loss := weeks_loss(database, row_key, context.settings, time.time()):
        yield Finding("warning" if loss.is_open else "ok", f"{loss.headline} {loss.advice}")


def recent_requests(context: DoctorContext) -> Iterator[Finding]:
    if context.database is None:
        yield Finding("skipped", "The traces are in the state, which cannot be opened.")
        return
    count, is_well = 0, True
    for tenant in context.folders:
        traces = _recent(context, context.database, tenant)
        count += len(traces)
        for finding in (*_unfound_files(traces), *_drift(traces), *_warnings(traces), *_never_injected(traces)):
            is_well = False
            yield Finding(finding.verdict, context.whose(tenant) + finding.message)
    if not count:
        yield Finding("skipped", "No request is traced yet. Send some through the gateway, and run this again.")
    elif is_well:
        yield Finding("ok", f"Nothing is amiss in the newest traces ({count:,}).")


def _recent(context: DoctorContext, database: Database, tenant: str) -> list[Trace]:
    """Returns recent traces, newest first. If no workspace is named, they cover all workspaces in this state."""
    owners = {tenant_row_key(database, tenant, context.folders[tenant])}
    if tenant == DEFAULT_TENANT and not context.settings.workspace:
        owners |= {name for name in tenants_with_totals(database) if name.startswith(f"{DEFAULT_TENANT}:")}
    traces = {trace.id: trace for owner in owners for trace in Traces(database, owner).newest(RECENT)}
    return sorted(traces.values(), key=lambda trace: trace.id, reverse=True)[:RECENT]


def _is_unparsed(trace: Trace) -> bool:
    return any(UNPARSED in warning for warning in trace.warnings)


def _unfound_files(traces: Sequence[Trace]) -> Iterator[Finding]:
    """Checks each client's requests since its files were last found, because an upgrade may change its layout."""
    missed: defaultdict[tuple[str, str], list[Trace]] = defaultdict(list)
    found = set()
    for trace in traces:
        client = (trace.client, trace.api)
        if trace.files_found:
            found.add(client)
        elif client not in found and (trace.files_suspected or _is_unparsed(trace)):
            missed[client].append(trace)
    for (name, api), misses in missed.items():
        who = name or f"A client of the {api} API"
        message = (
            f"{who} seems to embed bootstrap files, but they are never found: {_seen(misses)}. "
            f"Nothing was saved on their {sum(miss.tokens_before for miss in misses):,} tokens. "
            "Describe its layout under `clients` in the settings (docs/clients.md)."
        )
        # An unknown client's system prompt may mention MEMORY.md without embedding it.
        yield Finding("failed" if _is_unparsed(misses[0]) else "warning", message)


def _drift(traces: Sequence[Trace]) -> Iterator[Finding]:
    """Reports each kind of drift once for each client, in the words of its newest trace."""
    drifts: defaultdict[tuple[str, str], list[tuple[str, Trace]]] = defaultdict(list)
    for trace in traces:
        for warning in trace.warnings:
            if kind := next((kind for kind in _DRIFT if kind in warning), None):
                drifts[trace.client, kind].append((warning, trace))
    for seen in drifts.values():
        newest = seen[0][0]
        yield Finding("warning", f"{newest[0].upper()}{newest[1:]}: {_seen([trace for _, trace in seen])}.")


def _warnings(traces: Sequence[Trace]) -> Iterator[Finding]:
    warnings = (warning for trace in traces for warning in trace.warnings)
    counts = Counter(each for each in warnings if not any(kind in each for kind in (UNPARSED, *_DRIFT)))
    for warning, _ in counts.most_common(_MAX_WARNINGS):
        having = [trace for trace in traces if warning in trace.warnings]
        yield Finding("warning", f"{warning.rstrip('.')}: {_seen(having)}. Open it in the inspector.")


def _never_injected(traces: Sequence[Trace]) -> Iterator[Finding]:
    """Looks for a run of questions without snippets. It skips memory sent whole, and counts a tool loop once."""
    shortened = (trace for trace in traces if any(hook.changes for hook in trace.hooks) and trace.kind == "task")
    questions = {trace.entry for trace in shortened if trace.kind_reason != "a tool result"}
    if len(questions) >= ENOUGH_SEARCHES and not any(trace.snippets for trace in traces):
        fix = "Try one in the inspector's playground; lowering search.threshold injects more often."
        yield Finding("warning", f"None of the last {len(questions)} questions got a snippet. {fix}")


def _seen(traces: Sequence[Trace]) -> str:
    newest, count = traces[0], counted(len(traces), "request")
    return f"{count}, the last at {dt.datetime.fromtimestamp(newest.created):%Y-%m-%d %H:%M} (trace {newest.id})"
