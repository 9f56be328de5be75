"""Decides the kind of a line of memory: safety, rule, profile or reference. docs/core.md describes the method.

The core, light turns, the audit, recall, sweeps and forgetting all read this one answer. It rests on the line's own
words and headings, and never on the embedding model.
"""

import re
from functools import lru_cache

from gateway.memory.core.judge import Kind, judge
from gateway.memory.text.chunk import Chunk
from gateway.memory.text.marks import is_pinned, read_marks, without_marks
from gateway.memory.text.terms import fold
from gateway.memory.text.traits import is_struck_out
from gateway.patterns import deferred
from gateway.resources import load_data

MAX_READ = 1000
RULE_TYPES = ("rule", "instruction", "规则")
_CURATED_FILES = ("memory.md", "user.md")
_LASTING_FILES = (*_CURATED_FILES, "memory_full.md")

_DATA = load_data("rules")


def _pattern(*names: str, then: str = "") -> re.Pattern[str]:
    return deferred(f"(?:{'|'.join(choice for name in names for choice in _DATA[name].splitlines())}){then}")


_HEADING, _COMMAND_HEADING, _SAFETY_HEADING = map(_pattern, ("headings", "command_headings", "safety_headings"))
_LABEL, _MANNER, _SAFETY, _CHINESE_ORDER = map(_pattern, ("labels", "manner", "safety", "chinese_orders"))
_LEAD_IN, _LASTING = (_pattern(name, then="[ ,:]*") for name in ("lead_ins", "lasting"))
_CUE, _PROMOTED, _STYLE, _FILE_TITLE = map(_pattern, ("cues", "promoted", "style", "file_titles"))
_VERB = r",? (?P<verb>[a-z][a-z-]*)"
_COMMAND = {False: _pattern("commands", then=_VERB), True: _pattern("commands", "lasting_commands", then=_VERB)}
_CHINESE_COMMAND = {False: _pattern("chinese_commands"), True: _pattern("chinese_commands", "lasting_chinese_commands")}
_NOT_COMMANDS, _ODD_COMMANDS = (frozenset(_DATA[n].split()) for n in ("not_commands", "commands_like_other_forms"))
_INFLECTED = re.compile(r"(?:ed|ing|[^s]s)$")
_ONE_OFF = re.compile(r"(?:don't|do not) forget\b")
_STAMP = re.compile(r"^[\W\d_]+(?:[ap]m\b\W*)?")
_LABELLED = re.compile(r"([^:,.。]{1,40}):(?!\d|//) ?")
_SPEECH = re.compile(r"\b(?:said|says|wrote|writes|quote|motto|saying)\b|[说曰]|名言|座右铭")
_QUOTED = re.compile(r'"[^"]{0,300}"|“[^“”]{0,300}”|「[^「」]{0,300}」')
_TITLE = re.compile(r"(?:Always|Never|Don't)(?: [A-Z][a-z]+){1,6}(?= (?:is|was|by)\b)")
_SENTENCE = re.compile(r"(?:[^.!?;。]|\.(?=\S))+[.!?;。]?")


def kind_of(chunk: Chunk) -> Kind:
    """Returns the kind of a line of any memory file, or of a recorded memory."""
    if _is_outdated(chunk) or (not chunk.traits and _PROMOTED.search(chunk.text.lower())):
        return "reference"
    if stated := _stated_kind(chunk):
        return stated
    if chunk.path.lower() not in _CURATED_FILES:
        return "reference"
    kind = judge([chunk], None)[0].kind
    return "rule" if kind == "safety" else kind


def is_standing(chunk: Chunk) -> bool:
    """Tells whether a line is a rule or a fact of safety, and so applies on every turn."""
    return kind_of(chunk) in ("safety", "rule")


def is_protected(chunk: Chunk) -> bool:
    """Tells whether a line is a fact of safety or is pinned, so that nothing said in a chat may remove it."""
    return is_pinned(chunk) or kind_of(chunk) == "safety"


def _is_outdated(chunk: Chunk) -> bool:
    superseded = chunk.traits.superseded if chunk.traits else read_marks(chunk.text).get("superseded")
    return bool(superseded) or is_struck_out(chunk.text)


def _stated_kind(chunk: Chunk) -> Kind | None:
    """Returns the kind that a line's mark, heading or wording states outright, if any does."""
    marked_type = None if chunk.traits else read_marks(chunk.text).get("type")
    lasting = bool(chunk.traits) or chunk.date is None or chunk.path.lower() in _LASTING_FILES
    sentences = _own_sentences(chunk.text, lasting) if _CUE.search(chunk.text[:MAX_READ].lower()) else []
    topic = _topic(chunk.lead, chunk.headings)
    if _SAFETY_HEADING.fullmatch(topic) or any(map(_SAFETY.search, sentences)):
        return "safety"
    if marked_type:
        return "rule" if marked_type in RULE_TYPES else None
    if topic or any(_commands(sentence, lasting) for sentence in sentences[: None if lasting else 1]):
        return "rule"
    return None


@lru_cache(maxsize=1024)
def _topic(lead: str, headings: tuple[str, ...]) -> str:
    """Returns the entry's parent line or heading, if that marks the entries under it as rules."""
    title = _bare(lead or "".join(headings[-1:]))
    if _SAFETY_HEADING.fullmatch(title) or _COMMAND_HEADING.fullmatch(title):
        return title
    # "Rules" under "Chess" are that game's, so only a file's own sections count.
    titles = [_bare(title) for title in (*headings, lead) if title]
    return next((title for title in titles[:2] if _HEADING.fullmatch(title)), "")


@lru_cache(maxsize=4096)
def _bare(title: str) -> str:
    return re.sub(r"[^\w' ]|_", "", fold(without_marks(title)).replace("’", "'")).strip()


def _own_sentences(text: str, lasting: bool) -> list[str]:
    """Returns the statements of an entry, without its questions and quotations."""
    text = fold(_TITLE.sub("it", without_marks(text[:MAX_READ]))).replace("’", "'").replace("*", "")
    text = _STAMP.sub("", _QUOTED.sub("…", text) if not text.startswith("```") else "")
    found = [text]
    if labelled := _LABELLED.match(text):
        if not _LABEL.fullmatch(labelled[1]) and (not lasting or _SPEECH.search(labelled[1])):
            return []
        found.append(text[labelled.end() :])
    found = found if lasting else found[::-1]
    return [sentence.strip() for each in found for sentence in _SENTENCE.findall(each) if sentence[-1] != "?"]


def _commands(sentence: str, lasting: bool) -> bool:
    """Returns whether a sentence tells the assistant how to behave from now on."""
    for_good = False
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
