"""Defines and gathers the inputs of assembly: who may see what, and what the ledger knows."""

import datetime as dt
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Generic, Literal, TypeVar

from gateway import tokens
from gateway.assemble.access import Access, decide_access
from gateway.assemble.fold.history import History, history_of
from gateway.assemble.light_prompt import user_name
from gateway.assemble.tenant import Tenant
from gateway.billing.prices import Prices, prices_for, with_learned_lifetime
from gateway.digest import digest
from gateway.errors import RequestError
from gateway.hook_api import BootstrapFile
from gateway.ledger.lookup import Ledger
from gateway.ledger.quotes import ending_of
from gateway.ledger.records import Conversation, LedgerMatch
from gateway.memory.core.condense import joined
from gateway.memory.core.selection import Selection, select
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.workspace import Workspace
from gateway.memory.write.forget_request import Outcome
from gateway.settings import Settings
from gateway.settings.server import Destination
from gateway.wire.edits import DropReasoning, TurnEdit
from gateway.wire.embedded import MEMORY
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.recognition import recognised

_PROCESS = secrets.token_hex(8)
T = TypeVar("T")

# If the provider stores turns that the gateway never saw, assume that the assistant asked a question.
_UNSEEN_REPLY = "Shall I?"


class _once(Generic[T]):
    """Works like `functools.cached_property`, without the lock that all instances share on Python 3.11."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, instance: object, _: object) -> T:
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value


@dataclass(frozen=True, slots=True)
class RequestOptions:
    """Holds what the client asked for in headers."""

    listener: str | None = None
    recall: Literal["force", "off"] | None = None


@dataclass(frozen=True)
class RequestContext:
    """Holds all that is known about a request before assembly, which never changes it."""

    profiled: ProfiledRequest
    tenant: Tenant
    access: Access
    match: LedgerMatch
    prices: Prices
    options: RequestOptions
    now: dt.datetime
    random: Random
    plain_request: Outcome = field(default_factory=Outcome)
    """What became of this turn's plain request to remember or forget."""

    @property
    def settings(self) -> Settings:
        return self.tenant.settings

    @property
    def workspace(self) -> Workspace | None:
        """Returns the workspace, if this request may see it."""
        return self.tenant.workspace if self.access.source == "workspace" else None

    @property
    def takes_requests(self) -> bool:
        """Returns whether the gateway itself acts on a plain "remember" or "forget" in the newest human turn."""
        is_on = self.settings.memory.mode != "agent_control" and not self.settings.server.shadow
        return is_on and self.workspace is not None and bool(self.profiled.own_words)

    @property
    def is_recorded(self) -> bool:
        """Returns whether the gateway itself records anything of the newest human turn."""
        return bool(self.settings.memory.record) and self.takes_requests

    @property
    def leaves_recording_to_agent(self) -> bool:
        """Returns whether the client keeps its own memory, and the settings leave recording to it."""
        memory = self.settings.memory
        return memory.mode == "auto" and memory.record == "auto" and not self.access.adds_files

    def visible(self, name: str, text: str) -> str:
        """Returns a bootstrap file without the lines that the owner asked to have forgotten. A guest gets no more."""
        workspace = self.tenant.workspace if self.access.is_guest else self.workspace
        return workspace.visible(name, text) if workspace else text

    @_once
    def texts(self) -> Mapping[str, str]:
        """Returns the bootstrap files by name, without their withheld lines."""
        return {name: self.visible(name, text) for name, text in self.whole_texts.items()}

    @_once
    def whole_texts(self) -> Mapping[str, str]:
        """Returns the bootstrap files by name, whether they are the client's or the workspace's."""
        if embedded := self.profiled.client.embedded:
            return {file.name: file.content for file in reversed(embedded.files) if not file.is_missing}
        return self.tenant.workspace.bootstrap_files() if self.tenant.workspace and self.access.adds_files else {}

    def files(self) -> list[BootstrapFile]:
        if embedded := self.profiled.client.embedded:
            return [
                BootstrapFile(file.name, file.path, self.visible(file.name, file.content)) for file in embedded.files
            ]
        lacking = {name: text.strip() for name, text in self.texts.items() if name not in self.profiled.client.held}
        return [BootstrapFile(name, name, text) for name, text in lacking.items() if text]

    @_once
    def added_tokens(self) -> int:
        """Returns how many tokens the workspace's files would add to this request if they were sent whole."""
        return sum(map(tokens.count, self.texts.values())) if self.access.adds_files else 0

    @_once
    def corpora(self) -> tuple[Corpus, ...]:
        """Returns the memory that this request may see, the main part first."""
        main = (self.workspace.corpus,) if self.workspace else ()
        if not self.access.embedded_memory:
            return main
        embedded = {MEMORY: self.visible(MEMORY, self.access.embedded_memory)}
        return (*main, self.tenant.registry.corpus(embedded, self.tenant.row_key))

    @_once
    def memory_state(self) -> str:
        """Returns the memory's version. It includes the process id, because each process counts versions on its own."""
        return ":".join([_PROCESS, *(str(corpus.version) for corpus in self.corpora)])

    @_once
    def memory_text(self) -> str:
        """Returns MEMORY.md in full. The workspace's copy also has what a client cut from its own."""
        kept = self.workspace.bootstrap_files().get(MEMORY, "") if self.workspace else ""
        return self.visible(MEMORY, joined(kept, self.access.embedded_memory))

    @_once
    def selection(self) -> Selection:
        """Returns the core that a conversation would get if it started now."""
        return select(self.memory_text, self.corpora, self.settings.bootstrap)

    def history_with(self, edits: Sequence[TurnEdit]) -> History:
        """Returns the request's turns with these edits. Most stages ask for the same ones."""
        edits = tuple(edits)
        if not self._histories or self._histories[-1].edits != edits:
            self._histories.append(history_of(self.profiled, edits))
        return self._histories[-1]

    @_once
    def _histories(self) -> list[History]:
        return []

    @property
    def searches(self) -> bool:
        search = self.settings.search
        return search.enabled and search.budget_tokens > 0 and self.settings.memory.mode != "agent_control"

    @_once
    def head(self) -> str:
        """Returns a digest of what the bootstrap is made from, apart from memory."""
        added = (text for name, text in self.texts.items() if name != MEMORY and self.access.adds_files)
        return digest(self.profiled.client.digest, self.profiled.request.tools_digest, *added)

    @_once
    def inputs(self) -> str:
        """Returns a digest of the inputs, apart from turns and memory, that a retry must share with the first try."""
        request = self.profiled.request
        flags = (request.tool_forced, request.tool_room, request.structured, request.thinking, request.stored)
        return digest(self.head, request.model, self.tenant.config_digest, repr((flags, self.options)))

    @property
    def is_human_turn(self) -> bool:
        """Returns whether the request has a human message that has not been forwarded before."""
        return self.profiled.human is not None and self.profiled.human >= self.match.length

    @_once
    def signed_positions(self) -> list[int]:
        """Returns the positions of the turns whose reasoning is bound to its prefix, and has not been dropped."""
        if not self.profiled.request.binds_reasoning:
            return []
        parent = self.match.parent
        dropped = {edit.at for edit in parent.edits_of(DropReasoning)} if parent else set()
        return [at for at, turn in enumerate(self.profiled.turns) if turn.signed and at not in dropped]

    @_once
    def earlier_messages(self) -> tuple[str, ...]:
        """Returns the last few messages before the prompt, from either side."""
        stored = self.match.provider_stored
        return self.profiled.earlier or (ending_of(stored) if stored else ())

    @property
    def previous_reply(self) -> str:
        """Returns what the assistant said just before the prompt."""
        if self.profiled.earlier or not self.profiled.request.continues:
            return self.profiled.previous
        return self.earlier_messages[-1] if self.earlier_messages else _UNSEEN_REPLY

    @property
    def listener(self) -> str | None:
        """Returns the name of the person who is being answered, if it is known."""
        return self.options.listener or user_name(self.texts.get("USER.md", ""))


def requester_of(profiled: ProfiledRequest, key: str) -> str:
    """Returns a digest of the API, key and end user. Conversations are never shared between requesters."""
    return digest(profiled.request.api, key, *profiled.users)


def prepare(
    profiled: ProfiledRequest,
    tenant: Tenant,
    ledger: Ledger | None,
    destination: Destination,
    *,
    requester: str = "",
    options: RequestOptions = RequestOptions(),
    now: dt.datetime,
    random: Random,
) -> RequestContext:
    """Builds the request's context. Without a `ledger`, the request is treated as a new conversation."""
    files = tenant.workspace.bootstrap_files() if tenant.workspace else None
    if files is not None:
        profiled = recognised(profiled, files)
    access = decide_access(profiled, files, tenant.settings.owner, tenant.settings)
    match = ledger.find(profiled, requester, access.source, access.person, now.timestamp()) if ledger else LedgerMatch()
    if match.provider_stored and match.parent:
        access = _continued(access, profiled, match.parent, is_shadow=tenant.settings.server.shadow)
    elif access.adds_files and _shows_nothing_of_its_start(profiled):
        reason = "it continues a stored conversation that the gateway does not know, and which may be a group's"
        access = Access("none", reason, is_warning=True)
    model = profiled.request.model
    prices = with_learned_lifetime(
        prices_for(destination, model, profiled.request.raw, now), destination, model, tenant.cache_hits
    )
    return RequestContext(profiled, tenant, access, match, prices, options, now, random)


def _shows_nothing_of_its_start(profiled: ProfiledRequest) -> bool:
    """Returns whether the request's system prompt, if it has one, is in an earlier reply that the provider stores."""
    request = profiled.request
    return bool(request.continues) and not request.continues_by_same_name and not any(request.instructions)


def _continued(access: Access, profiled: ProfiledRequest, held: Conversation, *, is_shadow: bool) -> Access:
    """Returns the access of a request that continues turns which the provider holds."""
    if access.is_guest and held.entry.source == "workspace" and not is_shadow:
        # What the provider holds cannot be taken back.
        message = f"The stored conversation holds the owner's memory, and {access.reason}. Send the whole conversation."
        raise RequestError(400, message)
    if access.is_guest or profiled.is_shared:
        return access
    if held.entry.source == "none" and access.source == "workspace" and not profiled.audience.has_author:
        return Access("none", "as earlier in this conversation")
    return access if profiled.client.embedded or profiled.client.name else access.continuing(held)
