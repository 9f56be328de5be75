"""Checks that each client is well served: its requests come through, fit its profile, get memory and cost less."""

import datetime as dt
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from gateway.assemble.access import UNPARSED
from gateway.assemble.tracing import BY_CONTENT, NOT_CONTINUING
from gateway.billing.limits import SpendCounter, all_limits, banners
from gateway.billing.spending import weeks_loss
from gateway.doctor.context import DoctorContext, Finding
from gateway.errors import GatewayError
from gateway.language.sentences import counted
from gateway.setup.agents import AGENTS
from gateway.setup.editing import read_config
from gateway.setup.plan import SetupFlags, SetupPlan, make_plan
from gateway.setup.receipt import SetupReceipt, read_receipt
from gateway.setup.service import Port, find_service
from gateway.state import Database, open_database
from gateway.state.locations import DEFAULT_TENANT, settings_by_tenant, tenant_row_key
from gateway.state.trace import Trace
from gateway.state.traces import Traces, tenants_with_totals

# An agent goes on writing its files for a while after the model's last reply.
_AFTER_REPLY_SECONDS = 600

RECENT = 200
ENOUGH_SEARCHES = 20
"""This many questions in a row are unlikely to be all unrelated to memory."""
_MAX_WARNINGS = 3
_DRIFT = (BY_CONTENT, NOT_CONTINUING)


def check_agents(port: int) -> Iterator[Finding]:
    """Checks each installed agent. One that was not set up passes if its config mentions the gateway's `port`."""
    for name, kind in AGENTS.items():
        try:
            if receipt := read_receipt(name):
                findings = list(_check_wiring(receipt, make_plan(name, SetupFlags())))
            elif kind.config_path().exists() and f":{port}".encode() not in read_config(kind.config_path()).data:
                findings = [Finding("warning", f"It bypasses the gateway. Run `gateway setup {name}`.")]
            else:
                continue
        except GatewayError as error:
            findings = [Finding("failed", str(error))]
        yield from (Finding(finding.verdict, f"{kind.title}: {finding.message}") for finding in findings)


def _check_wiring(receipt: SetupReceipt, plan: SetupPlan) -> Iterator[Finding]:
    again = f"Run `gateway setup {receipt.agent}` again."
    text = "".join(file.now.text for file in plan.files)
    bypassing = [name for name, url in plan.wiring.addresses.items() if url not in text]
    is_current = all(file.wanted.data == file.now.data for file in plan.files)
    if bypassing:
        yield Finding("failed", f"Its config sends {', '.join(bypassing)} past the gateway. {again}")
    elif not is_current:
        yield Finding("warning", f"Its models or providers changed since setup, and the wiring has not. {again}")
    elif plan.wiring.routed:
        yield Finding("ok", f"Its config sends {', '.join(plan.wiring.routed)} through the gateway.")
    for name, reason in plan.wiring.direct.items():
        yield Finding("skipped" if plan.wiring.routed else "warning", f"{name} goes direct: {reason}.")
    if plan.settings_file.data != read_config(plan.settings_file.path).data and not bypassing:
        yield Finding(
            "warning", f"{receipt.settings} is missing, or behind its providers, owners or workspaces. {again}"
        )
    if any(not file.exists() for file in plan.wiring.own_files) and is_current:
        yield Finding("failed", f"A script or plugin that setup wrote for it is gone. {again}")
    yield from _check_server(receipt, plan.port)
    yield from _check_traffic(receipt, plan)


def _check_server(receipt: SetupReceipt, port: Port) -> Iterator[Finding]:
    address = port.address
    service = find_service(receipt.agent) if receipt.service_file else None
    start = f"See `{service.logs}`." if service else f"Start it: gateway serve --config {receipt.settings}"
    match port.ask(receipt):
        case "ours":
            yield Finding("ok", f"The gateway answers at {address}, and knows its providers.")
        case "nothing":
            yield Finding("failed", f"Nothing answers at {address}. {start}")
        case "stale":
            yield Finding("failed", f"The gateway at {address} lacks one of its providers. Restart the gateway.")
        case "other":
            remedy = f"Stop that, or run `gateway setup {receipt.agent} --port N`."
            yield Finding("failed", f"Another program or gateway answers at {address}, and gets its keys. {remedy}")
    if receipt.service_file and not (Path(receipt.service_file).exists() and service and service.is_running()):
        yield Finding("warning", f"The service is not running. `gateway setup {receipt.agent}` starts it.")


def _check_traffic(receipt: SetupReceipt, plan: SetupPlan) -> Iterator[Finding]:
    """Notices an agent that has had a conversation which the gateway never saw, whatever its config says."""
    traces: list[Trace] = []
    with open_database(plan.settings.state) as database:
        for tenant, settings in settings_by_tenant(plan.settings).items():
            traces += Traces(database, tenant_row_key(database, tenant, settings.workspace)).newest(1)
    seen = max((trace.created + trace.seconds for trace in traces), default=0)
    active = max((file.stat().st_mtime for file in plan.agent.conversation_files()), default=0)
    if active > (seen + _AFTER_REPLY_SECONDS if seen > receipt.created else receipt.created):
        since = f"since {_clock(seen)}" if seen > receipt.created else "since setup"
        causes = "It may be on a direct provider, or still have its old config."
        message = f"It was active at {_clock(active)}, but the gateway has seen no request {since}. {causes}"
        yield Finding("warning", f"{message} {AGENTS[receipt.agent].restart} Send it a message, and run this again.")
    elif seen > receipt.created:
        yield Finding("ok", f"Its last request came through at {_clock(seen)}.")
    else:
        yield Finding("skipped", "It has sent nothing since setup. Send it a message, and run this again.")


def _clock(seconds: float) -> str:
    return f"{dt.datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"


def bill(context: DoctorContext, tenant: str) -> Iterator[Finding]:
    if (database := context.database) is None:
        return
    row_key = tenant_row_key(database, tenant, context.folders[tenant])
    if loss := weeks_loss(database, row_key, context.settings, time.time()):
        yield Finding("warning" if loss.is_open else "ok", f"{loss.headline} {loss.advice}")


def limits(context: DoctorContext) -> Iterator[Finding]:
    """Names each limit that is near, reached or lifted, since a refused turn looks like a fault of the agent."""
    if context.database is None:
        return
    measured = SpendCounter(context.database).measure(all_limits(context.settings))
    for headline, detail in banners(measured, DEFAULT_TENANT, context.settings.limits.scheduled_share):
        yield Finding("warning", f"{headline} {detail}")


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
