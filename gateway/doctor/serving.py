"""Checks of what the server itself needs."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from gateway import tokens
from gateway.cache import MEGABYTE
from gateway.doctor.context import DoctorContext
from gateway.doctor.finding import FOR_A_SERVICE, Finding
from gateway.resources import BUNDLED
from gateway.runtime.auth import Authenticator, Caller
from gateway.runtime.preview import preview
from gateway.server.telemetry.spans import check_exporter, is_wanted
from gateway.state.locations import DEFAULT_TENANT

_MIN_FREE = 200 * MEGABYTE
_VOCABULARY_SECONDS = 10


def state(context: DoctorContext) -> Iterator[Finding]:
    if (database := context.database) is None:
        return
    database.execute("UPDATE migrations SET name = name")
    if database.dialect == "sqlite":
        if database.query("PRAGMA quick_check(1)") != [("ok",)]:
            yield Finding("failed", f"{database.name} is damaged. Stop the gateway and delete it: no memory is in it.")
            return
        if (free := shutil.disk_usage(Path(database.name).parent).free) < _MIN_FREE:
            yield Finding("warning", f"Its disk has {free // MEGABYTE} MB left. Free some, or choose another --state.")
    yield Finding("ok", f"{database.name} can be read and written.")


def start_up(context: DoctorContext) -> Iterator[Finding]:
    server = context.settings.server
    with context.bare_config() as config:
        Authenticator(config, server.host)
    if server.access_key_env or context.settings.tenants:
        yield Finding("ok", f"It listens on {server.host}, for holders of a key.")
    elif not server.open_access:
        accounts = ", ".join(("the account that runs it", *server.allowed_accounts))
        yield Finding("ok", f"It listens on {server.host}, for {accounts}.")
    else:
        yield Finding("warning", f"Whoever reaches {server.host} can read your memory. Set server.access_key_env.")
    if server.shadow:
        yield Finding("warning", "Shadow mode is on, so no request is edited. When done, set server.shadow: false.")


def hooks(context: DoctorContext) -> Iterator[Finding]:
    """Loads each hook, and runs it on the bundled request."""
    with context.bare_config(with_hooks=True) as config:
        caller = Caller(config, config.tenants[DEFAULT_TENANT], {})
        runs = preview(caller, (BUNDLED / "config/request.json").read_bytes()).trace.hooks
    failures = [run for run in runs if run.error]
    for run in failures:
        yield Finding(
            "failed", f"{run.name} failed on a sample: {run.error}. Mend it, or drop it from bootstrap.hooks."
        )
    if not failures:
        names = ", ".join(hook.name for hook in config.hooks)
        yield Finding("ok", f"Loaded{' and tried on a sample' * bool(runs)}: {names}." if names else "None is set.")


def vocabulary() -> Iterator[Finding]:
    if tokens.load_vocabulary(_VOCABULARY_SECONDS):
        yield Finding("ok", f"Tokens are counted with {tokens.VOCABULARY}.")
    else:
        yield Finding("warning", f"{tokens.WITHOUT_VOCABULARY} {FOR_A_SERVICE}")


def spans() -> Iterator[Finding]:
    if is_wanted(os.environ):
        check_exporter(os.environ)
        yield Finding("ok", "OpenTelemetry is switched on, and its exporter is installed.")
