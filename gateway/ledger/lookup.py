"""Looks requests up in the ledger, and records what was forwarded."""

import hashlib
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from typing import Any

from gateway.cache import SizedLRU
from gateway.digest import digest
from gateway.errors import StateError
from gateway.ledger.quotes import with_quotations, with_references
from gateway.ledger.records import Bootstrap, Conversation, Entry, LedgerMatch, Source, StoredReply, extended
from gateway.patience import holds_up_a_request
from gateway.state.database import decode, encode
from gateway.state.ledger import EntryRow, LedgerTables, Person
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.request import Reply, ToolCall, reply_identity

RETRY_SECONDS = 600
MAX_UNSENT = 2000
_REQUEST_WAIT_SECONDS = 0.05
_NOBODY = "-"
_KNOWN_REPLIES = 3

# Entries are immutable, so these caches stay valid across processes. The database decides which entry applies.
_conversations: SizedLRU[tuple[str, str], Conversation] = SizedLRU()
_bootstraps: SizedLRU[tuple[str, str], Bootstrap] = SizedLRU()
_encoded: SizedLRU[Bootstrap, tuple[str, str]] = SizedLRU()
# This is read only while the database is down.
_chains: SizedLRU[tuple[object, ...], tuple[tuple[str, ...], list[str], "hashlib._Hash"]] = SizedLRU()
_LINK_BYTES = 100
_by_link: SizedLRU[tuple[str, str, Person], str] = SizedLRU()


def bootstrap_id(bootstrap: Bootstrap) -> str:
    return _stored(bootstrap)[0]


def _stored(bootstrap: Bootstrap) -> tuple[str, str]:
    def store() -> tuple[str, str]:
        body = encode(bootstrap)
        return digest(body), body

    return _encoded.fetch(bootstrap, 3 * _size(bootstrap), store)


def _size(bootstrap: Bootstrap) -> int:
    shelved = sum(len(text) for _, text in bootstrap.shelved)
    return 1000 + 2 * (sum(map(len, bootstrap.instructions or ())) + len(bootstrap.frozen or "") + shelved)


def stored_reply_key(requester: str, name: str) -> str:
    """Returns the ledger's key for a reply or conversation that the provider stores."""
    return digest("held", requester, name)


def reply_key(link: str, reply: Reply) -> str:
    return digest(link, reply_identity([reply.text], reply.calls))


class Ledger:
    """Finds and records one tenant's conversations. While the database is down, this process remembers them."""

    def __init__(self, tables: LedgerTables) -> None:
        self.tables = tables
        self.to_store: Callable[[Any], Any] = lambda record: record
        """Returns a record as it may be stored. The runtime sets it to take out purged wordings."""
        self._unsent: deque[Callable[[], None]] = deque(maxlen=MAX_UNSENT)
        self._sending = threading.Lock()
        self._breaks: SizedLRU[tuple[str, ...], int] = SizedLRU()

    def catch_up(self) -> None:
        """Retries the writes that failed while the database was down. Raises `StateError` if it still is."""
        if not self._unsent:
            return
        if not self._sending.acquire(timeout=_REQUEST_WAIT_SECONDS if holds_up_a_request() else -1):
            raise StateError("The ledger is still writing what the database missed.")
        try:
            while self._unsent:
                self._unsent[0]()
                self._unsent.popleft()
        finally:
            self._sending.release()

    def _write(self, write: Callable[[], None]) -> None:
        try:
            write()
        except StateError:
            self._unsent.append(write)
            raise

    def find(
        self, profiled: ProfiledRequest, requester: str, source: Source, person: Person, now: float
    ) -> LedgerMatch:
        """Finds the conversation that a request continues. If the database is down, it uses this process's cache."""
        request = profiled.request
        prefix = digest(requester, source, request.model, request.tools_digest, profiled.client.stable_digest)
        try:
            self.catch_up()
            return self._with_breaks(profiled, self._find(profiled, requester, source, person, prefix, now))
        except StateError as error:
            links = _links(profiled.identities, digest(requester, source, request.continues, ""))
            keys = ((self.tables.tenant, link, person) for link in reversed(links[:-1]))
            entry_id = next(filter(None, map(_by_link.get, keys)), "")
            cached = LedgerMatch(links[-1], prefix, _conversations.get((self.tables.tenant, entry_id)))
            with suppress(StateError):  # a database that is only locked can still be read
                stored = self._find(profiled, requester, source, person, prefix, now)
                cached = cached if cached.length > stored.length else stored
            return replace(cached, failure=str(error))

    def _with_breaks(self, profiled: ProfiledRequest, match: LedgerMatch) -> LedgerMatch:
        """Counts how often in a row an agent's conversation has failed to continue from its previous request.

        The conversation is known by its newest replies, since a client that rewrites its own turns leaves those alone.
        """
        client = profiled.client
        if profiled.request.continues or not (client.name or client.embedded):
            return match
        replies = list(islice(_replies_from_last(profiled), _KNOWN_REPLIES + 1))
        new_replies = sum(position >= match.length for position in replies)
        names = tuple(profiled.identities[position] for position in replies)
        breaks = 0
        if new_replies > (1 if match.parent else 0):
            breaks = 1 + (self._breaks.get((client.name, *names[1:])) or 0)
        self._breaks.put((client.name, *names[:_KNOWN_REPLIES]), breaks, 0)
        return replace(match, breaks=breaks)

    def _find(
        self, profiled: ProfiledRequest, requester: str, source: Source, person: Person, prefix: str, now: float
    ) -> LedgerMatch:
        continues = profiled.request.continues
        stored = self.tables.answered(stored_reply_key(requester, continues)) if continues else None
        links = _links(profiled.identities, digest(requester, source, continues, stored[0] if stored else ""))
        parent, reply = self._parent(profiled, links, person)
        # Within a tool loop, the conversation's own last request says what is cached.
        full_used, light_used = (None, None) if parent and profiled.in_tool_loop else self.tables.last_used(prefix)
        fresh_start = stored is not None and parent is None
        if stored and fresh_start:
            parent = self._conversation(stored[0], profiled)
        retry_id = self.tables.latest(links[-1], person, now - RETRY_SECONDS)
        return LedgerMatch(
            link=links[-1],
            prefix=prefix,
            parent=parent,
            reply=reply,
            provider_stored=decode(stored[1], StoredReply) if stored else None,
            fresh_start=fresh_start,
            retry=self._conversation(retry_id, profiled) if retry_id else None,
            full_used=full_used,
            light_used=light_used,
        )

    def _parent(
        self, profiled: ProfiledRequest, links: Sequence[str], person: Person
    ) -> tuple[Conversation | None, StoredReply | None]:
        """Returns the longest earlier request that this one extends, and its reply, which breaks ties."""
        longest = self.tables.longest(links[:-1], person)
        if longest is None:
            return None, None
        entry_id, length, memory = longest
        # Prefer an entry made from this exact MEMORY.md to one that may hold someone else's memory.
        if memory == person.memory:
            person = Person(_NOBODY, memory)
        answered = self.tables.answered(digest(links[length - 1], _reply_at(profiled, length)), person)
        if answered is None:
            return self._conversation(entry_id, profiled), None
        parent = self._conversation(answered[0], profiled)
        return parent, decode(answered[1], StoredReply) if parent else None

    def _conversation(self, entry_id: str, profiled: ProfiledRequest) -> Conversation | None:
        """Loads the conversation up to an entry. Returns None if part of it has been trimmed away."""
        missing: list[Entry] = []
        conversation, wanted = None, entry_id
        while wanted and (conversation := _conversations.get((self.tables.tenant, wanted))) is None:
            if (body := self.tables.entry(wanted)) is None:
                return None
            missing.append(with_quotations(decode(body, Entry), profiled.turns))
            wanted = missing[-1].parent or ""
        for entry in reversed(missing):
            if (bootstrap := self._bootstrap(entry.bootstrap)) is None:
                return None
            conversation = extended(conversation, entry, bootstrap)
        return self._keep(conversation) if conversation and missing else conversation

    def _bootstrap(self, key: str) -> Bootstrap | None:
        bootstrap = _bootstraps.get((self.tables.tenant, key))
        if bootstrap is None and (body := self.tables.bootstrap(key)):
            bootstrap = _bootstraps.put((self.tables.tenant, key), decode(body, Bootstrap), 2 * len(body))
        return bootstrap

    def _keep(self, conversation: Conversation) -> Conversation:
        # Conversations with the same bootstrap share one copy of it.
        key = (self.tables.tenant, conversation.entry.bootstrap)
        shared = _bootstraps.get(key) or _bootstraps.put(key, conversation.bootstrap, _size(conversation.bootstrap))
        conversation = conversation if shared is conversation.bootstrap else replace(conversation, bootstrap=shared)
        size = 3000 + 8 * conversation.injected + 100 * (len(conversation.keys) + len(conversation.edits))
        return _conversations.put(
            (self.tables.tenant, conversation.entry.id), conversation, size + _size(conversation.bootstrap) // 8
        )

    def add(self, conversation: Conversation, match: LedgerMatch, person: Person, profiled: ProfiledRequest) -> None:
        """Records a forwarded request. If the database fails, it queues the write and raises `StateError`."""
        entry = self._keep(conversation).entry
        _by_link.put((self.tables.tenant, match.link, person), entry.id, 400)
        is_stored = match.parent is not None and match.parent.entry.bootstrap == entry.bootstrap
        row = EntryRow(
            id=entry.id,
            conversation=entry.conversation,
            link=match.link,
            length=entry.length,
            persona=person.persona,
            memory=person.memory,
            prefix=match.prefix,
            light=int(conversation.bootstrap.light),
            bootstrap=entry.bootstrap,
            created=entry.created,
            body=encode(with_references(self.to_store(entry), profiled.turns)),
        )
        self._write(partial(self.tables.add, row, None if is_stored else _stored(conversation.bootstrap)[1]))

    def add_replies(self, answers: Sequence[tuple[str, str, float, StoredReply]]) -> None:
        """Records replies, each given as its key, the id of the entry that it answered, the time and its record."""
        rows = [(name, entry, time, encode(self.to_store(answer))) for name, entry, time, answer in answers]
        self._write(partial(self.tables.add_replies, rows))


def _links(identities: tuple[str, ...], seed: str) -> list[str]:
    """Returns the hash chain: a digest of the conversation up to each turn. It goes on from the previous request's."""
    key = (seed, identities[:1])
    chain = _chains.get(key)
    if chain is None or identities[: len(chain[0])] != chain[0]:
        chain = (), [], hashlib.sha256(seed.encode())
    links, state = chain[1].copy(), chain[2].copy()
    for identity in identities[len(links) :]:
        state.update(identity.encode())
        links.append(state.hexdigest()[:32])
    _chains.put(key, (identities, links, state), _LINK_BYTES * len(links))
    return links or [seed]


def _replies_from_last(profiled: ProfiledRequest) -> Iterator[int]:
    """Yields the position at which each reply begins, the newest first."""
    for position in reversed(range(1, len(profiled.chain))):
        if profiled.turn(position).role == "assistant" and profiled.turn(position - 1).role != "assistant":
            yield position


def _reply_at(profiled: ProfiledRequest, position: int) -> str:
    """Returns the identity of the reply that begins at a position."""
    texts: list[str] = []
    calls: list[ToolCall] = []
    for turn in takewhile(lambda turn: turn.role == "assistant", profiled.turns[position:]):
        texts += turn.texts
        calls += turn.calls
    return reply_identity(texts, calls)
