"""Defines the typed settings that the YAML file is loaded into."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from gateway.settings.clients import Profile
from gateway.settings.memory import BootstrapSettings, ForgetSettings, MemorySettings, RecallSettings, SearchSettings
from gateway.settings.section import FolderOrUrl, LocalPath, SettingsGroup, Strings
from gateway.settings.server import (
    AgentIds,
    AgentName,
    AgentSettings,
    HistorySettings,
    LeanSettings,
    LedgerSettings,
    LimitSettings,
    ServerSettings,
    TenantName,
    TenantSettings,
    TraceSettings,
    UnnamedSender,
    UpstreamSettings,
)


def _database(location: str) -> str:
    if "://" in location and not location.startswith(("postgresql://", "postgres://")):
        raise ValueError("give a folder or a postgresql:// URL")
    return location


class Settings(SettingsGroup):
    upstream: UpstreamSettings = Field(default_factory=UpstreamSettings)
    workspace: LocalPath | None = None
    """Names the folder with MEMORY.md and memory/."""
    owner: Strings = ()
    """Lists who gets memory when a request names its sender (by id) or its end user (by id, address or name)."""
    unnamed_sender: UnnamedSender = "owner"
    """Set this to `guest` if several people can write to an agent that names no sender. It then gets only the memory
    that it sends."""
    agent_ids: AgentIds = ()
    """Lists the ids by which the client names the agents that use this workspace. The default is its main agent."""
    agents: dict[AgentName, AgentSettings] = Field(default_factory=dict)
    """Defines your other agents, by name, each with its own `workspace` and `owner` (docs/setup.md)."""
    state: Annotated[FolderOrUrl, AfterValidator(_database)] | None = None
    """Names the folder for the database and index, or a postgresql:// URL. The default is the user data folder."""
    preset: Literal["default", "lean", "cautious"] = "default"
    """`lean` keeps less of a conversation whole. `cautious` makes no outline, and sends catalogues in full."""
    bootstrap: BootstrapSettings = Field(default_factory=BootstrapSettings)
    search: SearchSettings = Field(default_factory=SearchSettings)
    history: HistorySettings = Field(default_factory=HistorySettings)
    recall: RecallSettings = Field(default_factory=RecallSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    forget: ForgetSettings = Field(default_factory=ForgetSettings)
    lean: LeanSettings = Field(default_factory=LeanSettings)
    limits: LimitSettings = Field(default_factory=LimitSettings)
    server: ServerSettings = Field(default_factory=ServerSettings)
    ledger: LedgerSettings = Field(default_factory=LedgerSettings)
    traces: TraceSettings = Field(default_factory=TraceSettings)
    clients: dict[str, Profile] = Field(default_factory=dict)
    """Defines your own client profiles, by name (docs/clients.md)."""
    tenants: dict[TenantName, TenantSettings] = Field(default_factory=dict)
    """Defines users who have their own key, workspace and upstream, by name (docs/deployment.md)."""

    @model_validator(mode="after")
    def _keep_tenants_apart(self) -> Self:
        owners: dict[str, str] = {}
        for name, tenant in self.tenants.items():
            for key in tenant.key_hashes:
                if owners.setdefault(key, name) != name:
                    raise ValueError(f"the tenants {owners[key]} and {name} share a key; give each its own")
        if "default" in self.tenants:
            raise ValueError("the tenant name `default` stands for the top-level workspace; choose another")
        return self

    @model_validator(mode="after")
    def _keep_agents_apart(self) -> Self:
        if "default" in self.agents:
            raise ValueError("the agent name `default` stands for the top-level workspace; choose another")
        users = dict.fromkeys(self.agent_ids, "the top-level workspace")
        for name, agent in self.agents.items():
            for agent_id in agent.agent_ids or (name,):
                first = users.setdefault(agent_id, f"agents.{name}")
                if first != f"agents.{name}":
                    raise ValueError(f"the agent {agent_id} has two workspaces, {first} and agents.{name}; keep one")
        return self

    @model_validator(mode="after")
    def _keep_workspaces_apart(self) -> Self:
        """One agent's folder may hold another's, as OpenClaw's does, outside its memory/. A tenant's may not."""
        agents = {f"agents.{name}": agent.workspace for name, agent in self.agents.items()}
        agents["default"] = self.workspace
        named = {name: tenant.workspace for name, tenant in self.tenants.items()} | agents
        places = sorted((folder.resolve().parts, name) for name, folder in named.items() if folder)
        holders: list[tuple[tuple[str, ...], str]] = []
        for inner, second in places:
            holders = [(outer, first) for outer, first in holders if inner[: len(outer)] == outer]
            for outer, first in holders:
                is_read = inner == outer or inner[len(outer)].lower() == "memory"
                if is_read or first not in agents or second not in agents:
                    raise ValueError(f"the workspaces of {first} and {second} overlap; give each its own folder")
            holders.append((inner, second))
        return self
