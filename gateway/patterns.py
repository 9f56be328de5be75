"""Compiles large regular expressions on first use.

Compiling them all would add a quarter to the imports of a command such as `memory add`: 0.12 s of CPU to 0.50.
"""

import re
from typing import Any, cast

_waiting: list["_Deferred"] = []


class _Deferred:
    """Stands in for a compiled pattern, and takes on each of its attributes when that is first asked for."""

    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags
        self._compiled: re.Pattern[str] | None = None

    def compiled(self) -> re.Pattern[str]:
        self._compiled = self._compiled or re.compile(self._source, self._flags)
        return self._compiled

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, value := getattr(self.compiled(), name))
        return value


def deferred(source: str, flags: int = 0) -> re.Pattern[str]:
    """Returns a pattern for a module's constant. The functions of `re` do not accept it, and it is no match's `re`."""
    _waiting.append(pattern := _Deferred(source, flags))
    return cast("re.Pattern[str]", pattern)


def compile_deferred() -> None:
    """Compiles every pattern that is still waiting, so that no request has to."""
    while _waiting:
        _waiting.pop().compiled()
