"""Finds the agents that one OpenClaw runs: their workspaces, their own model lists, and who may write to each."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gateway.setup.agent import Assistant, expanded_path, list_at, mapping_at, path_from, read_json, text_at
from gateway.setup.agents.openclaw import key_reader
from gateway.setup.agents.openclaw.catalog import FACTS
from gateway.setup.editing.changes import Item, Step, at
from gateway.setup.editing.file import ConfigFile
from gateway.setup.senders import AllowList, Senders, allow_list

_MAIN = "main"
_DEFAULT_ACCOUNT = "default"


def state_folder() -> Path:
    profile = os.environ.get("OPENCLAW_PROFILE", "").strip()
    name = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
    return path_from("OPENCLAW_STATE_DIR", path_from("OPENCLAW_HOME", Path.home()) / name)


def _canonical_id(typed: str) -> str:
    """Returns an agent's id as OpenClaw writes it in prompts and folder names."""
    typed = typed.strip().lower()
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", typed):
        return typed
    return re.sub(r"[^a-z0-9_-]+", "-", typed).strip("-")[:64] or _MAIN


@dataclass(frozen=True)
class Entry:
    """Holds one agent's settings, and their place in the config."""

    id: str
    path: tuple[Step, ...]
    settings: dict[str, Any]


class Roster:
    def __init__(self, config: ConfigFile, variables: Mapping[str, Any]) -> None:
        self._config, self._variables = config.values, variables
        self.state = config.path.parent if (config.path.parent / "agents").is_dir() else state_folder()
        self.database = self.state / "state/openclaw.sqlite"
        self.entries = self._read_entries()

    def _read_entries(self) -> list[Entry]:
        """Returns the configured agents. Versions before 2026.9 keep them in a list. Of two with one id, one counts."""
        found: dict[str, Entry] = {}
        for name in mapping_at(self._config, "agents", "entries"):
            path: tuple[Step, ...] = ("agents", "entries", name)
            found.setdefault(_canonical_id(name), Entry(_canonical_id(name), path, mapping_at(self._config, *path)))
        for settings in list_at(self._config, "agents", "list"):
            if name := text_at(settings, "id"):
                path = ("agents", "list", Item({"id": settings["id"]}))
                found.setdefault(_canonical_id(name), Entry(_canonical_id(name), path, settings))
        return list(found.values())

    def model_lists(self) -> list[Path]:
        """Returns each agent's models.json, in which OpenClaw keeps its own copy of the providers."""
        files = sorted(self.state.glob("agents/*/agent/models.json"))
        for entry in self.entries:
            if folder := text_at(entry.settings, "agentDir"):
                files.append(expanded_path(folder, self._variables, "agentDir") / "models.json")
        return list({file.resolve(): file for file in files if file.is_file()}.values())

    def assistants(self) -> list[Assistant]:
        """Returns the agents, with the default one first, and then the one named main."""
        entries = self.entries or [Entry(_MAIN, (), {})]
        default = self._default(entries)
        # Where no agent has the shared workspace, the config may still say which one leads.
        leader = _canonical_id(text_at(self._config, "agents", "defaults", "systemAgent", "agentId"))
        default_id = default.id if default else leader
        assistants = []
        for entry in entries:
            workspace = self._workspace(entry, is_default=entry is default)
            senders = self._senders(entry.id, is_default=entry.id == default_id)
            assistants.append(Assistant(entry.id, workspace, workspace, senders))
        return sorted(assistants, key=lambda each: (each.id != default_id, each.id != _MAIN))

    def _default(self, entries: list[Entry]) -> Entry | None:
        """Returns the agent that has the shared workspace."""
        if len(entries) == 1:
            return entries[0]
        if text_at(self._config, "agents", "ownership") == "explicit":
            return None
        for entry in entries:
            if entry.settings.get("default") is True:
                return entry
        if list_at(self._config, "agents", "list"):
            return entries[0]
        return next((entry for entry in entries if entry.id == _MAIN), None)

    def _workspace(self, entry: Entry, *, is_default: bool) -> Path:
        if own := text_at(entry.settings, "workspace"):
            return expanded_path(own, self._variables)
        shared = text_at(self._config, "agents", "defaults", "workspace")
        root = path_from("OPENCLAW_WORKSPACE_DIR", self.state / "workspace")
        if shared:
            root = expanded_path(shared, self._variables)
        if is_default:
            return root
        # Newer versions put an agent's folder inside the shared one, and older ones beside it.
        beside = self.state / f"workspace-{entry.id}"
        if shared and ((root / entry.id).is_dir() or not beside.is_dir()):
            return root / entry.id
        return beside

    def _senders(self, agent_id: str, *, is_default: bool) -> Senders:
        lists = []
        for name in mapping_at(self._config, "channels"):
            channel = mapping_at(self._config, "channels", name)
            if channel.get("enabled") is False:
                continue
            accounts = mapping_at(channel, "accounts")
            reaching = [
                account
                for account in dict.fromkeys((_DEFAULT_ACCOUNT, *accounts))
                if self._reaches(name, account, agent_id, is_default=is_default)
            ]
            if reaching:
                lists.append(self._allow_list(name, self._paired(name)))
                for holder in (channel, *(mapping_at(accounts, account) for account in reaching)):
                    lists.append(self._allow_list(name, self._allowed(name, holder)))
        declared = self._allow_list("", list_at(self._config, "commands", "ownerAllowFrom"))
        return Senders(tuple(lists), declared.senders)

    def _reaches(self, channel: str, account: str, agent_id: str, *, is_default: bool) -> bool:
        """Tells whether any message to a channel's account can go to the agent. The default gets the unclaimed."""
        is_claimed = False
        for binding in list_at(self._config, "bindings"):
            match = mapping_at(binding, "match")
            accounts = ("*", account) if match.get("accountId") else (None, "")
            if match.get("channel") != channel or match.get("accountId") not in accounts:
                continue
            if _canonical_id(text_at(binding, "agentId")) == agent_id:
                return True
            covers_account = match.get("accountId") or account == _DEFAULT_ACCOUNT
            if covers_account and match.keys() <= {"channel", "accountId"}:
                is_claimed = True
        return is_default and not is_claimed

    def _allowed(self, channel: str, holder: dict[str, Any]) -> Iterator[Any]:
        if "open" in (holder.get("dmPolicy"), at(holder, "dm", "policy")) or "$include" in holder:
            yield "*"
        for entry in (*list_at(holder, "allowFrom"), *list_at(holder, "dm", "allowFrom")):
            if isinstance(entry, str) and entry.startswith("accessGroup:"):
                members = mapping_at(self._config, "accessGroups", entry.partition(":")[2], "members")
                # A group with no list of members is a server's or a role's, and may hold anyone.
                yield from list_at(members, channel) + list_at(members, "*") if members else ["*"]
            else:
                yield entry

    def _paired(self, channel: str) -> list[Any]:
        """Returns the senders whom `openclaw pairing approve` let in. Older versions keep them in files."""
        rows = key_reader.query(self.database, "SELECT channel_key, entry FROM channel_pairing_allow_entries")
        senders = [entry for key, entry in rows if key == channel]
        for file in sorted(self.state.glob("credentials/*-allowFrom.json")):
            if file.name.startswith(f"{channel}-"):
                senders += list_at(read_json(file), "allowFrom")
        return senders

    def _allow_list(self, channel: str, entries: Any) -> AllowList:
        """Reads an allow list, and takes prefixes such as `telegram:` off its ids."""
        found = allow_list(channel, entries, self._variables)
        prefixes = "|".join(map(re.escape, (*mapping_at(self._config, "channels"), *FACTS["sender_prefixes"])))
        senders = (re.sub(rf"(?i)\A(?:(?:{prefixes}):)+", "", sender) for sender in found.senders)
        return replace(found, senders=tuple(filter(None, senders)))
