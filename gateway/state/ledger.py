"""Reads and writes the ledger's tables. `ledger/records.py` defines the records that they store."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from gateway.state.database import BATCH, Database

_ROW_OVERHEAD = 600
_RECENT_LINKS = 12
# An embedded MEMORY.md could belong to anyone.
# An entry belongs to the requester if either the persona files or the memory file match.
_SAME_PERSON = "(persona = ? OR memory = ?)"
# The database adds up the sizes, so that trimming never loads the rows that stay.
_PAST_THE_LIMITS = f"""SELECT conversation FROM (
    SELECT conversation, MAX(created) AS used, SUM(SUM(size)) OVER (ORDER BY MAX(created) DESC, conversation) AS total
    FROM (
        SELECT conversation, created, LENGTH(body) + {_ROW_OVERHEAD} AS size FROM ledger_entries WHERE tenant = ?
        UNION ALL
        SELECT e.conversation, e.created, LENGTH(r.body) FROM ledger_replies r
        JOIN ledger_entries e ON e.tenant = r.tenant AND e.id = r.entry WHERE r.tenant = ?
        UNION ALL
        -- A shared bootstrap counts against the newest conversation that uses it, which is deleted last.
        SELECT e.conversation, e.created, LENGTH(b.body) FROM (
            SELECT tenant, conversation, created, bootstrap,
                ROW_NUMBER() OVER (PARTITION BY bootstrap ORDER BY created DESC) AS place
            FROM ledger_entries WHERE tenant = ?
        ) e JOIN ledger_bootstraps b ON b.tenant = e.tenant AND b.id = e.bootstrap WHERE e.place = 1
    ) parts GROUP BY conversation
) conversations WHERE total > ? OR used < ?"""


class Person(NamedTuple):
    """Identifies a conversation's owner by digests of the embedded files. Both are empty if there are no files."""

    persona: str = ""
    memory: str = ""


class EntryRow(NamedTuple):
    """Holds one row of `ledger_entries`, without the tenant."""

    id: str
    conversation: str
    link: str
    length: int
    persona: str
    memory: str
    prefix: str
    light: int
    bootstrap: str
    created: float
    body: str


class LedgerTables:
    """Reads and writes one tenant's ledger rows."""

    def __init__(self, database: Database, tenant: str) -> None:
        self.database = database
        self.tenant = tenant

    def add(self, row: EntryRow, bootstrap: str | None) -> None:
        """Stores an entry.

        `bootstrap` is the body of its bootstrap, or None if an earlier entry already stored that.
        """
        if bootstrap and not self._first("SELECT 1 FROM ledger_bootstraps WHERE tenant = ? AND id = ?", row.bootstrap):
            with self.database.transaction():
                sql = "INSERT INTO ledger_bootstraps VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
                self.database.execute(sql, (self.tenant, row.bootstrap, bootstrap))
                self.add(row, None)
        else:
            sql = "INSERT INTO ledger_entries VALUES (?, ?) ON CONFLICT DO NOTHING"
            self.database.execute(sql, (self.tenant, list(row)))

    def add_replies(self, rows: Sequence[tuple[str, str, float, str]]) -> None:
        """Stores replies. Each row contains a reply's name, its entry's id, a time and a body."""
        self.database.execute_many(
            "INSERT INTO ledger_replies VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (tenant, name, entry) DO UPDATE SET created = excluded.created, body = excluded.body",
            [(self.tenant, *row) for row in rows],
        )

    def entry(self, entry_id: str) -> str | None:
        row = self._first("SELECT body FROM ledger_entries WHERE tenant = ? AND id = ?", entry_id)
        return row[0] if row else None

    def bootstrap(self, bootstrap_id: str) -> str | None:
        row = self._first("SELECT body FROM ledger_bootstraps WHERE tenant = ? AND id = ?", bootstrap_id)
        return row[0] if row else None

    def longest(self, links: Sequence[str], person: Person) -> tuple[str, int, str] | None:
        """Returns the id, length and memory digest of the newest entry at the last of `links` that has one."""
        end, step = len(links), _RECENT_LINKS
        while end > 0:
            batch = links[max(0, end - step) : end]
            if row := self._first(
                "SELECT id, length, memory FROM ledger_entries WHERE tenant = ? AND link IN (?) "
                f"AND {_SAME_PERSON} ORDER BY length DESC, memory = ? DESC, created DESC",
                list(batch),
                *person,
                person.memory,
            ):
                return row[0], int(row[1]), row[2]
            end, step = end - step, BATCH
        return None

    def latest(self, link: str, person: Person, since: float) -> str | None:
        """Returns the id of this person's newest entry at `link` that was created after `since`."""
        row = self._first(
            "SELECT id FROM ledger_entries WHERE tenant = ? AND link = ? AND created > ? AND memory = ? "
            "ORDER BY created DESC",
            link,
            since,
            person.memory,
        )
        return row[0] if row else None

    def answered(self, name: str, person: Person | None = None) -> tuple[str, str] | None:
        """Returns the id of the entry that the named reply answered, and the reply's body."""
        row = self._first(
            "SELECT r.entry, r.body FROM ledger_replies r JOIN ledger_entries e ON e.tenant = r.tenant "
            f"AND e.id = r.entry WHERE r.tenant = ? AND r.name = ? AND {_SAME_PERSON if person else 'TRUE'} "
            "ORDER BY memory = ? DESC, r.created DESC",
            name,
            *(person or ()),
            person.memory if person else "",
        )
        return (row[0], row[1]) if row else None

    def last_used(self, prefix: str) -> tuple[float | None, float | None]:
        """Returns when a request with this prefix was last sent with the full bootstrap, and with the light one."""
        latest = "(SELECT MAX(created) FROM ledger_entries WHERE tenant = ? AND prefix = ? AND light = ?)"
        full, light = self.database.query(
            f"SELECT {latest}, {latest}", (self.tenant, prefix, 0, self.tenant, prefix, 1)
        )[0]
        return full, light

    def trim(self, idle_since: float, max_bytes: float) -> int:
        """Deletes conversations idle since before `idle_since`, then the least recently used until the rest fit.

        Returns the number of conversations deleted.
        """
        rows = self.database.query(_PAST_THE_LIMITS, (*[self.tenant] * 3, max_bytes, idle_since))
        dropped = [conversation for (conversation,) in rows]
        self._drop(dropped)
        return len(dropped)

    def erase(self, mentions: Callable[[str], bool]) -> None:
        """Deletes every conversation with a stored body that `mentions` accepts."""
        bootstraps = {key for key, body in self.database.scan("ledger_bootstraps", self.tenant) if mentions(body)}
        replies = self.database.query("SELECT entry, body FROM ledger_replies WHERE tenant = ?", (self.tenant,))
        entries = {key for key, body in replies if mentions(body)}
        entries |= {key for key, body in self.database.scan("ledger_entries", self.tenant) if mentions(body)}
        rows = self.database.query(
            "SELECT id, bootstrap, conversation FROM ledger_entries WHERE tenant = ?", (self.tenant,)
        )
        dropped = {conversation for key, bootstrap, conversation in rows if key in entries or bootstrap in bootstraps}
        self._drop(dropped)
        self._drop_orphans()

    def _drop(self, conversations: Collection[str]) -> None:
        if not conversations:
            return
        unwanted = set(conversations)
        rows = self.database.query("SELECT id, conversation FROM ledger_entries WHERE tenant = ?", (self.tenant,))
        ids = [key for key, conversation in rows if conversation in unwanted]
        self.database.delete("ledger_entries", self.tenant, "id", ids)
        self._drop_orphans()

    def _drop_orphans(self) -> None:
        self.database.execute(
            "DELETE FROM ledger_replies WHERE tenant = ? AND NOT EXISTS "
            "(SELECT 1 FROM ledger_entries e WHERE e.tenant = ledger_replies.tenant AND e.id = ledger_replies.entry)",
            (self.tenant,),
        )
        self.database.execute(
            "DELETE FROM ledger_bootstraps WHERE tenant = ? "
            "AND id NOT IN (SELECT bootstrap FROM ledger_entries WHERE tenant = ?)",
            (self.tenant, self.tenant),
        )

    def _first(self, sql: str, *parameters: object) -> tuple[str, ...] | None:
        return self.database.first(sql, (self.tenant, *parameters))
