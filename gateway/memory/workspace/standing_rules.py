"""Finds standing rules by their wording and marks, in any memory file. `gateway.memory.core` builds on it."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from gateway import tokens
from gateway.memory.text.chunk import Chunk
from gateway.memory.text.marks import core_mark, read_marks, without_marks
from gateway.memory.text.terms import fold
from gateway.memory.text.traits import is_struck_out
from gateway.memory.workspace.corpus import Corpus
from gateway.memory.workspace.per_file import PerFileCache
from gateway.patterns import deferred
from gateway.resources import load_data
from gateway.state.files import is_imported

log = logging.getLogger(__name__)

MAX_READ = 1000
_BULLET_TOKENS = 2
_LASTING_FILES = ("memory.md", "memory_full.md")
RULE_TYPES = ("rule", "instruction", "规则")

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


class Urgency(IntEnum):
    """Orders rules for a short budget, in which those with the lowest value are kept first."""

    SAFETY = 0
    PINNED = 1
    LASTING = 2
    DAILY = 3


@dataclass(frozen=True, slots=True)
class Rule:
    urgency: Urgency
    chunk: Chunk
    wording: str
    cost: int


def standing_rules(corpus: Corpus, budget: int) -> tuple[Chunk, ...]:
    """Returns the rules that fit `budget` tokens, in the order of their files and lines."""
    kept: dict[str, Chunk] = {}
    left_out: list[Chunk] = []
    room = budget
    for rule in rules_in(corpus):
        if rule.wording in kept:
            continue
        if rule.cost <= room:
            kept[rule.wording] = _with_topic(rule.chunk)
            room -= rule.cost
        else:
            left_out.append(rule.chunk)
    if left_out and budget:
        _warn_once(budget, len(left_out), left_out[0].path, left_out[0].start)
    return tuple(sorted(kept.values(), key=lambda chunk: (chunk.path, chunk.start)))


def rules_in(corpus: Corpus) -> tuple[Rule, ...]:
    """Returns every rule of a corpus, the most urgent first."""
    return _PER_FILE.of(corpus, None)


def is_promoted(text: str) -> bool:
    """Tells whether a client copied the text from a chat into the file, so that its orders are only quoted."""
    return bool(_PROMOTED.search(text.lower()))


def is_about_style(text: str) -> bool:
    """Tells whether a rule is about the language, tone or form of a reply."""
    return bool(_STYLE.search(fold(text[:MAX_READ])))


def is_file_title(title: str) -> bool:
    """Tells whether a heading only names the file, as "MEMORY.md - Long-Term Memory" does."""
    return bool(_FILE_TITLE.fullmatch(_bare(title)))


def with_context(chunk: Chunk) -> str:
    """Returns the entry on one line, after the headings and parent that it cannot be read without."""
    titles = [] if chunk.traits else [without_marks(title) for title in (*chunk.headings[-2:], chunk.lead)]
    telling = [title.strip("*:： ") for title in titles if _is_telling(title)]
    text = without_marks(chunk.text)
    return f"{' › '.join(telling)}: {text}" if telling else text


def _is_telling(title: str) -> bool:
    bare = _bare(title)
    return any(map(str.isalpha, bare)) and not (_HEADING.fullmatch(bare) or _FILE_TITLE.fullmatch(bare))


def urgency_of(chunk: Chunk) -> Urgency | None:
    """Returns how much this entry is needed on every turn, or None if it is not a standing rule."""
    stored = chunk.traits
    marks = (
        {"pinned": stored.pinned, "superseded": stored.superseded, "type": stored.type}
        if stored
        else read_marks(chunk.text)
    )
    if marks.get("superseded") or is_struck_out(chunk.text):
        return None
    path = chunk.path.lower()
    if not (stored or path in _LASTING_FILES or path.startswith("memory/")) or is_imported(chunk.path):
        return None  # a clipping in an extra folder gives no orders, and nor does an imported chat
    said = (core_mark(text, chunk.path) for text in (() if stored else (chunk.text, chunk.lead, *reversed(chunk.headings))))
    marked = next((mark for mark in said if mark is not None), None)
    if marked is False or (not marked and not stored and is_promoted(chunk.text)):
        return None
    lasting = bool(stored) or chunk.date is None or path in _LASTING_FILES
    # A type that the user marked settles the matter, either way.
    overruled = not stored and marks.get("type", "rule") not in RULE_TYPES
    unpromising = overruled or not _CUE.search(chunk.text[:MAX_READ].lower())
    sentences = [] if unpromising else _own_sentences(chunk.text, lasting)
    topic = "" if overruled else _topic(chunk.lead, chunk.headings)
    if _SAFETY_HEADING.fullmatch(topic) or any(map(_SAFETY.search, sentences)):
        return Urgency.SAFETY
    if marked or marks.get("pinned"):
        return Urgency.PINNED
    listed = marks.get("type") in RULE_TYPES or _HEADING.fullmatch(topic) or _COMMAND_HEADING.fullmatch(topic)
    if listed or any(_commands(sentence, lasting) for sentence in sentences[: None if lasting else 1]):
        return Urgency.LASTING if lasting else Urgency.DAILY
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


def _read(chunks: tuple[Chunk, ...]) -> list[Rule]:
    return [_rule(chunk, urgency) for chunk in chunks if (urgency := urgency_of(chunk)) is not None]


def _rule(chunk: Chunk, urgency: Urgency) -> Rule:
    wording = without_marks(_with_topic(chunk).text)
    return Rule(urgency, chunk, fold(wording).rstrip(".。"), tokens.count(wording) + _BULLET_TOKENS)


def _with_topic(chunk: Chunk) -> Chunk:
    topic = _topic(chunk.lead, chunk.headings)
    if topic and not _HEADING.fullmatch(topic):  # "force-push" under "Never" would say the opposite alone
        return replace(chunk, text=f"{(chunk.lead or chunk.headings[-1]).strip('*:： ')}: {chunk.text}")
    return chunk


def _ordered(files: Sequence[list[Rule]], _: None) -> tuple[Rule, ...]:
    return tuple(sorted((rule for rules in files for rule in rules), key=_precedence))


def _precedence(rule: Rule) -> tuple[int, bool, int, str, int]:
    """Returns a sort key that puts the user's own lasting file first among equals, and then the newest."""
    chunk = rule.chunk
    day = chunk.date.toordinal() if chunk.date else 0
    return rule.urgency, chunk.path.lower() not in _LASTING_FILES, -day, chunk.path, chunk.start


@lru_cache(maxsize=1024)
def _warn_once(budget: int, count: int, path: str, line: int) -> None:
    log.warning(
        "%d standing rule(s) do not fit in %d tokens, starting with %s line %d.",
        *(count, budget, path, line),
    )


_PER_FILE = PerFileCache(_read, _ordered)
