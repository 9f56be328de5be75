"""Looking a request up in the ledger, and entering what was forwarded."""

import hashlib
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from gateway.assemble.access import Access
from gateway.assemble.thread import Answer, Bootstrap, Entry, Known, Thread, extended
from gateway.digest import digest
from gateway.errors import StateError
from gateway.memo import MEGABYTE, Memo
from gateway.state.codec import decode, encode
from gateway.state.ledger import EntryRow, Ledger, Person
from gateway.wire.reply import Reply, reply_identity
from gateway.wire.view import View

RETRY_SECONDS = 600
MOST_UNSENT = 2000
_NOBODY = "-"

# Entries never change, so these stay right whichever process wrote them. The database says which one applies.
_threads: Memo[tuple[str, str], Thread] = Memo(8 * MEGABYTE)
_bootstraps: Memo[tuple[str, str], Bootstrap] = Memo(16 * MEGABYTE)
_encoded: Memo[Bootstrap, tuple[str, str]] = Memo(16 * MEGABYTE)
# Asked only while the database is down.
_by_link: Memo[tuple[str, str, Person], str] = Memo(2 * MEGABYTE)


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


def held_name(requester: str, name: str) -> str:
    """The ledger's name for a reply or conversation that the provider holds."""
    return digest("held", requester, name)


def reply_name(link: str, reply: Reply) -> str:
    return digest(link, reply_identity([reply.text], reply.calls))


class History:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self._unsent: deque[Callable[[], None]] = deque(maxlen=MOST_UNSENT)
        self._sending = threading.Lock()

    def catch_up(self) -> None:
        """Write what the database missed while it was down. Raises `StateError` if it still is."""
        if self._unsent:
            with self._sending:
                while self._unsent:
                    self._unsent[0]()
                    self._unsent.popleft()

    def _write(self, write: Callable[[], None]) -> None:
        try:
            write()
        except StateError:
            self._unsent.append(write)
            raise

    def find(self, view: View, requester: str, access: Access, now: float) -> Known:
        """`requester` is a digest of the API, the key and the end user. A failed database gives what RAM has."""
        request = view.request
        prefix = digest(requester, access.source, request.model, request.tools_digest, view.client.stable_digest)
        try:
            self.catch_up()
            return self._find(view, requester, access, prefix, now)
        except StateError as error:
            links = _links(view, digest(requester, access.source, request.continues, ""))
            keys = ((self.ledger.tenant, link, access.person) for link in reversed(links[:-1]))
            entry_id = next(filter(None, map(_by_link.get, keys)), "")
            return Known(links[-1], prefix, _threads.get((self.ledger.tenant, entry_id)), failure=str(error))

    def _find(self, view: View, requester: str, access: Access, prefix: str, now: float) -> Known:
        continues = view.request.continues
        held = self.ledger.answered(held_name(requester, continues)) if continues else None
        links = _links(view, digest(requester, access.source, continues, held[0] if held else ""))
        parent, answer = self._parent(view, links, access.person)
        fresh_start = held is not None and parent is None
        retry_id = self.ledger.latest(links[-1], access.person, now - RETRY_SECONDS)
        return Known(
            links[-1],
            prefix,
            self._thread(held[0]) if held and fresh_start else parent,
            answer,
            decode(held[1], Answer) if held else None,
            fresh_start,
            self._thread(retry_id) if retry_id else None,
            # Within a tool loop, the conversation's own last request says what is cached.
            *((None, None) if parent and view.in_tool_loop else self.ledger.last_used(prefix)),
        )

    def _parent(self, view: View, links: Sequence[str], person: Person) -> tuple[Thread | None, Answer | None]:
        """Conversations that begin alike are told apart by what the model answered."""
        longest = self.ledger.longest(links[:-1], person)
        if longest is None:
            return None, None
        entry_id, length, memory = longest
        # An entry made from this very MEMORY.md outranks any whose memory may be someone else's.
        person = Person(_NOBODY, memory) if memory == person.memory else person
        answered = self.ledger.answered(digest(links[length - 1], _reply_at(view, length)), person)
        parent = self._thread(answered[0] if answered else entry_id)
        return parent, decode(answered[1], Answer) if answered and parent else None

    def _thread(self, entry_id: str) -> Thread | None:
        """None if part of the conversation has been dropped meanwhile."""
        missing: list[Entry] = []
        thread, wanted = None, entry_id
        while wanted and (thread := _threads.get((self.ledger.tenant, wanted))) is None:
            if (body := self.ledger.entry(wanted)) is None:
                return None
            missing.append(decode(body, Entry))
            wanted = missing[-1].parent or ""
        for entry in reversed(missing):
            if (bootstrap := self._bootstrap(entry.bootstrap)) is None:
                return None
            thread = extended(thread, entry, bootstrap)
        return self._keep(thread) if thread and missing else thread

    def _bootstrap(self, key: str) -> Bootstrap | None:
        bootstrap = _bootstraps.get((self.ledger.tenant, key))
        if bootstrap is None and (body := self.ledger.bootstrap(key)):
            bootstrap = _bootstraps.put((self.ledger.tenant, key), decode(body, Bootstrap), 2 * len(body))
        return bootstrap

    def _keep(self, thread: Thread) -> Thread:
        # Threads with the same bootstrap share one copy of it.
        key = (self.ledger.tenant, thread.entry.bootstrap)
        shared = _bootstraps.get(key) or _bootstraps.put(key, thread.bootstrap, _size(thread.bootstrap))
        thread = thread if shared is thread.bootstrap else replace(thread, bootstrap=shared)
        size = 3000 + 8 * thread.injected + 100 * (len(thread.keys) + len(thread.prefaces))
        return _threads.put((self.ledger.tenant, thread.entry.id), thread, size + _size(thread.bootstrap) // 8)

    def enter(self, thread: Thread, known: Known, person: Person) -> None:
        """Raises `StateError` if the database fails; the entry is then known here, and written later."""
        entry = self._keep(thread).entry
        _by_link.put((self.ledger.tenant, known.link, person), entry.id, 200)
        is_stored = known.parent is not None and known.parent.entry.bootstrap == entry.bootstrap
        keys = (entry.id, entry.conversation, known.link, entry.length)
        row = EntryRow(
            *keys, *person, known.prefix, int(thread.bootstrap.light), entry.bootstrap, entry.created, encode(entry)
        )
        self._write(partial(self.ledger.add, row, None if is_stored else _stored(thread.bootstrap)[1]))

    def note_answers(self, answers: Sequence[tuple[str, str, float, Answer]]) -> None:
        """Each is a reply's name, the id of the entry that it answered, the time, and what to keep."""
        rows = [(name, entry, time, encode(answer)) for name, entry, time, answer in answers]
        self._write(partial(self.ledger.add_replies, rows))


def _links(view: View, seed: str) -> list[str]:
    """For each turn, a digest of the conversation up to it."""
    state, links = hashlib.sha256(seed.encode()), []
    for identity in view.identities:
        state.update(identity.encode())
        links.append(state.hexdigest()[:32])
    return links or [seed]


def _reply_at(view: View, position: int) -> str:
    turns = list(takewhile(lambda turn: turn.role == "assistant", map(view.turn, range(position, len(view.chain)))))
    return reply_identity((text for turn in turns for text in turn.texts), (c for turn in turns for c in turn.calls))
