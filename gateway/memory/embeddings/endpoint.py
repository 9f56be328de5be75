"""Fetches embeddings from an OpenAI-compatible endpoint."""

import os
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

import httpx2
import numpy as np
from socksio import SOCKSError

from gateway.errors import SettingsError
from gateway.memory.embeddings.encoder import EmbeddingError, Encoder, Floats, compact
from gateway.network import http_client
from gateway.state.embeddings import Embedding

_REQUEST_SECONDS = 2.0
_BACKGROUND_SECONDS = 60.0
# After a failure, requests go by keywords for this long instead of each waiting on the endpoint.
_REST_SECONDS = 10.0


class EndpointEncoder(Encoder):
    def __init__(self, url: str, model: str, api_key_env: str | None) -> None:
        parts = urlsplit(url)
        super().__init__(f"{model} at {parts.netloc.rpartition('@')[2]}")
        key = os.environ.get(api_key_env, "").strip() if api_key_env else ""
        if api_key_env and not (key and key.isascii() and key.isprintable()):
            raise EmbeddingError(f"{api_key_env} holds no key. Set it, or change search.api_key_env.")
        self._url = parts._replace(path=f"{parts.path.rstrip('/') or '/v1'}/embeddings").geturl()
        self._model = model
        try:
            self._client = http_client(url)
        except SettingsError as error:
            raise EmbeddingError(str(error)) from error
        if key:
            self._client.headers["authorization"] = f"Bearer {key}"
        self._resting_until = 0.0
        self._width: int | None = None

    def close(self) -> None:
        self._client.close()

    def _embed(self, texts: Sequence[str], *, waited_on: bool) -> list[Embedding]:
        if waited_on and time.monotonic() < self._resting_until:
            raise EmbeddingError(f"{self.name} failed a moment ago.")
        try:
            return list(map(compact, self._ask(texts, _REQUEST_SECONDS if waited_on else _BACKGROUND_SECONDS)))
        except (httpx2.HTTPError, httpx2.InvalidURL, SOCKSError, ValueError, LookupError, TypeError) as error:
            self._resting_until = time.monotonic() + _REST_SECONDS
            # The error's own text can hold the URL, and with it a password.
            cause = error.response.status_code if isinstance(error, httpx2.HTTPStatusError) else type(error).__name__
            raise EmbeddingError(
                f"{self.name} gave no embeddings ({cause}). Check search.endpoint and its key."
            ) from None

    def _ask(self, texts: Sequence[str], seconds: float) -> Floats:
        reply = self._client.post(self._url, json={"model": self._model, "input": list(texts)}, timeout=seconds)
        rows = sorted(reply.raise_for_status().json()["data"], key=lambda row: row["index"])
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        if vectors.shape != (len(texts), self._width or vectors.shape[-1]) or not np.isfinite(vectors).all():
            raise ValueError("not one vector for each text")
        self._width = vectors.shape[1]
        return vectors
