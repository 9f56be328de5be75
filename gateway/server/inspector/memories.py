"""Lists, shows and changes memories, and restores them from backups."""

import datetime as dt
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from gateway.assemble.tracing import MAX_SNIPPET_LENGTH
from gateway.digest import digest
from gateway.errors import GatewayError, RequestError
from gateway.language.chunk import Chunk, Traits
from gateway.language.dates import find_date
from gateway.language.terms import fold
from gateway.memory.core.selection import selection_of
from gateway.memory.index.ranking import rank
from gateway.memory.store import Memory, UnknownMemoryError
from gateway.memory.upkeep.purge import Purge
from gateway.server.inspector.page_request import MAX_SCANNED, PageRequest, explained, injected_memories
from gateway.state.files import is_own

Handler = Callable[[PageRequest], Response]

MAX_MATCHES = 10_000
_LISTED_REQUESTS = 10

_STATES: Mapping[str, tuple[str, Callable[[Traits | None], bool]]] = {
    "": ("All", lambda traits: True),
    "current": ("Current", lambda traits: not (traits and traits.superseded)),
    "pinned": ("Pinned", lambda traits: bool(traits and traits.pinned)),
    "superseded": ("Superseded", lambda traits: bool(traits and traits.superseded)),
}

_TICKED = "select:"


def left_out(page_request: PageRequest) -> frozenset[str]:
    return selection_of(page_request.workspace, page_request.tenant.settings.bootstrap).ids_left_out


def one(page_request: PageRequest, status: int = 200, problem: str = "") -> Response:
    everything = {memory.id: memory for memory in page_request.tenant.store.all()}
    if (memory := everything.get(page_request.id)) is None:
        raise UnknownMemoryError(page_request.id)
    links = [("Replaced by", id) for id in filter(None, [memory.superseded_by])]
    links += [("Replaces", other.id) for other in everything.values() if other.superseded_by == memory.id]
    links += [("Links to", id) for id in memory.links]
    links += [("Linked from", other.id) for other in everything.values() if memory.id in other.links]
    history, traces = page_request.upkeep.history(memory.id), page_request.tenant.traces
    openings = {text[:MAX_SNIPPET_LENGTH] for text in (memory.text, *(backup.text for backup in history))}
    sent, _ = traces.page(lambda trace: bool(openings & injected_memories(trace)), _LISTED_REQUESTS, MAX_SCANNED)
    return page_request.page(
        "memory",
        status,
        memory=memory,
        left_out=left_out(page_request),
        history=history,
        origin=traces.origin_of(memory.time),
        sent=sent,
        version=digest(memory.text),
        links=[(relation, id, everything.get(id)) for relation, id in links],
        value=page_request.upkeep.explain_value(memory, page_request.now),
        problem=problem,
    )


def saving_first(handler: Handler) -> Handler:
    """Makes a button on a memory's page save a typed edit first. A refused edit is shown again, so it is not lost."""

    def handle(page_request: PageRequest) -> Response:
        text, version = page_request.form.get("text", ""), page_request.form.get("version", "")
        problem = _save(page_request) if text.strip() and digest(text) != version else None
        return problem or handler(page_request)

    return handle


@saving_first
def pin(page_request: PageRequest) -> Response:
    pinned = page_request.form.get("pinned") == "yes"
    page_request.upkeep.pin([page_request.id], pinned=pinned)
    return page_request.done(f"memories/{page_request.id}", "pinned" if pinned else "unpinned")


def edit(page_request: PageRequest) -> Response:
    return _save(page_request) or page_request.done(f"memories/{page_request.id}", "saved")


def _save(page_request: PageRequest) -> Response | None:
    """Saves the form's text. If that is refused, it returns a page that says why and still holds the text."""
    store, text = page_request.tenant.store, page_request.form.get("text", "")
    try:
        with store.lock():
            _check_unchanged(store.get(page_request.id), page_request.form.get("version", ""))
            page_request.upkeep.edit(page_request.id, text, page_request.now)
    except UnknownMemoryError as error:
        status, message = explained(error)
        return page_request.page("error", status, message=f"{message}\n\nYou had typed: {text}")
    except (GatewayError, OSError) as error:
        return one(page_request, *explained(error))
    return None


def _check_unchanged(memory: Memory | None, version: str) -> None:
    if memory and digest(memory.text) != version:
        raise RequestError(409, "This memory was changed meanwhile, and now reads as above. Save again to replace it.")


@dataclass(frozen=True)
class Filter:
    """Holds the search words, days and state that the address asks for."""

    query: str
    first: dt.date | None
    last: dt.date | None
    show: str

    @classmethod
    def of(cls, page_request: PageRequest) -> Self:
        if page_request.asked("show") not in _STATES:
            raise RequestError(400, "This address names a filter that the list does not have.")
        first, last = _day(page_request, "from"), _day(page_request, "to")
        if first and last and first > last:
            first, last = last, first
        return cls(page_request.asked("q"), first, last, page_request.asked("show"))

    @property
    def fields(self) -> dict[str, str]:
        """Returns the query string's fields that are set."""
        given = {"q": self.query, "from": self.first, "to": self.last, "show": self.show}
        return {name: str(value) for name, value in given.items() if value}

    def passes(self, traits: Traits | None, date: dt.date | None = None) -> bool:
        day = traits.time.astimezone().date() if traits and traits.time else date
        if not _STATES[self.show][1](traits):
            return False
        if day is None:
            return not (self.first or self.last)
        return (self.first or day) <= day <= (self.last or day)


def listing(page_request: PageRequest) -> Response:
    workspace, wanted = page_request.workspace, Filter.of(page_request)
    shared = {"filter": wanted, "states": {name: label for name, (label, _) in _STATES.items()}}
    if wanted.query:
        matches, is_cut = _matches(page_request, wanted)
        return page_request.page("matches", **page_request.paged("matches", matches), is_cut=is_cut, **shared)
    recorded = sorted(page_request.tenant.store.all(), key=_place, reverse=True)
    documents = workspace.corpus.documents()
    notes = {path: len(chunks) for path, chunks in documents.items() if not is_own(path)}
    return page_request.page(
        "memories",
        **page_request.paged("memories", [memory for memory in recorded if wanted.passes(memory.traits)]),
        stored=len(recorded),
        left_out=left_out(page_request),
        notes=sorted(sorted(notes.items(), reverse=True), key=lambda note: "/" in note[0]),
        **shared,
    )


def _matches(page_request: PageRequest, wanted: Filter) -> tuple[list[tuple[Chunk, float | None]], bool]:
    """Returns the matches with their scores, and whether there were more than `MAX_MATCHES`.

    The ranking is that of real requests. After it come, unscored, the memories that hold the query as part of a word.
    """
    corpus, query = page_request.workspace.corpus, fold(wanted.query)
    ranked = rank(corpus, wanted.query, page_request.now, MAX_MATCHES + 1)
    matches: list[tuple[Chunk, float | None]] = [(each.chunk, each.score) for each in ranked]
    found = {chunk.traits.id for chunk, _ in matches if chunk.traits}
    for _, chunks in sorted(corpus.documents().items(), reverse=True):
        recorded = ((chunk, chunk.traits.id) for chunk in chunks if chunk.traits and chunk.traits.id)
        matches += [(c, None) for c, id in recorded if id not in found and (query in fold(c.text) or query == fold(id))]
    passing = [(chunk, score) for chunk, score in matches[:MAX_MATCHES] if wanted.passes(chunk.traits, chunk.date)]
    return passing, len(matches) > MAX_MATCHES


def _place(memory: Memory) -> tuple[bool, dt.datetime]:
    return memory.pinned, memory.time


def _day(page_request: PageRequest, name: str) -> dt.date | None:
    given = page_request.asked(name)
    day = find_date(given[:100], page_request.now.date()) if given else None
    if given and day is None:
        raise RequestError(400, f"The date after “{name}” cannot be read. Give it as YYYY-MM-DD.")
    return day


@saving_first
def forget(page_request: PageRequest) -> Response:
    page_request.upkeep.forget([page_request.id], page_request.now)
    return page_request.done("backups", "forgotten", **({"undo": page_request.id} if page_request.back else {}))


def queue(page_request: PageRequest) -> Response:
    return page_request.page("review", **page_request.paged("waiting", page_request.upkeep.waiting()))


def decide(page_request: PageRequest) -> Response:
    match page_request.form:
        case {"keep": memory_id}:
            page_request.upkeep.keep(memory_id, page_request.now)
            return page_request.done("review", "kept", skip=page_request.asked("skip"))
        case {"forget": memory_id}:
            page_request.upkeep.confirm(memory_id, page_request.now)
            return page_request.done("review", "forgotten", skip=page_request.asked("skip"))
        case _:
            raise RequestError(400, "The form says neither to keep nor to forget.")


def backups(page_request: PageRequest) -> Response:
    words = fold(page_request.asked("q")).split()
    found = page_request.upkeep.restorable()
    found = [each for each in found if all(word in fold(f"{each.text} {each.key}") for word in words)]
    return page_request.page("backups", **page_request.paged("backups", found))


def restore(page_request: PageRequest) -> Response:
    returning = page_request.upkeep.restore(page_request.form.get("key", ""), page_request.now).returning
    return page_request.done(f"memories/{returning[0].entry.id}" if returning else "memories", "restored")


def act(page_request: PageRequest) -> Response:
    """Changes all of the ticked memories or none, and returns to the same page of the list."""
    action = page_request.form.get("action")
    keys = [name.removeprefix(_TICKED) for name in page_request.form if name.startswith(_TICKED)]
    ids = list(dict.fromkeys(key.partition("@")[0] for key in keys))
    if not ids:
        return page_request.done("memories", "nothing")
    match action:
        case "pin" | "unpin":
            page_request.upkeep.pin(ids, pinned=action == "pin")
            return page_request.done("memories", f"{action}ned")
        case "forget":
            _require_unpinned(page_request, ids)
            page_request.upkeep.forget(ids, page_request.now)
            return page_request.done("memories", "forgotten", undo=" ".join(ids))
        case "restore":
            for key in reversed(keys):  # the list is newest first, and the newest version of a memory should stay
                page_request.upkeep.restore(key, page_request.now)
            return page_request.done("memories", "restored")
        case "erase":
            query = urlencode({"ids": " ".join(ids), "back": page_request.back})
            return RedirectResponse(f"{page_request.home}erase?{query}", 303)
        case _:
            raise RequestError(400, "The form does not say what to do with the selection.")


def confirm_erasing(page_request: PageRequest, status: int = 200) -> Response:
    """Shows what would be erased. It changes nothing."""
    ids = _ids(page_request)
    plan = replace(page_request.upkeep, dry_run=True).purge(*ids)
    kept = {memory.id: memory for memory in page_request.tenant.store.all()}
    return page_request.page("erase", status, ids=ids, plan=plan, version=_version(plan), kept=kept)


def erase(page_request: PageRequest) -> Response:
    """Erases what the confirmation showed. If that has changed since, it asks again."""
    ids, upkeep = _ids(page_request), page_request.upkeep
    if _version(replace(upkeep, dry_run=True).purge(*ids)) != page_request.form.get("version"):
        return confirm_erasing(page_request, 409)
    plan = upkeep.purge(*ids)
    page_request.workspace.refresh()
    return page_request.page("erased", plan=plan)


def _ids(page_request: PageRequest) -> list[str]:
    ids = page_request.form.get("ids", page_request.asked("ids")).split()
    if not ids:
        raise RequestError(400, "No memory is named. Choose Erase on a memory's page, or for a selection.")
    _require_unpinned(page_request, ids)
    return ids


def _require_unpinned(page_request: PageRequest, ids: list[str]) -> None:
    if pinned := [memory for memory in page_request.tenant.store.all() if memory.pinned and memory.id in ids]:
        others = f", like {len(pinned) - 1} more" if len(pinned) > 1 else ""
        raise RequestError(409, f"“{pinned[0].text[:100]}” is pinned{others}. Nothing was changed: unpin first.")


def _version(plan: Purge) -> str:
    return digest(*sorted(part for id, text in plan.texts.items() for part in (id, text)))
