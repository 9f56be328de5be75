"""Checks the Host and the Origin of every request, and finds its tenant by its key or account, and its agent."""

import asyncio
import os
from base64 import b64decode
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from gateway.assemble.tenant import Tenant
from gateway.billing.limits import Payer
from gateway.errors import RequestError, SettingsError
from gateway.network import is_loopback
from gateway.runtime.accounts import SECRET_START, SystemAccount, is_allowed, read_secret
from gateway.runtime.config import LoadedConfig, key_hash, secret_from
from gateway.settings.server import Destination, Provider
from gateway.state.locations import DEFAULT_TENANT, tenant_of_agent
from gateway.wire.profiles import UNKNOWN, ProfiledRequest

KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
OWN_KEY_HEADER = "x-gateway-key"
# A shorter key could appear in another header by chance.
_UNMISTAKABLE = 16


def host_of(value: str) -> str:
    """Returns the host name in a Host header, an Origin or a setting, without scheme or port."""
    try:
        return (urlsplit(value if "://" in value else f"//{value}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def key_in(value: str) -> str:
    scheme, _, rest = value.partition(" ")
    if scheme.lower() == "basic":  # how a browser sends the password that it asked for
        with suppress(ValueError):
            return b64decode(rest).decode().partition(":")[2]
    return (rest if scheme.lower() == "bearer" else value).strip()


@dataclass(frozen=True, slots=True)
class Caller:
    config: LoadedConfig
    tenant: Tenant
    headers: Mapping[str, str]
    """The request's headers, with lower-case names."""
    own_key_headers: frozenset[str] = frozenset()
    """The headers that hold a gateway key, which no upstream may see."""
    provider: Provider | None = None
    """The provider that the request's URL names, if it names one."""
    shares_url: bool = False
    """Whether several agents use the request's URL, so that only the request itself can say whose it is."""

    def at_agents_url(self, name: str | None) -> "Caller":
        """Returns the caller as the agent that its URL names, if it names one. Only the operator has agents."""
        is_operator = self.tenant.name == DEFAULT_TENANT
        if name is None:
            return replace(self, shares_url=True) if is_operator and self.config.settings.agents else self
        tenant = self.config.tenants.get(tenant_of_agent(name))
        if tenant is None or not is_operator:
            raise RequestError(
                404, f"The gateway has no agent named {name[:100]!a}. Add it to `agents`, or run `gateway setup`."
            )
        return replace(self, tenant=tenant)

    def routed(self, profiled: ProfiledRequest) -> tuple["Caller", ProfiledRequest]:
        """Returns the caller as the agent that its request names, if the URL leaves that open.

        A request that names none could be any agent's, and comes back marked as unidentified.
        """
        if not self.shares_url:
            return self, profiled
        if not profiled.agent:
            return self, replace(profiled, agent=UNKNOWN)
        for name in self.config.settings.agents:
            tenant = self.config.tenants[tenant_of_agent(name)]
            if profiled.agent.lower() in tenant.settings.agent_ids:
                return replace(self, tenant=tenant, shares_url=False), profiled
        return self, profiled

    def destination(self, model: str) -> Destination:
        """Returns the model server for this request. A provider named in the URL wins over the model's route."""
        return self.provider or self.tenant.destination(model)

    @property
    def keys(self) -> list[str]:
        """Returns every key that the request carries, whether it is for the gateway or for the provider."""
        return [key_in(self.headers[name]) for name in (OWN_KEY_HEADER, *KEY_HEADERS) if name in self.headers]

    @property
    def key(self) -> str:
        return " ".join(self.keys)

    @property
    def payer(self) -> Payer:
        settings = self.config.settings
        limited = settings.limits.keys.keys() & map(key_hash, self.keys) if settings.limits.keys else ()
        return Payer(settings, self.tenant.name, tuple(sorted(limited)))

    def secrets(self, model: str) -> list[str]:
        """Returns the request's keys, and the one that the gateway sends to the upstream in their place."""
        return [*self.keys, os.environ.get(self.destination(model).api_key_env or "", "").strip()]


class Authenticator:
    """Identifies callers. The constructor raises `SettingsError` if serving would be unsafe or impossible."""

    def __init__(self, config: LoadedConfig, listening_on: str) -> None:
        server = config.settings.server
        self.config = config
        self._hosts = {host_of(name) for name in server.allowed_hosts} - {""}
        self._tenants = {key: name for name, tenant in config.settings.tenants.items() for key in tenant.key_hashes}
        if server.access_key_env:
            self._tenants[key_hash(secret_from(server.access_key_env, "server.access_key_env"))] = DEFAULT_TENANT
        if not (self._tenants or server.open_access or is_loopback(listening_on)):
            raise SettingsError(
                f"Listening on {listening_on} would let anyone on the network read your memory. "
                "Set server.access_key_env, or opt out with server.open_access: true."
            )
        for name in set(self._tenants.values()) or {DEFAULT_TENANT}:
            _check_upstream(config.tenants[name])

    def check_host_and_origin(self, headers: Mapping[str, str]) -> None:
        """Rejects unknown hosts and origins, so that a web page cannot read memory by CSRF or DNS rebinding."""
        for header in ("host", "origin"):
            if header in headers and not (is_loopback(host := host_of(headers[header])) or host in self._hosts):
                raise RequestError(
                    403,
                    f"The gateway refuses the {header.title()} {headers[header][:100]!a}. "
                    "If it is yours, add its name to server.allowed_hosts in the settings.",
                )

    def operator(self, headers: Mapping[str, str]) -> Caller:
        """Returns the default tenant as the caller, without checking any key."""
        return Caller(self.config, self.config.tenants[DEFAULT_TENANT], headers)

    async def authenticate(self, headers: Mapping[str, str], account: Callable[[], Awaitable[SystemAccount]]) -> Caller:
        """Identifies the caller by its key or, if the gateway has no keys, by the account that it connects from."""
        if self._tenants:
            if caller := self._holder(headers, self._tenants):
                return caller
            raise RequestError(401, "The gateway needs its own key: send it as the API key, or in x-gateway-key.")
        server = self.config.settings.server
        if any(key_in(headers.get(name, "")).startswith(SECRET_START) for name in (OWN_KEY_HEADER, *KEY_HEADERS)):
            secret = await asyncio.to_thread(read_secret, self.config.settings)
            if secret and (caller := self._holder(headers, {key_hash(secret): DEFAULT_TENANT})):
                return caller
        if server.open_access or is_allowed(found := await account(), server.allowed_accounts):
            return self.operator(headers)
        raise RequestError(403, _not_served(found))

    def _holder(self, headers: Mapping[str, str], tenants: Mapping[str, str]) -> Caller | None:
        """Returns the caller if it holds one of the keys whose hashes `tenants` maps to names."""
        given = {name: key_in(headers[name]) for name in (OWN_KEY_HEADER, *KEY_HEADERS) if name in headers}
        ours = {name: holder for name, key in given.items() if (holder := tenants.get(key_hash(key)))}
        if not ours:
            return None
        keys = [given[name] for name in ours if len(given[name]) >= _UNMISTAKABLE]
        repeats = (name for name, value in headers.items() for key in keys if key in value)
        tenant = self.config.tenants[next(iter(ours.values()))]
        return Caller(self.config, tenant, headers, frozenset((*ours, *repeats)))


def _not_served(account: SystemAccount) -> str:
    rule = "With no key set, the gateway serves only the account that runs it"
    secret = "use the address that `gateway key --url` prints for that account, or set server.access_key_env"
    if not account:
        return f"{rule}, and it cannot tell whose this connection is. If it is yours, {secret}."
    name = min(account, key=str.isdecimal)
    return f"{rule}, and this connection is from {name!a}. Add that to server.allowed_accounts, or {secret}."


def _check_upstream(tenant: Tenant) -> None:
    prefix = "" if tenant.name == DEFAULT_TENANT else f"tenants.{tenant.name}."
    upstream = tenant.settings.upstream
    if not (upstream.url or upstream.routes or upstream.providers):
        raise SettingsError(
            "There is no model server to forward to. "
            f"Give --upstream https://api.openai.com/v1, or set {prefix}upstream.url."
        )
    for destination in (upstream, *upstream.routes, *upstream.providers):
        if destination.api_key_env:
            secret_from(destination.api_key_env, f"{prefix}upstream.api_key_env")
