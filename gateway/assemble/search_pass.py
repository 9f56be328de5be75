"""Runs the search pass, which decides whether a turn needs memory and which lines to send."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from gateway import tokens
from gateway.language.chunk import Chunk
from gateway.memory.index import block
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.features import wording
from gateway.memory.index.lines import time_of
from gateway.memory.index.question import READ_AT_EACH_END, Question, read_jobs, read_question
from gateway.memory.index.ranking import MIN_BELIEF, NEAR_MISSES, Ranking, Snippet, rankings
from gateway.settings.memory import SearchSettings

_JOINING_TOKENS = 2
"""The blank line between the block and the user's words may cost this many tokens."""
# Enough lines are ranked to fill the budget with ones this short, as those of a chat are.
_SHORT_LINE_TOKENS = 5
_SHORTEST_CUT = 8
# What a line costs beyond its text, with its share of a caption.
_OVERHEAD = 3
_MAX_JOBS = 24
# No snippet takes over half of the budget, unless it is as short as this.
_SHORT_SNIPPET_TOKENS = 60
_CUT = " [cut short]"


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    now: dt.datetime
    budget: int
    earlier: tuple[str, ...] = ()
    """Holds the text of the earlier turns, oldest first."""
    exclude: frozenset[str] = frozenset()
    """Holds the keys of the chunks that the conversation already has."""
    introduced: bool = False
    """Is true if the conversation already has a block that explains what such blocks are."""
    in_prefix: frozenset[str] = frozenset()
    """Holds the keys among `exclude` that the system prompt shows. They take none of the budget."""
    checklist: tuple[str, ...] = ()
    """Lists the jobs of a heartbeat."""
    is_scheduled: bool = False
    """Is true if no person wrote the turn. Each of its sentences, and each job, is then also searched alone."""


@dataclass(frozen=True, slots=True)
class SearchResult:
    block: str = ""
    snippets: tuple[Snippet, ...] = ()
    near_misses: tuple[Snippet, ...] = ()
    reason: str = ""
    is_gated: bool = False
    """Is true if nothing was sent because the prompt did not seem to need memory."""
    offered: frozenset[str] = frozenset()
    """Holds the keys of the near misses that only the budget or a cap kept out."""


def search_pass(corpora: Sequence[Corpus], query: Query, settings: SearchSettings) -> SearchResult:
    readings = readings_of(query)
    if not any(map(str.isalnum, readings[0].focus)):
        return SearchResult(reason="the prompt has no words to search for")
    asked = query.text if len(query.text) <= 2 * READ_AT_EACH_END else readings[0].focus
    corpora = [*corpora, *(answer for corpus in corpora for answer in corpus.consult(asked))]
    limit = NEAR_MISSES + query.budget // _SHORT_LINE_TOKENS
    found: list[Ranking] = []
    for corpus in corpora:
        for reading in readings:
            found += rankings(corpus, reading, limit, settings.threshold)
    best = max(found, key=lambda ranking: (bool(ranking.offers), ranking.confidence), default=Ranking())
    if not best.snippets:
        return SearchResult(reason="nothing in memory matches")
    verdict = f"confidence {best.confidence:.2f} by {'keywords and meaning' if best.by_meaning else 'keywords'}"
    if not best.offers:
        reason = f"memory is not needed: {verdict}, under {settings.threshold:g}"
        return SearchResult(near_misses=best.snippets[:NEAR_MISSES], reason=reason, is_gated=True)

    offers = _without_copies(_by_worth(found), query, names_days=any(reading.periods for reading in readings))
    offers = [offer for offer in offers if offer.chunk.key not in query.in_prefix]
    text, sent = _fit(_pack(offers, query, settings), query)
    # Lines that the conversation holds are dropped last, so that a repeated question brings no weaker ones.
    if any(snippet.chunk.key in query.exclude for snippet in sent):
        text, sent = _fit([snippet for snippet in sent if snippet.chunk.key not in query.exclude], query)
    known = query.exclude | {snippet.chunk.key for snippet in sent}
    misses = tuple(snippet for snippet in best.snippets if snippet.chunk.key not in known)[:NEAR_MISSES]
    offered = frozenset(offer.chunk.key for offer in offers).intersection(miss.chunk.key for miss in misses)
    if sent:
        reasons = dict.fromkeys(reason for ranking in found for reason in ranking.reasons)
        sent.sort(key=lambda snippet: -snippet.score)
        return SearchResult(text, tuple(sent), misses, "; ".join([verdict, *reasons]), offered=offered)
    held = best.snippets[0].chunk.key in query.exclude
    reason = "what matches is already in the conversation" if held else "nothing fits the budget"
    return SearchResult(near_misses=misses, reason=reason, offered=offered)


def readings_of(query: Query) -> list[Question]:
    """Returns the questions that a turn asks."""
    today = query.now.date()
    question = read_question(query.text, today, query.earlier)
    if query.is_scheduled:
        # A heartbeat's own words are the same every time, so its checklist goes first.
        jobs = [job for text in (*query.checklist[:_MAX_JOBS], query.text) for job in read_jobs(text, today)]
        return [question, *jobs[:_MAX_JOBS]]
    # What looks like a follow-up may be a change of subject, so it is also read alone.
    if question.before and not question.accepts:
        return [question, read_question(query.text, today)]
    return [question]


def _by_worth(found: Sequence[Ranking]) -> list[Snippet]:
    """Returns each ranking's best offer, and then the rest by chance per token."""
    weighed = []
    for ranking in found:
        for place, offer in enumerate(ranking.offers):
            worth = max(ranking.confidence, MIN_BELIEF) * offer.score / (offer.tokens + _OVERHEAD)
            weighed.append(((place == 0, worth), offer))
    weighed.sort(key=itemgetter(0), reverse=True)
    return [offer for _, offer in weighed]


def _without_copies(offers: Sequence[Snippet], query: Query, *, names_days: bool) -> list[Snippet]:
    """Keeps one offer of each text, in the place of its best one.

    That is the copy which the model already has, or else the newest, so that a statement made again outranks one made
    in between. A prompt that names days keeps its best match, which is of those days.
    """

    def preference(offer: Snippet) -> tuple[bool, dt.date, float]:
        chunk = offer.chunk
        if names_days:
            return chunk.key in query.exclude, dt.date.min, 0.0
        return chunk.key in query.exclude, chunk.date or dt.date.min, time_of(chunk)

    copies: dict[int, list[Snippet]] = {}
    for offer in offers:
        copies.setdefault(wording(offer.chunk), []).append(offer)
    return [max(alike, key=preference) for alike in copies.values()]


def _pack(offers: Sequence[Snippet], query: Query, settings: SearchSettings) -> list[Snippet]:
    """Fills the budget from the offers in order, counting the lines that the conversation already holds."""
    room = query.budget - _JOINING_TOKENS - tokens.count(block.render((), introduced=query.introduced))
    caps = {True: settings.max_dated, False: settings.max_undated}
    packed: list[Snippet] = []
    captions: set[str] = set()
    counts: Counter[bool] = Counter()
    for offer in offers:
        chunk = offer.chunk
        dated = chunk.date is not None
        cost = min(offer.tokens, _longest(query))
        if (packed and cost > room) or counts[dated] == caps[dated]:
            continue
        caption = block.caption(chunk)
        if caption not in captions:
            cost += tokens.count(caption) + 1
        if cost <= room or not packed:
            room -= cost
            packed.append(offer)
            captions.add(caption)
            counts[dated] += 1
    leads = {(snippet.chunk.path, snippet.chunk.lead) for snippet in packed}
    return [snippet for snippet in packed if (snippet.chunk.path, snippet.chunk.text) not in leads]


def _longest(query: Query) -> int:
    return max(query.budget // 2, _SHORT_SNIPPET_TOKENS)


def _fit(snippets: list[Snippet], query: Query) -> tuple[str, list[Snippet]]:
    """Renders the block and drops snippets until its exact size fits. A snippet that is too long is cut short."""
    shown = [_cut(snippet.chunk, _longest(query)) for snippet in snippets]
    while shown:
        text = block.render(shown, introduced=query.introduced)
        excess = tokens.count(text) + _JOINING_TOKENS - query.budget
        if excess <= 0:
            return text, snippets[: len(shown)]
        last = shown.pop()
        left = tokens.count(last.text) - excess
        if not shown and left >= _SHORTEST_CUT:
            shown = [_cut(last, left)]
    return "", []


def _cut(chunk: Chunk, most: int) -> Chunk:
    """Returns the chunk with at most `most` tokens of text."""
    text, kept = chunk.text, chunk.text.removesuffix(_CUT)
    while kept and (size := tokens.count(text)) > most:
        kept = kept[: len(kept) * most // size]
        text = kept + _CUT
    return chunk if text == chunk.text else replace(chunk, text=text)
