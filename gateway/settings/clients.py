"""Defines a client profile, which describes how a program lays out its requests. Patterns are Python regexes."""

from re import Pattern
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt

from gateway.settings.section import Glob, SettingsGroup


def _with_groups(*names: str) -> AfterValidator:
    def check(pattern: Pattern[str]) -> Pattern[str]:
        if missing := [name for name in names if name not in pattern.groupindex]:
            raise ValueError(f"the pattern needs a group (?P<{missing[0]}>...)")
        return pattern

    return AfterValidator(check)


class FileLayout(SettingsGroup):
    """Describes how a client embeds files in its prompt."""

    header: Annotated[Pattern[str], _with_groups("path")]
    """Matches the text before each file, with the file's path in the group `path`."""
    footer: Pattern[str] | None = None
    """Matches the text after each file, if there is any."""
    memory_after: Pattern[str] | None = None
    """Matches the client's own text just before a MEMORY.md that has no header, and comes after the other files."""
    start: Pattern[str] | None = None
    """Files are searched for only after this pattern."""
    end: tuple[Pattern[str], ...] = ()
    """Without a footer, the last file ends at the last match of the first of these that matches."""
    breaks: tuple[Pattern[str], ...] = ()
    """Matches the start of the client's own text between or after files. A file ends at the first match."""
    names: dict[str, str] = Field(default_factory=dict)
    """Maps a header that is not a path, such as `Long-term Memory`, to the path of its file."""
    separator: Pattern[str] | None = None
    """Matches what separates the entries of MEMORY.md, if the client has a tool that replaces a whole entry."""
    omits: Pattern[str] | None = None
    """Matches the whole of a MEMORY.md that the client leaves out even in a private chat, such as an empty one."""


class LightLayout(SettingsGroup):
    """Describes which parts of a client's prompt a light turn keeps."""

    sections: dict[str, PositiveInt | Literal["all"]] = Field(default_factory=dict)
    """Maps each heading that a light turn keeps to the number of its lines to keep."""
    unless: tuple[Pattern[str], ...] = ()
    """The turn keeps the full prompt if the client's prompt matches one of these."""


class CatalogueLayout(SettingsGroup):
    """Describes a list in a client's prompt, such as its skills, that can be sent by name."""

    name: str
    """Names the kind of entry, such as `skill`."""
    entry: Annotated[Pattern[str], _with_groups("name", "about")]
    """Matches one entry, with the groups `name`, `about` and optionally `location`."""


class SenderLayout(SettingsGroup):
    """Describes the JSON block in which a client names the sender of a message."""

    block: Annotated[Pattern[str], _with_groups("json")]
    """Matches one block, with its JSON object in the group `json`."""
    ids: tuple[str, ...]
    """Lists the fields that hold the sender's id, such as `sender.id`. The first that is present counts."""
    names: tuple[str, ...] = ()
    """Lists the fields that show there is a sender. A sender with no id is never the owner."""
    quoted: Pattern[str] | None = None
    """Matches a JSON string that holds a block."""
    typed: Pattern[str] | None = None
    """Matches the start of a turn that opens with the person's own words, so that any block in it was typed."""


class Profile(SettingsGroup):
    extends: str | None = None
    """Names a built-in profile. Its lists of patterns are added to these, and its other keys are the defaults."""
    marks: tuple[Pattern[str], ...] = ()
    """The profile applies if the system prompt matches one of these. If there are none, it applies to every request."""
    files: FileLayout | None = None
    light: LightLayout | None = None
    catalogues: tuple[CatalogueLayout, ...] = ()
    carriers: tuple[str, ...] = ()
    """Lists the prefixes of texts that the client sends in the user's role and later moves or drops."""
    envelope: tuple[Pattern[str], ...] = ()
    """Matches the text that the client wraps around the user's words."""
    transcripts: tuple[Annotated[Pattern[str], _with_groups("words")], ...] = ()
    """Matches a voice note, with its transcript in the group `words`. The transcript may be a JSON string."""
    quotes: tuple[Pattern[str], ...] = ()
    """Matches someone else's text among the user's words. It is searched with, but never recorded or obeyed."""
    forwarded: tuple[Pattern[str], ...] = ()
    """Matches a sign, in the turn or its carrier, that the whole message is someone else's."""
    events: tuple[Pattern[str], ...] = ()
    """Matches the client's reports before the user's words. They count as envelope only if a person wrote the turn."""
    speaker_names: tuple[Annotated[Pattern[str], _with_groups("name")], ...] = ()
    """Matches a name of the speaker, in the turn or in USER.md. A leading `Name: ` with that name is envelope."""
    senders: tuple[SenderLayout, ...] = ()
    automated: tuple[Pattern[str], ...] = ()
    """Matches the start of a turn that no person wrote, such as a heartbeat."""
    background: tuple[Pattern[str], ...] = ()
    """Matches the start of the system prompt or newest turn in a request that must pass through unchanged."""
    scratch: tuple[Glob, ...] = ()
    """Lists globs of the workspace files in which the client keeps working copies of the chat. They are not memory."""
    fold: bool = False
    """Says whether old history is folded when `history.fold` is auto."""
    idle: tuple[Pattern[str], ...] = ()
    """Matches the whole of a reply which says that an automated turn found nothing to do."""
    summaries: tuple[Pattern[str], ...] = ()
    """Matches the start of a turn that holds the client's own summary of earlier turns. It is never folded."""
    shared: tuple[Pattern[str], ...] = ()
    """Matches a sign of a group chat or sub-agent, in the client's prompt or the first turn."""
    shared_headers: tuple[str, ...] = ()
    """Lists the headers that only a group chat or sub-agent sends."""
    user_headers: tuple[str, ...] = ()
    """Lists the headers that name the end user."""
    user_lines: tuple[Annotated[Pattern[str], _with_groups("id")], ...] = ()
    """Matches the place in the client's prompt that names the end user, with the id in the group `id`."""
    agent_lines: tuple[Annotated[Pattern[str], _with_groups("id")], ...] = ()
    """Matches the line that names the agent, in the client's prompt or at the very end of the first turn."""
    channel_lines: tuple[Annotated[Pattern[str], _with_groups("name")], ...] = ()
    """Matches where the client names the channel, such as telegram, with that in the group `name`."""
    default_agent: str = ""
    """Gives the id that the client uses for its agent until the user adds others."""
    names_user: bool = True
    """Set this to false if the request's user field identifies a device or session instead of a person."""
