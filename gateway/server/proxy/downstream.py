"""Handles the client's connection: reads the body, writes the reply and notices a disconnect."""

import asyncio
import gzip
import io
import sys
import time
import zlib
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager

import aiohttp
from starlette.types import Receive, Scope, Send

from gateway.billing.limits import LimitError
from gateway.errors import RequestError
from gateway.server.proxy.remark import Remark
from gateway.server.proxy.upstream import BODY_HEADERS, Headers, end_to_end
from gateway.server.urls import api_route
from gateway.settings.server import MAX_BODY
from gateway.wire import adapter_for_client
from gateway.wire.rawjson import dump

COMMENT = b": keep-alive\n\n"
COMMENT_SECONDS = 1.0
# OpenClaw's idle timer counts only parsed events, and gives a scheduled job as little as 60 seconds.
EVENT_SECONDS = 20.0
_OPENING_BYTES = 16 << 10


if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_DECODED_BY_AIOHTTP = ("gzip", "deflate", "br", "zstd")

_DECODERS: Mapping[str, Callable[[bytes], bytes]] = {
    "gzip": lambda data: gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BODY + 1),
    "zstd": lambda data: zstd.ZstdFile(io.BytesIO(data)).read(MAX_BODY + 1),
    "deflate": lambda data: zlib.decompressobj().decompress(data, MAX_BODY + 1),
    "identity": lambda data: data,
}


class ClientLeftError(Exception):
    """Signals that the client closed its connection."""


def _check_size(size: int) -> None:
    if size > MAX_BODY:
        raise RequestError(413, f"The request body is larger than the gateway's limit of {MAX_BODY >> 20} MB.")


def decoded(body: bytes, encoding: str) -> bytes:
    decoder = _DECODERS.get(encoding.strip().lower() or "identity")
    if decoder is None:
        raise RequestError(415, f"The gateway reads no Content-Encoding but {', '.join(_DECODERS)}.")
    try:
        body = decoder(body)
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        raise RequestError(400, f"The request body is not valid {encoding}: {error}") from None
    _check_size(len(body))
    return body


class Downstream:
    def __init__(self, scope: Scope, headers: Mapping[str, str], receive: Receive, send: Send) -> None:
        self.scope = scope
        self.method: str = scope["method"]
        self.path = api_route(scope["path"].rstrip("/"))
        self.headers = headers
        self._receive = receive
        self._send = send
        self._has_sent_all = asyncio.Event()
        self._body: bytes | None = None
        self._opening = bytearray()
        self._encoding = ""
        self.status = 0
        """The status that the client has been sent, if any."""
        self.own_headers: Headers = []
        """The gateway's own headers, which go on a relayed reply and on a refusal."""
        self.remark: Remark | None = None
        self.first_byte_at: float | None = None
        """When the client first got a byte of the model's reply, by `time.perf_counter`."""

    @property
    def asks_for_bypass(self) -> bool:
        return self.headers.get("x-gateway-bypass", "").strip().lower() in ("1", "true", "yes")

    async def pieces(self) -> AsyncIterator[bytes]:
        if self._body is not None:
            yield self._body
            return
        more = True
        while more:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                raise ClientLeftError
            if not (more := message.get("more_body", False)):
                self._has_sent_all.set()
            yield message.get("body", b"")

    async def body(self) -> bytes:
        declared = self.headers.get("content-length", "")
        _check_size(int(declared) if declared.isdecimal() else 0)
        pieces, size = [], 0
        async for piece in self.pieces():
            _check_size(size := size + len(piece))
            pieces.append(piece)
        self._body = b"".join(pieces)
        return self._body

    @contextmanager
    def while_present(self) -> Iterator[None]:
        """Raises `ClientLeftError` inside the block as soon as the client disconnects."""
        task, left = asyncio.current_task(), False
        assert task

        async def watch() -> None:
            nonlocal left
            await self._has_sent_all.wait()
            await self._receive()
            left = task.cancel()

        watcher = asyncio.create_task(watch())
        try:
            yield
        except asyncio.CancelledError:
            if left and not task.uncancel():
                raise ClientLeftError from None
            raise
        finally:
            watcher.cancel()

    async def start(self, status: int, headers: Headers) -> None:
        self.status = status
        self._encoding = next(
            (value.decode("latin-1") for name, value in headers if name.lower() == b"content-encoding"), ""
        )
        await self._send({"type": "http.response.start", "status": status, "headers": headers})

    async def write(self, data: bytes, *, last: bool = False) -> None:
        self._opening += data[: _OPENING_BYTES - len(self._opening)]
        if data or last:
            await self._send({"type": "http.response.body", "body": data, "more_body": not last})

    def opening(self) -> bytes | None:
        """Returns the first bytes that the client was sent, decoded, or None if they cannot be."""
        try:
            return decoded(bytes(self._opening), self._encoding)[:_OPENING_BYTES]
        except RequestError:
            return None

    async def answer(self, status: int, headers: Headers, body: bytes) -> None:
        await self.start(status, [*headers, (b"content-length", b"%d" % len(body))])
        await self.write(body, last=True)

    async def start_relay(self, reply: aiohttp.ClientResponse) -> None:
        """Sends the status and headers of an upstream reply, whose body follows through `relay`."""
        await self.start(reply.status, self._relayed_headers(reply))

    async def relay(self, data: bytes, *, last: bool = False) -> None:
        if data:
            self.first_byte_at = self.first_byte_at or time.perf_counter()
        if self.remark:
            data = await self.remark.in_stream(data, last=last)
        await self.write(data, last=last)

    async def relay_whole(self, reply: aiohttp.ClientResponse, body: bytes) -> None:
        self.first_byte_at = time.perf_counter()
        if self.remark and reply.status == 200:
            body = await self.remark.in_whole(body)
        await self.answer(reply.status, self._relayed_headers(reply), body)

    def _relayed_headers(self, reply: aiohttp.ClientResponse) -> Headers:
        is_decoded = reply.headers.get("content-encoding", "").lower() in _DECODED_BY_AIOHTTP
        stale = [name for name, _ in self.own_headers]
        stale += BODY_HEADERS if is_decoded else [b"content-length"]
        return [*end_to_end(reply.raw_headers, stale), *self.own_headers]

    async def refuse(self, error: RequestError, headers: Headers | None = None) -> None:
        """Sends an error in the API's format, or the message that stands for one.

        A reply that has begun is left unfinished, so that the client can tell.
        """
        if self.status:
            return
        if isinstance(error, LimitError):
            headers = [(b"x-gateway-limit", b"reached"), (b"x-should-retry", b"false")]
            if error.notice and error.profiled:
                kind = b"text/event-stream" if error.profiled.request.stream else b"application/json"
                await self.answer(200, [(b"content-type", kind), *headers], error.notice)
                return
        body = adapter_for_client(self.path, self.headers).error(error.status, str(error))
        wait = [(b"retry-after", b"%d" % error.retry_after)] if error.retry_after else []
        extra = [*wait, *self.own_headers, *(headers or ())]
        await self.answer(error.status, [(b"content-type", b"application/json"), *extra], dump(body))


class KeepAlive:
    """Fills a silence with SSE comments, and a long one with empty events. Everything else must be whole events."""

    def __init__(self, client: Downstream) -> None:
        self._client = client
        self._task: asyncio.Task[None] | None = None

    def start(self, empty_event: Callable[[], bytes]) -> None:
        """Does nothing if it is already running."""
        self._task = self._task or asyncio.create_task(self._run(empty_event))

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
            self._task = None

    async def _run(self, empty_event: Callable[[], bytes]) -> None:
        last_event = time.monotonic()
        while True:
            await asyncio.sleep(COMMENT_SECONDS)
            if time.monotonic() - last_event < EVENT_SECONDS:
                await self._client.write(COMMENT)
            else:
                last_event = time.monotonic()
                await self._client.write(empty_event())
