"""Splits a text into the tokens that a local model reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MAX_TOKENS = 192


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: Sequence[int]
    segments: Sequence[int]
    """Says for each token which text of a pair it belongs to."""
    texts: Sequence[str]


class JsonTokenizer:
    """Reads the tokenizer.json of any model."""

    def __init__(self, file: Path) -> None:
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(file))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

    def split(self, text: str | tuple[str, str]) -> Tokens:
        encoding = self._tokenizer.encode(text)
        return Tokens(encoding.ids, encoding.type_ids, self._tokenizer.decode_tokens(encoding))


class XlmRobertaTokenizer:
    """Reads XLM-RoBERTa's vocabulary as a SentencePiece model, which takes 40 MB where its tokenizer.json takes 300."""

    FILE = "sentencepiece.bpe.model"
    _START, _END, _UNKNOWN = 0, 2, 3

    def __init__(self, file: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._pieces = SentencePieceProcessor(model_file=str(file))

    def split(self, text: str | tuple[str, str]) -> Tokens:
        pieces = self._pieces.encode(text if isinstance(text, str) else " ".join(text))[: MAX_TOKENS - 2]
        # The model counts a padding token that SentencePiece does not, and has the unknown token in another place.
        ids = [self._START, *(piece + 1 if piece else self._UNKNOWN for piece in pieces), self._END]
        return Tokens(ids, [0] * len(ids), ["<s>", *map(self._pieces.id_to_piece, pieces), "</s>"])
