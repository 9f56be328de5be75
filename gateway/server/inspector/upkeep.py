"""Forgetting a memory, the queue that awaits confirmation, and restoring."""

from starlette.responses import Response

from gateway.errors import RequestError
from gateway.memory.forget import Forgetting
from gateway.server.inspector.visit import PAGE_SIZE, Visit


def _forgetting(visit: Visit) -> Forgetting:
    means = visit.tenant.means
    return Forgetting(visit.holdings.store, visit.runtime.database, means.tenant, means.settings)


def forget(visit: Visit) -> Response:
    _forgetting(visit).forget(visit.id, visit.now)
    return visit.done("backups", "forgotten")


def queue(visit: Visit) -> Response:
    waiting, skip = _forgetting(visit).waiting(), visit.number("skip")
    return visit.page("review", waiting=waiting[skip : skip + PAGE_SIZE], total=len(waiting), skip=skip, size=PAGE_SIZE)


def decide(visit: Visit) -> Response:
    match visit.form:
        case {"keep": memory_id}:
            _forgetting(visit).keep(memory_id, visit.now)
            return visit.done("review", "kept")
        case {"forget": memory_id}:
            _forgetting(visit).confirm(memory_id, visit.now)
            return visit.done("review", "forgotten")
        case _:
            raise RequestError(400, "The form says neither to keep nor to forget.")


def backups(visit: Visit) -> Response:
    skip = visit.number("skip")
    found = _forgetting(visit).backups(skip + PAGE_SIZE + 1)
    return visit.page("backups", backups=found[skip : skip + PAGE_SIZE], total=len(found), skip=skip, size=PAGE_SIZE)


def restore(visit: Visit) -> Response:
    returning = _forgetting(visit).restore(visit.form.get("key", ""), visit.now).returning
    return visit.done(f"memories/{returning[0].entry.id}" if returning else "memories", "restored")
