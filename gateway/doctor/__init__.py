"""Runs the checks of `gateway doctor`. Each runs even if others fail."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from gateway.doctor import clients, memory, serving
from gateway.doctor.context import DoctorContext, Finding
from gateway.errors import GatewayError
from gateway.runtime.audit import scratch_database
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.setup.receipt import settings_files
from gateway.state import open_database


def examine(config: Path | None, flags: Mapping[str, object]) -> Iterator[tuple[str, Finding]]:
    """Yields each check's name and findings as soon as they are known.

    It examines the gateway that the flags describe, or else each one that `gateway setup` made, and then the agents.
    """
    is_described = config or flags["upstream"] or flags["workspace"]
    made_by_setup: list[Path | None] = [] if is_described else [*settings_files()]
    settings = Settings()
    for file in made_by_setup or [config]:
        try:
            settings = load_settings(file, **flags)
        except GatewayError as error:
            yield "settings", Finding("failed", str(error))
            yield from _named("vocabulary", serving.vocabulary())
            yield "the rest", Finding("skipped", "The other checks need settings that load.")
        else:
            yield "settings", Finding("ok", f"{file} is valid." if file else "No file: the defaults serve.")
            yield from _examine_gateway(settings, file)
    yield from _named("agents", clients.check_agents(settings.server.port))


def _examine_gateway(settings: Settings, file: Path | None) -> Iterator[tuple[str, Finding]]:
    with ExitStack() as opened:
        try:
            database = opened.enter_context(open_database(settings.state))
        except GatewayError as error:
            database = None
            yield "state", Finding("failed", f"{str(error).rstrip('.')}. Check --state, or `state` in the settings.")
        context = DoctorContext(settings, file, database, opened.enter_context(scratch_database()))
        yield from _named("state", serving.state(context))
        yield from _named("start-up", serving.start_up(context))
        yield from _named("upstream", serving.reachable(context))
        yield from _named("workspace", context.for_each_tenant(memory.notes))
        yield from _named("hooks", serving.hooks(context))
        yield from _named("vocabulary", serving.vocabulary())
        yield from _named("model", memory.model(context))
        yield from _named("core", context.for_each_tenant(memory.rules_sent))
        yield from _named("spans", serving.spans())
        yield from _named("clients", clients.recent_requests(context))
        yield from _named("bill", context.for_each_tenant(clients.bill))
        yield from _named("limits", clients.limits(context))


def _named(name: str, check: Iterable[Finding]) -> Iterator[tuple[str, Finding]]:
    """Runs a check, which is a generator, and turns its failure into one more finding."""
    try:
        for finding in check:
            yield name, finding
    except GatewayError as error:
        yield name, Finding("failed", str(error))
    except Exception as error:  # noqa: BLE001 (boundary: a check; the message is left out, as it may quote a key)
        yield name, Finding("failed", f"The check broke off with {type(error).__name__}. Please report this.")
