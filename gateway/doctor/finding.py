"""Defines what a check found."""

from dataclasses import dataclass
from typing import Literal

FOR_A_SERVICE = "If `gateway setup` started the gateway, run it again in a shell that has these variables."


@dataclass(frozen=True, slots=True)
class Finding:
    """Holds one result. The message of a warning or a failure ends with what to do about it."""

    verdict: Literal["ok", "warning", "failed", "skipped"]
    message: str
