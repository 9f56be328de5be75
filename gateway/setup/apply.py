"""Carries out a plan, or takes an earlier one back. The agent never points at a service that has not answered."""

import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gateway.errors import GatewayError, SetupError
from gateway.setup.agents import AGENTS
from gateway.setup.editing import ConfigFile, check_writable, read_config
from gateway.setup.plan import SetupPlan
from gateway.setup.receipt import (
    SetupReceipt,
    checksum,
    keys_that_point_at,
    receipt_path,
    setup_folder,
    without_gateway,
)
from gateway.setup.service import Answer, Service, find_service, service_environment
from gateway.state.files import PRIVATE, replace_file

START_SECONDS = 90.0
_POLL_SECONDS = 0.25
_PRIVATE_PROGRAM = 0o700


@dataclass(frozen=True)
class FileWrite:
    path: Path
    data: bytes
    mode: int = PRIVATE

    @property
    def is_needed(self) -> bool:
        return not self.path.is_file() or self.path.read_bytes() != self.data


def own_writes(plan: SetupPlan, service: Service | None) -> list[FileWrite]:
    """Returns the gateway's own files that must be written: its settings, its service and any script."""
    writes = [FileWrite(plan.settings_file.path, plan.settings_file.data)]
    for path, text in plan.wiring.own_files.items():
        writes.append(FileWrite(path, text.encode(), _PRIVATE_PROGRAM if text.startswith("#!") else PRIVATE))
    if service:
        writes.append(FileWrite(service.file, service.definition(plan.settings_file.path, service_environment())))
    return [write for write in writes if write.is_needed]


def agent_writes(plan: SetupPlan) -> list[FileWrite]:
    return [FileWrite(file.now.path, file.wanted.data) for file in plan.files if file.wanted.data != file.now.data]


def check_can_apply(plan: SetupPlan, service: Service | None) -> Answer:
    """Raises `SetupError` for anything that would stop the change midway, and returns what answers on the port."""
    for write in (*agent_writes(plan), *own_writes(plan, service), FileWrite(receipt_path(plan.receipt.agent), b"")):
        check_writable(write.path)
    if plan.port.is_free():
        return "nothing"
    # Only a port that an earlier setup chose can hold this agent's gateway, so no other program is ever spoken to.
    is_known = plan.earlier is not None or plan.settings_file.path.exists()
    answer = plan.port.ask(plan.receipt) if is_known else "other"
    if answer not in ("ours", "stale"):
        port = plan.port.number
        raise SetupError(f"Port {port} is in use by another program. Stop it, or give --port. Nothing was changed.")
    return answer


def apply_plan(plan: SetupPlan, service: Service | None, *, start: bool) -> None:
    """Writes the backups and the gateway's files, starts the service, then edits the agent. A failure undoes all."""
    name, folder = plan.receipt.agent, setup_folder(plan.receipt.agent)
    earlier_service = plan.earlier.service_file if plan.earlier else None
    service_file = str(service.file) if service else earlier_service
    backups = [
        FileWrite(plan.receipt.backup_path(file.now.path), file.original.data) for file in plan.files if file.changes
    ]
    receipt = FileWrite(receipt_path(name), replace(plan.receipt, service_file=service_file).encoded())
    try:
        with ExitStack() as on_failure:
            if not folder.exists():
                folder.mkdir(parents=True, mode=_PRIVATE_PROGRAM)
                on_failure.callback(shutil.rmtree, folder, ignore_errors=True)
            for write in (*backups, receipt, *own_writes(plan, service)):
                _write(write, on_failure)
            if service and start:
                if not earlier_service:
                    on_failure.callback(_stop_quietly, service)
                service.start()
                _wait_for_gateway(plan, service)
            if agent_writes(plan):
                _edit_agent(plan, on_failure)
            on_failure.pop_all()
        _remove(set(plan.earlier.own_files if plan.earlier else ()) - set(plan.receipt.own_files))
    except OSError as error:
        raise SetupError(
            f"{error.filename or 'A file'} cannot be written: {error.strerror}. Nothing was changed."
        ) from None


def _edit_agent(plan: SetupPlan, on_failure: ExitStack) -> None:
    """Writes the agent's files, and raises `SetupError` if the agent rejects a setting because of the change."""
    kind, config = AGENTS[plan.receipt.agent], Path(plan.receipt.config)
    refused_before = kind.refused_settings(config)
    for file in plan.files:
        if read_config(file.now.path).data != file.now.data:
            raise SetupError(f"{file.now.path} was edited just now. Run setup again. Nothing was changed.")
    for write in agent_writes(plan):
        _write(write, on_failure)
    if refused := sorted(kind.refused_settings(config) - refused_before):
        raise SetupError(
            f"This version of {kind.title} refuses the change to {', '.join(refused)}. "
            "Update it, or see docs/recipes.md. Nothing was changed."
        )


def _write(write: FileWrite, on_failure: ExitStack) -> None:
    old = write.path.read_bytes() if write.path.exists() else None
    replace_file(write.path.resolve(), write.data, write.mode)
    if old is None:
        on_failure.callback(write.path.unlink, missing_ok=True)
    else:
        on_failure.callback(replace_file, write.path.resolve(), old)


def _remove(files: Iterable[str]) -> None:
    for file in map(Path, files):
        file.unlink(missing_ok=True)
        with suppress(OSError):  # the folder still holds something
            file.parent.rmdir()


def _stop_quietly(service: Service) -> None:
    with suppress(GatewayError):  # the failure that led here is the one to report
        service.stop()


def _wait_for_gateway(plan: SetupPlan, service: Service) -> None:
    deadline = time.monotonic() + START_SECONDS
    while plan.port.ask(plan.receipt) != "ours":
        if time.monotonic() > deadline:
            raise SetupError(
                f"The service did not answer on port {plan.port.number} within {START_SECONDS:g} seconds, so "
                f"the agent was left as it was. See `{service.logs}`, or give --no-service."
            )
        time.sleep(_POLL_SECONDS)


def undo(receipt: SetupReceipt) -> Iterator[str]:
    """Gives the agent its config back, then removes the service and the gateway's files. Yields what it did.

    Those stay, with the backup, while any of the agent's settings still points at the gateway.
    """
    config = read_config(Path(receipt.config))
    checksums = {Path(file.path): file.checksum for file in receipt.files}
    paths = dict.fromkeys([config.path, *checksums, *AGENTS[receipt.agent].other_files(config)])
    present = [read_config(path) for path in paths]
    restored = [without_gateway(file, receipt) for file in present]
    originals, redirects = zip(*(each.redirected() for each in restored), strict=True)
    for now, original in zip(present, originals, strict=True):
        if original.data != now.data:
            check_writable(now.path)
    gone = [now.path for now in present if now.path in checksums and not now.data]
    try:
        for path in gone:
            yield f"{path} is gone. Its backup stays in {setup_folder(receipt.agent)}."
        for now, each, original, moved in zip(present, restored, originals, redirects, strict=True):
            if original.data == now.data:
                continue
            if original.data:
                replace_file(now.path.resolve(), original.data)
            else:
                now.path.unlink()
            if checksum(now.data) == checksums.get(now.path):
                yield f"{now.path} is as it was before setup."
            else:
                yield f"{now.path} was edited since setup, so only setup's change was taken out."
            yield from (f"  {change} was edited too, and stays." for change in each.overwritten)
            yield from (f"  {name} stays, because other settings now use it." for name in each.in_use)
            yield from (f"  {change} is now {change.value}." for change in moved)
        _check_nothing_is_left(receipt, originals)
        yield from _remove_own_files(receipt, originals[0], keeps_backups=bool(gone))
    except OSError as error:
        raise SetupError(f"{error.filename} cannot be changed: {error.strerror}. Mend that, and undo again.") from None


def _check_nothing_is_left(receipt: SetupReceipt, files: Iterable[ConfigFile]) -> None:
    left = [f"{key} in {file.path}" for file in files for key in keys_that_point_at(receipt.address, file)]
    if left:
        # The changes are out, so the next undo must not look for them.
        edited = tuple(replace(file, changes=()) for file in receipt.files)
        replace_file(receipt_path(receipt.agent), replace(receipt, files=edited).encoded())
        raise SetupError(
            f"These still point at the gateway: {', '.join(left)}. So it keeps running, and the backup stays in "
            f"{setup_folder(receipt.agent)}. Change them, and undo again."
        )


def _remove_own_files(receipt: SetupReceipt, config: ConfigFile, *, keeps_backups: bool) -> Iterator[str]:
    if receipt.service_file and Path(receipt.service_file).exists():
        if service := find_service(receipt.agent):
            service.stop()
        Path(receipt.service_file).unlink()
        yield (
            "The service is stopped and removed." if service else "The service is removed, and stops when you log out."
        )
    needed = [file for file in receipt.own_files if config.mentions(file)]
    for file in needed:
        yield f"{file} stays, because the config still names it. It works only while the gateway is installed."
    _remove(set(receipt.own_files) - set(needed))
    settings = Path(receipt.settings)
    if settings.is_file() and checksum(settings.read_bytes()) == receipt.settings_checksum:
        settings.unlink()
    elif settings.is_file():
        yield f"{settings} has your own edits, and stays."
    receipt_path(receipt.agent).unlink()
    if not keeps_backups:
        _remove({str(file) for file in setup_folder(receipt.agent).iterdir()} - set(needed))
