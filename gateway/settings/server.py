"""Defines the settings for the server and for who may use it."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from gateway.cache import DEFAULT_BUDGET_MEGABYTES
from gateway.settings.section import Dollars, LocalPath, Section, Strings, VariableName
from gateway.settings.upstream import UpstreamSettings

KEY_PREFIX = "/gateway-key/"
AGENT_PREFIX = "/agents/"


class ServerSettings(Section):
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


KeyHash = Annotated[str, StringConstraints(pattern=r"^sha256:[0-9a-f]{64}$")]
TenantName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]{0,63}$")]
AgentName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9_][a-z0-9_.-]{0,63}$")]
UnnamedSender = Literal["owner", "guest"]
AgentIds = Annotated[Strings, AfterValidator(lambda ids: tuple(each.strip().lower() for each in ids))]


class AgentSettings(Section):
    """Describes one more workspace, and whose it is."""

    workspace: LocalPath | None = None
    owner: Strings = ()
    unnamed_sender: UnnamedSender = "owner"
    agent_ids: AgentIds = ()
    """Lists the ids by which the client names the agents that use this workspace. Under `agents`, the default is
    the entry's name."""


class TenantSettings(AgentSettings):
    """Describes another user, who also has a key, and may have an upstream and limits."""

    key_hashes: tuple[KeyHash, ...] = Field(min_length=1)
    """Lists the hashes of the tenant's gateway keys, from `gateway key`."""
    upstream: UpstreamSettings | None = None
    """If this is not set, the top-level upstream is used."""
    requests_per_minute: int | None = Field(None, ge=1)
    daily_dollars: Dollars | None = None
