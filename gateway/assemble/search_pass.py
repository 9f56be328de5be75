"""The search pass: does this turn need memory, and if so, which lines."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gateway import tokens
from gateway.memory.corpus import Corpus
from gateway.memory.search import block
from gateway.memory.search.question import READ_AT_EACH_END, read_question
from gateway.memory.search.ranking import Ranking, Snippet, rank, ranking
from gateway.settings.search import SearchSettings

__all__ = ["Found", "Query", "Snippet", "rank", "search_pass"]

_JOINING_TOKENS = 2
"""What the blank line between the block and the human's words may cost."""
_NEAR_MISSES = 5
_SHORTEST_LINE = 8
# What a line costs beyond its text, with its share of a caption.
_OVERHEAD = 3
# A snippet is sent while its chance per token is above this over the square of the memory's size. The more memory
# is left out, the more has been saved, and the fainter a chance that is still worth its tokens.
_WORTH = 400
_MOST_DEMANDED = 1e-4
_CUT = " [cut short]"


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    now: dt.datetime
    budget: int
    earlier: tuple[str, ...] = ()
    """The text of the turns before, oldest first."""
    exclude: frozenset[str] = frozenset()
    """The keys of chunks that the conversation already holds."""
    introduced: bool = False
    """Whether the conversation already has a block that explains what such blocks are."""


@dataclass(frozen=True, slots=True)
class Found:
    block: str = ""
    snippets: tuple[Snippet, ...] = ()
    near_misses: tuple[Snippet, ...] = ()
    reason: str = ""


def search_pass(corpora: Sequence[Corpus], query: Query, settings: SearchSettings) -> Found:
    question = read_question(query.text, query.now.date(), query.earlier)
    if not (question.terms or question.periods):
        return Found(reason="the prompt has no words to search for")
    asked = query.text if len(query.text) <= 2 * READ_AT_EACH_END else question.focus
    corpora = [*corpora, *(answer for corpus in corpora for answer in corpus.consult(asked))]
    limit = _NEAR_MISSES + query.budget // _SHORTEST_LINE
    # What looks like a follow-up may be a change of subject, so it is also read alone.
    readings = [question, read_question(query.text, query.now.date())] if question.before else [question]
    rankings = [ranking(corpus, reading, limit, settings.threshold) for corpus in corpora for reading in readings]
    best = max(rankings, key=lambda ranked: ranked.confidence, default=Ranking())
    if not best.snippets:
        return Found(reason="nothing in memory matches")
    verdict = f"confidence {best.confidence:.2f} by {'keywords and meaning' if best.by_meaning else 'keywords'}"
    passed = [ranked for ranked in rankings if ranked.confidence >= settings.threshold]
    if best.confidence < settings.threshold:
        reason = f"memory is not needed: {verdict}, under {settings.threshold:g}"
        return Found(near_misses=best.snippets[:_NEAR_MISSES], reason=reason)

    packed = _pack(_worth_sending(passed, sum(corpus.tokens for corpus in corpora)), query, settings)
    text, sent = _fit([snippet for snippet in packed if snippet.chunk.key not in query.exclude], query)
    known = query.exclude | {snippet.chunk.key for snippet in sent}
    misses = tuple(snippet for snippet in best.snippets if snippet.chunk.key not in known)[:_NEAR_MISSES]
    if sent:
        return Found(text, tuple(sorted(sent, key=lambda snippet: -snippet.score)), misses, verdict)
    held = best.snippets[0].chunk.key in query.exclude
    return Found("", (), misses, "what matches is already in the conversation" if held else "nothing fits the budget")


def _worth_sending(rankings: Sequence[Ranking], memory_tokens: int) -> list[tuple[Snippet, int]]:
    """Snippets with their sizes: each corpus's best, then the rest by chance per token, until that falls away."""
    least = min(_WORTH / memory_tokens**2, _MOST_DEMANDED)
    offers = [
        (at == 0, ranked.confidence * snippet.score / (size + _OVERHEAD), snippet, size)
        for ranked in rankings
        for at, (snippet, size) in enumerate(zip(ranked.snippets, ranked.sizes, strict=True))
    ]
    offers.sort(key=lambda offer: offer[:2], reverse=True)
    return [(snippet, size) for first, worth, snippet, size in offers if first or worth >= least]


def _pack(offers: Sequence[tuple[Snippet, int]], query: Query, settings: SearchSettings) -> list[Snippet]:
    """What the conversation holds takes its room here too, so that weaker lines do not move up in its place."""
    room = query.budget - _JOINING_TOKENS - tokens.count(block.render((), introduced=query.introduced))
    caps = {True: settings.max_dated, False: settings.max_undated}
    packed, captions, said, counts = list[Snippet](), set[str](), set[object](), Counter[bool]()
    for snippet, size in offers:
        chunk, dated = snippet.chunk, snippet.chunk.date is not None
        if (packed and size > room) or (chunk.text, chunk.lead, chunk.date) in said or counts[dated] == caps[dated]:
            continue
        caption = block.caption(chunk)
        cost = size + (0 if caption in captions else tokens.count(caption) + 1)
        if cost <= room or not packed:
            room -= cost
            packed.append(snippet)
            captions.add(caption)
            said.add((chunk.text, chunk.lead, chunk.date))
            counts[dated] += 1
    leads = {(snippet.chunk.path, snippet.chunk.lead) for snippet in packed}
    return [snippet for snippet in packed if (snippet.chunk.path, snippet.chunk.text) not in leads]


def _fit(snippets: list[Snippet], query: Query) -> tuple[str, list[Snippet]]:
    """Packing goes by estimates; this counts the block itself. A lone snippet that is too long is cut short."""
    shown = [snippet.chunk for snippet in snippets]
    while shown:
        text = block.render(shown, introduced=query.introduced)
        size = tokens.count(text) + _JOINING_TOKENS
        if size <= query.budget:
            return text, snippets[: len(shown)]
        last = shown.pop()
        whole = last.text.removesuffix(_CUT)
        kept = len(whole) * min(query.budget, size * 9 // 10) // size
        if not shown and kept >= _SHORTEST_LINE:
            shown = [replace(last, text=whole[:kept] + _CUT)]
    return "", []
