"""What a serving process holds from start to stop, and the reloading of its settings."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from gateway import tokens
from gateway.errors import GatewayError
from gateway.memory.record import Recorder
from gateway.server.edition import Edition, load_edition
from gateway.server.gate import Gate
from gateway.server.scribe import Scribe
from gateway.server.upstream import Upstream
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.state import open_database
from gateway.state.place import DEFAULT

log = logging.getLogger(__name__)

T = TypeVar("T")

# Enough that a slow hook or query holds up no other request. More only fight over the interpreter lock.
THREADS = 4
_NEED_A_RESTART = ("host", "port", "workers", "log_format", "shutdown_seconds")


@dataclass(frozen=True)
class Launch:
    """How the gateway was started: its settings file, and the flags that win over it."""

    config: Path | None = None
    flags: Mapping[str, object] = field(default_factory=dict)

    def settings(self) -> Settings:
        return load_settings(self.config, **self.flags)


class Runtime:
    """Raises `GatewayError` for anything that should stop start-up."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.reload_problem = ""
        """Why the settings on disk are not the ones in use, if they are not."""
        self.closers: list[Callable[[], None]] = []
        """What to call at shutdown, once the last trace is out."""
        self._first = launch.settings()
        self._retired: list[Recorder] = []
        with ExitStack() as on_failure:
            self.database = on_failure.enter_context(open_database(self._first.state))
            edition = load_edition(self._first, self.database)
            on_failure.callback(edition.close)
            self.gate = Gate(edition, self._first.server.host)
            on_failure.pop_all()
        self.scribe = Scribe()
        self._threads = ThreadPoolExecutor(THREADS, "assembly")

    @property
    def edition(self) -> Edition:
        return self.gate.edition

    @cached_property
    def upstream(self) -> Upstream:
        """Made on first use, in the event loop."""
        return Upstream()

    @property
    def is_ready(self) -> bool:
        return all(holdings.workspace.ready.is_set() for holdings in self.edition.holdings())

    def start(self) -> None:
        tokens.load_vocabulary()
        for holdings in self.edition.holdings():
            holdings.workspace.start()
            if not holdings.workspace.bootstrap_files() and not holdings.files.stamps("memory"):
                log.warning(
                    "The workspace %s has no MEMORY.md and no memory/ folder. Is the path right?", holdings.folder
                )
        search = self.edition.settings.search
        if (search.folders or search.sources) and not self.edition.tenants[DEFAULT].holdings:
            log.warning("search.folders and search.sources are not used without a workspace. Give --workspace.")
        if not self.edition.holdings():
            log.info(
                "There is no workspace: only a MEMORY.md that a client embeds is searched, and nothing is recorded."
            )

    def in_thread(self, work: Callable[[], T]) -> "asyncio.Future[T]":
        return asyncio.get_running_loop().run_in_executor(self._threads, work)

    def reload(self) -> None:
        """Take up the settings and hooks on disk, or keep the old ones and say why."""
        old = self.edition
        try:
            gate = self._loaded(old)
        except (GatewayError, OSError) as error:
            self.reload_problem = str(error)
            log.error("The old settings stay in use: %s", error)
            return
        running = [holdings.workspace for holdings in old.holdings()]
        for holdings in gate.edition.holdings():
            if holdings.workspace not in running:
                holdings.workspace.start()
                holdings.workspace.refresh()
        self.gate, self.reload_problem = gate, ""
        self._retired += [holdings.recorder for holdings in old.holdings()]
        old.close(gate.edition)
        new, first = gate.edition.settings, self._first
        stale = [f"server.{key}" for key in _NEED_A_RESTART if getattr(new.server, key) != getattr(first.server, key)]
        stale += ["state"] * (new.state != first.state)
        log.info("Settings and hooks reloaded.%s", f" A change to {', '.join(stale)} needs a restart." * bool(stale))

    def _loaded(self, old: Edition) -> Gate:
        edition = load_edition(self.launch.settings(), self.database, old)
        try:
            return Gate(edition, self._first.server.host)
        except GatewayError:
            edition.close(old)
            raise

    def flush(self) -> bool:
        """Try again to write the memories that are held in RAM, and say whether none is left."""
        self._retired = [recorder for recorder in self._retired if not recorder.flush()]
        return all([not self._retired, *(holdings.recorder.flush() for holdings in self.edition.holdings())])

    def close(self) -> None:
        self._threads.shutdown()
        self.scribe.close()
        for close in self.closers:
            close()
        if not self.flush():
            log.error("Some memories could not be written before the gateway stopped.")
        self.edition.close()
        self.database.close()
