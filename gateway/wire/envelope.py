"""Separates a person's words from the envelope that a client wraps around them."""

import json
import re
from collections.abc import Iterable
from re import Pattern

from gateway.settings.clients import Profile
from gateway.wire.request import Turn

_LABEL = re.compile(r"(?P<name>[^\n:：]{2,60})(?:: |：)\s*(?=\S)")


def begins(patterns: Iterable[Pattern[str]], *texts: str) -> bool:
    """Returns whether one of the texts begins with one of the patterns."""
    starts = [text.lstrip() for text in texts]
    return any(pattern.match(text) for pattern in patterns for text in starts)


def words_of(turn: Turn, profile: Profile) -> str:
    """Returns what a turn says, without the envelope that the client wraps around a person's words.

    Events are kept in a turn that no person wrote, because they are what that turn is about.
    """
    text = "\n".join(turn.texts)
    if not text or turn.role == "assistant":
        return text.strip()
    with_events = _without(text, profile.envelope)
    words = _without_events(with_events, profile)
    if not words or begins(profile.automated, words):
        return with_events
    for voice_note in profile.transcripts:
        words = voice_note.sub(_transcript, words)
    return words.strip()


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
