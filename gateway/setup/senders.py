"""Works out who owns an agent from who may write to it. Being allowed to write does not make someone the owner."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

VARIABLE = re.compile(r"\$\{(\w+)\}")


@dataclass(frozen=True)
class AllowList:
    """Holds one list of the people who may write on a channel. A channel can have several."""

    channel: str
    senders: tuple[str, ...] = ()
    is_open: bool = False
    """Is true if it also lets in people whom it does not name."""


def allow_list(channel: str, entries: Iterable[Any], variables: Mapping[str, Any]) -> AllowList:
    """Reads an allow list. A wildcard, or a variable that is not set here, may stand for anyone."""
    senders, is_open = [], False
    for entry in entries:
        filled = VARIABLE.sub(lambda found: str(variables.get(found[1]) or "*"), str(entry)).strip()
        if "*" in filled or not isinstance(entry, str | int):
            is_open = True
        elif filled:
            senders.append(filled)
    return AllowList(channel, tuple(senders), is_open)


@dataclass(frozen=True)
class Senders:
    lists: tuple[AllowList, ...] = ()
    declared_owners: tuple[str, ...] = ()
    """Holds the people whom the agent's own owner setting names."""

    def __add__(self, other: "Senders") -> "Senders":
        return Senders(self.lists + other.lists, self.declared_owners + other.declared_owners)

    @property
    def allowed(self) -> list[str]:
        return list(dict.fromkeys(sender for each in self.lists for sender in each.senders))

    @property
    def owners(self) -> list[str]:
        """Returns the declared owners. If there are none, it returns each channel's only allowed sender."""
        owners = list(self.declared_owners)
        if not owners:
            for each in self.lists:
                if not self._is_shared(each.channel):
                    owners += each.senders
        return list(dict.fromkeys(owners))

    @property
    def are_several(self) -> bool:
        """Tells whether more than one person may write on some channel."""
        return any(self._is_shared(each.channel) for each in self.lists)

    def _is_shared(self, channel: str) -> bool:
        lists = [each for each in self.lists if each.channel == channel]
        people = {sender for each in lists for sender in each.senders}
        return len(people) > 1 or any(each.is_open for each in lists)
