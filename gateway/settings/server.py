"""Defines the settings for the upstream, the server, limits, retention and folding."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, field_validator

from gateway.cache import DEFAULT_BUDGET_MEGABYTES
from gateway.settings.section import Dollars, LocalPath, SettingsGroup, Strings, VariableName

MAX_BODY = 64 << 20
"""Gives the size in bytes of the largest request that is read."""
KEY_PREFIX = "/gateway-key/"
AGENT_PREFIX = "/agents/"


def _base_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give a URL such as https://api.openai.com/v1")
    if parts.username or parts.password:
        raise ValueError("leave the key out of the URL, and name its variable in api_key_env")
    return parts._replace(path=parts.path.rstrip("/")).geturl()


def _with_version(url: str) -> str:
    parts = urlsplit(_base_url(url))
    return parts._replace(path=parts.path or "/v1").geturl()


def _provider_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", name, re.ASCII):
        raise ValueError("the name is part of a URL, so use ASCII letters, digits, dots and dashes")
    return name.lower()


UpstreamUrl = Annotated[str, AfterValidator(_with_version)]

PROVIDER_PREFIX = "/providers/"


class PriceSettings(SettingsGroup):
    per_million: float | None = Field(None, ge=0)
    """Gives the price in dollars of a million uncached input tokens."""
    output_per_million: float | None = Field(None, ge=0)
    """Gives the price in dollars of a million output tokens. If only per_million is set, this is scaled with it."""
    read: float | None = Field(None, ge=0, le=1)
    """Gives a cached token's price as a fraction of an uncached one: 1 for no caching, 0 for a local model."""
    write: float | None = Field(None, ge=1)
    """Gives the price of writing a token to the cache, as a multiple of an uncached one."""
    minimum: int | None = Field(None, ge=0)
    """Gives the length, in tokens, of the shortest prompt that is cached."""
    lifetime: float | None = Field(None, gt=0)
    """Gives the cache's TTL: the seconds for which an unused prefix stays cached. If null, it is learned."""


class Destination(SettingsGroup):
    url: UpstreamUrl | None = None
    """Gives the model server's base URL, as its SDK takes it. /v1 is added to a bare host, and for Anthropic's API."""
    api_key_env: VariableName | None = None
    """Names the environment variable that holds the key to send. Without it, the client's key is passed on."""
    timeout_seconds: float = Field(900, gt=0)
    """Sets how long to wait while the model server sends nothing."""
    context_window: int | None = Field(None, gt=0)
    """Gives the model's context window in tokens, if it is not the one in the built-in table (or 128,000)."""
    prices: PriceSettings = Field(default_factory=PriceSettings)
    """Overrides prices. Any left null come from the built-in table, by model name and host."""


class Route(Destination):
    url: UpstreamUrl
    models: Strings
    """Lists model names, in which * matches anything."""


class Provider(Destination):
    """Describes a model server with a URL prefix of its own: `/providers/NAME/X` goes to `url/X`."""

    name: Annotated[str, AfterValidator(_provider_name)]
    url: Annotated[str, AfterValidator(_base_url)]


class UpstreamSettings(Destination):
    routes: tuple[Route, ...] = ()
    """Lists other model servers, each with `models` (such as ["claude-*"]) and the keys above. The first match wins."""
    providers: tuple[Provider, ...] = ()
    """Lists model servers that clients choose by URL, each with a `name` and the keys above. /providers/NAME/X goes
    to its url + /X."""

    @field_validator("providers")
    @classmethod
    def _name_each_once(cls, providers: tuple[Provider, ...]) -> tuple[Provider, ...]:
        if len({provider.name for provider in providers}) < len(providers):
            raise ValueError("two providers have one name; give each its own")
        return providers


class ServerSettings(SettingsGroup):
    host: str = "127.0.0.1"
    """Sets the address to listen on. Anything but loopback needs access_key_env, tenants or open_access."""
    port: int = Field(8787, ge=1, le=65535)
    """Sets the port to listen on."""
    workers: int = Field(1, ge=1, le=256)
    """Sets the number of server processes."""
    allowed_hosts: Strings = ()
    """Lists the names besides localhost that a Host or Origin header may have, such as host.docker.internal."""
    access_key_env: VariableName | None = None
    """Names the environment variable that holds a key which every client must present."""
    allowed_accounts: Strings = ()
    """Lists the accounts on this machine, by name or uid, that need no key, besides the one that runs the gateway."""
    open_access: bool = False
    """Serves everyone with no key, also beyond loopback. Anyone who can reach the port can then read your memory."""
    shadow: bool = False
    """Forwards every request unchanged, and only reports what would have been saved."""
    shutdown_seconds: int = Field(600, ge=0)
    """Sets how long a shutdown waits for streams to finish."""
    cache_megabytes: int = Field(DEFAULT_BUDGET_MEGABYTES, ge=1)
    """Limits the memory that each process's caches hold together. Raise it for many users at once."""
    log_format: Literal["text", "json"] = "text"
    """Chooses the log format: text or json."""

    @property
    def address(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}"


def _key_hash(text: str) -> str:
    if not (found := re.fullmatch(r"sha256:([0-9a-f]{64})", text.lower())):
        raise ValueError("it should be sha256: and the 64 digits of a key's hash, as `gateway key` prints it")
    return f"sha256:{found[1]}"


KeyHash = Annotated[str, AfterValidator(_key_hash)]
TenantName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]{0,63}$")]
AgentName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9_][a-z0-9_.-]{0,63}$")]
UnnamedSender = Literal["owner", "guest"]
AgentIds = Annotated[Strings, AfterValidator(lambda ids: tuple(each.strip().lower() for each in ids))]


class Budget(SettingsGroup):
    daily_dollars: Dollars | None = None
    """Refuses turns once this much has been spent in a day (docs/limits.md)."""
    monthly_dollars: Dollars | None = None
    """Refuses turns once this much has been spent in a calendar month."""


def _as_budget(given: object) -> object:
    return given if isinstance(given, dict | Budget) else {"daily_dollars": given}


KeyBudget = Annotated[Budget, BeforeValidator(_as_budget, json_schema_input_type=Dollars | Budget)]


class AgentSettings(Budget):
    """Describes one more workspace, whose it is, and what it may spend."""

    workspace: LocalPath | None = None
    owner: Strings = ()
    unnamed_sender: UnnamedSender = "owner"
    agent_ids: AgentIds = ()
    """Lists the ids by which the client names the agents that use this workspace. Under `agents`, the default is
    the entry's name."""


class TenantSettings(AgentSettings):
    """Describes another user, who also has a key, and may have an upstream and a rate limit."""

    key_hashes: tuple[KeyHash, ...] = Field(min_length=1)
    """Lists the hashes of the tenant's gateway keys, from `gateway key`."""
    upstream: UpstreamSettings | None = None
    """If this is not set, the top-level upstream is used."""
    requests_per_minute: int | None = Field(None, ge=1)


class LimitSettings(Budget):
    """Limits what everyone spends together."""

    default_agent: Budget = Budget()
    """Limits the top-level workspace alone. An entry under `agents` or `tenants` takes the same two keys."""
    keys: dict[KeyHash, KeyBudget] = Field(default_factory=dict)
    """Limits each of these keys, named by its hash, with the same two keys. A bare amount is for a day."""
    scheduled_share: Annotated[float, Field(ge=0, le=1)] = 1
    """Stops heartbeats and scheduled jobs at this share of a limit, which leaves the rest for people."""
    refuse_with: Literal["message", "error"] = "message"
    """Chooses how a turn is refused: with a message in place of the model's reply, or with a 400 error."""


class LedgerSettings(SettingsGroup):
    max_days: float = Field(30, gt=0)
    """A conversation is deleted after this many days without a turn."""
    max_megabytes: float = Field(256, gt=0)
    """When a tenant's ledger exceeds this size, the least recently used conversations are deleted."""


class TraceSettings(SettingsGroup):
    max_days: float = Field(14, gt=0)
    """A trace is deleted after this many days. The totals for `gateway stats` are kept."""
    max_megabytes: float = Field(256, gt=0)
    """When a tenant's traces exceed this size, the oldest are deleted."""
    text: bool = True
    """Keeps prompts, snippets and diffs in traces. When it is off, only figures and reasons are kept."""
    bodies: bool = True
    """Also keeps each whole request, as received and as sent, without API keys and images. This needs `text`."""
    on_disk: bool = False
    """Stores prompts and whole requests in the state, with any password in them. Otherwise only RAM holds them."""

    @property
    def keeps_bodies(self) -> bool:
        return self.text and self.bodies


class HistorySettings(SettingsGroup):
    fold: Literal["auto"] | bool = "auto"
    """Whether old tool results and exchanges are folded. auto does as the client's profile says."""
    keep_tokens: int = Field(4000, ge=0)
    """How much of the end of a conversation is never folded."""
    outline_tokens: int = Field(8000, ge=0)
    """Exchanges beyond this much of the end become an outline."""
    lean_tokens: int = Field(3000, ge=0)
    """With the lean preset, this stands for `outline_tokens`, and `keep_tokens` is at most half of it."""
    search_tokens: int = Field(400, ge=0)
    """The most that one turn spends on lines of folded text that match the prompt."""

    def windows(self, preset: str) -> tuple[int, int]:
        """Returns how many tokens at the end of a conversation get no stubs, and how many get no outline."""
        if preset == "lean":
            return min(self.keep_tokens, self.lean_tokens // 2), self.lean_tokens
        return self.keep_tokens, max(self.keep_tokens, self.outline_tokens)


class LeanSettings(SettingsGroup):
    files: Strings = ()
    """Lists bootstrap files, such as TOOLS.md, that are reduced to their headings and loaded on demand."""
    budget_tokens: int = Field(300, ge=0)
    """Limits the tokens that one turn spends on catalogue entries and parts of those files."""
