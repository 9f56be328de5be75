"""Decides which lines a statement corrects, and whether it replaces them.

The two errors are unequal. A needless link only sends one more true line, so links are made freely. A needless
replacement hides a memory, so it takes the same subject and a changed or denied value.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from gateway.memory.change import lines
from gateway.memory.change.statement import MAX_QUESTION_LENGTH, Statement, quoted
from gateway.memory.change.targets import Exchange, is_safety_line, newest_first, recorded_from
from gateway.memory.change.wording import (
    DATA,
    MAX_READ,
    compiled,
    search_terms,
    share_in,
    subject_of,
    with_new_value,
    without_values,
    words_of,
)
from gateway.memory.compress.cut import join, sentences
from gateway.memory.record.clauses import clauses
from gateway.memory.record.wording import fold_aligned
from gateway.memory.text.chunk import Chunk
from gateway.memory.text.terms import chinese_share, is_pair, terms
from gateway.memory.workspace.corpus import Corpus
from gateway.memory.workspace.standing_rules import urgency_of

MAX_CORRECTED = 3
MIN_LIKENESS, MIN_LIKENESS_WITHOUT_CUE, NEARLY_AS_LIKE = 0.5, 0.8, 0.85
"""Likeness is the share of a statement's subject that a line has, by rarity, plus parts for meaning and for values."""
MEANING_WEIGHT, CONFLICT_WEIGHT, DENIED_WEIGHT = 0.5, 0.15, 0.3
MIN_MEANING, MEANING_LEAD = 0.75, 0.22
REPLACED_SHARE = 0.74
"""How much of a memory's subject a statement must have to replace it."""
_SHORT_SUBJECT = 3
_SAME_MATTER = 1.5
_GOES_ON_MEANING = 0.5
_RARE_LINES, _RARE_WORD_SHARE = 2, 0.3
"""A word that so few lines have counts as this share at least, however much else a statement says."""

_WORDS = DATA["correct"]
_IDLE, _ENDS, _REPLACES = (compiled(_WORDS[name]) for name in ("idle", "ends", "replaces"))
_ADDS, _STATES, _PERSONAL = (compiled(_WORDS[name]) for name in ("adds", "states", "personal"))
_MEANT, _OPENING = compiled(_WORDS["meant"]), compiled(_WORDS["rule_opening"])
_NEGATIVE = compiled(DATA["forget"]["negative"])
_SECOND_FACT = re.compile(r"[,;](?!\d{3})| and ")
_CLAUSE_BREAK = re.compile(r"[|;，；。]|[,.] ")
_QUOTATION = re.compile("“[^”]*”")


@dataclass(frozen=True, slots=True)
class Correction:
    text: str
    """The statement, worded so that it stands alone."""
    corrects: tuple[Chunk, ...] = ()
    replaces: tuple[Chunk, ...] = ()
    """The recorded memories among `corrects` of which nothing is left standing."""


def correction_by(statement: Statement, corpus: Corpus, before: Exchange) -> Correction | None:
    """Returns what a statement corrects, or None if it is no correction."""
    if statement.contradicts and _is_applied(statement, corpus, before):
        return None
    alone = _alone(statement, corpus)
    is_brief = sum(_subject(statement.text).values()) < _SHORT_SUBJECT
    # "It's the 5th" needs no "no" to contradict an answer that gave another day.
    gives_other_value = words_of(statement.text).conflicts_with(words_of(before.answered)) and _is_question(before.said)
    contradicts = statement.contradicts or (gives_other_value and _MEANT.match(fold_aligned(statement.text)))
    if contradicts and before.answered and (is_brief or alone is None):
        return _in_reply(statement, corpus, before) or alone
    return alone


def corrections_by(
    statements: Sequence[Statement], corpus: Corpus, before: Exchange
) -> dict[Statement, Correction | None]:
    """Returns what each of a turn's statements corrects.

    In "Sold the Skoda. Picked up a Kia.", the new value is in a sentence of its own, which joins the correction.
    """
    found = {statement: correction_by(statement, corpus, before) for statement in statements}
    for first, second in pairwise(statements):
        if (correction := found[first]) and not found[second] and _goes_on(second, correction, corpus):
            found[first] = replace(correction, text=join([correction.text, second.text]))
    return found


def _goes_on(statement: Statement, correction: Correction, corpus: Corpus) -> bool:
    near = lines.closeness(corpus, statement.text, correction.corrects)
    nearest = max(near, key=near.__getitem__, default=None)
    return statement.continues or (nearest in correction.corrects and max(near.values()) >= _GOES_ON_MEANING)


def _is_applied(statement: Statement, corpus: Corpus, before: Exchange) -> bool:
    """Returns whether a recent memory already has the statement's new value, as it does when a turn is sent again."""
    new, subject = words_of(statement.text).values - words_of(statement.denied).values, words_of(before.said)
    recent = (each for each in newest_first(corpus)[:MAX_CORRECTED] if new and new <= words_of(each.text).values)
    return any(share_in(_subject(memory.text), subject) >= REPLACED_SHARE for memory in recent)


def _alone(statement: Statement, corpus: Corpus) -> Correction | None:
    """Reads a statement that names its own subject."""
    said = words_of(statement.text)
    likeness = _likeness(statement.text, corpus, statement.denied)
    likely = ((chunk, score) for chunk, score in likeness.items() if score >= MIN_LIKENESS)
    likeness = {chunk: score for chunk, score in likely if not _is_in_passing(statement, chunk)}
    if statement.amends:
        corrected = _best({chunk: score for chunk, score in likeness.items() if score >= MIN_LIKENESS_WITHOUT_CUE})
        return Correction(statement.text, tuple(corrected)) if corrected else None
    if not statement.tells_of_change:
        likeness = {
            chunk: score
            for chunk, score in likeness.items()
            if score >= MIN_LIKENESS_WITHOUT_CUE and _differs(statement, chunk)
        }
    corrected = [chunk for chunk in _best(likeness) if not said.terms <= lines.in_context(chunk).terms]
    replaced = tuple(chunk for chunk in corrected if _is_replaced(chunk, statement))
    return Correction(statement.text, tuple(corrected), replaced) if corrected else None


def _is_in_passing(statement: Statement, chunk: Chunk) -> bool:
    """Returns whether a line only mentions the statement's subject, and its values belong to something else.

    "My locker is 417" gives no new value to "Swimming is at 17:00; bring a pound for the locker".
    """
    said, subject = words_of(statement.text), _subject(statement.text)
    if statement.denied or not said.conflicts_with(words_of(chunk.text)):
        return False
    clauses = [each for each in _CLAUSE_BREAK.split(chunk.text[:MAX_READ]) if each.strip()]
    context = words_of(" ".join([chunk.lead if chunk.text[0] != "|" else "", *chunk.headings[-1:]]))
    first = next((at for at, each in enumerate(clauses) if any(map(words_of(each).has, subject))), 0)
    shared = sum(weight for term, weight in subject.items() if lines.in_context(chunk).has(term))
    if first == 0 or shared >= _SAME_MATTER or any(map(context.has, subject)) or statement.tells_of_event:
        return False
    return not said.conflicts_with(words_of(" ".join(clauses[first:])))


def _differs(statement: Statement, chunk: Chunk) -> bool:
    """Returns whether a statement with no word of change still gives a line a new value, or tells how it went on."""
    said, line, folded = words_of(statement.text), lines.in_context(chunk), fold_aligned(statement.text)
    if any(found[0] not in fold_aligned(chunk.text) for found in _ADDS.finditer(folded)):
        return False
    shared = sum(weight for term, weight in _subject(statement.text).items() if line.has(term))
    if shared >= _SAME_MATTER and (statement.tells_of_event or said.conflicts_with(line) or _STATES.search(folded)):
        return True
    is_denied = bool(_NEGATIVE.search(folded)) != bool(_NEGATIVE.search(fold_aligned(chunk.text)))
    # 了 marks a change of state, where an English past tense may be any event.
    has_changed = statement.tells_of_event and (is_denied or chinese_share(folded) > 0)
    if shared >= 1 and (has_changed or said.conflicts_with(line)):
        return True
    is_fact = _STATES.search(folded) or urgency_of(chunk) is not None
    return bool(is_fact and (said.conflicts_with(words_of(chunk.text)) or said.names - line.terms))


def _in_reply(statement: Statement, corpus: Corpus, before: Exchange) -> Correction | None:
    """Reads a statement such as "no, it's 241", which takes its subject from the turn before."""
    said, denied = words_of(statement.text), set(terms(statement.denied))
    for memory in recorded_from(corpus, before.said):
        old = words_of(memory.text)
        kinds = {kind for kind, _ in said.values} & {kind for kind, _ in old.values}
        if said.conflicts_with(old) or (denied and denied <= old.terms) or _rewords(statement, memory):
            ended = () if is_safety_line(memory) else (memory,)
            is_bare = not _subject(statement.text).keys() - old.terms - denied
            if is_bare and (text := with_new_value(memory.text, statement.text, statement.denied)):
                return Correction(text, (memory,), ended)
            # Only the values that changed are left out, so the correction keeps all else that the memory said.
            is_single = all(sum(kind == each for each, _ in old.values) == 1 for kind in kinds)
            topic = _without(without_values(memory.text, kinds if is_single else ()), statement.denied)
            text = f"{quoted(_QUOTATION.sub(lambda q: q[0][1:-1], topic), 2 * MAX_QUESTION_LENGTH)} {statement.text}"
            return Correction(text, (memory,), ended)
    stated = [each for each in sentences(before.answered[:1000]) if not each.endswith(("?", "？"))]
    if not stated or not (said.values or _subject(statement.text)):
        return None
    context = f"{before.said[:MAX_QUESTION_LENGTH]} {' '.join(stated[:2])}"
    corrected = _best(_likeness(context, corpus, " ".join(value for _, value in words_of(context).values)))
    is_personal = _PERSONAL.search(fold_aligned(before.said or stated[0]))
    gives_value = said.values or said.names or statement.denied or _STATES.search(fold_aligned(statement.text))
    asked = before.said.rstrip().endswith(("?", "？")) or not before.said or _is_question(before.said)
    if not (corrected or (is_personal and gives_value and asked)):
        return None
    replaced = tuple(c for c in corrected[:1] if _is_single_memory(c) and said.conflicts_with(words_of(c.text)))
    text = f"{quoted(before.said or stated[0], MAX_QUESTION_LENGTH)} {statement.text}"
    return Correction(text, tuple(corrected), replaced)


def _is_question(text: str) -> bool:
    return any(part.asks for part in clauses(text[:MAX_QUESTION_LENGTH]))


def _rewords(statement: Statement, memory: Chunk) -> bool:
    """Returns whether a statement with no value of a known kind still speaks of the memory, as "I meant Anna" does."""
    said, old, folded = words_of(f". {statement.text}"), words_of(memory.text), fold_aligned(statement.text)
    if _ADDS.search(folded) or said.terms <= old.terms:
        return False
    return bool(_MEANT.match(folded)) and sum(_subject(statement.text).values()) < _SHORT_SUBJECT


def _without(text: str, denied: str) -> str:
    return re.sub(rf"(?<![A-Za-z]){re.escape(denied)}(?![A-Za-z])", "…", text, flags=re.IGNORECASE) if denied else text


def _subject(text: str) -> dict[str, float]:
    """Returns what a text is about, apart from its values."""
    return subject_of(without_values(text, {kind for kind, _ in words_of(text).values}), _IDLE)


def _likeness(text: str, corpus: Corpus, denied: str) -> dict[Chunk, float]:
    """Scores the current lines that a text may be about."""
    index, said, subject = corpus.snapshot.index, words_of(text), _subject(text)
    counts = {term: len(index.tagged(search_terms(term))) for term in subject}
    # A word that memory lacks is probably the new value, so it counts little against a line.
    rarity = {term: math.log(2 + index.size / count) if count else 1.5 for term, count in counts.items()}
    weighted = {term: weight * rarity[term] for term, weight in subject.items()}
    found = lines.sharing_terms(corpus, [*subject, *terms(denied)])
    near, old_terms = lines.closeness(corpus, text, found), set(terms(denied))
    pairs = (term for term in said.terms if is_pair(term) and all(character in subject for character in term))
    words = (*(term for term, weight in subject.items() if weight == 1), *pairs)
    rare = {term for term in words if len(index.tagged(search_terms(term))) <= _RARE_LINES}
    by_value = {c: score + CONFLICT_WEIGHT * said.conflicts_with(words_of(c.text)) for c, score in near.items()}
    scores, nearest = {}, _clearly_nearest({c: score for c, score in by_value.items() if lines.is_current(c)})
    for chunk in dict.fromkeys([*found, *near]):
        line = lines.in_context(chunk)
        if not lines.is_current(chunk) or not _is_same_person(said.kin, chunk) or lines.is_table_header(corpus, chunk):
            continue
        share = share_in(weighted, line) if _shares_a_word(said.terms, subject, line.terms) else 0.0
        share = max(share, _RARE_WORD_SHARE) if share and not rare.isdisjoint(line.terms) else share
        if not share:
            scores[chunk] = MIN_LIKENESS if chunk is nearest and urgency_of(chunk) is None else 0.0
            continue
        scores[chunk] = (
            share
            + MEANING_WEIGHT * max(0.0, near.get(chunk, 0.0))
            + CONFLICT_WEIGHT * said.conflicts_with(line)
            + DENIED_WEIGHT * bool(old_terms and old_terms <= line.terms)
        )
    return scores


def _clearly_nearest(near: dict[Chunk, float]) -> Chunk | None:
    """Returns the line that is near enough in meaning, and far enough ahead, to count with no word in common."""
    best, second, *_ = (*sorted(near.values(), reverse=True), 0.0, 0.0)
    return max(near, key=near.__getitem__) if best >= MIN_MEANING and best - second >= MEANING_LEAD else None


def _shares_a_word(said: frozenset[str], subject: dict[str, float], line: frozenset[str]) -> bool:
    """Returns whether more is shared than scattered Chinese characters."""
    return any(subject[term] == 1 for term in subject.keys() & line) or any(map(is_pair, said & line))


def _is_same_person(kin: frozenset[str], chunk: Chunk) -> bool:
    theirs = lines.in_context(chunk).kin
    return not (kin and theirs) or not kin.isdisjoint(theirs)


def _best(likeness: dict[Chunk, float]) -> list[Chunk]:
    floor = max(MIN_LIKENESS, NEARLY_AS_LIKE * max(likeness.values(), default=0.0))
    return sorted((c for c in likeness if likeness[c] >= floor), key=likeness.__getitem__, reverse=True)[:MAX_CORRECTED]


def _is_single_memory(chunk: Chunk) -> bool:
    """Returns whether a line is a recorded memory of one fact, which is not a matter of safety."""
    own = fold_aligned(_QUOTATION.sub("", chunk.text)).rstrip(".。")
    has_more = len(sentences(own)) > 1 or _SECOND_FACT.search(_OPENING.sub("", own))
    return chunk.traits is not None and not has_more and not is_safety_line(chunk)


def _is_replaced(chunk: Chunk, statement: Statement) -> bool:
    said, old, folded = words_of(f". {statement.text}"), words_of(chunk.text), fold_aligned(statement.text)
    if not _is_single_memory(chunk) or _ADDS.search(folded) or said.kin != old.kin:
        return False
    subject, denied = _subject(chunk.text), set(terms(statement.denied))
    share = share_in(subject, said)
    if denied and denied <= old.terms:
        return share >= REPLACED_SHARE
    if share < REPLACED_SHARE or not old.names & subject.keys() <= said.terms:
        return False
    # "The pool locker is 12" says nothing about "my locker is 41", which may be another one.
    is_same_subject = share_in(_subject(statement.text), old) >= REPLACED_SHARE
    if said.conflicts_with(old):
        is_rule = urgency_of(chunk) is not None and any(kind != "figure" for kind, _ in said.values)
        # A word that the memory has too, as in two "I replaced the tyres", tells of a second event and not of a change.
        replaces = any(found[0] not in fold_aligned(chunk.text) for found in _REPLACES.finditer(folded))
        return is_same_subject and (is_rule or replaces or statement.contradicts)
    return bool(_ENDS.search(folded)) and not _ENDS.search(fold_aligned(chunk.text)) and is_same_subject
