"""Separates a person's words from the client's envelope, and finds out who sent them."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from re import Pattern

from gateway.settings.clients import Profile, SenderLayout
from gateway.wire.rawjson import value_in
from gateway.wire.request import Request, Turn

_LABEL = re.compile(r"(?P<name>[^\n:：]{2,60})(?:: |：)\s*(?=\S)")

UNIDENTIFIED = ""
"""Stands for a sender whose block has no id, or cannot be read."""


def begins(patterns: Iterable[Pattern[str]], *texts: str) -> bool:
    """Returns whether one of the texts begins with one of the patterns."""
    starts = [text.lstrip() for text in texts]
    return any(pattern.match(text) for pattern in patterns for text in starts)


def words_of(turn: Turn, profile: Profile) -> str:
    """Returns what a turn says, without the envelope that the client wraps around a person's words."""
    text = "\n".join(turn.texts)
    return unwrapped(text, profile) if text and turn.role != "assistant" else text.strip()


def unwrapped(text: str, profile: Profile) -> str:
    """Returns a message without its envelope. If no person wrote it, its events stay, since they are its subject."""
    with_events = _without(text, profile.envelope)
    words = _without_events(with_events, profile)
    if not words or begins(profile.automated, words):
        return with_events
    for voice_note in profile.transcripts:
        words = voice_note.sub(_transcript, words)
    return words.strip()


def wrappers_of(text: str, profile: Profile) -> list[str]:
    """Returns each part of a message's envelope, and its events."""
    wrappers = []
    for pattern in (*profile.envelope, *profile.events, *profile.envelope):
        wrappers += [found[0].strip() for found in pattern.finditer(text)]
        text = pattern.sub("", text)
    return wrappers


def without_quotes(words: str, profile: Profile) -> str:
    """Returns a person's words without what they quote or forward."""
    return _without(words, profile.quotes)


def without_envelope(text: str, profile: Profile) -> str:
    """Returns the text with neither envelope nor events."""
    return _without_events(_without(text, profile.envelope), profile)


def without_own_name(words: str, profile: Profile, *sources: str) -> str:
    """Removes a leading `Name: ` if one of `sources` gives the speaker that name. Any other label may carry meaning."""
    label = _LABEL.match(words) if profile.speaker_names else None
    if label is None:
        return words
    wanted = re.compile(rf"(?<![a-z0-9]){re.escape(label['name'].strip())}(?![a-z0-9])", re.IGNORECASE)
    names = (found["name"] for pattern in profile.speaker_names for text in sources for found in pattern.finditer(text))
    return words[label.end() :] if any(map(wanted.search, names)) else words


def _transcript(voice_note: re.Match[str]) -> str:
    words = voice_note["words"]
    if not words.startswith('"'):
        return words
    try:
        return str(json.loads(words))
    except ValueError:
        return words


def _without_events(text: str, profile: Profile) -> str:
    rest = _without(text, profile.events)
    return text if rest == text else _without(rest, profile.envelope)


def _without(text: str, patterns: Iterable[Pattern[str]]) -> str:
    for pattern in patterns:
        text = pattern.sub("", text)
    return text.strip()


@dataclass(frozen=True, slots=True)
class Audience:
    """Describes who wrote the messages that a request answers."""

    senders: tuple[str, ...] = ()
    """Holds the id of each sender that the client names."""
    has_author: bool = False
    """This is false if no person wrote any of the request's turns, as when it holds only a tool result."""


def audience_of(request: Request, profile: Profile) -> Audience:
    """Returns the senders of every message since the last finished reply.

    A turn that no person wrote, such as a heartbeat, is answered to whoever wrote last, so it has that person's id.
    """
    senders: list[str] = []
    has_author = in_tool_round = False
    for turn in reversed(request.turns):
        if turn.role == "assistant":
            in_tool_round = in_tool_round or bool(turn.calls)
            if has_author and turn.texts and not in_tool_round:
                break
        else:
            senders += _senders_in(turn, profile)
            has_author = has_author or bool(senders) or _is_written_by_a_person(turn, profile)
            in_tool_round = turn.role == "tool"
    return Audience(tuple(dict.fromkeys(senders)), has_author)


def _is_written_by_a_person(turn: Turn, profile: Profile) -> bool:
    if turn.role != "user" or any(text.startswith(profile.carriers) for text in turn.texts[:1]):
        return False
    return not begins(profile.automated, words_of(turn, profile))


def _senders_in(turn: Turn, profile: Profile) -> Iterator[str]:
    text = "\n".join(turn.texts)
    for layout in profile.senders:
        quoted = (_decoded(found[0]) for found in layout.quoted.finditer(text)) if layout.quoted else ()
        for part in (text, *(each for each in quoted if isinstance(each, str))):
            for block in _clients_blocks(part, layout, profile):
                yield from _sender_of(block, layout)


def _clients_blocks(text: str, layout: SenderLayout, profile: Profile) -> list[str]:
    """Returns the blocks that may be the client's own.

    A leading block is the client's, and later ones were typed. After text of unknown origin, any of them may be.
    """
    blocks = list(layout.block.finditer(text))
    if not blocks:
        return []
    if not without_envelope(text[: blocks[0].start()], profile):
        return [blocks[0]["json"]]
    return [] if layout.typed and layout.typed.match(text) else [block["json"] for block in blocks]


def _sender_of(block: str, layout: SenderLayout) -> Iterator[str]:
    fields = _decoded(block)
    if not isinstance(fields, dict):
        yield UNIDENTIFIED
    elif ids := [str(value) for path in layout.ids if isinstance(value := value_in(fields, path), str | int)]:
        yield ids[0].strip()
    elif any(value_in(fields, path) is not None for path in layout.names):
        yield UNIDENTIFIED


def _decoded(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
