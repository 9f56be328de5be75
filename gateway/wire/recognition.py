"""Checks a profile's reading of a request against the workspace's files, so that safety never rests on a profile.

A copy may differ from its file in blank lines, line ends and indentation. It may be cut short, or a few edits behind.
Sizes are in UTF-8 bytes, which weigh English and Chinese about equally.
"""

import html
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import Match, SequenceMatcher
from itertools import islice

from gateway.cache import SizedLRU, cached
from gateway.wire.embedded import MEMORY, Embedded, EmbeddedFile
from gateway.wire.profiles import DetectedClient, ProfiledRequest, agent_of, built_in_profiles, detected

TELLING_SIZE = 60
"""Less text than this may be in a prompt by chance."""
_LONG_PART = 1000
"""This much of a file is a copy that was cut short, however long the file is."""
_EDITED_LINES = 3
_SAMPLED_LINES = 12
_FRAME_LENGTH = 60
_TAKEN = "\0"

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_HAS_WORDS = re.compile(r"[\w\0]")
_CLOSES = re.compile(r"[ \t\r]*(?:\n|\Z|[<\[\"'`])")
_JSON_ESCAPE = re.compile(r"\\(?:u(?P<code>[0-9a-fA-F]{4})|[nrt])")
_NOT_LETTERS = re.compile(r"[\W_]+")

_NEW_SECTION = re.compile(r"(?m)^[#<]|(?<=\n\n)\S")

_checked: SizedLRU[tuple[object, ...], DetectedClient] = SizedLRU()


@dataclass(frozen=True, slots=True)
class FileCopy:
    """Says where a file stands in a text."""

    name: str
    start: int
    end: int
    size: int
    """Gives the size of what the copy and the file have in common."""
    is_whole: bool
    is_named: bool = False
    """Whether a tiny file's name stands in the copy, or just before it."""


@dataclass(frozen=True, slots=True)
class _SavedFile:
    """Holds a file as it is compared."""

    content: str
    lines: list[str]
    counts: Counter[str]
    size: int


def recognised(profiled: ProfiledRequest, files: Mapping[str, str]) -> ProfiledRequest:
    """Returns the request with the files that its system prompt really holds. `files` are the workspace's, by name."""
    given, instructions = profiled.client, profiled.request.instructions
    size = 8 * sum(map(len, instructions))
    client = _checked.fetch((given, *files.items()), size, lambda: _checked_client(given, instructions, files))
    if client is not given:
        profiled = replace(profiled, client=client)
    return profiled if client.profile.agent_lines else _with_known_signs(profiled)


def _with_known_signs(profiled: ProfiledRequest) -> ProfiledRequest:
    """Heeds a known client's signs of another agent or a group, in a request that lacks that client's marks.

    Such signs could have been typed. They only ever take memory away, since the request has already been routed.
    """
    client = profiled.client
    first_turn = "\n".join(profiled.turn(0).texts) if profiled.chain else ""
    for name, profile in built_in_profiles().items():
        if agent := agent_of(profile, client.own_text, first_turn):
            is_shared = any(sign.search(text) for sign in profile.shared for text in (client.own_text, first_turn))
            own = client.profile.model_copy(update={"default_agent": profile.default_agent})
            drift = f"the request comes from {name}, but lacks its marks"
            client = replace(client, profile=own, drift=drift)
            is_shared = is_shared or profiled.is_shared
            return replace(profiled, client=client, agent=profiled.agent or agent, is_shared=is_shared)
    return profiled


def _checked_client(client: DetectedClient, instructions: tuple[str, ...], files: Mapping[str, str]) -> DetectedClient:
    parsed = client.embedded
    if parsed and any(file.name == MEMORY and file.content == files.get(MEMORY, "").strip() for file in parsed.files):
        return client
    copies = [find_copies(text, files) for text in instructions]
    if parsed and _agrees(parsed, copies):
        ended = _ended_with_its_copy(parsed, copies[parsed.slot])
        return client if ended is parsed else detected(client.name, client.profile, ended, instructions, client.notes)
    found = [copy for each in copies for copy in each]
    held = frozenset(copy.name for copy in found)
    rest = "\n".join([*map(_without_copies, instructions, copies), *client.notes])
    reworded = _find_reworded(rest, {name: text for name, text in files.items() if name not in held})
    is_telling = sum(copy.size for copy in found) >= TELLING_SIZE or any(copy.is_named for copy in found)
    if not (parsed or reworded or is_telling):
        return replace(client, held=held) if held else client
    # The headings that a light turn keeps may have changed with the layout, so the client's prompt is not cut.
    profile = client.profile.model_copy(update={"light": None})
    client = detected(client.name, profile, _embedded(instructions, copies), instructions, client.notes)
    drift = f"the profile {client.name} no longer fits the request" if client.name else "no profile fits the request"
    return replace(client, held=held | reworded, drift=drift)


def _memory_span(parsed: Embedded) -> range:
    """Returns where the profile found MEMORY.md in its instruction. The range is empty if it found none."""
    start = len(parsed.before)
    for file in parsed.files:
        start += len(file.before)
        if file.name == MEMORY:
            return range(start, start + len(file.content))
        start += len(file.content) + len(file.after) + len(file.gap)
    return range(0)


def _agrees(parsed: Embedded, copies: Sequence[Sequence[FileCopy]]) -> bool:
    """Returns whether the profile's MEMORY.md holds all of the copy of that file, and no other file.

    A MEMORY.md without a header could be any text of the client's, so it must have a copy.
    """
    span = _memory_span(parsed)
    is_guessed = any(file.name == MEMORY and not file.before for file in parsed.files)
    if is_guessed and not any(copy.name == MEMORY for copy in copies[parsed.slot]):
        return False
    for slot, in_slot in enumerate(copies):
        for copy in in_slot:
            is_within = slot == parsed.slot and copy.start in span and copy.end - 1 in span
            if copy.name == MEMORY and not is_within:
                return False
            if copy.name != MEMORY and is_within and copy.size >= TELLING_SIZE:
                return False
    return True


def _ended_with_its_copy(parsed: Embedded, copies: Sequence[FileCopy]) -> Embedded:
    """Gives back to the client any section that follows MEMORY.md's copy, in case the profile missed the file's end."""
    copy = next((copy for copy in copies if copy.name == MEMORY), None)
    if copy is None:
        return parsed
    files = list(parsed.files)
    place = next(place for place, file in enumerate(files) if file.name == MEMORY)
    file = files[place]
    section = _NEW_SECTION.search(file.content, copy.end - _memory_span(parsed).start)
    if section is None:
        return parsed
    content = file.content[: section.start()].rstrip("\r\n")
    own_text = file.content[section.start() :] + file.after + file.gap
    files[place] = replace(file, content=content, after=file.content[len(content) : section.start()], gap=own_text)
    return Embedded.of(parsed.slot, parsed.before, files, parsed.after)


def _embedded(instructions: Sequence[str], copies: Sequence[Sequence[FileCopy]]) -> Embedded | None:
    """Returns the files of the instruction that holds MEMORY.md. Their frames count as the client's own text."""
    slots = [slot for slot, in_slot in enumerate(copies) if in_slot]
    if not slots:
        return None
    slot = next((slot for slot in slots if any(copy.name == MEMORY for copy in copies[slot])), slots[0])
    text, in_slot = instructions[slot], copies[slot]
    gap_ends = [*(copy.start for copy in in_slot[1:]), len(text)]
    files = [
        EmbeddedFile(copy.name, copy.name, text[copy.start : copy.end], "", "", text[copy.end : gap_end])
        for copy, gap_end in zip(in_slot, gap_ends, strict=True)
    ]
    return Embedded.of(slot, text[: in_slot[0].start], files, "")


def find_copies(text: str, files: Mapping[str, str]) -> list[FileCopy]:
    """Returns the copies in the order in which they stand. Lines that two files share count for only one of them."""
    lines = _lines(text)
    candidates = [copy for name, content in files.items() if (copy := _copy_of(name, _read(content), text, lines))]
    # In a tie MEMORY.md comes last, because to find it is to grant memory.
    candidates.sort(key=lambda copy: (-copy.size, not copy.is_whole, copy.name == MEMORY))
    copies: list[FileCopy] = []
    for candidate in candidates:
        if not any(copy.start < candidate.end and candidate.start < copy.end for copy in copies):
            copies.append(candidate)
            continue
        rest = _without_copies(text, copies)
        if other := _copy_of(candidate.name, _read(files[candidate.name]), rest, _lines(rest)):
            copies.append(other)
    return sorted(copies, key=lambda copy: copy.start)


def _without_copies(text: str, copies: Sequence[FileCopy]) -> str:
    """Returns the text with the copies blotted out, and everything else in its place."""
    for copy in copies:
        text = text[: copy.start] + _TAKEN * (copy.end - copy.start) + text[copy.end :]
    return text


def _find_reworded(text: str, files: Mapping[str, str]) -> set[str]:
    """Returns the names of the files whose opening is in the text in any form: escaped, quoted, numbered or wrapped."""
    letters = _letters(_JSON_ESCAPE.sub(_unescaped, html.unescape(text)))
    names = set()
    for name, content in files.items():
        entries = (_letters(line[0]) for line in _LINE.finditer(content) if not line[0].startswith("#"))
        opening = list(islice(filter(None, entries), _SAMPLED_LINES))
        size = sum(_size(entry) for entry in opening if entry in letters)
        if size >= max(TELLING_SIZE, sum(map(_size, opening)) / 2):
            names.add(name)
    return names


@cached
def _read(saved: str) -> _SavedFile:
    content = saved.removeprefix("\ufeff").strip()
    lines = [line[0] for line in _lines(content)]
    return _SavedFile(content, lines, Counter(lines), sum(map(_size, lines)))


def _copy_of(name: str, file: _SavedFile, text: str, lines: Sequence[re.Match[str]]) -> FileCopy | None:
    if file.size < TELLING_SIZE:
        return _tiny_copy(name, file, text) if file.lines else None
    start = text.find(file.content)
    if start >= 0 and _CLOSES.match(text, start + len(file.content)):
        return FileCopy(name, start, start + len(file.content), file.size, is_whole=True)
    given, wanted = [line[0] for line in lines], file.lines
    enough = min(file.size / 2, _LONG_PART)
    if sum(_size(line) for line in given if line in file.counts) < enough:
        return None
    # No run starts from a line that the file repeats, which would make the comparison take minutes.
    matcher = SequenceMatcher(lambda line: file.counts[line] > 1, given, wanted)
    blocks = _around_largest(matcher.get_matching_blocks()[:-1], given)
    size = _size_of(blocks, given)
    if size < enough:
        return None
    first, last = blocks[0].a, blocks[-1].a + blocks[-1].size - 1
    start, end = lines[first].start(), lines[last].end()
    # A frame may share a line with the file's first or last line.
    if blocks[0].b == 1 and first > 0 and given[first - 1].endswith(wanted[0]):
        start = lines[first - 1].end() - len(wanted[0])
    lacks_last_line = blocks[-1].b + blocks[-1].size == len(wanted) - 1
    if lacks_last_line and last + 1 < len(given) and given[last + 1].startswith(wanted[-1]):
        closed_at = lines[last + 1].start() + len(wanted[-1])
        if _CLOSES.match(text, closed_at):
            end = closed_at
    return FileCopy(name, start, end, size, is_whole=size == file.size)


def _tiny_copy(name: str, file: _SavedFile, text: str) -> FileCopy | None:
    """Finds a file that is so small that it must be whole, and either follow its name or have lines to itself."""
    has_entries = any(not line.startswith("#") for line in file.lines)
    pattern = r"(?<![\w#])" + r"\s+".join(map(re.escape, file.content.split())) + f"(?={_CLOSES.pattern})"
    for found in re.finditer(pattern, text):
        lead = text[max(0, found.start() - _FRAME_LENGTH) : found.start()]
        is_named = name.lower() in (lead + found[0]).lower()
        begins_line = not lead.rpartition("\n")[2].strip()
        if is_named or (has_entries and begins_line):
            return FileCopy(name, found.start(), found.end(), file.size, is_whole=True, is_named=is_named)
    return None


def _around_largest(blocks: Sequence[Match], lines: Sequence[str]) -> Sequence[Match]:
    """Returns the runs of equal lines that make up one copy, and leaves out lines that also stand elsewhere."""
    if not blocks:
        return blocks
    first = last = max(range(len(blocks)), key=lambda place: _size_of([blocks[place]], lines))
    while first and _is_inside(blocks[first - 1], blocks[first], blocks[:first], lines):
        first -= 1
    while last + 1 < len(blocks) and _is_inside(blocks[last], blocks[last + 1], blocks[last + 1 :], lines):
        last += 1
    return blocks[first : last + 1]


def _is_inside(earlier: Match, later: Match, beyond: Sequence[Match], lines: Sequence[str]) -> bool:
    """Returns whether the lines between two runs are the copy's own: a few, or less than the runs beyond them."""
    between = lines[earlier.a + earlier.size : later.a]
    if any(_TAKEN in line for line in between):
        return False
    return len(between) <= _EDITED_LINES or sum(map(_size, between)) <= _size_of(beyond, lines)


def _lines(text: str) -> list[re.Match[str]]:
    """Returns the lines without the space around them. Blank lines, rules and separators are left out."""
    return [line for line in _LINE.finditer(text) if _HAS_WORDS.search(line[0])]


def _size_of(blocks: Sequence[Match], lines: Sequence[str]) -> int:
    return sum(_size(line) for block in blocks for line in lines[block.a : block.a + block.size])


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape["code"], 16)) if escape["code"] else " "
