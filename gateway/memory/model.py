"""The optional model that decides what to record and writes summaries."""

import os

import httpx

from gateway.errors import GatewayError
from gateway.settings.memory import ModelSettings

TIMEOUT_SECONDS = 60.0


class ModelError(GatewayError):
    """The model gave no usable answer. Callers fall back on rules."""


class Model:
    """A Chat Completions client for background work: it blocks until the answer is whole."""

    def __init__(self, settings: ModelSettings, timeout: float = TIMEOUT_SECONDS) -> None:
        self._settings = settings
        self._timeout = timeout

    def complete(self, instructions: str, text: str) -> str:
        """The model's answer to `text`, with any reasoning that it wrote first left out."""
        encodable = text.encode("utf-8", "replace").decode()
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": encodable}]
        try:
            # Nothing optional is sent: reasoning models refuse `temperature` and `max_tokens`.
            reply = httpx.post(
                f"{self._settings.url.rstrip('/')}/chat/completions",
                json={"model": self._settings.name, "messages": messages},
                headers=self._headers(),
                timeout=self._timeout,
            )
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # Only the kind is named: the message of a refused header would show the key.
            raise ModelError(f"memory.model could not be asked ({type(error).__name__}). Check its url.") from error
        if not reply.is_success:
            raise ModelError(f"memory.model answered {reply.status_code}. Check its url, name and api_key_env.")
        try:
            return str(reply.json()["choices"][0]["message"]["content"].rpartition("</think>")[2].strip())
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError("memory.model did not answer with Chat Completions text. Check its url.") from error

    def _headers(self) -> dict[str, str]:
        # The url may be a gateway, which must not inject into, or record, a question about memory.
        headers = {"x-gateway-bypass": "1"}
        if variable := self._settings.api_key_env:
            if not os.environ.get(variable):
                raise ModelError(f"memory.model.api_key_env names {variable}, which is not set. Set it.")
            headers["authorization"] = f"Bearer {os.environ[variable].strip()}"
        return headers
