"""Connects to model servers, with the URL, the headers and the proxy that each request needs."""

import io
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from urllib.parse import urlsplit

import aiohttp
import aiohttp_socks
from starlette.types import Scope
from yarl import URL

from gateway.errors import RequestError, SettingsError
from gateway.network import SOCKS, address_of_proxy, proxy_for
from gateway.runtime.auth import KEY_HEADERS, Caller
from gateway.runtime.config import secret_from
from gateway.server.urls import after_prefix, api_route
from gateway.settings.server import Destination
from gateway.wire import MESSAGES, adapter_for_client

Headers = list[tuple[bytes, bytes]]

CONNECT_SECONDS = 30
# Under the five seconds after which many servers drop an idle connection: a POST sent into that drop cannot be retried.
_KEEP_ALIVE_SECONDS = 4
_LARGE_BODY = 1 << 20
_HOP_BY_HOP = frozenset(
    (
        b"connection",
        b"keep-alive",
        b"proxy-authenticate",
        b"proxy-authorization",
        b"proxy-connection",
        b"te",
        b"trailer",
        b"transfer-encoding",
        b"upgrade",
    )
)
BODY_HEADERS = (b"content-length", b"content-encoding")
_VERSION = re.compile(r"/v\d\w*$")


def end_to_end(headers: Sequence[tuple[bytes, bytes]], also_drop: Sequence[bytes] = ()) -> Headers:
    lowered = [(name.lower(), value) for name, value in headers]
    named = [token.strip() for name, value in lowered if name == b"connection" for token in value.lower().split(b",")]
    dropped = _HOP_BY_HOP.union(named, also_drop)
    return [(name, value) for name, value in lowered if name not in dropped]


def is_stream(reply: aiohttp.ClientResponse, *, was_asked: bool) -> bool:
    """Tells whether a reply is a stream. Some servers stream without saying so."""
    is_whole = reply.content_type == "application/json" and reply.content_length is not None
    return reply.content_type == "text/event-stream" or (was_asked and reply.status == 200 and not is_whole)


@lru_cache(maxsize=256)
def _route(url: str) -> tuple[str, str, str, str | None]:
    """The encoded base with and without its version, its own query, and the proxy that the environment names for it."""
    base = URL(url)
    versioned = str(base.with_query(None))
    try:
        proxy = proxy_for(url)
    except SettingsError as error:
        raise RequestError(502, str(error)) from None
    return versioned, _VERSION.sub("", versioned), base.raw_query_string, proxy


class UpstreamRequest:
    """Where one client request goes, and with which headers."""

    def __init__(
        self,
        upstream: "Upstream",
        scope: Scope,
        caller: Caller,
        destination: Destination,
        also_drop: Sequence[bytes] = (),
    ) -> None:
        if destination.url is None:
            raise RequestError(404, "No model server is set for this model. Add it to upstream.routes in the settings.")
        versioned, bare, own_query, proxy = _route(destination.url)
        path = scope["raw_path"].decode("latin-1")
        if caller.provider:
            place = versioned.rstrip("/") + after_prefix(path, caller.provider)
        elif f"{path}/".startswith("/v1/"):
            # Anthropic's SDK adds /v1 to its base URL, and OpenAI's does not.
            adds_version = versioned == bare and adapter_for_client(path, caller.headers) is MESSAGES
            place = versioned + (path if adds_version else path[3:])
        else:
            place = f"{bare}/{path.removeprefix('/')}"
        query = "&".join(filter(None, (own_query, scope["query_string"].decode("latin-1"))))
        self.url = URL(f"{place}?{query}" if query else place, encoded=True)
        # aiohttp takes an HTTP proxy with each request, and a SOCKS proxy as a pool of its own.
        is_socks = proxy is not None and proxy.startswith(SOCKS)
        self.session = upstream.session(proxy if is_socks else None)
        self.proxy = None if is_socks else proxy
        self.method: str = scope.get("method", "GET")
        self.host = urlsplit(destination.url).netloc
        self._by_proxy = f" through the proxy {address_of_proxy(proxy)}" if proxy else ""
        self.seconds = destination.timeout_seconds
        self.headers = _headers(scope, caller, destination, also_drop)

    async def send(self, body: bytes | AsyncIterator[bytes] | None, *, decode: bool = True) -> aiohttp.ClientResponse:
        """Returns the reply once its headers are in. With `decode`, its body comes decompressed."""
        with self.failures():
            return await self.session.request(
                self.method,
                self.url,
                headers=self.headers,
                data=io.BytesIO(body) if isinstance(body, bytes) and len(body) > _LARGE_BODY else body,
                proxy=self.proxy,
                allow_redirects=False,
                auto_decompress=decode,
                skip_auto_headers=("User-Agent", "Accept", "Content-Type", *(() if decode else ("Accept-Encoding",))),
                timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=self.seconds),
            )

    async def read(self, reply: aiohttp.ClientResponse) -> bytes:
        with self.failures():
            return await reply.read()

    @contextmanager
    def failures(self) -> Iterator[None]:
        """Turn a failure on the way into a status. aiohttp's own messages may quote the URL, and a key in it."""
        try:
            yield
        except (aiohttp.ConnectionTimeoutError, aiohttp_socks.ProxyTimeoutError):
            message = f"The upstream {self.host} did not take the connection{self._by_proxy}. Check --upstream."
            raise RequestError(504, message) from None
        except TimeoutError:
            message = f"The upstream {self.host} was silent for {self.seconds:g} seconds (upstream.timeout_seconds)."
            raise RequestError(504, message) from None
        except aiohttp.ClientConnectorError as error:
            raise self._unreachable(error.os_error) from None
        except (aiohttp_socks.ProxyError, aiohttp_socks.ProxyConnectionError) as error:
            raise self._unreachable(error) from None
        except (aiohttp.ClientError, OSError) as error:
            message = f"The upstream {self.host} broke off{self._by_proxy} ({type(error).__name__})."
            raise RequestError(502, message) from None

    def _unreachable(self, cause: Exception) -> RequestError:
        return RequestError(502, f"The upstream {self.host} cannot be reached{self._by_proxy}: {cause}")


def _headers(
    scope: Scope, caller: Caller, destination: Destination, also_drop: Sequence[bytes]
) -> list[tuple[str, str]]:
    kept = end_to_end(scope["headers"], (b"host", b"expect", *also_drop))
    decoded = ((name.decode("latin-1"), _header_text(value)) for name, value in kept)
    dropped = KEY_HEADERS if destination.api_key_env else caller.own_key_headers
    headers = [(name, value) for name, value in decoded if name not in dropped and not name.startswith("x-gateway-")]
    if destination.api_key_env:
        key = secret_from(destination.api_key_env, "upstream.api_key_env")
        name = next((name for name in KEY_HEADERS[2:] if name in caller.headers), None)
        adapter = adapter_for_client(api_route(scope["path"]), caller.headers)
        headers.append((name, key) if name else adapter.key_header(key))
    return headers


def _header_text(value: bytes) -> str:
    """Returns a header's value for aiohttp, which writes UTF-8. Other bytes are Latin-1 by HTTP's old default."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("latin-1")


class Upstream:
    """One pool for every tenant. It keeps no cookie, follows no redirect, and adds no header of its own."""

    def __init__(self) -> None:
        self._sessions: dict[str | None, aiohttp.ClientSession] = {}

    def session(self, socks_proxy: str | None) -> aiohttp.ClientSession:
        """The session is made on first use, because it needs the running event loop."""
        if socks_proxy not in self._sessions:
            self._sessions[socks_proxy] = aiohttp.ClientSession(
                connector=_connector(socks_proxy),
                cookie_jar=aiohttp.DummyCookieJar(),
                max_line_size=1 << 16,
                max_field_size=1 << 16,
            )
        return self._sessions[socks_proxy]

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()


def _connector(socks_proxy: str | None) -> aiohttp.TCPConnector:
    if socks_proxy is None:
        return aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS)
    # The library knows no `socks5h`, and takes `rdns` for it.
    url = socks_proxy.replace(SOCKS, "socks5", 1)
    return aiohttp_socks.ProxyConnector.from_url(url, rdns=True, limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS)
