"""Says of each line of memory whether a task carries it, by assembling a real request and reading the result.

Commands do this with no server running, so it also opens a tenant for them.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from gateway import tokens
from gateway.assemble.context import RequestContext
from gateway.assemble.light_prompt import RULES_NAME
from gateway.errors import GatewayError, RequestError
from gateway.language.chunk import without_marks
from gateway.memory.core.condense import PATH
from gateway.memory.core.selection import select
from gateway.memory.core.standing import CoreLine, Excerpt, Phrase, Rank, mistyped_in
from gateway.memory.index.kind import kind_of
from gateway.memory.index.workspace import Workspace
from gateway.memory.store.changes import WithheldLine
from gateway.runtime.auth import Caller
from gateway.runtime.config import load_config
from gateway.runtime.rewrite import preview
from gateway.settings import Settings
from gateway.settings.load import read_document
from gateway.state import Database, open_database

Status = Literal["always", "on demand", "left out", "withheld"]

_TASK = json.dumps({"model": "audit", "messages": [{"role": "user", "content": "Plan my week."}]}).encode()
_MARKER = re.compile(r"^[\s>#]*(?:(?:[-*+]|\d+[.)])\s+|[•・●▪◦]\s*)?")
_LATEST = re.compile(r"(?m)^Latest(?: \([\d-]+\))?: (.*)")
_POLL_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class AuditRow:
    path: str
    start: int
    end: int
    headings: tuple[str, ...]
    text: str
    status: Status
    kind: str
    score: float
    reason: str
    tokens: int
    light: bool
    """Whether a light turn carries it too."""
    missed_rule: bool
    """Whether it looks like a rule or is pinned, is not sent, and the user has not asked for that."""
    overrule: str
    id: str | None
    """Set for a recorded memory and for a withheld line."""


@dataclass(frozen=True, slots=True)
class Audit:
    rows: tuple[AuditRow, ...]
    """Every line of MEMORY.md, then the rules and pins of other files, then the withheld lines."""
    file_tokens: int
    sent_tokens: int
    """What a task carries in place of MEMORY.md, the index included."""
    cap: int
    whole: bool
    """Whether MEMORY.md is sent as it is."""
    by_meaning: bool
    other_lines: int
    """How many more lines, in other files, are sent on demand."""
    problems: tuple[str, ...]

    def count(self, status: Status) -> int:
        return sum(row.status == status for row in self.rows)

    def tokens(self, status: Status) -> int:
        return sum(row.tokens for row in self.rows if row.status == status)

    def summary(self) -> Iterator[str]:
        """Yields a few sentences on the whole."""
        if self.whole and self.file_tokens:
            yield f"MEMORY.md goes as it is: no hook makes it much shorter. A task carries {self.sent_tokens:,} tokens."
        else:
            yield f"A task carries {self.sent_tokens:,} tokens of memory, for a MEMORY.md of {self.file_tokens:,}."
        yield f"The core's cap is {self.cap:,} tokens."
        if self.file_tokens and not self.by_meaning:
            yield "Lines were judged by wording alone, without the embedding model."
        if self.other_lines:
            yield f"{self.other_lines:,} more lines in other files are sent on demand."
        yield "A mark on a heading covers its section, as do bootstrap.core_always and bootstrap.core_on_demand."


@contextmanager
def scratch_database() -> Iterator[Database]:
    """Yields an empty database, with which parts of the server can run and leave the real one as it is."""
    with TemporaryDirectory(prefix="gateway-") as folder, open_database(folder) as database:
        yield database


@contextmanager
def open_caller(settings: Settings, database: Database, tenant: str) -> Iterator[Caller]:
    """Yields a tenant as the server would load it, and as an authenticated caller. Its workspace is not read yet."""
    with closing(load_config(settings, database, only=tenant)) as config:
        yield Caller(config, config.tenants[tenant], {})


def _load_until_model(workspace: Workspace) -> None:
    """Reads the workspace, and waits until the embedding model serves it or has failed to load."""
    workspace.load()
    while not (workspace.corpus.snapshot.vectors or workspace.ready.wait(_POLL_SECONDS)):
        pass


def load_and_audit(caller: Caller, config: Path | None, request: bytes | None = None) -> Audit:
    """Audits for a command, which has no server to have loaded the workspace and the model."""
    tokens.load_vocabulary()
    for workspace in caller.config.workspaces():
        _load_until_model(workspace)
    if request is not None:
        preview(caller, request)  # this starts the embedding of a MEMORY.md in the request
        caller.config.registry.wait()
    return audit(caller, config, request)


def audit(caller: Caller, config: Path | None, request: bytes | None = None) -> Audit:
    """Audits the workspace, or what a saved `request` may see. Blocks until the lines are judged."""
    has_light = caller.tenant.settings.bootstrap.casual_light
    caller = _always_full(caller)
    context = preview(caller, request or _TASK).flow.context
    if not context.corpora:
        raise RequestError(404, f"There is no memory to audit: {context.access.reason}. Give --workspace DIR.")
    select(context.memory_text, context.corpora, context.settings.bootstrap, patience=None)
    flow = preview(caller, request or _TASK).flow
    context, selection = flow.context, flow.context.selection
    bootstrap = flow.plan.conversation.bootstrap
    prompt = "\n".join(bootstrap.instructions or context.profiled.request.instructions)
    documents = (item for corpus in context.corpora for item in corpus.documents().items())
    others = [chunk for path, chunks in documents if path.lower() != PATH.lower() for chunk in chunks]
    notes = [chunk for chunk in others if chunk.path.lower().startswith("memory")]  # extra folders give no rules
    withheld = context.workspace.withheld_lines() if context.workspace else []
    failures = (f"The hook {run.name} failed: {run.error}" for run in flow.plan.hook_runs if run.error)
    return Audit(
        (*_rows(context, prompt, has_light=has_light), *map(_withheld_row, withheld)),
        file_tokens=tokens.count(context.memory_text),
        sent_tokens=sum(part.after for part in bootstrap.parts if part.name in (PATH, RULES_NAME)),
        cap=selection.cap,
        whole=bootstrap.frozen is None,
        by_meaning=selection.by_meaning,
        other_lines=len(others) - len(selection.others),
        problems=(*selection.mistyped, *mistyped_in(notes), *unmatched_in(config, selection.unmatched), *failures),
    )


def _always_full(caller: Caller) -> Caller:
    """Turns light requests off, because a saved request may be a greeting and the audit describes tasks."""
    tenant = caller.tenant
    bootstrap = tenant.settings.bootstrap.model_copy(update={"casual_light": False})
    settings = tenant.settings.model_copy(update={"bootstrap": bootstrap})
    return replace(caller, tenant=replace(tenant, settings=settings))


def unmatched_in(config: Path | None, phrases: Sequence[Phrase]) -> Iterator[str]:
    """Yields a message, with its line in the settings file, for each phrase that names nothing."""
    try:
        lines = read_document(config).lines if config and phrases else {}
    except GatewayError:  # the file has changed since it was loaded, and the reload reports that
        lines = {}
    spelled = {tuple(str(key).lower().replace("-", "_") for key in location): line for location, line in lines.items()}
    for phrase in phrases:
        setting = ("bootstrap", phrase.setting)
        line = spelled.get((*setting, str(phrase.position))) or spelled.get(setting)
        place = f"{config}, line {line}: " if line else ""
        hint = f" Did you mean “{phrase.nearest}”?" if phrase.nearest else ""
        yield f"{place}item {phrase.position + 1} of {'.'.join(setting)} matches no heading or line of {PATH}.{hint}"


def _rows(context: RequestContext, prompt: str, *, has_light: bool) -> Iterator[AuditRow]:
    selection = context.selection
    left_out = set(map(id, selection.left_out))
    light = set(map(id, selection.light.lines))
    prompt_lines = {_bare(line) for line in prompt.split("\n")}
    prompt_text = without_marks(prompt)
    latest = {match[1] for match in _LATEST.finditer(prompt)}
    is_whole = without_marks(context.memory_text) in prompt_text
    sent = [line for line in selection.own if line.rank is not Rank.ON_DEMAND and id(line) not in left_out]
    needed = {excerpt for line in sent for excerpt in line.excerpts[:-1]}
    for line in (*selection.own, *selection.others):
        is_own = line.chunk.path == PATH
        is_core = line.rank is not Rank.ON_DEMAND
        is_fitting = is_core and id(line) not in left_out
        is_shown = is_own and (is_whole or all(_bare(part) in prompt_lines for part in line.chunk.text.split("\n")))
        status: Status = "always"
        if is_fitting and (is_shown or without_marks(line.chunk.text) in prompt_text):
            reason = line.reason
        elif is_own and line.excerpts[-1] in needed and not is_whole and is_shown:
            reason = "the lines under it need it"
        elif is_shown and (is_whole or not _repeats(line, sent)):
            reason = "the file goes whole" if is_whole else "the client or a hook keeps it"
        elif is_own and without_marks(line.chunk.text) in latest:
            reason = "the index quotes it as the latest"
        elif is_core and not is_fitting:
            status, reason = "left out", f"{line.reason}, but is over the cap"
        elif is_core:
            status, reason = "on demand", f"{line.reason}, but a hook leaves it out"
        else:
            status, reason = "on demand", line.reason
        yield _row(line, status, reason, is_light=has_light and id(line) in light)


def _bare(line: str) -> str:
    return without_marks(_MARKER.sub("", line))


def _repeats(line: CoreLine, sent: Sequence[CoreLine]) -> bool:
    """Tells whether the same words are sent under another heading, which says nothing about this line."""
    return any(each.chunk.text == line.chunk.text for each in sent)


def _row(line: CoreLine, status: Status, reason: str, *, is_light: bool) -> AuditRow:
    chunk = line.chunk
    # A line that is a rule only in doubt needs no warning where the user's own settings keep it out.
    is_missed = line.is_rule if status == "left out" else status == "on demand" and line.is_clear_rule
    return AuditRow(
        chunk.path,
        chunk.start,
        chunk.end,
        chunk.headings,
        chunk.text,
        status,
        "pinned" if line.is_chosen else kind_of(chunk),
        round(line.score, 3),
        reason,
        line.tokens,
        light=is_light,
        missed_rule=is_missed and not line.is_dismissed,
        overrule=_how_to_overrule(line, status),
        id=chunk.traits.id if chunk.traits else None,
    )


def _withheld_row(line: WithheldLine) -> AuditRow:
    chunk = line.chunk
    own = CoreLine(chunk, Rank.ON_DEMAND, 0, "", (Excerpt(0, 0, chunk.text),))
    row = _row(own, "withheld", "you asked to have it forgotten", is_light=False)
    return replace(row, overrule=f"`gateway memory restore {line.id}`", id=line.id)


def _how_to_overrule(line: CoreLine, status: Status) -> str:
    recorded = line.chunk.traits.id if line.chunk.traits else None
    to_send = f"`gateway memory pin {recorded}`" if recorded else "add [core]"
    if status == "left out" and line.is_chosen:
        return "raise bootstrap.core_tokens"
    if status == "left out":
        return f"raise bootstrap.core_tokens, or {to_send}"
    if recorded and status == "always":
        return f"`gateway memory {'unpin' if line.is_chosen else 'forget'} {recorded}`"
    if recorded:
        return to_send
    if status == "on demand" and line.rank is not Rank.ON_DEMAND:
        return "change bootstrap.hooks"
    if line.is_dismissed:
        return "remove its mark, or its phrase in the settings"
    if status == "always" and line.rank is Rank.ON_DEMAND:
        return ""
    return "add [on demand]" if status == "always" else to_send
