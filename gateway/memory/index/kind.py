"""Decides the kind of a line of memory: safety, rule, profile or reference. docs/core.md describes the method.

The core, light turns, the audit, recall, sweeps and forgetting all read this one answer. It rests on wording alone, so
it is the same with and without the embedding model.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from gateway.cache import cached
from gateway.language.chunk import Chunk, Kind, Reading, is_pinned, is_promoted, read_marks, without_marks
from gateway.language.markdown import MAX_LEAD_LENGTH, bare_title
from gateway.language.sentences import sentences, without_quotations
from gateway.language.terms import fold
from gateway.language.traits import is_outdated
from gateway.memory.index.judge import Judgement, clean, judge
from gateway.resources import load_data, pattern
from gateway.state.files import is_imported

MAX_READ = 1000
RULE_TYPES = ("rule", "instruction", "规则")
SURE = 0.8
"""From this score on, the default cap holds a rule however large the core grows."""
DOUBTFUL = 0.65
"""A rule under this score is one only for lack of certainty, and stays out of light turns."""

_LASTING_TYPES = (*RULE_TYPES, "preference", "lesson", "偏好")
_LASTING_FILES = ("memory.md", "user.md", "memory_full.md")
_SAFETY_FACT = Reading("safety", 1, "states a fact of safety")
_LASTING_RULE = Reading("rule", 1, "worded or headed as a rule")
_DAILY_RULE = replace(_LASTING_RULE, score=0.7)
_REFERENCE = Reading("reference", 0, "reads as reference")

_DATA = load_data("rules")


def _pattern(*names: str, then: str = "") -> re.Pattern[str]:
    choices = "".join(_DATA[name] for name in names).rstrip("\n")
    return pattern(f"(?:{choices}){then}", re.UNICODE)


_HEADING = _pattern("headings")
_COMMAND_HEADING = _pattern("command_headings")
_SAFETY_HEADING = _pattern("safety_headings")
_LABEL = _pattern("labels")
_RULE_LABEL = _pattern("rule_labels")
_MANNER = _pattern("manner")
_SAFETY = _pattern("safety")
_CHINESE_ORDER = _pattern("chinese_orders")
_CLOSING_BAN = _pattern("closing_bans")
_CUE = _pattern("cues")
_LEAD_IN = _pattern("lead_ins", then="[ ,:]*")
_LASTING = _pattern("lasting", then="[ ,:]*")
_VERB = r",? (?P<verb>[a-z][a-z-]*)"
_COMMAND = {False: _pattern("commands", then=_VERB), True: _pattern("commands", "lasting_commands", then=_VERB)}
_CHINESE_COMMAND = {False: _pattern("chinese_commands"), True: _pattern("chinese_commands", "lasting_chinese_commands")}
_NOT_COMMANDS = frozenset(_DATA["not_commands"].split())
_ODD_COMMANDS = frozenset(_DATA["commands_like_other_forms"].split())
_INFLECTED = re.compile(r"(?:ed|ing|[^s]s)$")
_ONE_OFF = re.compile(r"(?:don't|do not) forget\b")
_FROM_NOW_ON = re.compile(r" (?:from now on|going forward)\W*$")
_STAMP = re.compile(r"^[\W\d_]+(?:[ap]m\b\W*)?", re.IGNORECASE)
_LABELLED = re.compile(r"([^:：,，.。]{1,40})[:：](?!\d|//) ?")
_SPEECH = re.compile(r"\b(?:said|says|wrote|writes|quote|motto|saying)\b|[说曰]|名言|座右铭")
_MASKED = re.compile("_{2,}")
_TITLE = re.compile(r"(?:Always|Never|Don't)(?: [A-Z][a-z]+){1,6}(?= (?:is|was|by)\b)")


def with_kinds(chunks: tuple[Chunk, ...]) -> tuple[Chunk, ...]:
    """Returns the chunks of one file. If it is MEMORY.md, each is judged in its place and carries the result."""
    if not chunks or chunks[0].path.lower() != "memory.md":
        return chunks
    read: list[Chunk] = []
    introductions: list[Chunk] = []
    for chunk, judgement in zip(chunks, judge(chunks, None), strict=True):
        reading = _completing(chunk, _judged(chunk, judgement), introductions)
        read.append(replace(chunk, reading=reading))
        if not chunk.lead:
            introductions.clear()
        if is_standing(read[-1]) and chunk.text.rstrip("* ").endswith((":", "：")):
            introductions.append(read[-1])
    return tuple(read)


def reading_of(chunk: Chunk) -> Reading:
    """Returns the kind of any line or recorded memory. Outside MEMORY.md, only plain wording makes a line core."""
    return chunk.reading or _stated(chunk) or _REFERENCE


def kind_of(chunk: Chunk) -> Kind:
    return reading_of(chunk).kind


def is_standing(chunk: Chunk) -> bool:
    """Tells whether a line is a rule or a fact of safety, and so applies on every turn."""
    return kind_of(chunk) in ("safety", "rule")


def is_protected(chunk: Chunk) -> bool:
    """Tells whether a line is a fact of safety or is pinned, so that nothing said in a chat may remove it."""
    return is_pinned(chunk) or kind_of(chunk) == "safety"


def gives_orders(chunk: Chunk) -> bool:
    """Tells whether a line is the owner's own memory. A clipping in an extra folder is not, nor an imported chat."""
    path = chunk.path.lower()
    return bool(chunk.traits) or path in _LASTING_FILES or (path.startswith("memory/") and not is_imported(chunk.path))


def stated_kind(text: str, *, lasting: bool) -> Kind:
    """Returns the kind that a text's wording states outright.

    In a `lasting` note, such as a recorded memory, an order holds for good without saying so.
    """
    if not _CUE.search(text[:MAX_READ].lower()):
        return "reference"
    said = _own_sentences(text, lasting)
    if any(map(_SAFETY.search, said)):
        return "safety"
    orders = said if lasting else said[:1]
    return "rule" if any(_commands(sentence, lasting) for sentence in orders) else "reference"


def is_rules_heading(title: str) -> bool:
    """Tells whether a heading says no more than that rules follow."""
    return bool(_HEADING.fullmatch(bare_title(title)))


def wording_of(chunk: Chunk) -> str:
    """Returns what two copies of a rule have in common. "force-push" under "Never" keeps that word."""
    topic = _topic(chunk.lead, chunk.headings)
    text = fold(without_marks(chunk.text)).rstrip(".。")
    return f"{topic}: {text}" if topic and not is_rules_heading(topic) else text


def _judged(chunk: Chunk, judgement: Judgement) -> Reading:
    """Returns the kind of a line of MEMORY.md, where a line in doubt is core."""
    if judgement.is_noise:
        return Reading("reference", 0, "is markup, or was copied from a chat")
    score, is_caution = judgement.score, judgement.kind == "safety"
    if stated := _stated(chunk):
        is_rule = stated.kind == "rule"
        return replace(stated, score=(1 + max(score, SURE)) / 2, is_caution=is_caution) if is_rule else stated
    if is_caution:
        return Reading("rule", score, "reads as a matter of health, consent or privacy", is_caution=True)
    if _RULE_LABEL.match(clean(chunk.text)):
        reading = Reading("rule", max(score, SURE), "labelled as a rule or lesson")
    elif judgement.kind == "rule":
        reading = Reading("rule", score, "reads as a rule or lesson")
    elif _CLOSING_BAN.search(clean(chunk.text)):
        reading = Reading("rule", max(score, DOUBTFUL), "forbids something")
    else:
        return Reading(judgement.kind, score, f"reads as {judgement.kind}")
    if read_marks(chunk.text).get("type", "rule") not in _LASTING_TYPES:
        return Reading("reference", 0, "you marked it as another type")
    return reading


def _completing(chunk: Chunk, reading: Reading, introductions: Sequence[Chunk]) -> Reading:
    """Gives a line the kind of its parent, if that is an order that ends in a colon and so needs the line."""
    parents = [each for each in introductions if chunk.lead.endswith(" ".join(each.text[:MAX_LEAD_LENGTH].split()))]
    if not parents or reading.kind == "safety" or is_outdated(chunk):
        return reading
    above = reading_of(parents[-1])
    if above.kind == reading.kind and above.score <= reading.score:
        return reading
    return replace(above, reason=f"completes line {parents[-1].start}")


def _stated(chunk: Chunk) -> Reading | None:
    """Returns the kind that a line's mark, heading or wording states outright, if any does."""
    if is_outdated(chunk):
        return Reading("reference", 0, "is superseded or struck out")
    if not chunk.traits and (is_promoted(chunk.text) or is_imported(chunk.path)):
        return None
    lasting = bool(chunk.traits) or chunk.date is None or chunk.path.lower() in _LASTING_FILES
    kind = stated_kind(chunk.text, lasting=lasting)
    topic = _topic(chunk.lead, chunk.headings)
    if _SAFETY_HEADING.fullmatch(topic) or kind == "safety":
        return _SAFETY_FACT
    if not gives_orders(chunk):
        return None
    if not chunk.traits and (marked_type := read_marks(chunk.text).get("type")):
        return _LASTING_RULE if marked_type in RULE_TYPES else None
    if topic or kind == "rule":
        return _LASTING_RULE if lasting else _DAILY_RULE
    return None


@cached
def _topic(lead: str, headings: tuple[str, ...]) -> str:
    """Returns the entry's parent line or heading, if that marks the entries under it as rules."""
    title = bare_title(lead or "".join(headings[-1:]))
    if _SAFETY_HEADING.fullmatch(title) or _COMMAND_HEADING.fullmatch(title):
        return title
    # "Rules" under "Chess" are that game's, so only a file's own sections count.
    titles = [bare_title(title) for title in (*headings, lead) if title]
    return next((title for title in titles[:2] if _HEADING.fullmatch(title)), "")


def _own_sentences(text: str, lasting: bool) -> list[str]:
    """Returns the statements of an entry, without its questions and quotations."""
    text = _TITLE.sub("it", without_marks(text[:MAX_READ])).replace("*", "")
    if text.startswith("```"):
        return []
    text = _STAMP.sub("", _MASKED.sub('""', without_quotations(text)))
    readings = [text]
    if labelled := _LABELLED.match(text):
        label = fold(labelled[1])
        if not _LABEL.fullmatch(label) and (not lasting or _SPEECH.search(label)):
            return []
        readings.insert(1 if lasting else 0, text[labelled.end() :])
    folded = (fold(sentence).replace("’", "'") for each in readings for sentence in sentences(each))
    parts = (part.strip() for sentence in folded for part in sentence.split(";"))
    return [part for part in parts if part and not part.endswith("?")]


def _commands(sentence: str, lasting: bool) -> bool:
    """Returns whether a sentence tells the assistant how to behave from now on."""
    for_good = bool(_FROM_NOW_ON.search(sentence))
    while opening := (says_so := _LASTING.match(sentence)) or _LEAD_IN.match(sentence):
        for_good |= bool(says_so)
        sentence = sentence[opening.end() :]
    lasting |= for_good
    if command := _COMMAND[lasting].match(sentence):
        return _is_imperative(command["verb"]) and not _ONE_OFF.match(sentence)
    if _CHINESE_COMMAND[lasting].match(sentence) or (lasting and _MANNER.match(sentence)):
        return True
    first = sentence.partition(" ")[0]
    return for_good and (_is_imperative(first) if first.isascii() else bool(_CHINESE_ORDER.match(sentence)))


def _is_imperative(word: str) -> bool:
    return word in _ODD_COMMANDS or (word[:1].isalpha() and word not in _NOT_COMMANDS and not _INFLECTED.search(word))
