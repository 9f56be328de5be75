"""Works out everything that `gateway setup` would write, and writes nothing."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies_environment, proxy_bypass

from platformdirs import user_config_path

from gateway.errors import GatewayError, SetupError
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.setup import probe, settings_file
from gateway.setup.agent import Agent, Wiring
from gateway.setup.agents import AGENTS
from gateway.setup.editing.changes import Applied, Change
from gateway.setup.editing.file import ConfigFile, read_config
from gateway.setup.editing.formats import YAML
from gateway.setup.receipt import EditedFile, Receipt, checksum, read_receipt, read_receipts, setup_folder
from gateway.setup.restore import keys_that_point_at, without_gateway
from gateway.setup.settings_file import Questions, Section

_LAST_PORT = 65535


@dataclass(frozen=True)
class Options:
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
class Plan:
    agent: Agent
    wiring: Wiring
    files: tuple[FilePlan, ...]
    sections: tuple[Section, ...]
    settings: Settings
    settings_file: ConfigFile
    receipt: Receipt
    earlier: Receipt | None


def config_path(name: str, given: Path | None, earlier: Receipt | None) -> Path:
    kind = AGENTS[name]
    path = given.absolute() if given else Path(earlier.config) if earlier else kind.config_path()
    if earlier and str(path) != earlier.config:
        raise SetupError(f"{kind.title} is set up with {earlier.config}. Run `gateway setup {name} --undo` first.")
    if not path.exists():
        raise SetupError(f"{kind.title} has no config at {path}. Run `{kind.first_run}`, or give --agent-config FILE.")
    return path


def make_plan(name: str, options: Options, questions: Questions | None = None) -> Plan:
    """Plans from the agent's files as they would be without an earlier setup, so a second run follows any edits.

    Without `questions`, whatever the agent's config leaves open gets the answer that shows nobody the notes.
    """
    kind, earlier = AGENTS[name], read_receipt(name)
    config = read_config(config_path(name, options.agent_config, earlier))
    present = {path: read_config(path) for path in kind.other_files(config)}
    present = {config.path: config} | present
    restored = {path: without_gateway(file, earlier) for path, file in present.items()}
    originals = {path: each.file for path, each in restored.items()}
    agent = kind.read(originals[config.path], originals)

    old_settings, current = _read_settings(name, options, earlier)
    workspace = options.workspace.absolute() if options.workspace else None
    if workspace and not workspace.is_dir():
        raise SetupError(f"The workspace {workspace} is not a folder. Check --workspace.")
    sections = settings_file.find_sections(agent.assistants(), current, workspace)
    port, notes = _choose_port(name, options.port, current, earlier, list(originals.values()))

    wiring = Wiring(probe.address_of(_on_port(current, port)), setup_folder(name), notes=notes)
    wiring.sections = {agent_id: section.name for section in sections for agent_id in section.ids}
    wiring.kept_entries = {entry for each in restored.values() for entry in each.in_use}
    wiring.kept_entries |= set(earlier.kept_entries if earlier else ())
    agent.wire(wiring)
    wiring.notes += _notes(sections, current.server.host)
    files = tuple(_file_plan(now, originals[path], wiring) for path, now in present.items())

    changes = []
    for section in sections:
        changes += settings_file.workspace_changes(section, current)
        changes += settings_file.owner_changes(section, current, earlier, questions, names_senders=kind.names_senders)
    if options.state:
        state = options.state if "://" in options.state else str(Path(options.state).absolute())
        changes.append(Change(("state",), state))
    changes += [Change(("server", "port"), port), *settings_file.provider_changes(old_settings, wiring, earlier)]
    gone = set(earlier.agents if earlier else ()) - {section.name for section in sections}
    settings = old_settings.without(("agents", entry) for entry in sorted(gone))
    settings = settings_file.changed_settings(name, settings, changes)

    is_ours = not old_settings.data or (earlier and earlier.settings_checksum == checksum(old_settings.data))
    receipt = Receipt(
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
    return Plan(agent, wiring, files, tuple(sections), settings_file.settings_in(settings), settings, receipt, earlier)


def _read_settings(name: str, options: Options, earlier: Receipt | None) -> tuple[ConfigFile, Settings]:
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


def _on_port(settings: Settings, port: int) -> Settings:
    return settings.model_copy(update={"server": settings.server.model_copy(update={"port": port})})


def _choose_port(
    name: str, wanted: int | None, current: Settings, earlier: Receipt | None, files: Sequence[ConfigFile]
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
        settings = _on_port(current, port)
        keys = [key for file in files for key in keys_that_point_at(probe.address_of(settings), file)]
        if port in claimed:
            reason = f"the gateway of {AGENTS[claimed[port]].title} has it"
        elif keys:
            reason = f"{keys[0]} already points at it"
        elif not probe.is_free(settings):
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


def _notes(sections: Iterable[Section], host: str) -> list[str]:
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


def _own_files(wiring: Wiring, earlier: Receipt | None, config: ConfigFile) -> tuple[str, ...]:
    """Returns the scripts and manifests that the agent needs. An earlier one stays while the config names it."""
    files = [str(path) for path in wiring.own_files]
    for file in earlier.own_files if earlier else ():
        if file not in files and config.mentions(file):
            files.append(file)
    return tuple(files)
