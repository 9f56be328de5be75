"""Writes the block that sends corrections together with the lines that they correct."""

from collections.abc import Iterable, Sequence

from gateway import tokens
from gateway.assemble import on_demand
from gateway.assemble.context import RequestContext
from gateway.assemble.draft import ChangeNotice
from gateway.digest import digest
from gateway.language.chunk import Chunk, without_marks
from gateway.language.sentences import cut
from gateway.memory.write.editor import NOTICES, Correction, corrections_in, place_of

TAG = "corrections"
_OLD_LENGTH, _NEW_LENGTH = 100, 600


def corrected_keys(context: RequestContext) -> set[str]:
    """Returns the key of the older side of each correction: its line or, after an edit of that line, itself."""
    return {_outdated(each).key for each in _corrections(context)}


def due(context: RequestContext, instructions: Sequence[str], in_view: frozenset[str]) -> list[Correction]:
    """Returns the corrections whose outdated side the model can see, and which it has not been told about."""
    untold = (each for each in _corrections(context) if _marker(each) not in in_view)
    return [each for each in untold if _outdated(each).key in in_view or is_shown(_outdated(each), instructions)]


def is_shown(chunk: Chunk, instructions: Iterable[str]) -> bool:
    """Returns whether the system prompt quotes a line, in the core or as an entry of the index."""
    opening = without_marks(chunk.text.partition("\n")[0])[:_OLD_LENGTH]
    return bool(opening) and any(opening in text for text in instructions)


def corrections_block(corrections: Sequence[Correction], budget: int) -> ChangeNotice:
    """Returns as many of the corrections as fit `budget` tokens. The others are due again on the next turn."""
    lines, sent = [NOTICES["corrections"]], list[Correction]()
    for each in corrections:
        own = _lines(each, min(_NEW_LENGTH, budget // 2))
        if tokens.count(on_demand.block(TAG, [*lines, *own])) + 2 <= budget:
            lines += own
            sent.append(each)
    chunks = tuple(chunk for each in sent for chunk in (each.line, each.memory) if chunk)
    return ChangeNotice(on_demand.block(TAG, lines), chunks, tuple(map(_marker, sent))) if sent else ChangeNotice()


def _corrections(context: RequestContext) -> Sequence[Correction]:
    return corrections_in(context.workspace) if context.workspace else ()


def _outdated(correction: Correction) -> Chunk:
    """Returns the older of a correction and its line."""
    if correction.line is None or correction.is_outranked:
        return correction.memory
    return correction.line


def _lines(correction: Correction, length: int) -> list[str]:
    old, new = _outdated(correction), correction.memory
    lines = [f"- {place_of(old)} {_shortened(old, _OLD_LENGTH)}"]
    if old is not new:
        return [*lines, f"  newer ({new.date}): {_shortened(new, length)}"]
    if correction.line:
        return [*lines, f"  newer ({place_of(correction.line)}): {_shortened(correction.line, length)}"]
    return [*lines, f"  {NOTICES['outranked'].format(path=correction.path)}"]


def _shortened(chunk: Chunk, length: int) -> str:
    return cut(" ".join(chunk.text.split()), length)


def _marker(correction: Correction) -> str:
    return digest(TAG, correction.line.key if correction.line else "", correction.memory.key)[:16]
