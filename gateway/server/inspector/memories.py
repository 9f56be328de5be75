"""Lists, shows and changes memories, and lists and undoes the changes."""

import datetime as dt
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from gateway.assemble.tracing import MAX_SNIPPET_LENGTH
from gateway.digest import digest
from gateway.errors import GatewayError, RequestError
from gateway.language.chunk import Chunk, Traits
from gateway.language.dates import find_date
from gateway.language.phrases import words
from gateway.language.terms import fold
from gateway.memory.core.selection import selection_of
from gateway.memory.index.ranking import rank
from gateway.memory.store import Memory, UnknownMemoryError
from gateway.memory.store.changes import id_of
from gateway.memory.upkeep.purge import SHOWN_RESEMBLING, Purge
from gateway.memory.write.editor import Editor, corrections_in, corrections_of
from gateway.memory.write.history import Row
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
_WRITTEN_DAY = re.compile(r"\d{4}-\d\d-\d\d")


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
    history, traces = page_request.upkeep.history(page_request.now), page_request.tenant.traces
    own_changes = history.of(memory.id)
    earlier = (step.text for change in own_changes for step in change.steps if step.text)
    openings = {text[:MAX_SNIPPET_LENGTH] for text in (memory.text, *earlier)}
    sent, _ = traces.page(lambda trace: bool(openings & injected_memories(trace)), _LISTED_REQUESTS, MAX_SCANNED)
    return page_request.page(
        "memory",
        status,
        memory=memory,
        left_out=left_out(page_request),
        history=history,
        changes=own_changes,
        corrections=[each for each in corrections_in(page_request.workspace) if id_of(each.memory) == memory.id],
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
    page_request.upkeep.pin([page_request.id], page_request.now, pinned=pinned)
    return page_request.done(f"memories/{page_request.id}", "pinned" if pinned else "unpinned")


def edit(page_request: PageRequest) -> Response:
    return _save(page_request) or page_request.done(f"memories/{page_request.id}", "saved")


def add(page_request: PageRequest) -> Response:
    known = page_request.tenant.store.by_id()
    try:
        memory = page_request.tenant.recorder.add(page_request.form.get("text", ""), page_request.now, by="page")
    except GatewayError as error:
        return listing(page_request, *explained(error))
    return page_request.done(f"memories/{memory.id}", "known" if memory.id in known else "added")


def unlink(page_request: PageRequest) -> Response:
    page_request.upkeep.unlink(page_request.id, page_request.now)
    return page_request.done(_origin(page_request), "unlinked")


def own_line(page_request: PageRequest, status: int = 200, problem: str = "") -> Response:
    """Shows a line of the user's own files, which can be corrected or forgotten but not edited."""
    line = _editor(page_request).at(page_request.form.get("at") or page_request.asked("at"))
    if line.traits:
        return RedirectResponse(f"{page_request.home}memories/{id_of(line)}", 303)
    corrections = corrections_of(page_request.workspace, line)
    return page_request.page("line", status, line=line, version=id_of(line), corrections=corrections, problem=problem)


def change_line(page_request: PageRequest) -> Response:
    editor, form = _editor(page_request), page_request.form
    line = editor.at(form.get("at", ""))
    if id_of(line) != form.get("version"):
        return own_line(page_request, 409, "The file was changed meanwhile, and this line now reads as above.")
    if "forget" in form:
        editor.forget(line, page_request.now)
        return page_request.done("changes", "withheld", undo=_last_change(page_request, id_of(line)))
    try:
        memory = editor.update(line, form.get("text", ""), page_request.now)
    except GatewayError as error:
        return own_line(page_request, *explained(error))
    return page_request.done(f"memories/{memory.id}", "corrected")


def _editor(page_request: PageRequest) -> Editor:
    page_request.workspace.refresh()
    return Editor(page_request.workspace, page_request.tenant.store, "page")


def _last_change(page_request: PageRequest, id: str) -> str:
    return page_request.upkeep.history(page_request.now).of(id)[0].id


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

    def passes(self, traits: Traits | None, days: Iterable[dt.date]) -> bool:
        if not _STATES[self.show][1](traits):
            return False
        return not (self.first or self.last) or any((self.first or day) <= day <= (self.last or day) for day in days)


@dataclass(frozen=True, slots=True)
class Match:
    line: Chunk
    score: float | None
    is_exact: bool


def listing(page_request: PageRequest, status: int = 200, problem: str = "") -> Response:
    workspace, wanted = page_request.workspace, Filter.of(page_request)
    shared = {"filter": wanted, "states": {name: label for name, (label, _) in _STATES.items()}}
    recorded = sorted(page_request.tenant.store.all(), key=_place, reverse=True)
    days = _days(page_request, recorded) if wanted.first or wanted.last or find_date(wanted.query[:100]) else {}
    if wanted.query:
        matches, is_cut = _matches(page_request, wanted, days)
        exact_total = sum(match.is_exact for match in matches)
        paged = page_request.paged("matches", matches)
        return page_request.page("matches", **paged, exact_total=exact_total, is_cut=is_cut, **shared)
    documents = workspace.corpus.documents()
    notes = {path: len(chunks) for path, chunks in documents.items() if not is_own(path)}
    passing = [memory for memory in recorded if wanted.passes(memory.traits, days.get(memory.id, ()))]
    return page_request.page(
        "memories",
        status,
        **page_request.paged("memories", passing),
        stored=len(recorded),
        left_out=left_out(page_request),
        notes=sorted(sorted(notes.items(), reverse=True), key=lambda note: "/" in note[0]),
        problem=problem,
        **shared,
    )


def _days(page_request: PageRequest, memories: Iterable[Memory]) -> dict[str, set[dt.date]]:
    """Returns the days on which each memory, or one that was merged into it, was recorded or last stated."""
    history, found = page_request.upkeep.history(page_request.now), {}
    for memory in memories:
        times = (memory.time, memory.stated, *history.original_times(memory))
        found[memory.id] = {time.astimezone().date() for time in times}
        if memory.links:  # a merge writes its days in its text too, which outlasts the backups
            found[memory.id].update(filter(None, map(find_date, _WRITTEN_DAY.findall(memory.text))))
    return found


def _matches(page_request: PageRequest, wanted: Filter, days: Mapping[str, set[dt.date]]) -> tuple[list[Match], bool]:
    """Returns the exact matches and then the related ones, and whether there were more than `MAX_MATCHES`.

    Each kind is in the order of real requests' ranking, and then come the lines that this does not find.
    """
    corpus, typed = page_request.workspace.corpus, fold(wanted.query).split()
    day = find_date(wanted.query[:100]) if len(typed) == 1 else None
    scores = {each.chunk: each.score for each in rank(corpus, wanted.query, page_request.now, MAX_MATCHES + 1)}
    matches = []
    for _, lines in sorted(corpus.documents().items(), reverse=True):
        for line in lines:
            id = (line.traits and line.traits.id) or ""
            own_days = days.get(id) or set(filter(None, [line.date]))
            has_letters = all(word in fold(line.text) for word in typed)
            is_exact = (has_letters and _has_whole_words(line.text, typed)) or typed == [fold(id)] or day in own_days
            if (is_exact or has_letters or line in scores) and wanted.passes(line.traits, own_days):
                matches.append(Match(line, scores.get(line), is_exact))
    matches.sort(key=lambda match: (match.is_exact, match.score or 0), reverse=True)
    return matches[:MAX_MATCHES], len(matches) > MAX_MATCHES


def _has_whole_words(text: str, typed: Iterable[str]) -> bool:
    """Returns whether each typed word stands whole in the text. In Chinese that is its characters in a row."""
    spaced = f" {' '.join(words(text))} "
    return all(f" {' '.join(found)} " in spaced for found in map(words, typed) if found)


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
    draft = page_request.upkeep.forget([page_request.id], page_request.now)
    return page_request.done("changes", "forgotten", undo=" ".join(draft.change_ids))


def queue(page_request: PageRequest) -> Response:
    upkeep = page_request.upkeep
    waiting = page_request.paged("waiting", upkeep.waiting())
    return page_request.page("review", **waiting, stored=len(upkeep.store.by_id()), excess=upkeep.excess)


def decide(page_request: PageRequest) -> Response:
    match page_request.form:
        case {"keep": memory_id}:
            page_request.upkeep.keep(memory_id, page_request.now)
            return page_request.done("review", "kept", skip=page_request.asked("skip"))
        case {"forget": memory_id}:
            page_request.upkeep.confirm(memory_id, page_request.now)
            return page_request.done("review", "forgotten", skip=page_request.asked("skip"))
        case {"check": _}:
            sweep = page_request.upkeep.sweep(page_request.tenant.settings.forget.max_memories, page_request.now)
            return page_request.done("review", "checked", forgot=str(len(sweep.going)))
        case _:
            raise RequestError(400, "The form says neither to keep nor to forget.")


def changes(page_request: PageRequest) -> Response:
    history, typed = page_request.upkeep.history(page_request.now), fold(page_request.asked("q")).split()
    found = history.newest_first()
    if typed:
        rows = history.rows(found, page_request.workspace)
        found = [row.change for row in rows if all(word in _searched(row) for word in typed)]
    return page_request.page("changes", history=history, **page_request.paged("changes", found))


def _searched(row: Row) -> str:
    texts = (text for item in row.items for text in (item.id, item.label, item.text, item.earlier))
    return fold("\n".join([row.change.id, row.change.title, row.change.author, row.change.first.reason, *texts]))


def undo(page_request: PageRequest) -> Response:
    """Undoes one change or all the ticked ones, or else leads to erasing the memories that they concern."""
    form, upkeep = page_request.form, page_request.upkeep
    keys = [form["key"]] if "key" in form else _ticked(page_request)
    if not keys:
        return page_request.done("changes", "nothing")
    if form.get("action") == "erase":
        known = upkeep.history(page_request.now).changes
        ids = [step.id for key in keys if key in known for step in known[key].steps if step.id and not step.line]
        if not ids:
            raise RequestError(400, "The gateway never edits your own files. Delete the line in your editor.")
        return _to_erasing(page_request, ids)
    draft = upkeep.restore(keys, page_request.now)
    return page_request.done(_origin(page_request), "undone" if draft.steps else "unchanged")


def _origin(page_request: PageRequest) -> str:
    """Returns the page of the memory that a form came from, if that is still there, or else the list of changes."""
    shown = page_request.form.get("shown", "")
    return f"memories/{shown}" if page_request.tenant.store.get(shown) else "changes"


def _ticked(page_request: PageRequest) -> list[str]:
    return [name.removeprefix(_TICKED) for name in page_request.form if name.startswith(_TICKED)]


def _to_erasing(page_request: PageRequest, ids: Iterable[str]) -> Response:
    query = urlencode({"ids": " ".join(dict.fromkeys(ids)), "back": page_request.back})
    return RedirectResponse(f"{page_request.home}erase?{query}", 303)


def act(page_request: PageRequest) -> Response:
    """Changes all of the ticked memories or none, and returns to the same page of the list."""
    action, ids = page_request.form.get("action"), _ticked(page_request)
    if not ids:
        return page_request.done("memories", "nothing")
    match action:
        case "pin" | "unpin":
            page_request.upkeep.pin(ids, page_request.now, pinned=action == "pin")
            return page_request.done("memories", f"{action}ned")
        case "forget":
            _require_unpinned(page_request, ids)
            draft = page_request.upkeep.forget(ids, page_request.now)
            return page_request.done("memories", "forgotten", undo=" ".join(draft.change_ids))
        case "erase":
            return _to_erasing(page_request, ids)
        case _:
            raise RequestError(400, "The form does not say what to do with the selection.")


def confirm_erasing(page_request: PageRequest, status: int = 200) -> Response:
    """Shows what would be erased. It changes nothing."""
    ids = _ids(page_request)
    plan = replace(page_request.upkeep, dry_run=True).purge(*ids)
    sent = plan.as_sent
    return page_request.page(
        "erase",
        status,
        ids=ids,
        plan=plan,
        version=_version(plan),
        kept=page_request.tenant.store.by_id(),
        shown=SHOWN_RESEMBLING,
        requests=page_request.tenant.traces.count_erased(sent.are_quoted_in, sent.are_repeated_in),
    )


def erase(page_request: PageRequest) -> Response:
    """Erases what the confirmation showed. If that has changed since, it asks again."""
    ids, upkeep = _ids(page_request), page_request.upkeep
    if _version(replace(upkeep, dry_run=True).purge(*ids)) != page_request.form.get("version"):
        return confirm_erasing(page_request, 409)
    plan = upkeep.purge(*ids)
    page_request.workspace.refresh()
    return page_request.page("erased", plan=plan, ids=[], shown=SHOWN_RESEMBLING)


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
    listed = sorted([*plan.erased, *plan.revived])
    return digest(*listed, *(plan.texts.get(id, "") for id in listed))
