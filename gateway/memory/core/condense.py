"""Defines a conversation's core, and writes it, its index and the rules of a light turn."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from gateway import tokens
from gateway.cache import MEGABYTE, SizedLRU, cached
from gateway.language.chunk import without_marks
from gateway.language.markdown import Document, parse_markdown, plain
from gateway.language.terms import fold
from gateway.memory.core import standing
from gateway.memory.core.outline import index_of
from gateway.memory.core.standing import CoreLine, Excerpt, Rank, excerpts_of, file_lines, quoted, with_context
from gateway.memory.index.kind import MAX_READ, with_kinds
from gateway.resources import load_data, pattern

PATH = "MEMORY.md"
_BYTES_PER_CHARACTER = 12

MIN_SAVING = 150
"""In tokens. Replacing MEMORY.md to save less than this loses, once a search has added its snippets."""
_OTHERS = "## Standing rules from other notes"
_MAX_RANGES = 12

_STYLE = pattern(load_data("rules")["style"], re.UNICODE)
_STYLE_SHARE = 3
"""Rules of style may take one part in this many of a light turn's budget, ahead of all others."""
_LIGHT_LOSS = "({} more in memory, left out of this short turn.)"

_documents: SizedLRU[str, tuple[Document, frozenset[str]]] = SizedLRU()


@dataclass(frozen=True, slots=True)
class Core:
    """Holds every decision that the core's text depends on, so that later turns get the same bytes."""

    text: str = ""
    """MEMORY.md in full."""
    rules: tuple[str, ...] = ()
    profile: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """Keys of its chunks: the standing rules that are sent, the other lines that are sent, and those over the cap."""
    others: tuple[str, ...] = ()
    """The rules from other files, ready to send."""
    others_left_out: int = 0


def document_of(text: str) -> Document:
    return _parsed(text)[0]


def keys_of(text: str) -> frozenset[str]:
    return _parsed(text)[1]


def _parsed(text: str) -> tuple[Document, frozenset[str]]:
    def parse() -> tuple[Document, frozenset[str]]:
        document = parse_markdown(PATH, text)
        document = replace(document, chunks=with_kinds(document.chunks))
        return document, frozenset(chunk.key for chunk in document.chunks)

    return _documents.fetch(text, cache_size(text), parse)


def cache_size(text: str) -> int:
    """Estimates what a result for this text holds. It is capped so that a huge file is still worked on only once."""
    return min(_BYTES_PER_CHARACTER * len(text), 8 * MEGABYTE)


def joined(kept: str, added: str) -> str:
    """Returns `kept`, and after it the entries of `added` under their headings."""
    if not (kept.strip() and added):
        return added or kept
    lines, pending = [kept.rstrip(), ""], list[str]()
    for line in filter(str.strip, added.splitlines()):
        if level := _level(line):
            pending = [*(heading for heading in pending if _level(heading) < level), line]
        else:
            lines += [*pending, line]
            pending = []
    return "\n".join(lines)


def _level(line: str) -> int:
    return len(line) - len(line.lstrip("#"))


def with_edits(whole: str, given: str, edited: str) -> str:
    """Applies to `whole` the edits that turned `given`, which may be only a part of it, into `edited`."""
    if edited == given:
        return whole
    if given.strip() == whole.strip():
        return edited
    before, after = plain(given).split("\n"), plain(edited).split("\n")
    known = set(before)
    removed = known.difference(after)
    # Removed lines are blanked, so that the others keep their numbers.
    kept = "\n".join("" if line in removed else line for line in plain(whole).split("\n"))
    added = [line for line in after if line not in known]
    return joined(kept, "\n".join(line for line in after if line not in known or _level(line))) if added else kept


def written(excerpts: Iterable[Excerpt], others: Sequence[str], loss: str) -> str:
    """Returns MEMORY.md's lines, then the other files' rules, then the note on what was left out."""
    own = quoted(excerpts)
    listed = ([_OTHERS] if own and others else []) + [f"- {without_marks(rule)}" for rule in others]
    return "\n\n".join(filter(None, (own, "\n".join(listed), loss)))


@dataclass(frozen=True, slots=True)
class Condenser:
    chosen: Core
    given: str = ""
    """MEMORY.md as the first hook gets it, which a client may have cut short."""

    @cached
    def core(self, content: str, *, rules_only: bool = False) -> str:
        text = self._whole(content)
        document = document_of(text)
        left_out = _indexes(document, self.chosen.left_out)
        return self._written(document, self._sent(text, rules_only=rules_only), self.chosen.others, left_out)

    @cached
    def index(self, content: str, characters: int | None, latest: int) -> str:
        text = self._whole(content)
        return index_of(document_of(text), set(self._sent(text, rules_only=False)), characters, latest)

    def worth_replacing(self, content: str, replacement: str) -> bool:
        return tokens.count(self._whole(content)) > tokens.count(replacement) + MIN_SAVING

    @cached
    def listed(self) -> tuple[str, ...]:
        """Returns the core as single lines, for hooks that write their own list."""
        document = document_of(self.chosen.text)
        own = (document.chunks[index] for index in _indexes(document, (*self.chosen.rules, *self.chosen.profile)))
        loss = _loss(document, _indexes(document, self.chosen.left_out), self.chosen.others_left_out)
        return (*map(with_context, own), *self.chosen.others, *filter(None, [loss]))

    @cached
    def missing_from(self, files: tuple[str, ...]) -> tuple[str, int]:
        """Returns the part of the core that the files lack, and how many more lines the cap keeps from the model."""
        chosen = self.chosen
        document = document_of(chosen.text)
        shown = " ".join(" ".join(files).split())
        is_whole = " ".join(chosen.text.split()) in shown

        def lacking(keys: Collection[str]) -> list[int]:
            indexes = [] if is_whole else _indexes(document, keys)
            return [each for each in indexes if " ".join(document.chunks[each].text.split()) not in shown]

        others = [rule for rule in chosen.others if rule not in shown]
        left_out = lacking(chosen.left_out)
        text = self._written(document, lacking((*chosen.rules, *chosen.profile)), others, left_out)
        return text, len(left_out) + chosen.others_left_out

    def _whole(self, content: str) -> str:
        return with_edits(self.chosen.text, self.given, content) if self.chosen.text else content

    def _sent(self, text: str, *, rules_only: bool) -> list[int]:
        """Returns the indexes of the chunks to send. A line that an earlier hook rewrote is judged by its wording."""
        document, chosen = document_of(text), self.chosen
        keys = {*chosen.rules, *(() if rules_only else chosen.profile)}
        if chosen.text and (rewritten := keys_of(text) - keys_of(chosen.text)):
            lines = file_lines(document, None, (), is_on=True)
            core = (line for line in lines if line.rank is not Rank.ON_DEMAND and (line.is_rule or not rules_only))
            keys |= rewritten.intersection(line.chunk.key for line in core)
        return _indexes(document, keys)

    def _written(self, document: Document, sent: Sequence[int], others: Sequence[str], left_out: Sequence[int]) -> str:
        excerpts = (excerpt for index in sent for excerpt in excerpts_of(document, index))
        return written(excerpts, others, _loss(document, left_out, self.chosen.others_left_out))


def _indexes(document: Document, keys: Collection[str]) -> list[int]:
    wanted = set(keys)
    return [index for index, chunk in enumerate(document.chunks) if chunk.key in wanted]


def _loss(document: Document, left_out: Sequence[int], others: int) -> str:
    """Tells the model what the cap kept from it, and where to read that."""
    places = [f"{PATH} lines {_ranges(document, left_out)}"] if left_out else []
    places += [f"{others} in the notes under memory/"] if others else []
    if not places:
        return ""
    return f"Left out for length, but they still apply, so look them up when relevant: {'; '.join(places)}."


def _ranges(document: Document, indexes: Sequence[int]) -> str:
    """Returns the chunks' lines as a few ranges, by closing the smallest gaps between them."""
    spans = [(document.chunks[index].start, document.chunks[index].end) for index in indexes]
    gaps = [(spans[at][0] - spans[at - 1][1], at) for at in range(1, len(spans))]
    cuts = [0, *sorted(at for gap, at in sorted(gaps, reverse=True)[: _MAX_RANGES - 1] if gap > 1), len(spans)]
    ranges = ((spans[first][0], spans[after - 1][1]) for first, after in pairwise(cuts))
    return ", ".join(str(start) if start == end else f"{start}-{end}" for start, end in ranges)


@dataclass(frozen=True, slots=True)
class Light:
    """Selects the rules and style that a light turn carries."""

    text: str
    lines: tuple[CoreLine, ...]
    left_out: int

    @property
    def core(self) -> Core:
        return Core(others=tuple(with_context(line.chunk) for line in self.lines))


def light_of(rules: Sequence[CoreLine], budget: int) -> Light:
    """Returns the rules that fit `budget` tokens, with a note on how many do not."""
    # A greeting needs a plain order more than a line that only reads as health, so here those two go by score.
    rules = sorted(rules, key=lambda line: (line.rank, 0) if line.rank <= Rank.CHOSEN else (Rank.RULE, -line.score))
    kept = standing.fit(rules, budget)
    if len(kept) < len(rules):
        budget -= tokens.count(_LIGHT_LOSS) + 2
        about_style = [line for line in rules if _STYLE.search(fold(line.chunk.text[:MAX_READ]))]
        style = standing.fit(about_style, budget // _STYLE_SHARE)
        taken = set(map(id, style))
        kept = standing.fit([*style, *(line for line in rules if id(line) not in taken)], budget)
    left_out = len(rules) - len(kept)
    excerpts = [excerpt for line in kept if line.chunk.path == PATH for excerpt in line.excerpts]
    others = [with_context(line.chunk) for line in kept if line.chunk.path != PATH]
    loss = _LIGHT_LOSS.format(left_out) if left_out and budget > 0 else ""
    return Light(written(excerpts, others, loss), tuple(kept), left_out)
