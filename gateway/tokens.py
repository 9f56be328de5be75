"""Counts tokens with tiktoken, or estimates them when its vocabulary is unavailable."""

import logging
import re
import threading
from functools import lru_cache

import tiktoken
from tiktoken_ext.openai_public import ENCODING_CONSTRUCTORS

from gateway.cache import SizedLRU
from gateway.network import prepare_libraries

log = logging.getLogger(__name__)

VOCABULARY = "o200k_base"
WITHOUT_VOCABULARY = (
    "Token counts are estimates until https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken can be "
    "downloaded. Set HTTPS_PROXY or ALL_PROXY, or save that file as fb374d419588a4632f3f557e76b4b70aebbca790 in a "
    "folder, and set TIKTOKEN_CACHE_DIR to the folder."
)
RETRY_SECONDS = 60.0
_LONGEST_PAUSE_SECONDS = 6 * 3600
# Text is counted in slices: on a long run of one kind of character,
# tiktoken takes quadratic time and finally overflows its stack.
_SLICE = 2000
_SHORT = 200
# Beyond this many characters a count is only used in traces, so the rest is extrapolated.
_MAX_COUNTED = 400_000
_PIECE = re.compile(r"[A-Za-z]{1,8}|\d{1,3}|[!-/:-@\[-`{-~]{1,2}|\n+| {2,16}|[^\x00-\x7f]")

_encoding: tiktoken.Encoding | None = None
_counts: SizedLRU[tuple[bool, str], int] = SizedLRU()


def load_vocabulary(wait: float = 3.0) -> bool:
    """Starts loading the vocabulary, and returns whether it loaded within `wait` seconds.

    Loading goes on in a thread until it succeeds, and counts become exact then.
    """
    if _loader.ident is not None:
        return is_exact()
    prepare_libraries()
    _loader.start()
    _tried.wait(wait)
    if _encoding is None:
        log.warning("%s", WITHOUT_VOCABULARY)
    return is_exact()


def _keep_trying() -> None:
    """Tries at ever longer intervals. Each try has its own thread, because tiktoken downloads with no timeout."""
    pause = RETRY_SECONDS
    while not is_exact():
        threading.Thread(target=_load, name="vocabulary", daemon=True).start()
        _loaded.wait(pause)
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def _load() -> None:
    global _encoding
    try:
        _encoding = tiktoken.Encoding(**ENCODING_CONSTRUCTORS[VOCABULARY]())
        _loaded.set()
    except (OSError, ValueError) as error:
        log.debug("The vocabulary could not be loaded: %s", type(error).__name__)
    finally:
        _tried.set()


_tried, _loaded = threading.Event(), threading.Event()
_loader = threading.Thread(target=_keep_trying, name="vocabulary", daemon=True)


def is_exact() -> bool:
    return _encoding is not None


def count(text: str) -> int:
    """Returns the number of tokens in `text`. It accepts any string, and caches the result."""
    if len(text) < _SHORT:
        return _count_short(text, is_exact())
    return _counts.fetch((is_exact(), text), 2 * len(text), lambda: _count_long(text))


@lru_cache(maxsize=2048)
def _count_short(text: str, exact: bool) -> int:
    """Caches short counts too, because tiktoken releases the GIL, which is slow to reacquire under load."""
    return _count_slice(text)


def _count_long(text: str) -> int:
    head = text[:_MAX_COUNTED]
    total = start = 0
    while start < len(head):
        end = start + _SLICE
        if end < len(head):
            end = head.rfind("\n", start, end) + 1 or end
        total += _count_slice(head[start:end])
        start = end
    return total * len(text) // len(head)


def _count_slice(text: str) -> int:
    if _encoding is None:
        return len(_PIECE.findall(text))
    return len(_encoding.encode_ordinary(text))
