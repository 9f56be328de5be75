"""Finds the bootstrap files in a client's system prompt, and writes others in their place."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from gateway.settings.clients import FileLayout

MEMORY = "MEMORY.md"
_BEFORE_CONTENT = "\r\n\ufeff"
_NAMES = ("AGENTS", "SOUL", "TOOLS", "IDENTITY", "USER", "HEARTBEAT", "BOOTSTRAP", "MEMORY")
_CANONICAL = {f"{name.lower()}.md": f"{name}.md" for name in _NAMES}


@dataclass(frozen=True, slots=True)
class EmbeddedFile:
    name: str
    path: str
    content: str
    before: str
    after: str
    """The header and the footer, with the blank lines around the content."""
    gap: str = ""
    """The client's own text between this file and the next. It stays when the file is dropped."""

    @property
    def is_missing(self) -> bool:
        """Returns whether this is only the client's placeholder for a missing file."""
        return self.content.startswith("[MISSING]") and "\n" not in self.content


@dataclass(frozen=True, slots=True)
class Embedded:
    slot: int
    """The instruction that holds the files."""
    before: str
    files: tuple[EmbeddedFile, ...]
    after: str

    @classmethod
    def of(cls, slot: int, before: str, files: Sequence[EmbeddedFile], after: str) -> "Embedded":
        """Builds it from files of which the last may have a gap. That text is part of what comes after the files."""
        *others, last = files
        return cls(slot, before, (*others, replace(last, gap="")), last.gap + after)

    def written(self, files: Iterable[tuple[str, str]], cut: Callable[[str], str] = str) -> str:
        """Renders (path, content) pairs in the client's own layout, with `cut` applied to its text between files.

        An unchanged file keeps its bytes.
        """
        places = {file.path: place for place, file in enumerate(self.files)}
        gaps = [cut(file.gap) if file.gap else "" for file in self.files]
        parts: list[str] = []
        done, line_end = 0, ""
        for path, content in files:
            place = places.get(path, 0)
            if path in places:
                before, after = self.files[place].before, self.files[place].after
            else:
                before, after = self._new_frame(path)
            parts += ["".join(gaps[done:place]) or line_end, before, content, after]
            done = max(done, place)
            line_end = "" if "\n" in after else "\n"
        return "".join([*parts, *gaps[done:]])

    def _new_frame(self, path: str) -> tuple[str, str]:
        """Returns the text around a file that the client did not send."""
        first, name = self.files[0], " ".join(path.splitlines())
        if first.path not in first.before:
            return f"## {name}\n\n", "\n\n"
        return first.before.replace(first.path, name).replace("\ufeff", ""), first.after


@dataclass(frozen=True, slots=True)
class _Header:
    start: int
    end: int
    path: str


def find_embedded(instructions: Sequence[str], layout: FileLayout) -> Embedded | None:
    """Finds the embedded files. Returns None if there are none, or if the end of the last one is uncertain."""
    for slot, text in enumerate(instructions):
        opening = layout.start.search(text) if layout.start else None
        if opening or not layout.start:
            headers = _headers(layout.header.finditer(text, opening.end() if opening else 0), layout)
            headers = _with_headless_memory(headers, text, layout)
            if headers:
                return _cut(slot, text, headers, layout)
    return None


def _split(path: str) -> tuple[str, str]:
    cut = max(path.rfind("/"), path.rfind("\\")) + 1
    return path[:cut], path[cut:]


def _headers(matches: Iterable[re.Match[str]], layout: FileLayout) -> list[_Header]:
    """Returns the matches that begin a file, skipping headings inside a file that look like headers."""
    found: dict[str, _Header] = {}
    for match in matches:
        folder, name = _split(match["path"])
        is_known = name.lower() in _CANONICAL
        root = _split(next(iter(found), match["path"]))[0]
        is_beside = folder.startswith(root) if root else is_known and not folder
        if layout.footer or layout.names or is_beside or (is_known and folder):
            found.setdefault(match["path"], _Header(match.start(), match.end(), match["path"]))
    return list(found.values())


def _with_headless_memory(headers: list[_Header], text: str, layout: FileLayout) -> list[_Header]:
    """Adds an empty header where MEMORY.md begins without one. What looks like a header after that is the file's."""
    lead = layout.memory_after.search(text) if layout.memory_after else None
    if lead is None or any(layout.names.get(header.path, header.path).endswith(MEMORY) for header in headers):
        return headers
    return [*(header for header in headers if header.end <= lead.end()), _Header(lead.end(), lead.end(), MEMORY)]


def _cut(slot: int, text: str, headers: list[_Header], layout: FileLayout) -> Embedded | None:
    end = _end(text, headers, layout)
    if end is None:
        return None
    headers = [header for header in headers if header.end <= end]
    root = _split(headers[0].path)[0]
    files = []
    for header, following in zip(headers, [*(header.start for header in headers[1:]), end], strict=True):
        breaks = filter(None, (pattern.search(text, header.end) for pattern in layout.breaks))
        stop = min([following, *(found.start() for found in breaks)])
        footer = _last(layout.footer, text, header.end, stop) if layout.footer else None
        body = text[header.end : footer.start() if footer else stop]
        content = body.lstrip(_BEFORE_CONTENT).rstrip("\r\n")
        begin = header.end + (len(body) - len(body.lstrip(_BEFORE_CONTENT)) if content else min(1, len(body)))
        path = layout.names.get(header.path, header.path)
        folder, name = _split(path)
        # A MEMORY.md of some other folder is not this agent's memory.
        is_foreign = name.lower() == "memory.md" and folder != root and header.path not in layout.names
        name = path if is_foreign else _CANONICAL.get(name.lower(), name)
        before, after = text[header.start : begin], text[begin + len(content) : stop]
        files.append(EmbeddedFile(name, path, content, before, after, text[stop:following]))
    return Embedded.of(slot, text[: headers[0].start], files, text[end:])


def _end(text: str, headers: list[_Header], layout: FileLayout) -> int | None:
    if layout.footer:
        footer = _last(layout.footer, text, headers[-1].end, len(text))
        return footer.end() + text.startswith("\n", footer.end()) if footer else None
    if not layout.end:
        return len(text)
    # What follows the end of MEMORY.md is the client's, even if more files come after it.
    start = next((header for header in headers if header.path.lower().endswith("memory.md")), headers[-1]).end
    # A file may quote a marker, so the last one counts.
    ends = [match.start() for pattern in layout.end if (match := _last(pattern, text, start, len(text)))]
    return ends[0] if ends else None


def _last(pattern: re.Pattern[str], text: str, start: int, stop: int) -> re.Match[str] | None:
    return max(pattern.finditer(text, start, stop), key=re.Match.start, default=None)
