"""A client profile: how one program lays out its requests. Patterns are Python regular expressions."""

from re import Pattern
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt

from gateway.settings.section import Section


def _with_groups(*names: str) -> AfterValidator:
    def check(pattern: Pattern[str]) -> Pattern[str]:
        if missing := [name for name in names if name not in pattern.groupindex]:
            raise ValueError(f"the pattern needs a group (?P<{missing[0]}>...)")
        return pattern

    return AfterValidator(check)


class FileLayout(Section):
    header: Annotated[Pattern[str], _with_groups("path")]
    """What stands before each file, with its path in the group `path`."""
    footer: Pattern[str] | None = None
    """What stands after each file, if anything does."""
    start: Pattern[str] | None = None
    """Files are looked for only after this."""
    end: tuple[Pattern[str], ...] = ()
    """Without a footer, the last file ends at the last match of the first of these that matches."""


class LightLayout(Section):
    sections: dict[str, PositiveInt | Literal["all"]] = Field(default_factory=dict)
    """The headings of the client's prompt that a light turn keeps, each with how many of its lines."""
    unless: tuple[Pattern[str], ...] = ()
    """The turn stays full if the client's prompt has one of these."""


class Catalogue(Section):
    name: str
    """What one entry is, such as `skill`."""
    entry: Annotated[Pattern[str], _with_groups("name", "about")]
    """One entry, with the groups `name`, `about` and perhaps `location`."""


class Profile(Section):
    marks: tuple[Pattern[str], ...] = ()
    """The profile applies if the system prompt has one of these; with none, it applies to every request."""
    files: FileLayout | None = None
    light: LightLayout | None = None
    catalogues: tuple[Catalogue, ...] = ()
    carriers: tuple[str, ...] = ()
    """How a text begins that the client sends in the user's role and later moves or drops."""
    envelope: tuple[Pattern[str], ...] = ()
    """What the client wraps around the human's words."""
    automated: tuple[Pattern[str], ...] = ()
    """How a turn begins that no human wrote, such as a heartbeat."""
    background: tuple[Pattern[str], ...] = ()
    """How the system prompt or newest turn begins in a call that must pass untouched."""
    shared: tuple[Pattern[str], ...] = ()
    """A sign, in the client's prompt or the first turn, of a group or sub-agent."""
    shared_headers: tuple[str, ...] = ()
    """Headers that only a group or sub-agent sends."""
    user_headers: tuple[str, ...] = ()
    """Headers that name the end user."""
    names_user: bool = True
    """False if the request's user field holds a device or session, not a person."""
