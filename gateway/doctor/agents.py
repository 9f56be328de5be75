"""Checks for `gateway doctor` that each agent's requests really go through the gateway."""

import datetime as dt
from collections.abc import Iterator
from pathlib import Path

from gateway.doctor.context import Finding
from gateway.errors import GatewayError
from gateway.setup.agents import AGENTS
from gateway.setup.editing import read_config
from gateway.setup.plan import SetupFlags, SetupPlan, make_plan
from gateway.setup.receipt import SetupReceipt, read_receipt
from gateway.setup.service import Port, find_service
from gateway.state import open_database
from gateway.state.locations import settings_by_tenant, tenant_row_key
from gateway.state.trace import Trace
from gateway.state.traces import Traces

# An agent goes on writing its files for a while after the model's last reply.
_AFTER_REPLY_SECONDS = 600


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
