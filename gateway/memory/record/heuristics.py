"""Finds the whole sentences of a prompt that state a lasting fact, by their cues and by the trained classifier."""

from collections.abc import Sequence
from dataclasses import replace

from gateway.memory.embeddings.encoder import Encoder
from gateway.memory.record.classifier import CERTAIN, log_odds
from gateway.memory.record.clauses import join
from gateway.memory.record.statements import KEYWORD, Statement, read_statements
from gateway.memory.record.turn import HIGH_WEIGHT, MEDIUM_WEIGHT, Fact

EXTRA_CUE_WEIGHT = 0.05
IN_PASSING_WEIGHT = 0.55
"""This is the least weight of a statement that the classifier takes for a lasting fact."""
UNLIKELY_WEIGHT = 0.3
"""This is the most weight of a statement that the classifier rejects."""
REJECTED_BELOW = -1.0
"""A cue stands unless the classifier's log-odds are under this."""
MAX_FACT_LENGTH = 600


def lasting_facts(prompt: str, keywords: Sequence[str], encoder: Encoder | None = None) -> list[Fact]:
    """Returns each sentence that may be worth recording, with its weight. The caller applies the threshold."""
    return [fact for statement in read_statements(prompt, keywords) if (fact := _weighed(statement, encoder))]


def may_hold_facts(prompt: str, keywords: Sequence[str]) -> bool:
    """Returns False if `lasting_facts` would find none with any encoder. It embeds nothing."""
    statements = (each for each in read_statements(prompt, keywords) if each.stands_alone)
    return any(each.cues or log_odds(each, None) > -CERTAIN for each in statements)


def _weighed(statement: Statement, encoder: Encoder | None) -> Fact | None:
    """Weighs a statement by its cues, which the classifier may then add to or overrule."""
    text = join(statement.clauses)
    if not statement.normalised or not statement.stands_alone or len(text) > MAX_FACT_LENGTH:
        return None
    best = max(statement.cues, key=lambda cue: cue.weight, default=Fact(text, 0.0, ""))
    others = {cue.reason for cue in statement.cues if cue.weight >= MEDIUM_WEIGHT} - {best.reason}
    fact = replace(best, text=text, weight=round(min(1.0, best.weight + EXTRA_CUE_WEIGHT * len(others)), 2))
    # Health, standing instructions and the user's own keywords cost too much to miss.
    if best.weight >= HIGH_WEIGHT or any(cue.reason == KEYWORD for cue in statement.cues):
        return fact
    odds = log_odds(statement, encoder)
    if odds >= 0 and fact.weight < IN_PASSING_WEIGHT:
        return Fact(text, IN_PASSING_WEIGHT, "a fact said in passing")
    if not statement.cues:
        return None
    return replace(fact, weight=min(fact.weight, UNLIKELY_WEIGHT)) if odds < REJECTED_BELOW else fact
