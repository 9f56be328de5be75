"""Works out everything that `gateway setup` would write, for the agent and for the gateway. It writes nothing."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit
from urllib.request import getproxies_environment, proxy_bypass

from platformdirs import user_config_path

from gateway.errors import GatewayError, SettingsError, SetupError
from gateway.settings import Settings
from gateway.settings.load import load_settings, read_document, settings_in
from gateway.settings.server import AgentSettings
from gateway.setup.agent import Agent, Assistant, Senders, Wiring, text_at
from gateway.setup.agents import AGENTS
from gateway.setup.editing import Applied, Change, ConfigFile, ListItem, at, read_config
from gateway.setup.formats import JSON5, YAML, block_lines
from gateway.setup.receipt import (
    EditedFile,
    SetupReceipt,
    checksum,
    keys_that_point_at,
    read_receipt,
    read_receipts,
    setup_folder,
    without_gateway,
)
from gateway.setup.service import Port
from gateway.state.locations import DEFAULT_TENANT

_TITLE = "# Written by `gateway setup {}`, which keeps your edits. Every setting is in docs/reference.md."

_LAST_PORT = 65535


@dataclass(frozen=True)
class WorkspaceEntry:
    """Describes the assistants that share one workspace: the top level, or an entry of `agents`."""

    name: str
    workspace: Path
    assistants: tuple[Assistant, ...]

    @property
    def path(self) -> tuple[str, ...]:
        return () if self.name == DEFAULT_TENANT else ("agents", self.name)

    @property
    def ids(self) -> list[str]:
        return [assistant.id for assistant in self.assistants if assistant.id]

    @property
    def senders(self) -> Senders:
        return sum((assistant.senders for assistant in self.assistants), Senders())

    def within(self, settings: Settings) -> Settings | AgentSettings:
        if self.name == DEFAULT_TENANT:
            return settings
        return settings.agents.get(self.name, AgentSettings())


class Questions(Protocol):
    """Asks the user what the agent's config leaves open."""

    def owners(self, section: WorkspaceEntry, candidates: Sequence[str]) -> list[str]:
        """Returns those of the candidates who own the workspace."""

    def share_with_all(self, section: WorkspaceEntry) -> bool:
        """Tells whether everyone who may write gets the notes, where requests do not name their sender."""


@dataclass(frozen=True)
class SetupFlags:
    """Holds the command's flags."""

    agent_config: Path | None = None
    config: Path | None = None
    workspace: Path | None = None
    state: str | None = None
    port: int | None = None


@dataclass(frozen=True)
class FilePlan:
    """Holds one of the agent's files as it is now, as it would be without the gateway, and as it will be."""

    now: ConfigFile
    original: ConfigFile
    wanted: ConfigFile
    changes: tuple[Applied, ...]


@dataclass(frozen=True)
class SetupPlan:
    agent: Agent
    wiring: Wiring
    files: tuple[FilePlan, ...]
    sections: tuple[WorkspaceEntry, ...]
    settings: Settings
    settings_file: ConfigFile
    receipt: SetupReceipt
    earlier: SetupReceipt | None

    @property
    def port(self) -> Port:
        return Port(self.settings.server.host, self.settings.server.port)


def _config_path(name: str, given: Path | None, earlier: SetupReceipt | None) -> Path:
    kind = AGENTS[name]
    path = Path(earlier.config) if earlier else kind.config_path()
    if given:
        path = given.absolute()
    if earlier and str(path) != earlier.config:
        raise SetupError(f"{kind.title} is set up with {earlier.config}. Run `gateway setup {name} --undo` first.")
    if not path.exists():
        raise SetupError(f"{kind.title} has no config at {path}. Run `{kind.first_run}`, or give --agent-config FILE.")
    return path


def make_plan(name: str, options: SetupFlags, questions: Questions | None = None) -> SetupPlan:
    """Plans from the agent's files as they would be without an earlier setup, so a second run follows any edits.

    Without `questions`, whatever the agent's config leaves open gets the answer that shows nobody the notes.
    """
    kind, earlier = AGENTS[name], read_receipt(name)
    config = read_config(_config_path(name, options.agent_config, earlier))
    present = {path: read_config(path) for path in kind.other_files(config)}
    present = {config.path: config} | present
    restored = {path: without_gateway(file, earlier) for path, file in present.items()}
    originals = {path: each.file for path, each in restored.items()}
    agent = kind(originals[config.path], originals)

    old_settings, current = _read_settings(name, options, earlier)
    workspace = options.workspace.absolute() if options.workspace else None
    if workspace and not workspace.is_dir():
        raise SetupError(f"The workspace {workspace} is not a folder. Check --workspace.")
    sections = _find_entries(agent.assistants(), current, workspace)
    port, notes = _choose_port(name, options.port, current, earlier, list(originals.values()))

    wiring = Wiring(Port(current.server.host, port).address, setup_folder(name), notes=notes)
    wiring.sections = {agent_id: section.name for section in sections for agent_id in section.ids}
    wiring.kept_entries = {entry for each in restored.values() for entry in each.in_use}
    wiring.kept_entries |= set(earlier.kept_entries if earlier else ())
    agent.wire(wiring)
    wiring.notes += _notes(sections, current.server.host)
    files = tuple(_file_plan(now, originals[path], wiring) for path, now in present.items())

    changes = []
    for section in sections:
        changes += _workspace_changes(section, current)
        changes += _owner_changes(section, current, earlier, questions, names_senders=kind.names_senders)
    if options.state:
        state = options.state if "://" in options.state else str(Path(options.state).absolute())
        changes.append(Change(("state",), state))
    changes += [Change(("server", "port"), port), *_provider_changes(old_settings, wiring, earlier)]
    gone = set(earlier.agents if earlier else ()) - {section.name for section in sections}
    settings = old_settings.without(("agents", entry) for entry in sorted(gone))
    settings = _changed_settings(name, settings, changes)

    is_ours = not old_settings.data or (earlier and earlier.settings_checksum == checksum(old_settings.data))
    receipt = SetupReceipt(
        agent=name,
        config=str(config.path),
        settings=str(settings.path),
        settings_checksum=checksum(settings.data) if is_ours else None,
        files=tuple(EditedFile(str(f.now.path), checksum(f.wanted.data), f.changes) for f in files if f.changes),
        own_files=_own_files(wiring, earlier, files[0].wanted),
        upstreams=wiring.upstreams,
        senders=tuple(sections[0].senders.owners),
        service_file=None,
        created=time.time(),
        address=wiring.address,
        agents={section.name: tuple(section.senders.owners) for section in sections[1:]},
        kept_entries=tuple(sorted(wiring.kept_entries)),
    )
    return SetupPlan(
        agent, wiring, files, tuple(sections), _settings_once_written(settings), settings, receipt, earlier
    )


def _read_settings(name: str, options: SetupFlags, earlier: SetupReceipt | None) -> tuple[ConfigFile, Settings]:
    """Returns the gateway's settings file as it is now, and what it holds."""
    if options.config:
        path = options.config.absolute()
    elif earlier:
        path = Path(earlier.settings)
    else:
        path = user_config_path("context-gateway") / f"{name}.yaml"
    file = replace(read_config(path), form=YAML)
    settings = load_settings(path) if file.data else Settings()
    if settings.server.access_key_env or settings.tenants:
        raise SetupError(f"{path} asks clients for a gateway key, which setup cannot give to an agent.")
    return file, settings


def _choose_port(
    name: str, wanted: int | None, current: Settings, earlier: SetupReceipt | None, files: Sequence[ConfigFile]
) -> tuple[int, list[str]]:
    """Returns the gateway's port, and a note on each one that was passed over. A port that it already has stays."""
    own = urlsplit(earlier.address).port if earlier else None
    if "port" in current.server.model_fields_set:
        own = current.server.port
    if own and wanted in (None, own):
        return own, []

    notes: list[str] = []
    claimed = _claimed_ports(name)
    for port in range(wanted or current.server.port, _LAST_PORT + 1):
        place = Port(current.server.host, port)
        keys = [key for file in files for key in keys_that_point_at(place.address, file)]
        if port in claimed:
            reason = f"the gateway of {AGENTS[claimed[port]].title} has it"
        elif keys:
            reason = f"{keys[0]} already points at it"
        elif not place.is_free():
            reason = "another program is using it"
        else:
            return port, notes
        notes.append(f"Port {port} is passed over, because {reason}.")
    raise SetupError(f"No port is free on {current.server.host}. Check server.host, or give a lower --port.")


def _claimed_ports(name: str) -> dict[int, str]:
    """Returns the ports of the other agents' gateways, which may not be running now."""
    claimed = {}
    for receipt in read_receipts():
        if receipt.agent != name:
            with suppress(GatewayError):
                claimed[load_settings(Path(receipt.settings)).server.port] = receipt.agent
    return claimed


def _notes(sections: Iterable[WorkspaceEntry], host: str) -> list[str]:
    notes = []
    if getproxies_environment().keys() & {"http", "all"} and not proxy_bypass(host):
        remedy = f"Add {host} to NO_PROXY wherever the agent runs."
        notes.append(f"This shell's proxy would also get the agent's requests to the gateway. {remedy}")
    for section in sections:
        if not section.workspace.is_dir():
            notes.append(
                f"The workspace {section.workspace} does not exist yet. Once it does, run setup again to add it."
            )
    return notes


def _file_plan(now: ConfigFile, original: ConfigFile, wiring: Wiring) -> FilePlan:
    wanted, changes = original.changed(wiring.changes.get(now.path, ()))
    # The agent may have saved the file again in its own layout, which is no reason to write it.
    if wanted.data == now.data or wanted.values == now.values:
        wanted = now
    return FilePlan(now, original, wanted, changes)


def _own_files(wiring: Wiring, earlier: SetupReceipt | None, config: ConfigFile) -> tuple[str, ...]:
    """Returns the scripts and manifests that the agent needs. An earlier one stays while the config names it."""
    files = [str(path) for path in wiring.own_files]
    for file in earlier.own_files if earlier else ():
        if file not in files and config.mentions(file):
            files.append(file)
    return tuple(files)


def _find_entries(assistants: Sequence[Assistant], current: Settings, workspace: Path | None) -> list[WorkspaceEntry]:
    """Gives each folder a section, with the top level first. `workspace` is the flag, for the first assistant."""
    groups: dict[Path, tuple[Assistant, ...]] = {}
    for assistant in assistants:
        folder = assistant.workspace.resolve()
        groups[folder] = (*groups.get(folder, ()), assistant)

    main_folder = workspace or current.workspace or assistants[0].workspace
    main = groups.pop(main_folder.resolve(), ())
    if not main:
        # The user chose the folder. It stays with the assistant that had it, and is never passed on to another.
        for folder, group in groups.items():
            if workspace or not current.agent_ids or group[0].id in current.agent_ids:
                main = groups.pop(folder)
                break
    sections = [WorkspaceEntry(DEFAULT_TENANT, main_folder, main)]
    for group in groups.values():
        sections.append(WorkspaceEntry(_entry_name(group[0].id, current), group[0].workspace, group))
    return sections


def _entry_name(agent_id: str, current: Settings) -> str:
    for name, entry in current.agents.items():
        if name == agent_id or entry.agent_ids == (agent_id,):
            return name
    return f"{agent_id}-agent" if agent_id == DEFAULT_TENANT else agent_id


def _workspace_changes(section: WorkspaceEntry, current: Settings) -> list[Change]:
    changes, now = [], section.within(current)
    if section.workspace.is_dir():
        if section.workspace != now.workspace:
            changes.append(Change((*section.path, "workspace"), str(section.workspace)))
    elif section.path:
        changes.append(Change((*section.path, "workspace"), None))
    is_implied = section.ids == [section.name] and bool(section.path) and not now.agent_ids
    if section.ids and not is_implied:
        changes.append(Change((*section.path, "agent_ids"), section.ids))
    return changes


def _owner_changes(
    section: WorkspaceEntry,
    current: Settings,
    earlier: SetupReceipt | None,
    questions: Questions | None,
    *,
    names_senders: bool,
) -> list[Change]:
    """Returns the changes to who gets a workspace's notes. Whatever the user has decided stays."""
    senders, now = section.senders, section.within(current)
    offered = earlier.owners_offered(section.name) if earlier else ()
    # Someone who took a few of setup's owners out has vouched for the rest.
    was_reviewed = not set(offered) <= set(now.owner)
    still_valid = senders.owners + senders.allowed if was_reviewed else senders.owners
    owners = [owner for owner in now.owner if owner not in offered or owner in still_valid]
    owners += [owner for owner in senders.owners if owner not in offered and owner not in owners]

    changes = []
    if names_senders:
        candidates = [sender for sender in senders.allowed if sender not in owners]
        is_new = not earlier or not set(now.owner) <= set(owners)
        if questions and candidates and (is_new or not owners):
            owners += questions.owners(section, candidates)
    elif senders.are_several and "unnamed_sender" not in now.model_fields_set:
        is_shared = questions is not None and questions.share_with_all(section)
        changes.append(Change((*section.path, "unnamed_sender"), "owner" if is_shared else "guest"))
    if owners != list(now.owner) or "owner" not in now.model_fields_set:
        changes.append(Change((*section.path, "owner"), owners))
    return changes


def _provider_changes(old: ConfigFile, wiring: Wiring, earlier: SetupReceipt | None) -> list[Change]:
    """Returns the changes that add the agent's providers. A URL that the user has edited stays."""
    changes = []
    for prefix, url in wiring.upstreams.items():
        place = ("upstream", "providers", ListItem({"name": prefix}))
        if not (old.data and at(old.values, *place)):
            changes.append(Change(place, {"name": prefix, "url": url}))
        elif not (earlier and earlier.upstreams.get(prefix) == url and text_at(old.values, *place, "url")):
            changes.append(Change((*place, "url"), url))
    return changes


def _changed_settings(agent: str, old: ConfigFile, changes: Sequence[Change]) -> ConfigFile:
    """Returns the settings file with the changes made, or a new one that holds only them."""
    if old.data:
        return old.changed(changes)[0]
    values = replace(old, data=b"{}", form=JSON5).changed(changes)[0].values
    return replace(old, data="\n".join([_TITLE.format(agent), *block_lines(values), ""]).encode())


def _settings_once_written(file: ConfigFile) -> Settings:
    try:
        return settings_in(read_document(file.path, file.data), {})
    except SettingsError as error:
        raise SetupError(f"{error}\nNothing was changed.") from None
