"""Defines a conversation's core, and the text that it is chosen from."""

from dataclasses import dataclass, replace

from gateway.cache import MEGABYTE, SizedLRU
from gateway.language.markdown import Document, parse_markdown, plain
from gateway.memory.index.kind import with_kinds

PATH = "MEMORY.md"
_BYTES_PER_CHARACTER = 12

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
