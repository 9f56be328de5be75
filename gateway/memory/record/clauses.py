"""A sentence as clauses, each known to state, ask or command."""

import re
from dataclasses import dataclass

from gateway.memory.record.wording import DATA, level, pattern, spell_out

LONGEST_CLAUSE = 400
"""Cues are sought this far into a clause, so that text with no punctuation costs no more than prose."""

_QUESTION = pattern(DATA["question"])
_COMMAND = pattern(DATA["command"])
_CLAUSE_START = re.compile(
    r"(?<=[,;])(?!\d{3})|(?<=[—–])|(?<= - )|(?<=[\u3400-\u9fff] )(?=[\u3400-\u9fff])"
    r"|(?<= )(?=(?:and|but|so|because|since|as|given(?: that)?) "
    r"(?:i|we|(?:my|our)(?= (?:\S+ ){1,4}\S)|the password|what|how|can you)\b(?! was))"
    r"|(?<=[a-z] )(?=so (?:please|do|don't|no|keep|skip)\b|(?:can|could) you\b|(?:what|how) (?:should|can|do) i\b)"
    r"|(?<=[^,])(?=所以|但是|可是|请问|有什么|有没有|怎么办)"
)
# Code, quoted mail, and blocks in tags: what a client or the gateway added, or the user pasted.
_NOT_SPOKEN = re.compile(
    r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*|<([A-Za-z][\w-]{0,40})[^<>]{0,200}>.*?(?:</\1>|\Z)", re.S | re.M
)
_MATERIAL = pattern(DATA["material"])
_ASKS = re.compile(r"\?[\s!?)\"”]*\Z")
_QUOTED = re.compile(r'"[^"\n]{12,400}"|“[^”\n]{5,400}”|「[^」\n]{5,400}」')
_LOOSE_ENDS = " \t,;，；、—–-"


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    """As it was typed."""
    said: str
    """As the patterns read it."""
    asks: bool
    commands: bool

    @property
    def brings_material(self) -> bool:
        """Whether what follows is text to work on, in which "I" may be anybody."""
        return bool(_MATERIAL.search(self.said))


def spoken(prompt: str) -> str:
    """The prompt with what the person did not say blanked, and every line in its place."""
    return _NOT_SPOKEN.sub(lambda block: "\n" * block[0].count("\n") or " ", prompt)


def clauses(sentence: str) -> list[Clause]:
    levelled = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), level(sentence))
    starts = sorted({0, *(match.start() for match in _CLAUSE_START.finditer(levelled))})
    spans = [(start, end) for start, end in zip(starts, [*starts[1:], len(sentence)], strict=True) if start < end]
    saids = [spell_out(levelled[start:end][:LONGEST_CLAUSE]) for start, end in spans]
    asking = [bool(_QUESTION.search(said)) for said in saids]
    if asking and not any(asking) and _ASKS.search(levelled[-8:]):
        asking[-1] = True
    return [
        Clause(sentence[start:end], said, asks, bool(_COMMAND.match(said)))
        for (start, end), said, asks in zip(spans, saids, asking, strict=True)
    ]


def join(parts: list[Clause]) -> str:
    return "".join(part.text for part in parts).strip(_LOOSE_ENDS)
