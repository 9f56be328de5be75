"""Works out the gateway's settings for an agent: a workspace and owners for each assistant, and the providers."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from gateway.errors import SettingsError, SetupError
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.settings.server import AgentSettings
from gateway.setup.agent import Assistant, Wiring, text_at
from gateway.setup.editing.changes import Change, Item, at
from gateway.setup.editing.file import ConfigFile
from gateway.setup.editing.formats import JSON5
from gateway.setup.editing.tree import block_lines
from gateway.setup.receipt import Receipt
from gateway.setup.senders import Senders
from gateway.state.locations import DEFAULT_TENANT

_TITLE = "# Written by `gateway setup {}`, which keeps your edits. Every setting is in docs/reference.md."


@dataclass(frozen=True)
class Section:
    """Describes the settings of the assistants that share one workspace: the top level, or an entry of `agents`."""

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

    def owners(self, section: Section, candidates: Sequence[str]) -> list[str]:
        """Returns those of the candidates who own the workspace."""

    def share_with_all(self, section: Section) -> bool:
        """Tells whether everyone who may write gets the notes, where requests do not name their sender."""


def find_sections(assistants: Sequence[Assistant], current: Settings, workspace: Path | None) -> list[Section]:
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
    sections = [Section(DEFAULT_TENANT, main_folder, main)]
    for group in groups.values():
        sections.append(Section(_entry_name(group[0].id, current), group[0].workspace, group))
    return sections


def _entry_name(agent_id: str, current: Settings) -> str:
    for name, entry in current.agents.items():
        if name == agent_id or entry.agent_ids == (agent_id,):
            return name
    return f"{agent_id}-agent" if agent_id == DEFAULT_TENANT else agent_id


def workspace_changes(section: Section, current: Settings) -> list[Change]:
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


def owner_changes(
    section: Section, current: Settings, earlier: Receipt | None, questions: Questions | None, *, names_senders: bool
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


def provider_changes(old: ConfigFile, wiring: Wiring, earlier: Receipt | None) -> list[Change]:
    """Returns the changes that add the agent's providers. A URL that the user has edited stays."""
    changes = []
    for prefix, url in wiring.upstreams.items():
        place = ("upstream", "providers", Item({"name": prefix}))
        if not (old.data and at(old.values, *place)):
            changes.append(Change(place, {"name": prefix, "url": url}))
        elif not (earlier and earlier.upstreams.get(prefix) == url and text_at(old.values, *place, "url")):
            changes.append(Change((*place, "url"), url))
    return changes


def changed_settings(agent: str, old: ConfigFile, changes: Sequence[Change]) -> ConfigFile:
    """Returns the settings file with the changes made, or a new one that holds only them."""
    if old.data:
        return old.changed(changes)[0]
    values = replace(old, data=b"{}", form=JSON5).changed(changes)[0].values
    return replace(old, data="\n".join([_TITLE.format(agent), *block_lines(values), ""]).encode())


def settings_in(file: ConfigFile) -> Settings:
    """Returns the settings that a file will hold once it is written."""
    with tempfile.TemporaryDirectory() as folder:
        (draft := Path(folder, file.path.name)).write_bytes(file.data)
        try:
            settings = load_settings(draft)
        except SettingsError as error:
            raise SetupError(f"{str(error).replace(str(draft), str(file.path))}\nNothing was changed.") from None
    # A relative path starts at the real file's folder, not the draft's.
    moved: dict[str, object] = {}
    if settings.workspace and settings.workspace.is_relative_to(folder):
        moved["workspace"] = file.path.parent / settings.workspace.relative_to(folder)
    if settings.state and Path(settings.state).is_relative_to(folder):
        moved["state"] = str(file.path.parent / Path(settings.state).relative_to(folder))
    return settings.model_copy(update=moved)
