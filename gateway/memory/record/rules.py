"""The default decider: which sentences of a prompt state something that lasts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from gateway.memory.compress import cut
from gateway.memory.lexicon import HAN
from gateway.memory.record.clauses import Clause, clauses, join, spoken
from gateway.memory.record.exchange import Fact
from gateway.memory.record.request import is_small_talk
from gateway.memory.record.secrets import REDACTED, names_a_secret
from gateway.memory.record.wording import DATA, level, pattern, spell_out
from gateway.memory.terms import fold

FURTHER_CUE = 0.05
KEYWORD_WEIGHT = 0.6
ANSWER_WEIGHT = 0.6
LONGEST_FACT = 600
LONGEST_ANSWER = 80
PASTED_LENGTH = 1500
"""In a longer prompt only the first and last paragraph are taken for the user's own words."""
MOST_SENTENCES = 24


@dataclass(frozen=True, slots=True)
class _Cue:
    reason: str
    type: str | None
    weight: float
    beside_a_task: float
    """Its weight where the prompt also asks for something, and the clause may only be setting the scene."""
    pattern: re.Pattern[str]
    unless: re.Pattern[str]


def _cue(entry: dict[str, Any], *, chinese: bool) -> _Cue:
    """Text in ASCII need not meet the Chinese patterns, which halves its cost."""
    sources = [source for source in entry["patterns"] if chinese or not _HAN.search(source)]
    weight, unless = entry["weight"], pattern(entry.get("unless", "(?!)"))
    return _Cue(
        entry["reason"], entry.get("type"), weight, entry.get("beside_a_task", weight), pattern(sources), unless
    )


# Only its capital tells a name from an adjective, so this one meets the text as it was typed.
_INTRODUCES = re.compile(r" ?I(?:['’]m| am) [A-Z][a-z]+(?: [A-Z][a-z]+)?(?: by the way| btw)?[,.!]?\Z")
_HAN = re.compile(f"[{HAN}]")
_ALL_CUES, _ENGLISH_CUES = ([_cue(entry, chinese=chinese) for entry in DATA["cues"]] for chinese in (True, False))
_DOUBTS = [(doubt["weight"], pattern(doubt["pattern"])) for doubt in DATA["doubts"]]
_WANTS = pattern(DATA["wants"])
_SUPPOSES = pattern(DATA["supposes"])
_CARRIES_ON = pattern(DATA["carries_on"])
_ASKS_ABOUT_USER = pattern(DATA["asks_about_user"])
_EVADES = pattern(DATA["evades"])


def lasting_facts(prompt: str, previous: str, keywords: Sequence[str]) -> list[Fact]:
    """Each sentence that may be worth keeping, with its weight. The caller applies the threshold."""
    facts: list[Fact] = []
    adjoining = False
    said = list(_own_sentences(prompt))
    has_task = any(part.asks or part.commands or _WANTS.search(part.said) for parts in said for part in parts)
    for parts in said:
        fact = _weigh(parts, keywords, has_task=has_task or len(prompt) > PASTED_LENGTH)
        if (
            adjoining
            and _CARRIES_ON.match(parts[0].said)
            and not any(part.asks or REDACTED in part.text for part in parts)
        ):
            text = cut.cut(cut.join([facts[-1].text, join(parts)]), LONGEST_FACT)
            facts[-1] = replace(max(facts[-1], fact or facts[-1], key=lambda each: each.weight), text=text)
            continue
        adjoining = fact is not None
        facts += [fact] if fact else []
    if all(fact.weight < ANSWER_WEIGHT for fact in facts) and (answer := _answer(prompt, previous)):
        return [answer]
    return facts


def _own_sentences(prompt: str) -> Iterator[list[Clause]]:
    text = spoken(prompt).strip()
    if len(text) > PASTED_LENGTH:
        paragraphs = text.replace("\r\n", "\n").split("\n\n")
        text = "\n".join(each[:PASTED_LENGTH] for each in dict.fromkeys([paragraphs[0], paragraphs[-1]]))
    for sentence in cut.sentences(text)[:MOST_SENTENCES]:
        parts = clauses(sentence[: 2 * LONGEST_FACT])
        material = next((place for place, part in enumerate(parts) if part.brings_material), None)
        if own := parts[:material]:
            yield own
        if material is not None:
            return


def _weigh(parts: list[Clause], keywords: Sequence[str], *, has_task: bool) -> Fact | None:
    found: list[Fact] = []
    kept: list[Clause] = []
    for part in takewhile(lambda part: not _SUPPOSES.search(part.said), parts):
        if not part.asks and REDACTED not in part.text:
            cues = _cues_in(part, keywords, has_task=has_task)
            found += cues
            kept += [part] if cues or not part.commands else []
    if not found:
        return None
    best = max(found, key=lambda fact: fact.weight)
    further = len({fact.reason for fact in found if fact.weight >= KEYWORD_WEIGHT} - {best.reason})
    weight = round(min(1.0, best.weight + FURTHER_CUE * further), 2)
    return replace(best, text=cut.cut(join(kept), LONGEST_FACT), weight=weight)


def _cues_in(part: Clause, keywords: Sequence[str], *, has_task: bool) -> list[Fact]:
    said = part.said
    found = [
        Fact(part.text, cue.beside_a_task if has_task else cue.weight, cue.reason, cue.type)
        for cue in (_ENGLISH_CUES if said.isascii() else _ALL_CUES)
        if (not part.commands or cue.reason == DATA["cue_in_commands"])
        and cue.pattern.search(said)
        and not cue.unless.search(said)
    ]
    if not part.commands and any(fold(keyword) in said for keyword in keywords if keyword):
        found.append(Fact(part.text, KEYWORD_WEIGHT, "a keyword"))
    if _INTRODUCES.match(part.text):
        found.append(Fact(part.text, ANSWER_WEIGHT, "who the user is", "fact"))
    doubt = sum(weight for weight, doubt in _DOUBTS if doubt.search(said)) if found else 0
    return [replace(fact, weight=fact.weight - doubt) for fact in found if fact.weight > doubt]


def _answer(prompt: str, previous: str) -> Fact | None:
    """A bare answer means something only beside its question."""
    if len(prompt) > LONGEST_ANSWER or REDACTED in prompt or not previous.rstrip().endswith(("?", "？")):
        return None
    question = cut.sentences(previous[-LONGEST_FACT:])[-1]
    if not _ASKS_ABOUT_USER.search(spell_out(level(question))) or is_small_talk(prompt) or names_a_secret(question):
        return None
    if any(part.asks or part.commands or _EVADES.match(part.said) for part in clauses(prompt)):
        return None
    return Fact(f"“{question}” {prompt.strip()}", ANSWER_WEIGHT, "an answer about the user", "fact")
