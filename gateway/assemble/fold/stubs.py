"""Writes the stubs that stand in for one piece of a turn, and picks the sentences that stand for a long text."""

import re
from collections.abc import Collection, Iterable, Iterator

from gateway import tokens
from gateway.assemble.fold.history import PATTERNS, History, files_of, writes
from gateway.assemble.guard.writes import decoded, strings_in
from gateway.cache import cached
from gateway.language.secrets import REDACTED, may_hold_secret, names_a_secret, redact
from gateway.language.sentences import ELLIPSIS, cut, sentences
from gateway.language.terms import fold
from gateway.resources import load_data, pattern
from gateway.settings.clients import Profile
from gateway.wire.content import Piece
from gateway.wire.edits import Stub
from gateway.wire.request import ToolCall
from gateway.wire.senders import without_quotes

ID_LENGTH = 8
STUB_ID = re.compile(r"\[folded ([\w-]{1,20}):")
USUAL_STUB_TOKENS = 35
TITLE_TOKENS, ERROR_TOKENS = 16, 40
MAX_NAMES = 10
NO_MESSAGE = "no message"

PASTE_TOKENS = 600
"""A person's message stays whole up to this size."""
END_TOKENS, CONSTRAINT_TOKENS, HEADING_TOKENS = 80, 300, 80
"""What a longer one keeps of each end, of its constraints and of its headings."""
RESULT_END_TOKENS = 1500
"""What a very large new result keeps of each end."""
SENTENCE_TOKENS = 70
"""A longer sentence is picked in parts."""
MAX_SCANNED_LENGTH = 200_000
"""Of a longer text, only the start and the end are read."""
# Redacting more than is quoted finds a secret that the cut would go through.
_MARGIN = 200

_NAME = re.compile(r"(?a:https?://[\w.:@-]{1,200}[\w./%~+-]{0,200})|(?:[A-Za-z]:\\|~?/)?[\w.@][\w./\\@+~-]{3,200}")
_ADDRESS = re.compile(r"(?a)(?:https?://[^@]*|(?:[A-Za-z]:\\|~?/).*[/\\].+|[\w.+-]+@[\w-]+\.[\w.]+)\Z")
_DATA, _CUES = load_data("fold"), load_data("core_cues")["line"]
_CONSTRAINTS = [pattern(source) for source in (*map(_CUES.get, _DATA["constraints"]), _DATA["other_constraints"])]
_FIRST_PERSON = pattern(_CUES["first_person"])


def id_of(piece: Piece) -> str:
    return piece.digest[:ID_LENGTH]


def stub_of(piece: Piece, about: str = "", kept: str = "") -> Stub:
    """Returns a stub that gives the piece's size and what it is `about`, followed by what is `kept` of it."""
    if piece.kind == "image":
        text = f"[folded {id_of(piece)}: an image]"
        return Stub(piece.digest, text, -tokens.count(text))
    lines = piece.text.count("\n") + 1
    size = f"{lines} lines, {piece.tokens} tokens" if lines > 1 else f"{piece.tokens} tokens"
    text = f"[folded {id_of(piece)}: {size}{about}]{kept}"
    return Stub(piece.digest, text, piece.tokens - tokens.count(text))


def tool_stub(piece: Piece, call: ToolCall | None, used: Collection[str] = ()) -> Stub:
    """Returns the stub of a result or an argument. It lists those of the piece's names that are among the `used`."""
    arguments = call.arguments if call else ""
    about = f" from {start_of(call.name, TITLE_TOKENS)}" if call and piece.kind == "result" else ""
    title = title_of(piece.text, arguments if piece.kind == "result" else " ".join(files_of(arguments)))
    if piece.kind == "result" and (error := error_of(piece)):
        title = f"Failed: {error}"
    if title:
        about += f". {title}"
    shown = title + arguments if piece.kind == "result" else title + " ".join(files_of(arguments))
    if names := [name for name in names_in(piece.text) if name in used and name not in shown]:
        about += f" | {' '.join(names[:MAX_NAMES])}"
    words = words_in(piece)
    return stub_of(piece, about, f"\n\n{words}" if words else "")


def words_in(piece: Piece) -> str:
    """Returns the part of a result that the client marks as the person's words, with that mark."""
    return _from_first_mark(piece.text) if piece.kind == "result" else ""


@cached
def _from_first_mark(text: str) -> str:
    found = PATTERNS["words_in_result"].search(text)
    return text[found.start() :] if found else ""


def pointer_stub(again: Piece, read: Piece) -> Stub:
    """Returns an "unchanged since last read" answer, with the fold that holds that read."""
    text = f"{again.text}\n[folded {id_of(read)}: that earlier read is out of view. Call context_restore for its text.]"
    return Stub(again.digest, text, again.tokens - tokens.count(text))


def ends_stub(piece: Piece) -> Stub:
    """Returns a result's two ends, with a stub between them."""
    text, reach = piece.text, 8 * RESULT_END_TOKENS
    head = text[: _length_of(text[:reach], RESULT_END_TOKENS)]
    tail = text[len(text) - _length_of(text[-reach:], RESULT_END_TOKENS) :]
    return stub_of(piece, ". Only the two ends follow. Restore it for the rest", f"\n{head}\n[{ELLIPSIS}]\n{tail}")


def paste_stub(piece: Piece, words: str, profile: Profile) -> Stub:
    return stub_of(piece, ". Extracts follow", f"\n{paste_extract(words, profile)}")


def paste_extract(words: str, profile: Profile) -> str:
    """Returns what stays of a long message. What it quotes or forwards never passes for the person's own words."""
    own = without_quotes(words, profile)
    kept = own if tokens.count(own) <= PASTE_TOKENS else _ends_and_constraints(own)
    if own == words:
        return kept
    quoted = min(filter(None, (quote.search(words) for quote in profile.quotes)), key=re.Match.start, default=None)
    return f'{kept}\n(With quoted text, which begins "{start_of(quoted[0] if quoted else "", ERROR_TOKENS)}")'.strip()


@cached
def _ends_and_constraints(words: str) -> str:
    extract = Extract(words)
    extract.take(extract.every, END_TOKENS)
    extract.take(reversed(extract.every), END_TOKENS)
    weights = [_constraint_weight(extract.sentence(index)) for index in extract.every]
    stating = [index for index in extract.every if weights[index]]
    extract.take(sorted(stating, key=lambda index: -weights[index]), CONSTRAINT_TOKENS)
    extract.take(extract.headings(), HEADING_TOKENS)
    return extract.written()


def _constraint_weight(sentence: str) -> int:
    """Returns 0 unless a sentence states a preference or constraint. Health and the first person weigh most."""
    plain = fold(sentence).replace("’", "'")
    found = [bool(cue.search(plain)) for cue in _CONSTRAINTS]
    if not any(found):
        return 0
    return sum(found) + 3 * found[0] + 2 * bool(_FIRST_PERSON.search(plain))


class Extract:
    """Picks sentences of a text, and writes them in their own order and without secrets."""

    def __init__(self, text: str) -> None:
        self._text = redact(_ends_of(text))
        self._spans = list(_sentence_spans(self._text))
        self._taken: set[int] = set()
        self.every = range(len(self._spans))

    def sentence(self, index: int) -> str:
        start, end = self._spans[index]
        return self._text[start:end]

    def headings(self) -> Iterator[int]:
        for index, (start, _) in enumerate(self._spans):
            if PATTERNS["headings"].match(self._text, start):
                yield index

    def take(self, indexes: Iterable[int], room: int) -> None:
        """Takes these sentences in turn, until `room` tokens are used. The last one may go beyond that."""
        for index in indexes:
            if room <= 0:
                break
            if index not in self._taken:
                self._taken.add(index)
                room -= tokens.count(self.sentence(index))

    def written(self) -> str:
        parts, previous = [], -1
        for index in sorted(self._taken):
            if index > previous + 1:
                parts.append(f"\n{ELLIPSIS} ")
            elif index:
                parts.append(self._text[self._spans[previous][1] : self._spans[index][0]][-_MARGIN:])
            parts.append(self.sentence(index))
            previous = index
        return "".join(parts).strip()


def _sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    length = max(1, _length_of(text, SENTENCE_TOKENS))
    parts = re.compile(rf"(?s).{{1,{length}}}(?:\Z|[\s，、])|.{{1,{length}}}")
    number = None
    for sentence in sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        if sentence[:-1].isdigit() and text.startswith(". ", end - 1) and number is None:
            number = start  # an item's number stays with the item
            continue
        yield from (part.span() for part in parts.finditer(text, start if number is None else number, end))
        number = None


def _ends_of(text: str) -> str:
    half = MAX_SCANNED_LENGTH // 2
    return text if len(text) <= MAX_SCANNED_LENGTH else f"{text[:half]}\n{text[-half:]}"


def plain_text(text: str) -> str:
    """Returns a text's own lines, which for a JSON object are those of its strings."""
    return _ends_of("\n".join(strings_in(decoded(text))))


@cached
def names_in(text: str) -> tuple[str, ...]:
    """Returns the paths, file names and addresses in a text, without secrets. A URL loses its query."""
    words = (word.rstrip(".:-") for word in _NAME.findall(plain_text(text)))
    names = (word for word in dict.fromkeys(words) if _ADDRESS.match(word) or PATTERNS["extensions"].search(word))
    return tuple(name for name in names if REDACTED not in redact(name))


def names_acted_on(call: ToolCall) -> tuple[str, ...]:
    """Returns the files and addresses that a call acts on. What a written file says is not among them."""
    files = files_of(call.arguments)
    return files if files or writes(call) else names_in(call.arguments)


def used_names(history: History) -> set[str]:
    """Returns the names that the user typed or that the agent acted on."""
    used: set[str] = set()
    for turn in history.turns:
        used.update(*map(names_acted_on, turn.calls))
        if turn.role == "user" and turn.tokens <= PASTE_TOKENS:
            used.update(*map(names_in, turn.texts))
    return used


def title_of(text: str, source: str) -> str:
    """Returns a text's title or first line, unless that may be a secret, by its own look or by its `source`."""
    value = decoded(text)
    if isinstance(value, dict):
        value = value.get("title") or max(strings_in(value), key=len, default="")
    lines = PATTERNS["wrapping"].sub("", str(value)[:4000]).split("\n")
    line = next((line for line in lines if any(map(str.isalpha, line))), "")[: 8 * TITLE_TOKENS + _MARGIN]
    if may_hold_secret(line) or names_a_secret(source[:4000]) or PATTERNS["secret_files"].search(source[:4000]):
        return ""
    return start_of(line, TITLE_TOKENS)


def error_of(result: Piece) -> str:
    """Returns the line that says why a call failed, or an empty string if it did not."""
    value, text = decoded(result.text), result.text
    if isinstance(value, dict):
        is_reported = value.get("status") in ("error", "failed") or value.get("success", value.get("ok")) is False
        has_failed = is_reported or bool(value.get("error") or value.get("exit_code") or value.get("exitCode"))
        if stated := " ".join(strings_in(value.get("error"))):
            return start_of(stated, ERROR_TOKENS)
        text = max(strings_in(value), key=len, default="")
    else:
        has_failed = bool(PATTERNS["failure"].match(text) or PATTERNS["exit_code"].search(text[-_MARGIN:]))
    if not (has_failed or result.is_error):
        return ""
    line = PATTERNS["error_line"].search(_ends_of(text))
    return start_of(line[0] if line else PATTERNS["exit_code"].sub("", text), ERROR_TOKENS) or NO_MESSAGE


def start_of(text: str, size: int) -> str:
    """Returns about the first `size` tokens of a text, on one line and without secrets."""
    printable = (each if each.isprintable() else " " for each in redact(text[: 8 * size + _MARGIN]))
    head = " ".join("".join(printable).split())
    length = _length_of(head, size)
    return cut(head, length) or head[:length]


def _length_of(text: str, size: int) -> int:
    """Returns how many characters of this text make `size` tokens. Chinese has far fewer to a token than English."""
    return min(len(text), len(text) * size // max(1, tokens.count(text)))
