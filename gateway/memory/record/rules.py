"""The default decider: which sentences of a prompt state something that lasts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gateway.memory.compress import cut
from gateway.memory.record.clauses import Clause, clauses, join
from gateway.memory.record.exchange import Fact
from gateway.memory.record.request import is_small_talk
from gateway.memory.record.secrets import REDACTED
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
    type: str
    weight: float
    pattern: re.Pattern[str]


def _cues(*, chinese: bool) -> list[_Cue]:
    """English text need not meet the Chinese patterns, which halves its cost."""
    chosen = (
        (cue, [each for each in cue["patterns"] if chinese or each.isascii() or "£" in each]) for cue in DATA["cues"]
    )
    return [_Cue(cue["reason"], cue["type"], cue["weight"], pattern(sources)) for cue, sources in chosen]


_ALL_CUES, _ENGLISH_CUES = _cues(chinese=True), _cues(chinese=False)
_DOUBTS = [(doubt["weight"], pattern(doubt["pattern"])) for doubt in DATA["doubts"]]
_MATERIAL = pattern(DATA["material"])
_SUPPOSES = pattern(DATA["supposes"])
_CARRIES_ON = pattern(DATA["carries_on"])
_ASKS_ABOUT_USER = pattern(DATA["asks_about_user"])
_EVADES = pattern(DATA["evades"])
# Code, quoted mail, and blocks in tags: what a client or the gateway added, or the user pasted.
_NOT_SPOKEN = re.compile(
    r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*|<([A-Za-z][\w-]{0,40})[^<>]{0,200}>.*?(?:</\1>|\Z)", re.S | re.M
)


def lasting_facts(prompt: str, previous: str, keywords: Sequence[str]) -> list[Fact]:
    """Each sentence that may be worth keeping, with its weight. The caller applies the threshold."""
    facts: list[Fact] = []
    adjoining = False
    for parts in _own_sentences(prompt):
        fact = _weigh(parts, keywords)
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
    text = _NOT_SPOKEN.sub("\n", prompt).strip()
    if len(text) > PASTED_LENGTH:
        paragraphs = text.replace("\r\n", "\n").split("\n\n")
        text = "\n".join(each[:PASTED_LENGTH] for each in dict.fromkeys([paragraphs[0], paragraphs[-1]]))
    for sentence in cut.sentences(text)[:MOST_SENTENCES]:
        parts = clauses(sentence[: 2 * LONGEST_FACT])
        material = next((place for place, part in enumerate(parts) if _MATERIAL.search(part.said)), None)
        if own := parts[:material]:
            yield own
        if material is not None:
            return


def _weigh(parts: list[Clause], keywords: Sequence[str]) -> Fact | None:
    cues: list[tuple[float, str, str]] = []
    kept: list[Clause] = []
    for part in parts:
        if _SUPPOSES.search(part.said):
            break
        if part.asks or REDACTED in part.text:
            continue
        found = _cues_in(part, keywords)
        cues += found
        if found or not part.commands:
            kept.append(part)
    if not cues:
        return None
    weight, reason, type_ = max(cues, key=lambda cue: cue[0])
    further = len({cue[1] for cue in cues if cue[0] >= KEYWORD_WEIGHT} - {reason})
    text = cut.cut(join(kept), LONGEST_FACT)
    return Fact(text, round(min(1.0, weight + FURTHER_CUE * further), 2), reason, type_ or None)


def _cues_in(part: Clause, keywords: Sequence[str]) -> list[tuple[float, str, str]]:
    cues = _ENGLISH_CUES if part.said.isascii() else _ALL_CUES
    found = [(cue.weight, cue.reason, cue.type) for cue in cues if cue.pattern.search(part.said)]
    if part.commands:
        found = [cue for cue in found if cue[1] == DATA["cue_in_commands"]]
    elif any(fold(keyword) in part.said for keyword in keywords if keyword):
        found.append((KEYWORD_WEIGHT, "a keyword", ""))
    doubt = sum(weight for weight, doubt in _DOUBTS if doubt.search(part.said)) if found else 0
    return [(weight - doubt, reason, type_) for weight, reason, type_ in found if weight > doubt]


def _answer(prompt: str, previous: str) -> Fact | None:
    """A bare answer means something only beside its question."""
    if len(prompt) > LONGEST_ANSWER or REDACTED in prompt or not previous.rstrip().endswith(("?", "？")):
        return None
    question = cut.sentences(previous[-LONGEST_FACT:])[-1]
    if not _ASKS_ABOUT_USER.search(spell_out(level(question))) or is_small_talk(prompt):
        return None
    if any(part.asks or part.commands or _EVADES.match(part.said) for part in clauses(prompt)):
        return None
    return Fact(f"“{question}” {prompt.strip()}", ANSWER_WEIGHT, "an answer about the user", "fact")
