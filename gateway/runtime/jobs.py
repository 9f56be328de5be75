"""Runs background jobs. Every process reloads its settings, but only the leader trims, compresses and forgets."""

import ctypes
import datetime as dt
import logging
import os
import platform
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from gateway.assemble.recall import pool_of
from gateway.assemble.tenant import Tenant
from gateway.billing.prices import load_price_list
from gateway.cache import MEGABYTE
from gateway.errors import GatewayError, StateError
from gateway.memory.core.selection import selection_of, warn_once
from gateway.memory.core.standing import Phrase
from gateway.memory.upkeep.maintenance import MaintenanceJob
from gateway.resources import compile_deferred
from gateway.runtime.audit import unmatched_in
from gateway.runtime.process import Runtime

_libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.25
TICK_SECONDS = 5
TRIM_SECONDS = 120
_DAY = 86400
_Stamp = tuple[int, int] | None


def keep_compact() -> None:
    """Sets the allocator up for a long-running process. Call it before any thread starts.

    With the trim at each tick, this keeps the process 20 MB smaller when idle, and over 30 MB after a burst.
    """
    if _libc:
        # By default each thread has a heap of its own, and what one frees is of no use to the others.
        _libc.mallopt(_M_ARENA_MAX, 1)
        # By default this threshold rises to the largest block ever freed, so that photos would stay in the heap.
        _libc.mallopt(_M_MMAP_THRESHOLD, 2 * MEGABYTE)
        _libc.mallopt(_M_TRIM_THRESHOLD, 4 * MEGABYTE)


class Jobs:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._stop = threading.Event()
        self._election = threading.Lock()
        self._seen = self._watched()
        self._is_changed = False
        self._reported: set[tuple[Phrase, ...]] = set()
        self._due: dict[tuple[str, str], float] = {}
        self._maintenance: dict[str, tuple[Tenant, MaintenanceJob]] = {}
        # Each job has its own thread, because a large sweep takes hours.
        schedule = (
            (WATCH_SECONDS, self._reload),
            (WATCH_SECONDS, self._warm_caches),
            (TICK_SECONDS, self._tick),
            (TICK_SECONDS, partial(self._lead, self._maintain)),
        )
        self._threads = [threading.Thread(target=self._repeat, args=job, name="jobs", daemon=True) for job in schedule]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def _repeat(self, seconds: float, job: Callable[[], None]) -> None:
        while not self._stop.wait(seconds):
            _guarded(job)

    def _watched(self) -> dict[Path, _Stamp]:
        """Stats the settings file and its hooks, even those that failed to load, so that a fix triggers a reload."""
        runtime = self._runtime
        files = [runtime.launch.config, *(hook.file for hook in runtime.config.hooks)]
        stamps = {file: _stamp(file) for file in files if file}
        return stamps | self._named_hooks() if runtime.reload_problem else stamps

    def _named_hooks(self) -> dict[Path, _Stamp]:
        """Stats the hook files that the settings on disk name."""
        try:
            names = self._runtime.launch.settings().bootstrap.hooks
        except GatewayError:
            return {}
        return {Path(name): _stamp(Path(name)) for name in names if name.endswith(".py")}

    def _reload(self) -> None:
        """Reloads once changed files are stable for one poll, because an editor may write a file in steps."""
        seen, self._seen = self._seen, self._watched()
        if any(seen.get(file, stamp) != stamp for file, stamp in self._seen.items()):
            self._is_changed = True
        elif self._is_changed:
            self._is_changed = False
            before = self._named_hooks()  # so that a new hook that is saved during the reload counts as changed
            self._runtime.reload()
            self._seen = self._watched() | before | self._seen

    def _warm_caches(self) -> None:
        """Finds the core and recall candidates of changed memory now, so that the next request does not have to."""
        config = self._runtime.config
        if self._runtime.is_ready:
            compile_deferred()
            load_price_list()
        for workspace in config.workspaces():
            selection = selection_of(workspace, config.settings.bootstrap, patience=0)
            if selection.unmatched not in self._reported and workspace.ready.is_set():
                self._reported.add(selection.unmatched)
                for message in unmatched_in(self._runtime.launch.config, selection.unmatched):
                    warn_once(message)
            pool_of(workspace.corpus, dt.date.today())

    def _tick(self) -> None:
        if _libc:
            _libc.malloc_trim(0)
        self._runtime.spend.save()
        self._runtime.resume_recording()
        with suppress(StateError):  # requests already log that the database is down
            self._runtime.catch_up()
            for tenant in self._runtime.config.tenants.values():
                tenant.traces.held_texts.catch_up()
            database = self._runtime.database
            may_reload_now = self._runtime.reload_waits and not database.is_down
            if may_reload_now or self._runtime.config.lacks_a_workspace(database):
                self._is_changed = True
        self._lead(self._trim)

    def _lead(self, job: Callable[[Tenant], float]) -> None:
        with self._election:
            if not self._runtime.database.leads():
                return
        for tenant in self._runtime.config.tenants.values():
            _guarded(partial(self._when_due, job, tenant))

    def _when_due(self, job: Callable[[Tenant], float], tenant: Tenant) -> None:
        key = (job.__name__, tenant.name)
        if time.monotonic() >= self._due.get(key, 0) and not self._stop.is_set():
            self._due[key] = time.monotonic() + TRIM_SECONDS  # the retry time, if the job raises
            self._due[key] = job(tenant) + time.monotonic()

    def _trim(self, tenant: Tenant) -> float:
        ledger, traces = tenant.settings.ledger, tenant.settings.traces
        tenant.ledger.tables.trim(time.time() - ledger.max_days * _DAY, ledger.max_megabytes * MEGABYTE)
        tenant.traces.trim(time.time() - traces.max_days * _DAY, traces.max_megabytes * MEGABYTE)
        return TRIM_SECONDS

    def _maintain(self, tenant: Tenant) -> float:
        if not (tenant.files and tenant.workspace and tenant.workspace.ready.is_set()) or tenant.settings.server.shadow:
            return TICK_SECONDS
        known, maintenance = self._maintenance.get(tenant.name, (None, None))
        if maintenance is None or known is not tenant:
            maintenance = MaintenanceJob(
                tenant.store, tenant.files, self._runtime.database, tenant.row_key, tenant.settings
            )
            self._maintenance[tenant.name] = (tenant, maintenance)
        load = min(1.0, psutil.getloadavg()[0] / (os.cpu_count() or 1))
        maintenance.run(self._stop, dt.datetime.now().astimezone(), load)
        return maintenance.interval()


def _stamp(file: Path) -> _Stamp:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _guarded(job: Callable[[], None]) -> None:
    try:
        job()
    except (GatewayError, OSError) as error:
        log.warning("A background job failed, and will be tried again: %s", error)
    except Exception:  # boundary: a background job
        log.exception("A background job failed, and will be tried again.")
