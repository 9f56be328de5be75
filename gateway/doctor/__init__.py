"""Runs the checks of `gateway doctor`. Each runs even if others fail."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from gateway.doctor import clients, memory, serving
from gateway.doctor import memory as core
from gateway.doctor import serving as upstream
from gateway.doctor.context import DoctorContext, Finding
from gateway.errors import GatewayError
from gateway.runtime.process import Launch
from gateway.state import open_database

Check = Callable[[], Iterable[Finding]]


def examine(launch: Launch) -> Iterator[tuple[str, Finding]]:
    """Yields each check's name and findings as soon as they are known."""
    try:
        settings = launch.settings()
    except GatewayError as error:
        yield "settings", Finding("failed", str(error))
        yield from _run("vocabulary", serving.vocabulary)
        yield "the rest", Finding("skipped", "The other checks need settings that load.")
        return
    yield "settings", Finding("ok", f"{launch.config} is valid." if launch.config else "No file: the defaults serve.")
    with ExitStack() as opened:
        scratch = opened.enter_context(open_database(Path(opened.enter_context(TemporaryDirectory()))))
        try:
            database = opened.enter_context(open_database(settings.state))
        except GatewayError as error:
            database = None
            yield "state", Finding("failed", f"{str(error).rstrip('.')}. Check --state, or `state` in the settings.")
        context = DoctorContext(settings, database, scratch)
        checks: dict[str, Callable[[DoctorContext], Iterable[Finding]]] = {
            "state": serving.state,
            "start-up": serving.start_up,
            "upstream": upstream.reachable,
            "workspace": memory.workspaces,
            "hooks": serving.hooks,
            "vocabulary": lambda _: serving.vocabulary(),
            "model": memory.model,
            "core": partial(core.rules_sent, config=launch.config),
            "spans": lambda _: serving.spans(),
            "clients": clients.recent_requests,
        }
        for name, check in checks.items():
            yield from _run(name, partial(check, context))


def _run(name: str, check: Check) -> Iterator[tuple[str, Finding]]:
    try:
        for finding in check():
            yield name, finding
    except GatewayError as error:
        yield name, Finding("failed", str(error))
    except Exception as error:  # noqa: BLE001 (boundary: a check; the message is left out, as it may quote a key)
        yield name, Finding("failed", f"The check broke off with {type(error).__name__}. Please report this.")
