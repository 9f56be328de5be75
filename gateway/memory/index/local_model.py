"""Runs models in this process, loaded from a folder or the Hugging Face hub."""

import atexit
import json
import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import huggingface_hub
import numpy as np
import onnxruntime
from huggingface_hub import constants as hub

from gateway.cache import SizedLRU
from gateway.digest import digest
from gateway.language.terms import terms
from gateway.memory.index.encoder import MULTILINGUAL, Embedding, EmbeddingError, Encoder, Floats, compact
from gateway.state.files import replace_file

MAX_TOKENS = 192

log = logging.getLogger(__name__)

# In order of preference: 8-bit graphs are a quarter of the download and twice as fast.
_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.safetensors",
)
_HUB_SECONDS = 15
_DOWNLOAD_ADVICE = (
    "Where Hugging Face is blocked, as in mainland China, set HF_ENDPOINT to a mirror such as https://hf-mirror.com, "
    "with HF_HUB_DISABLE_XET=1, or set HTTPS_PROXY or ALL_PROXY."
)


class _NativeCalls:
    """Makes the exit wait for the runtime's calls, because a process that ends during one crashes."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running = 0
        self._closed = False

    @contextmanager
    def call(self) -> Iterator[None]:
        """Marks one call that the exit must wait for. Once the exit has begun, it ends the calling thread quietly."""
        with self._changed:
            if self._closed:
                raise SystemExit
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._running)


_calls = _NativeCalls()
atexit.register(_calls.close)
native_call = _calls.call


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


class _BertInputs:
    """Looks up the embeddings that a graph of `bert.py` takes as its inputs.

    Words are read row by row, since a mapped file would count as the process's size.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        with file.open("rb") as checkpoint:
            header = json.loads(checkpoint.read(int.from_bytes(checkpoint.read(8), "little")))
            self._start = checkpoint.tell()
        self._tables = {name.removeprefix("bert."): table for name, table in header.items()}
        self._positions = self._rows("position", range(self._table("position")["shape"][0]))
        self._segments = self._rows("token_type", range(self._table("token_type")["shape"][0]))

    def of(self, tokens: Tokens) -> dict[str, Floats]:
        places = self._positions[: len(tokens.ids)] + self._segments[list(tokens.segments)]
        return {"words": self._rows("word", tokens.ids)[None], "places": places[None]}

    def _table(self, name: str) -> Any:
        return self._tables[f"embeddings.{name}_embeddings.weight"]

    def _rows(self, name: str, numbers: Sequence[int]) -> Floats:
        table = self._table(name)
        row = np.dtype(({"F32": "<f4", "F16": "<f2"}[table["dtype"]], table["shape"][1:]))
        rows = []
        with self._file.open("rb", buffering=0) as checkpoint:
            for number in numbers:
                checkpoint.seek(self._start + table["data_offsets"][0] + number * row.itemsize)
                rows.append(checkpoint.read(row.itemsize))
        return np.frombuffer(b"".join(rows), row).astype(np.float32)


def _bert_graph(checkpoint: Path) -> Path | bytes:
    """Returns the file of a checkpoint's graph, which is built once. Where it cannot be saved, returns the graph."""
    status = checkpoint.stat()
    builder = Path(__file__).with_name("bert.py").read_bytes()
    version = digest(str(checkpoint), str(status.st_size), str(status.st_mtime_ns), builder)
    file = Path(hub.HF_ASSETS_CACHE, "context-gateway", f"{version}.onnx")
    if os.access(file, os.R_OK):
        return file
    from gateway.memory.index.bert import build_graph  # slow to import, and large

    graph = build_graph(checkpoint.parent)
    try:
        replace_file(file, graph)
    except OSError as error:
        log.debug("The model's graph is not saved, so it is built at every start: %s", error)
        return graph
    return file


class Network:
    """Runs a transformer and its tokenizer on the caller's thread, one text at a time.

    Batches are no faster on one core, and 8-bit arithmetic would make a text's vector depend on its batch.
    """

    def __init__(self, model: str) -> None:
        try:
            folder, weights = _locate(model)
            self.name = f"{model}:{digest(weights, str((folder / weights).stat().st_size))[:8]}"
            self._tokenizer = _tokenizer(model, folder)
            self._open(folder, weights)
        except EmbeddingError:
            raise
        except Exception as error:  # boundary: the tokenizer and the runtime share no exception type
            raise EmbeddingError(f"{model} could not be loaded: {_reason(error)}") from error

    def _open(self, folder: Path, weights: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_cpu_mem_arena = False  # it would keep what the longest text needed
        graph: Path | bytes = folder / weights
        self._bert_inputs = None
        if weights.endswith(".safetensors"):
            graph = _bert_graph(folder / weights)
            self._bert_inputs = _BertInputs(folder / weights)
        with native_call():
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]

    def run(self, text: str | tuple[str, str]) -> tuple[Floats, Sequence[str]]:
        """Returns the model's output and the tokens that it read."""
        try:
            tokens = self._tokenizer.split(text)
            with native_call():
                output = self._session.run(None, self._feed(tokens))[0][0]
            return np.asarray(output, np.float32), tokens.texts
        except Exception as error:  # boundary: as above
            raise EmbeddingError(f"{self.name} failed: {type(error).__name__}") from error

    def _feed(self, tokens: Tokens) -> dict[str, Any]:
        if self._bert_inputs:
            return self._bert_inputs.of(tokens)
        known = {"input_ids": tokens.ids, "attention_mask": [1] * len(tokens.ids), "token_type_ids": tokens.segments}
        return {name: np.array([known[name]], np.int64) for name in self._inputs}


class LocalEncoder(Encoder):
    def __init__(self, model: str) -> None:
        self._network = Network(model)
        super().__init__(self._network.name)

    def _embed(self, texts: Sequence[str], *, waited_on: bool) -> list[Embedding]:
        return [_pool(*self._network.run(text)) for text in texts]


def _pool(output: Floats, tokens: Sequence[str]) -> Embedding:
    if output.ndim == 1:
        return compact(output)
    # The first and last tokens are the model's own marks.
    telling = {token: at for at, token in enumerate(tokens[1:-1], 1) if _tells(token)}
    return compact(output.mean(axis=0), output[list(telling.values()) or [0]])


def _tells(token: str) -> bool:
    return token not in ("[UNK]", "<unk>") and bool(terms(token))


class Reranker:
    """Scores passages with a cross-encoder, which reads the question and a passage together."""

    def __init__(self, model: str) -> None:
        self._network = Network(model)
        self._known: SizedLRU[str, float] = SizedLRU()

    def scores(self, question: str, passages: Sequence[str]) -> Floats:
        return np.array([self._score((question, passage)) for passage in passages], np.float32)

    def _score(self, pair: tuple[str, str]) -> float:
        return self._known.fetch(digest(*pair), 0, lambda: float(self._network.run(pair)[0].flat[-1]))


def _reason(error: Exception) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__


def _tokenizer(model: str, folder: Path) -> JsonTokenizer | XlmRobertaTokenizer:
    if model == MULTILINGUAL:
        file = folder / XlmRobertaTokenizer.FILE
        try:
            file = file if file.is_file() else Path(huggingface_hub.hf_hub_download(model, file.name))
            return XlmRobertaTokenizer(file)
        except OSError:
            log.warning("%s of %s could not be fetched, so the model takes more memory.", file.name, model)
    return JsonTokenizer(folder / "tokenizer.json")


def _locate(model: str) -> tuple[Path, str]:
    """Returns the model's folder and its weights file, downloading only what is not on disk yet."""
    if Path(model).is_absolute():
        return Path(model), _best_weights(model, [name for name in _WEIGHTS if Path(model, name).is_file()])
    if folder := _downloaded(model):
        for weights in _usable_weights(model):
            if all((folder / name).is_file() for name in _needed(weights)):
                return folder, weights
    log.info("Fetching the model %s. Keywords serve until it is here.", model)
    try:
        listed = huggingface_hub.model_info(model, timeout=_HUB_SECONDS).siblings or ()
        weights = _best_weights(model, [file.rfilename for file in listed])
        fetched = [huggingface_hub.hf_hub_download(model, name) for name in _needed(weights)]
    except Exception as error:  # boundary: the hub's library and its HTTP clients share no exception type
        source = f"{model} could not be downloaded from {urlsplit(hub.ENDPOINT).hostname}"
        raise EmbeddingError(f"{source} ({_reason(error)}). {_DOWNLOAD_ADVICE}") from error
    return Path(fetched[0]).parent, weights


def _downloaded(model: str) -> Path | None:
    """Returns the model's folder in the hub's cache. The library's own lookup would load 10 MB of HTTP client."""
    cache = Path(hub.HF_HUB_CACHE, "--".join(["models", *model.split("/")]))
    revision = cache / "refs/main"
    return cache / "snapshots" / revision.read_text(encoding="ascii") if revision.is_file() else None


def _needed(weights: str) -> list[str]:
    return ["tokenizer.json", *(["config.json"] if weights.endswith(".safetensors") else []), weights]


def _usable_weights(model: str) -> Sequence[str]:
    # The search's thresholds and weights were fitted to this file. The model's 8-bit graph gives other vectors.
    return ("model.safetensors",) if model == MULTILINGUAL else _WEIGHTS


def _best_weights(model: str, names: Sequence[str]) -> str:
    for weights in _usable_weights(model):
        if weights in names:
            return weights
    raise FileNotFoundError("it has neither onnx/model.onnx nor model.safetensors")
