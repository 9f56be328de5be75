"""Reads what a URL names before its route: a key, an agent and a provider. It also makes the inspector's URLs."""

import re
from dataclasses import replace
from urllib.parse import quote, unquote

from starlette.types import Scope

from gateway.errors import RequestError
from gateway.runtime.auth import OWN_KEY_HEADER, Caller
from gateway.settings.server import AGENT_PREFIX, KEY_PREFIX, PROVIDER_PREFIX, Provider
from gateway.state.locations import DEFAULT_TENANT
from gateway.wire import COUNTING_ROUTES, EDITED_ROUTES

ASK_FOR_PASSWORD = {"www-authenticate": 'Basic realm="gateway", charset="UTF-8"'}
_PREFIXES = re.compile(rf"(?:/*{KEY_PREFIX}(?P<key>[^/]*))?(?:/*{AGENT_PREFIX}(?P<agent>[^/]*))?", re.IGNORECASE)
_PUBLIC = re.compile(r"/gateway/(?:static/[\w.]+|sign-out|signed-out)")


def is_public(path: str) -> bool:
    """Returns whether a page needs no key. Such a page gets no `Caller`."""
    return bool(_PUBLIC.fullmatch(path))


def home_of(scope: Scope, agent: str | None = None) -> str:
    """Returns the path of the inspector, for `agent` or else the URL's own, with the key that the URL holds."""
    agent = agent or scope["agent"] or DEFAULT_TENANT
    prefix = "" if agent == DEFAULT_TENANT else AGENT_PREFIX + quote(agent, safe="")
    return f"{scope['key_prefix']}{prefix}/gateway/"


def take_prefixes(scope: Scope, headers: dict[str, str]) -> None:
    """Takes a key and an agent's name off the front of the path, so that no log, trace or upstream sees them."""
    path = scope["raw_path"].decode("latin-1")
    found = _PREFIXES.match(path)
    scope["key_prefix"], scope["agent"] = "", None
    if not (found and found.end()):
        return
    rest = path[found.end() :] or "/"
    scope["raw_path"], scope["path"] = rest.encode("latin-1"), unquote(rest)
    if found["key"]:
        headers[OWN_KEY_HEADER] = unquote(found["key"])
        scope["key_prefix"] = KEY_PREFIX + quote(headers[OWN_KEY_HEADER], safe="")
    if found["agent"] is not None:
        scope["agent"] = unquote(found["agent"]).lower()


def _has_prefix(path: str) -> bool:
    return path.lstrip("/").lower().startswith(PROVIDER_PREFIX[1:])


def after_prefix(path: str, provider: Provider) -> str:
    """Returns the part of a request's path that is sent on to its provider."""
    return path[len(PROVIDER_PREFIX + provider.name) :]


def with_provider(caller: Caller, scope: Scope) -> Caller:
    """Returns the caller with the provider that its URL names.

    An unknown name is refused: sent to the default upstream, the request would give one provider another's key.
    """
    if not _has_prefix(scope["path"]):
        return caller
    path = scope["raw_path"].decode("latin-1").lower()
    providers = caller.tenant.settings.upstream.providers
    named = [each for each in providers if f"{path}/".startswith(f"{PROVIDER_PREFIX}{each.name}/")]
    if named:
        return replace(caller, provider=max(named, key=lambda provider: len(provider.name)))
    name = path.removeprefix(PROVIDER_PREFIX).partition("/")[0]
    raise RequestError(
        404, f"The gateway has no provider named {name[:100]!a}. Add it to upstream.providers, or run `gateway setup`."
    )


def api_route(path: str) -> str:
    """Returns the API route that a path asks for. After a prefix comes any base path, such as /api/paas/v4."""
    if not _has_prefix(path):
        return path
    for route in (*EDITED_ROUTES, *COUNTING_ROUTES):
        # Anthropic's clients add /v1 themselves, and OpenAI has other routes that end in /messages.
        if path.endswith(route if route.startswith("/v1/messages") else route.removeprefix("/v1")):
            return route
    return path
