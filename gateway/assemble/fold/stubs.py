"""Writes the stubs that stand in for folded text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from gateway import tokens
from gateway.cache import SizedLRU
from gateway.language.secrets import redact
from gateway.state.trace import FoldTrace
from gateway.wire.content import Piece
from gateway.wire.edits import Fold, Omit, Splice, Stub, TurnEdit
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.request import Turn

MAX_SCANNED_LENGTH = 200_000
"""Of a longer text, only the start and the end are read."""

_WORD = re.compile(r"(?:[a-z]{2,8}://|~?/|[A-Za-z]:\\)?[\w@][\w./\\@%+=?&#:~-]{4,200}", re.ASCII)
_NOT_A_PLAIN_WORD = re.compile(r"[\d/\\_@]|\w\.\w")
# A file name in any script, such as 报销单-三月.xlsx.
_FILE_NAME = re.compile(r"[\w./~-]{0,80}[^\W\x00-\x7f][\w./-]{0,80}\.[a-z][a-z0-9]{1,4}\b")
_ADDRESS = re.compile(r"[/\\@]|\.[a-z][a-z0-9]{0,4}$|\d[\w-]*\d[\w-]*\d")
_LINE_NUMBER = re.compile(r"(?<=[A-Za-z]):\d+\b.*|[.:=?&#-]+$")

_names: SizedLRU[str, tuple[str, ...]] = SizedLRU()

ID_LENGTH = 8
STUB_ID = re.compile(r"\[folded ([\w-]{1,20}):")
USUAL_STUB_TOKENS = 50
NAMES_SHARE = 0.25
MAX_NAMES_TOKENS = 1000
"""A stub's names may take this share of the text that it replaces, up to this many tokens."""
LINE_TOKENS = {"result": 20, "argument": 14, "text": 120}
"""How much of the start and of the end is quoted. The user's own request usually stands at one end of pasted text."""
# Redacting more than is quoted finds a secret that the cut would go through.
_MARGIN = 200

_RANGE_ID = re.compile(r"t(\d{1,6})-(\d{1,6})")


def names_in(text: str) -> tuple[str, ...]:
    """Returns the names in a text, the likeliest to be copied first. Secrets are left out."""
    return _names.fetch(text, 3 * len(text), lambda: _ranked(_ends_of(text)))


def _ends_of(text: str) -> str:
    half = MAX_SCANNED_LENGTH // 2
    return text if len(text) <= MAX_SCANNED_LENGTH else f"{text[:half]}\n{text[-half:]}"


def _ranked(text: str) -> tuple[str, ...]:
    text = redact(text)
    words = (_LINE_NUMBER.sub("", word) for word in _WORD.findall(text) if not word.isalpha())
    counts = Counter(word for word in words if len(word) > 4 and _NOT_A_PLAIN_WORD.search(word))
    if not text.isascii():
        counts.update(name for word in text.split() if "." in word for name in _FILE_NAME.findall(word[:400]))
    return tuple(sorted(counts, key=lambda name: (not _ADDRESS.search(name), -counts[name])))


class Names:
    """Chooses the names for each stub, so that every name is in view once."""

    def __init__(self, texts_in_view: Iterable[str]) -> None:
        self._in_view = {name for text in texts_in_view for name in names_in(text)}

    def take(self, text: str, size: int) -> str:
        """Returns the sentence that lists the names of `text` which are in view nowhere else."""
        room, taken, left = min(NAMES_SHARE * size, MAX_NAMES_TOKENS), [], 0
        for name in names_in(text):
            if name not in self._in_view:
                room -= tokens.count(name)
                if room < 0:
                    left += 1
                else:
                    taken.append(name)
        self._in_view.update(taken)
        more = f" (+{left} more)" if left else ""
        return f" Mentions: {' '.join(taken)}{more}" if taken else ""


def id_of(piece: Piece) -> str:
    return piece.digest[:ID_LENGTH]


def stub_for(piece: Piece, names: Names) -> Stub:
    if piece.kind == "image":
        text = f"[folded {id_of(piece)}: an image]"
        return Stub(piece.digest, text, -tokens.count(text))
    size, lines = LINE_TOKENS[piece.kind], piece.text.count("\n") + 1
    head, tail = piece.text[: 8 * size + _MARGIN].lstrip(), piece.text[-8 * size - _MARGIN :].rstrip()
    if piece.kind != "text":
        head, tail = redact(head).partition("\n")[0], redact(tail).rpartition("\n")[2]
    ends = f"{start_of(head, size)} … {_end_of(tail, size)}"
    about = f"{lines} lines, {piece.tokens} tokens" if lines > 1 else f"{piece.tokens} tokens"
    text = f"[folded {id_of(piece)}: {about}. {ends}{names.take(piece.text, piece.tokens)}]"
    return Stub(piece.digest, text, piece.tokens - tokens.count(text))


def start_of(text: str, size: int) -> str:
    """Returns about the first `size` tokens of a text, on one line and without secrets."""
    head = _one_line(text[: 8 * size + _MARGIN])
    return head[: _length_of(head, size)]


def _end_of(text: str, size: int) -> str:
    tail = _one_line(text[-8 * size - _MARGIN :])
    return tail[len(tail) - _length_of(tail, size) :]


def _one_line(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in redact(text))
    return " ".join(printable.split())


def _length_of(text: str, size: int) -> int:
    """Returns how many characters of this text make `size` tokens. Chinese has far fewer to a token than English."""
    return min(len(text), len(text) * size // max(1, tokens.count(text)))


def range_id(positions: range) -> str:
    """Returns the id of some turns. It holds their positions, so it stays valid when folds are merged."""
    return f"t{positions.start}-{positions.stop}"


def range_of(fold_id: str) -> range | None:
    match = _RANGE_ID.fullmatch(fold_id)
    return range(int(match[1]), int(match[2])) if match else None


def transcript(turns: Sequence[Turn]) -> str:
    return "\n".join(line for turn in turns for line in _lines(turn))


def _lines(turn: Turn) -> Iterator[str]:
    speaker = "Assistant" if turn.role == "assistant" else "User"
    yield from (f"Tool result: {result}" for result in turn.results)
    yield from (f"{speaker}: {text}" for text in turn.texts)
    yield from (f"Tool call: {call.name} {call.arguments}" for call in turn.calls)
    yield from (f"[folded {id_of(piece)}: an image]" for piece in turn.pieces if piece.kind == "image")


def fold_traces(profiled: ProfiledRequest, edits: Sequence[TurnEdit]) -> Iterator[FoldTrace]:
    for edit in sorted(edits, key=lambda edit: edit.at):
        if isinstance(edit, Fold):
            pieces = {piece.digest: piece for piece in profiled.turn(edit.at).pieces}
            for stub in edit.stubs:
                piece = pieces[stub.digest]
                yield FoldTrace(id_of(piece), piece.kind, edit.at, piece.tokens, tokens.count(stub.text))
        elif isinstance(edit, Omit):
            run, kind = range(edit.at, edit.end), "heartbeats" if edit.is_idle else "turns"
            size = sum(profiled.turn(at).tokens for at in run)
            yield FoldTrace(range_id(run), kind, edit.at, size, tokens.count(edit.text))
        elif isinstance(edit, Splice):
            ids = dict.fromkeys(STUB_ID.findall("".join((*edit.turns.said, *edit.turns.owed))))
            yield from (FoldTrace(fold_id, "restored", edit.at, 0, 0) for fold_id in ids)
