"""Writes the stubs that stand in for one piece of a turn, and picks the sentences that stand for a long text."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from gateway import tokens
from gateway.assemble.fold.history import PATTERNS, History, Message, files_of, messages_in, writes
from gateway.assemble.guard.writes import MAX_DEPTH, decoded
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
WRAPPER_TOKENS = 70
"""What stays of a part of its envelope."""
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
    title = "" if is_secret(call, piece) else title_of(piece.text)
    if piece.kind == "result" and (error := error_of(piece, call)):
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


def is_paste(words: str, texts: Sequence[str], profile: Profile) -> bool:
    """Tells whether the words of a message in these texts are too long to stay whole. Speech is never a paste."""
    if tokens.count(words) <= PASTE_TOKENS:
        return False
    return not any(voice_note.search(text) for voice_note in profile.transcripts for text in texts)


def paste_stub(piece: Piece, profile: Profile) -> Stub:
    """Returns the stub of a long text. Its envelope stays, since that says whose words they are."""
    kept = []
    for words, _, wrappers in messages_in((piece.text,), profile):
        kept += [start_of(wrapper, WRAPPER_TOKENS) for wrapper in wrappers]
        kept.append(paste_extract(words, profile) if is_paste(words, (piece.text,), profile) else words)
    return stub_of(piece, ". Extracts follow", "\n" + "\n".join(kept))


def telling(message: Message) -> Iterator[str]:
    """Yields the parts of an envelope that the words may refer to. If it seems to hold no words, it may hide them."""
    for wrapper in message.wrappers:
        if not message.words:
            yield _ends_and_constraints(wrapper)
        elif PATTERNS["telling_wrappers"].match(wrapper) and not _previews(wrapper, message.words):
            yield start_of(wrapper, WRAPPER_TOKENS)


def _previews(wrapper: str, words: str) -> bool:
    """Tells whether a wrapper is one line that ends with the start of the words, as some channels' events do."""
    return "\n" not in wrapper and f": {' '.join(words[:_MARGIN].split())[:40]}" in wrapper


def paste_extract(words: str, profile: Profile) -> str:
    """Returns what stays of a long message. What it quotes or forwards never passes for the person's own words."""
    own = without_quotes(words, profile)
    kept = own if tokens.count(own) <= PASTE_TOKENS else _ends_and_constraints(own)
    quotes = [found for quote in profile.quotes for found in quote.finditer(words)]
    if not quotes:
        return kept
    about = f'With quoted text, which begins "{start_of(min(quotes, key=re.Match.start)[0], ERROR_TOKENS)}"'
    # Nothing marks the end of a forwarded mail, so the person's own words may follow it.
    if any(quote.end() == len(words) for quote in quotes):
        ending = Extract(words[-8 * END_TOKENS - _MARGIN :])
        ending.take(reversed(ending.every), END_TOKENS)
        about += f'. The message ends "{ending.written()}"'
    return f"{kept}\n({about})".strip()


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
    return _ends_of("\n".join(_open_strings(_content(text))))


def _content(text: str) -> object:
    """Returns a text without the lines that clients put around it, and parsed if it is a JSON object."""
    return decoded(PATTERNS["wrapping"].sub("", text))


def _open_strings(value: object, depth: int = 0) -> Iterator[str]:
    """Yields the strings of a JSON value, but none whose key names a secret: alone, it would look like any other."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and depth < MAX_DEPTH:
        for child in value:
            yield from _open_strings(child, depth + 1)
    elif isinstance(value, dict) and depth < MAX_DEPTH:
        for key, child in value.items():
            if not hints_at_secret(key):
                yield from _open_strings(child, depth + 1)


@cached
def hints_at_secret(text: str) -> bool:
    """Tells whether a key, a tool's name or its arguments speak of a secret."""
    return names_a_secret(text[:4000].replace("_", " ")) or bool(PATTERNS["secret_sources"].search(text[:4000]))


def is_secret(call: ToolCall | None, piece: Piece | None = None) -> bool:
    """Tells whether a call's result, or this piece of the call, may be a secret that no pattern would know."""
    if call is None:
        return False
    if piece and piece.kind == "argument":
        return any(map(hints_at_secret, (*files_of(call.arguments), str(piece.path[-1]))))
    return hints_at_secret(call.name) or hints_at_secret(call.arguments)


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


def title_of(text: str) -> str:
    """Returns a text's title or first line, unless that looks like a secret."""
    value = _content(text)
    if isinstance(value, dict):
        value = value.get("title") or max(_open_strings(value), key=len, default="")
    lines = PATTERNS["wrapping"].sub("", str(value)[:4000]).split("\n")
    line = next((line for line in lines if any(map(str.isalpha, line))), "")[: 8 * TITLE_TOKENS + _MARGIN]
    return "" if may_hold_secret(line) else start_of(line, TITLE_TOKENS)


def error_of(result: Piece, call: ToolCall | None) -> str:
    """Returns the line that says why a call failed, or an empty string if it did not."""
    value = _content(result.text)
    if isinstance(value, dict):
        is_reported = value.get("status") in ("error", "failed") or value.get("success", value.get("ok")) is False
        has_failed = is_reported or bool(value.get("error") or value.get("exit_code") or value.get("exitCode"))
        if stated := " ".join(_open_strings(value.get("error"))):
            return start_of(stated, ERROR_TOKENS)
        text = max(_open_strings(value), key=len, default="")
    else:
        text = str(value)
        has_failed = bool(PATTERNS["failure"].match(text) or PATTERNS["exit_code"].search(text[-_MARGIN:]))
    if not (has_failed or result.is_error):
        return ""
    if line := PATTERNS["error_line"].search(_ends_of(text)):
        return start_of(line[0], ERROR_TOKENS)
    output = start_of(PATTERNS["exit_code"].sub("", text), ERROR_TOKENS)
    return REDACTED if output and is_secret(call) else output or NO_MESSAGE


def start_of(text: str, size: int) -> str:
    """Returns about the first `size` tokens of a text, on one line and without secrets."""
    printable = (each if each.isprintable() else " " for each in redact(text[: 8 * size + _MARGIN]))
    head = " ".join("".join(printable).split())
    length = _length_of(head, size)
    return cut(head, length) or head[:length]


def _length_of(text: str, size: int) -> int:
    """Returns how many characters of this text make `size` tokens. Chinese has far fewer to a token than English."""
    return min(len(text), len(text) * size // max(1, tokens.count(text)))
