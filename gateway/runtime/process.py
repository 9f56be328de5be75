"""Holds the state of a serving process, and reloads its settings."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from gateway import tokens
from gateway.billing.limits import SpendCounter
from gateway.cache import set_budget
from gateway.errors import GatewayError, StateError
from gateway.ledger.lookup import Ledger
from gateway.patience import working_for_request
from gateway.runtime.after_reply import AfterReplyWorker
from gateway.runtime.auth import Authenticator
from gateway.runtime.config import LoadedConfig, load_config
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.state import open_database
from gateway.state.locations import DEFAULT_TENANT

T = TypeVar("T")

AT_ONCE = 4
"""This many threads work for requests at a time, apart from those that have freed their slot to wait.

More would only contend for the GIL: in a burst of 64 long requests, the event loop then stalls four times as long.
"""
MAX_THREADS = 256

log = logging.getLogger(__name__)

_NEED_A_RESTART = ("host", "port", "workers", "log_format", "shutdown_seconds")


@dataclass(frozen=True)
class Launch:
    """Records how the gateway was started: its settings file, and the flags that override it."""

    config: Path | None = None
    flags: Mapping[str, object] = field(default_factory=dict)

    def settings(self) -> Settings:
        return load_settings(self.config, **self.flags)


class Runtime:
    """Owns the database, configuration and threads. The constructor raises `GatewayError` if start-up must stop."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.reload_problem = ""
        """Why the settings on disk are not the ones in use, if they are not."""
        self.reload_waits = False
        """Whether the database's failure was that reason, so that the reload is to be tried again."""
        self._first = launch.settings()
        set_budget(self._first.server.cache_megabytes)
        self._retired_ledgers: list[Ledger] = []
        with ExitStack() as on_failure:
            self.database = on_failure.enter_context(open_database(self._first.state, may_be_down=True))
            config = load_config(self._first, self.database)
            on_failure.callback(config.close)
            self.auth = Authenticator(config, self._first.server.host)
            on_failure.pop_all()
        self.after_reply = AfterReplyWorker()
        self.spend = SpendCounter(self.database)
        self.after_reply.observers.append(lambda caller, _: self.spend.settle(caller.payer))
        self._threads = ThreadPoolExecutor(MAX_THREADS, "assembly")
        self._slots = asyncio.Semaphore(AT_ONCE)

    @property
    def config(self) -> LoadedConfig:
        return self.auth.config

    @property
    def is_ready(self) -> bool:
        return all(workspace.ready.is_set() for workspace in self.config.workspaces())

    def start(self) -> None:
        tokens.load_vocabulary()
        for tenant in self.config.tenants.values():
            if tenant.workspace and tenant.files:
                tenant.workspace.start()
                if not (tenant.workspace.bootstrap_files() or tenant.files.stamps("memory")):
                    folder = tenant.settings.workspace
                    log.warning("The workspace %s has no MEMORY.md and no memory/ folder. Is the path right?", folder)
        self.resume_recording()
        search = self.config.settings.search
        if (search.folders or search.sources) and not self.config.tenants[DEFAULT_TENANT].workspace:
            log.warning("search.folders and search.sources are not used without a workspace. Give --workspace.")
        if not self.config.workspaces():
            log.info(
                "There is no workspace: only a MEMORY.md that a client embeds is searched, and nothing is recorded."
            )

    async def in_thread(self, work: Callable[[], T]) -> T:
        """Runs blocking work that a request waits for."""
        loop = asyncio.get_running_loop()
        has_slot = True

        def free_slot() -> None:
            nonlocal has_slot
            if has_slot:
                has_slot = False
                self._slots.release()

        def run() -> T:
            with working_for_request(free_slot=partial(loop.call_soon_threadsafe, free_slot)):
                return work()

        await self._slots.acquire()
        try:
            return await loop.run_in_executor(self._threads, run)
        finally:
            free_slot()

    def reload(self) -> None:
        """Loads the settings and hooks from disk. On an error, it logs the cause and keeps the old ones."""
        old = self.config
        try:
            auth = self._loaded(old)
        except (GatewayError, OSError) as error:
            self.reload_problem = str(error)
            self.reload_waits = isinstance(error, StateError)
            log.error("The old settings stay in use: %s", error)
            return
        running = old.workspaces()
        for workspace in auth.config.workspaces():
            if workspace not in running:
                workspace.start()
                workspace.refresh()
        self.auth = auth
        self.reload_problem = ""
        self.reload_waits = False
        kept = [tenant.ledger for tenant in auth.config.tenants.values()]
        self._retired_ledgers += [tenant.ledger for tenant in old.tenants.values() if tenant.ledger not in kept]
        old.close(auth.config)
        new, first = auth.config.settings, self._first
        set_budget(new.server.cache_megabytes)
        stale = [f"server.{key}" for key in _NEED_A_RESTART if getattr(new.server, key) != getattr(first.server, key)]
        if new.state != first.state:
            stale.append("state")
        log.info("Settings and hooks reloaded.%s", f" A change to {', '.join(stale)} needs a restart." if stale else "")

    def _loaded(self, old: LoadedConfig) -> Authenticator:
        config = load_config(self.launch.settings(), self.database, old)
        try:
            return Authenticator(config, self._first.server.host)
        except GatewayError:
            config.close(old)
            raise

    def resume_recording(self) -> None:
        """Has the turns recorded that a killed process, or a failed attempt, left in the queues."""
        for tenant in self.config.tenants.values():
            if tenant.workspace:
                self.after_reply.recording.wake(tenant)

    def catch_up(self) -> None:
        """Retries the ledger writes that the database missed, also those of tenants that a reload has replaced."""
        retired = list(self._retired_ledgers)
        for ledger in (*retired, *(tenant.ledger for tenant in self.config.tenants.values())):
            ledger.catch_up()
        del self._retired_ledgers[: len(retired)]

    def close(self) -> None:
        self._threads.shutdown()
        self.resume_recording()
        self.after_reply.close()
        self.spend.save()
        with suppress(StateError), working_for_request():
            self.catch_up()
        self.config.close()
        self.database.close()
