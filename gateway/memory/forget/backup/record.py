"""Defines a backup, which is stored as one line of JSON."""

import datetime as dt
import json
from dataclasses import dataclass

from gateway.digest import digest
from gateway.memory.store import Entry

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Backup:
    """Holds a memory's exact bytes, with when and why they were removed from the store."""

    entry: Entry
    time: dt.datetime
    reason: str
    into: str | None = None
    """Holds the id of the memory that this one was merged into."""
    replaced: tuple[str, ...] = ()
    """Lists the memories that this one had superseded."""

    @property
    def key(self) -> str:
        """Returns the key that identifies this version of the memory to `restore`."""
        return f"{self.entry.id}@{digest(self.entry.data)[:8]}"

    @property
    def text(self) -> str:
        memory = self.entry.memory
        return memory.text if memory else ""

    def line(self) -> bytes:
        fields = {
            "format": FORMAT,
            "id": self.entry.id,
            "time": self.time.isoformat(),
            "reason": self.reason,
            "into": self.into,
            "path": self.entry.path,
            "position": self.entry.position,
            "entry": self.entry.data.decode("utf-8", "surrogateescape"),
        } | ({"replaced": self.replaced} if self.replaced else {})
        return json.dumps(fields, ensure_ascii=False).encode("utf-8", "surrogateescape") + b"\n"


def read_backup(line: bytes) -> Backup | None:
    """Parses one line of a backup file. Returns None if it is damaged or in a newer format."""
    try:
        fields = json.loads(line.decode("utf-8-sig", "surrogateescape"))
        if fields["format"] != FORMAT:
            return None
        data = fields["entry"].encode("utf-8", "surrogateescape")
        entry = Entry(str(fields["id"]), str(fields["path"]), int(fields["position"]), data)
        time = dt.datetime.fromisoformat(fields["time"]).astimezone(dt.UTC)
        replaced = tuple(map(str, fields.get("replaced", ())))
        return Backup(entry, time, str(fields["reason"]), fields["into"] and str(fields["into"]), replaced)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return None
