"""Checks a profile's reading of a request against the workspace's files, so that safety never rests on a profile."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gateway.cache import MEGABYTE, SizedLRU
from gateway.wire.copies import TELLING_SIZE, Copy, find_copies, find_reworded, without_copies
from gateway.wire.embedded import MEMORY, Embedded, EmbeddedFile
from gateway.wire.profiles import DetectedClient, ProfiledRequest, agent_of, built_in_profiles, detected

_NEW_SECTION = re.compile(r"(?m)^[#<]|(?<=\n\n)\S")

# Each value holds the client whose `id` is in its key, so that no other object can take that id.
_checked: SizedLRU[tuple[object, ...], tuple[DetectedClient, DetectedClient]] = SizedLRU(16 * MEGABYTE)


def recognised(profiled: ProfiledRequest, files: Mapping[str, str]) -> ProfiledRequest:
    """Returns the request with the files that its system prompt really holds. `files` are the workspace's, by name."""
    given, instructions = profiled.client, profiled.request.instructions
    key, size = (id(given), *files.items()), 8 * sum(map(len, instructions))
    _, client = _checked.fetch(key, size, lambda: (given, _checked_client(given, instructions, files)))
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
    rest = "\n".join([*map(without_copies, instructions, copies), *client.notes])
    reworded = find_reworded(rest, {name: text for name, text in files.items() if name not in held})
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


def _agrees(parsed: Embedded, copies: Sequence[Sequence[Copy]]) -> bool:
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


def _ended_with_its_copy(parsed: Embedded, copies: Sequence[Copy]) -> Embedded:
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


def _embedded(instructions: Sequence[str], copies: Sequence[Sequence[Copy]]) -> Embedded | None:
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
