"""Calls the optional chat model that decides what to record and writes summaries."""

import os

from gateway.errors import GatewayError, SettingsError
from gateway.network import http_client
from gateway.settings.memory import ModelSettings

TIMEOUT_SECONDS = 60.0


class ChatModelError(GatewayError):
    """Signals that the model gave no usable answer. Callers fall back to heuristics."""


class Model:
    """Calls a Chat Completions endpoint for background work, blocking until the answer is complete."""

    def __init__(self, settings: ModelSettings, timeout: float = TIMEOUT_SECONDS) -> None:
        self._settings = settings
        self._timeout = timeout

    def complete(self, instructions: str, text: str) -> str:
        """Returns the model's answer to `text`, without any leading `<think>` section."""
        import httpx2  # slow to import, and few gateways have this model
        from socksio import SOCKSError

        encodable = text.encode("utf-8", "replace").decode()
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": encodable}]
        try:
            # No optional parameters are sent, because reasoning models reject `temperature` and `max_tokens`.
            with http_client(self._settings.url) as client:
                reply = client.post(
                    f"{self._settings.url.rstrip('/')}/chat/completions",
                    json={"model": self._settings.name, "messages": messages},
                    headers=self._headers(),
                    timeout=self._timeout,
                )
        except SettingsError as error:
            raise ChatModelError(f"memory.model could not be asked. {error}") from error
        except (httpx2.HTTPError, httpx2.InvalidURL, SOCKSError, UnicodeError) as error:
            # Only the error's type is shown, because the message for an invalid header would contain the key.
            raise ChatModelError(f"memory.model could not be asked ({type(error).__name__}). Check its url.") from error
        if not reply.is_success:
            raise ChatModelError(f"memory.model answered {reply.status_code}. Check its url, name and api_key_env.")
        try:
            return str(reply.json()["choices"][0]["message"]["content"].rpartition("</think>")[2].strip())
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ChatModelError("memory.model did not answer with Chat Completions text. Check its url.") from error

    def _headers(self) -> dict[str, str]:
        # The URL may point to a gateway, which must not inject memory into this request or record it.
        headers = {"x-gateway-bypass": "1"}
        if variable := self._settings.api_key_env:
            if not os.environ.get(variable):
                raise ChatModelError(f"memory.model.api_key_env names {variable}, which is not set. Set it.")
            headers["authorization"] = f"Bearer {os.environ[variable].strip()}"
        return headers
