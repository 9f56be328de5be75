"""Renders the pages that only report: the audit, emotions, savings and a file's lines."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from starlette.responses import Response

from gateway.billing.spending import DAY, about, label_of, spending_of
from gateway.errors import RequestError, WorkspaceError
from gateway.language.secrets import redact
from gateway.memory.store import EmotionChange, Memory
from gateway.memory.write.emotions import happiness
from gateway.runtime.audit import audit
from gateway.server.inspector.page_request import PageRequest
from gateway.state.locations import is_operators
from gateway.state.trace import Trace, text_digest
from gateway.state.traces import HOUR, Totals

_AUDIT_ROWS = 500

_MAX_COLUMNS = 60
_FEWEST_COLUMNS = 14

_LATEST_FOLDS = 10

_LINES_AROUND = 40


def audit_page(page_request: PageRequest) -> Response:
    # Only the operator may see the settings file's path.
    config = page_request.runtime.launch.config if is_operators(page_request.tenant.name) else None
    found = audit(page_request.caller, config)
    show, skip = page_request.asked("show"), page_request.skip
    rows = [row for row in found.rows if show in ("", row.status)]
    shown = groupby(rows[skip : skip + _AUDIT_ROWS], key=lambda row: (row.path, row.headings))
    sections = [(path, headings, list(section)) for (path, headings), section in shown]
    return page_request.page(
        "audit", audit=found, groups=sections, show=show, skip=skip, size=_AUDIT_ROWS, total=len(rows)
    )


@dataclass(frozen=True, slots=True)
class _Event:
    time: dt.datetime
    memory: Memory
    change: EmotionChange


def emotions_page(page_request: PageRequest) -> Response:
    store = page_request.tenant.store
    events = [
        _Event((change.time or memory.time).astimezone(), memory, change)
        for memory in store.all()
        for change in memory.emotion_changes
    ]
    events.sort(key=lambda event: event.time, reverse=True)
    return page_request.page(
        "emotions",
        **page_request.paged("events", events),
        columns=_columns(events) if events else [],
        triggers=store.emotion_triggers(),
    )


def _columns(events: Sequence[_Event]) -> list[tuple[dt.date, float, float]]:
    """Returns a column for each equal span of days: its first day, and the total rise and fall in happiness."""
    newest = events[0].time.date()
    days = (newest - events[-1].time.date()).days + 1
    step = -(-days // _MAX_COLUMNS)
    moves: defaultdict[int, list[float]] = defaultdict(list)
    for event in events:
        moves[(newest - event.time.date()).days // step].append(happiness([event.change]))
    return [
        (
            newest - dt.timedelta((back + 1) * step - 1),
            sum(move for move in moves[back] if move > 0),
            -sum(move for move in moves[back] if move < 0),
        )
        for back in reversed(range(max(_FEWEST_COLUMNS, max(moves) + 1)))
    ]


@dataclass(frozen=True, slots=True)
class _Span:
    label: str
    days: int
    pattern: str
    """The `strftime` pattern of a column's label. Hours with the same label share a column."""


_SPANS = {
    "day": _Span("24 hours", 1, "%a %H:00"),
    "week": _Span("7 days", 7, "%d %b"),
    "month": _Span("30 days", 30, "%d %b"),
    "year": _Span("12 months", 365, "%b %Y"),
}


def savings_page(page_request: PageRequest) -> Response:
    chosen = page_request.asked("span") if page_request.asked("span") in _SPANS else "week"
    span, now, tenant = _SPANS[chosen], page_request.now.timestamp(), page_request.tenant
    since = now - span.days * DAY
    starts = range(int(since // HOUR * HOUR), int(now) + 1, HOUR)
    empty = dict.fromkeys((dt.datetime.fromtimestamp(start).strftime(span.pattern) for start in starts), Totals())
    found = spending_of(page_request.runtime.database, tenant.row_key, since)
    folded: list[Trace] = []
    if any(report.total.tokens_folded for report in found):
        folded = tenant.traces.with_folds(_LATEST_FOLDS, starts[0])
    reports = [(report, empty | report.by_time(span.pattern)) for report in found]
    listed = [each.totals.id for report in found for each in report.conversations]
    return page_request.page(
        "savings",
        reports=reports,
        folded=folded,
        openings={each: tenant.traces.opening(each) for each in listed},
        first_words=_first_words,
        spans=_SPANS,
        chosen=chosen,
        label_of=label_of,
        about=about,
    )


def _first_words(opening: Sequence[Trace]) -> str:
    """Returns the prompts that are still held of a conversation's start, up to the first that is no small talk."""
    prompts = []
    for trace in opening:
        if trace.prompt and trace.prompt not in prompts:
            prompts.append(trace.prompt)
        if prompts and trace.kind == "task":
            break
    return " · ".join(map(redact, prompts))


def source_page(page_request: PageRequest) -> Response:
    workspace, path, wanted = page_request.workspace, page_request.asked("path"), page_request.asked("text")
    try:
        lines = workspace.read(path).removesuffix("\n").split("\n")
    except WorkspaceError as error:
        raise RequestError(404, str(error)) from error
    near = start = page_request.number("start")
    end = max(start, page_request.number("end"))
    if wanted:
        workspace.refresh()
        same = (chunk for chunk in workspace.corpus.documents().get(path, ()) if text_digest(chunk.text) == wanted)
        found = min(same, key=lambda chunk: abs(chunk.start - near), default=None)
        start, end = (found.start, found.end) if found else (0, 0)
    first = page_request.number("from") or (start or near) - _LINES_AROUND // 4
    first = max(1, min(first, len(lines)))
    last = min(len(lines), max(end, first + _LINES_AROUND) + _LINES_AROUND)
    return page_request.page(
        "source",
        path=path,
        lines=list(enumerate(lines[first - 1 : last], first)),
        total=len(lines),
        start=start,
        end=end,
        earlier=max(1, first - 2 * _LINES_AROUND),
        is_gone=bool(wanted and not start),
    )
