"""Reads the proxy variables, so that every call that the gateway makes goes the same way. See docs/deployment.md."""

import ipaddress
import os
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import getproxies, getproxies_environment, proxy_bypass

from gateway.errors import SettingsError

if TYPE_CHECKING:
    import httpx2

SOCKS = "socks5h"
"""The proxy looks up the names, because where a proxy is needed the local answers are often false."""
_SOCKS_SCHEMES = ("socks", "socks5", "socks5h")
_SOCKS_PORT = 1080
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def proxy_for(url: str) -> str | None:
    """Returns the URL of the proxy for this address, or None if it is called directly.

    Raises `SettingsError` if the proxy cannot be used, since calling directly is not what the user wants.
    """
    parts, proxies = urlsplit(url), getproxies()
    host = parts.hostname or ""
    kind = parts.scheme if parts.scheme in proxies else "all"
    if kind not in proxies or is_loopback(host):
        return None
    if proxy_bypass(parts.netloc.rpartition("@")[2]) or _is_in_a_range(host, proxies.get("no", "")):
        return None
    return _standard_form(proxies[kind], kind)


def _is_in_a_range(host: str, no_proxy: str) -> bool:
    """Returns whether the host is in a range such as 192.168.0.0/16, which the standard library does not read."""
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip(), strict=False):
                return True
    return False


def _standard_form(proxy: str, kind: str) -> str:
    """Returns a proxy's URL in the one form that all HTTP libraries read alike."""
    proxy = proxy.strip()
    if "://" not in proxy:
        proxy = f"http://{proxy}"
    with suppress(ValueError):
        parts = urlsplit(proxy)
        has_port = parts.port is not None
        if parts.hostname and parts.scheme in ("http", "https"):
            return f"{parts.scheme}://{parts.netloc}"
        if parts.hostname and parts.scheme in _SOCKS_SCHEMES:
            return f"{SOCKS}://{parts.netloc}" if has_port else f"{SOCKS}://{parts.netloc}:{_SOCKS_PORT}"
    # The value is not shown, because it may hold a password.
    raise SettingsError(
        f"{kind.upper()}_PROXY names no proxy that the gateway can use. Write http://HOST:PORT or socks5://HOST:PORT, "
        "with any USER:PASSWORD@ percent-encoded."
    )


def address_of_proxy(proxy: str) -> str:
    """Returns the host and port of a proxy, without its password."""
    return urlsplit(proxy).netloc.rpartition("@")[2]


def http_client(url: str) -> "httpx2.Client":
    """Returns a blocking client for calls to this address."""
    import httpx2  # slow to import, and few gateways need it

    return httpx2.Client(transport=httpx2.HTTPTransport(proxy=proxy_for(url)))


def prepare_libraries() -> None:
    """Rewrites this process's variables for the libraries that read them themselves, to download or to send spans."""
    proxies = getproxies_environment()
    kinds = proxies.keys() & {"http", "https", "all"}
    wanted = {}
    for kind in kinds:
        with suppress(SettingsError):  # the library then fails, and `doctor` names the variable
            wanted[f"{kind}_proxy"] = _standard_form(proxies[kind], kind)
    if kinds and proxies.get("no") != "*":
        listed = [entry.strip() for entry in proxies.get("no", "").split(",")]
        wanted["no_proxy"] = ",".join(dict.fromkeys(filter(None, [*listed, *_LOOPBACK])))
    if (kinds or os.environ.get("HF_ENDPOINT")) and "HF_HUB_DISABLE_XET" not in os.environ:
        # Xet has its own hosts and its own HTTP client, so it goes past a mirror.
        wanted["HF_HUB_DISABLE_XET"] = "1"
    for name, value in wanted.items():
        if os.environ.get(name) != value:
            os.environ[name] = value
