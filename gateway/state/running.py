"""Records how each gateway was started, so that commands can act on the one that is running.

A gateway holds the lock beside its record for as long as it lives. The system frees that lock however it ends.
"""

import logging
import os
import re
import secrets
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec
from filelock import FileLock, Timeout

from gateway.settings import Settings
from gateway.state import is_postgresql, state_folder

log = logging.getLogger(__name__)

_PRIVATE = 0o600
# Another command may hold the lock of a stopped gateway for a moment, to test it.
_LOCK_WAIT_SECONDS = 0.05
_PASSWORD = re.compile(r"^(\w+://[^:@/]*):[^@/]*@")
_SECRET_OPTION = re.compile(r"password|secret|scram")
_PLAIN_PATH = re.compile(r"(/(?:[a-z-]+|v\d\w*))*")


@dataclass(frozen=True)
class GatewayRecord:
    """Says how a gateway was started. It holds no key and no password. A flag that was not given is None."""

    address: str
    state: str
    config: str | None = None
    workspace: str | None = None
    upstream: str | None = None
    shadow: bool | None = None
    time_zone: str | None = None

    @property
    def place(self) -> str:
        """Returns the flags that make a command act on this gateway."""
        given = {"--config": self.config, "--workspace": self.workspace, "--state": self.state}
        return " ".join(f"{flag} {shlex.quote(value)}" for flag, value in given.items() if value)


def name_of_state(state: str | None) -> str:
    """Returns a state folder's real path, or a database's URL without its secrets."""
    if state is None or not is_postgresql(state):
        return str(state_folder(state).resolve())
    url, _, query = _PASSWORD.sub(r"\1@", state).partition("?")
    options = [each for each in query.split("&") if not _SECRET_OPTION.search(unquote(each.partition("=")[0]))]
    return f"{url}?{'&'.join(options)}".removesuffix("?")


def _without_key(upstream: str) -> str:
    """Drops a URL's query, and any path that is more than words, since either may hold a key."""
    parts = urlsplit(upstream)
    path = parts.path if _PLAIN_PATH.fullmatch(parts.path) else ""
    return f"{parts.scheme}://{parts.netloc}{path}"


def _folders(state: str | None) -> set[Path]:
    """Returns where records are kept: in the account's own data folder, and in the state if that is a folder."""
    own_state = None if is_postgresql(state) else state
    return {state_folder(place).resolve() / "running" for place in (None, own_state)}


@contextmanager
def recorded(settings: Settings, config: Path | None, flags: set[str]) -> Iterator[None]:
    """Lets commands find this gateway while the block runs. `flags` names those that it was started with."""
    record = GatewayRecord(
        settings.server.address,
        name_of_state(settings.state),
        config=str(config.absolute()) if config else None,
        workspace=str(settings.workspace) if "workspace" in flags else None,
        upstream=_without_key(settings.upstream.url or "") if "upstream" in flags else None,
        shadow=True if "shadow" in flags else None,
        time_zone=os.environ.get("TZ"),
    )
    with ExitStack() as locks:
        for folder in _folders(settings.state):
            file = folder / f"{secrets.token_hex(8)}.json"
            try:
                folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder.mkdir(mode=0o700, exist_ok=True)
                _delete_stopped(folder)
                locks.enter_context(_lock_of(file))
                file.touch(_PRIVATE)
                file.write_bytes(msgspec.json.encode(record))
            except OSError as error:
                log.warning("%s cannot be written (%s), so give commands %s.", folder, error.strerror, record.place)
        yield


def _lock_of(file: Path) -> FileLock:
    return FileLock(file.with_suffix(".lock"), timeout=_LOCK_WAIT_SECONDS, mode=_PRIVATE)


def _is_running(file: Path) -> bool:
    try:
        with _lock_of(file):
            return False
    except Timeout:
        return True


def _delete_stopped(folder: Path) -> None:
    for file in folder.glob("*.json"):
        if not _is_running(file):
            file.unlink(missing_ok=True)
            file.with_suffix(".lock").unlink(missing_ok=True)


def find_gateways(state: str | None, *, running: bool = True) -> list[GatewayRecord]:
    """Returns this account's gateways and those that use `state`: the running ones, or those that stopped last."""
    found = {}
    for folder in _folders(state):
        for file in folder.glob("*.json"):
            with suppress(OSError, msgspec.DecodeError):  # it is being written or deleted
                record = msgspec.json.decode(file.read_bytes(), type=GatewayRecord)
                if _is_running(file) == running:
                    found[record.place] = record  # replicas count as one gateway
    return sorted(found.values(), key=lambda record: record.address)
