"""Reads what an installed OpenClaw has: its catalog of providers, its agents, and who may write to each."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from gateway.resources import load_data
from gateway.setup.agent import (
    AllowList,
    Assistant,
    Senders,
    allow_list,
    expanded_path,
    list_at,
    mapping_at,
    path_from,
    read_json,
    text_at,
)
from gateway.setup.agents.openclaw import key_reader
from gateway.setup.editing import ConfigFile, ListItem, Step, at

FACTS = load_data("agents")["openclaw"]
_MANIFEST = "openclaw.plugin.json"
_SCRIPT_CHARACTERS = 20_000
_WORD = re.compile(r'"([^"\n]*)"|([^\s"]+)')
_SCRIPT_FOLDER = re.compile(r"\A(?:\$basedir|%~?dp0%?)/")

_MAIN = "main"
_DEFAULT_ACCOUNT = "default"


def read_catalog(state: Path) -> dict[str, dict[str, Any]]:
    """Returns each built-in provider. The installed plugins' own manifests win over the gateway's short list."""
    catalog = {name: dict(entry) for name, entry in FACTS["providers"].items()}
    for manifest in _manifests(state):
        providers = mapping_at(read_json(manifest), "modelCatalog", "providers")
        for name in providers:
            catalog.setdefault(name, {}).update(mapping_at(providers, name))
    return catalog


def _bundled_plugins() -> Path | None:
    """Returns the folder of the installed OpenClaw's own plugins.

    The program on PATH is a link into the package, or else a script that names it, as pnpm and Windows have.
    """
    found = shutil.which("openclaw")
    if not found:
        return None
    program = Path(found).resolve()
    candidates = [program]
    with suppress(OSError), program.open(encoding="utf-8", errors="replace") as script:
        for quoted, bare in _WORD.findall(script.read(_SCRIPT_CHARACTERS)):
            word = (quoted or bare).replace("\\", "/").replace("$HOME", str(Path.home()))
            if "/openclaw" in word and "\0" not in word:
                candidates.append(program.parent / _SCRIPT_FOLDER.sub("", word))
    for candidate in candidates:
        with suppress(OSError):
            for folder in candidate.resolve().parents[:2]:
                if (folder / "dist/extensions").is_dir():
                    return folder / "dist/extensions"
    return None


def _manifests(state: Path) -> Iterator[Path]:
    if bundled := _bundled_plugins():
        yield from sorted(bundled.glob(f"*/{_MANIFEST}"))
    for place in ("extensions/*", "npm/node_modules/@openclaw/*", "npm/projects/*/node_modules/@openclaw/*"):
        yield from sorted(state.glob(f"{place}/{_MANIFEST}"))


def known_model(catalog: dict[str, dict[str, Any]], provider: str, model: str) -> dict[str, Any]:
    """Returns what is known of a model that the config does not list, or nothing."""
    if found := mapping_at(catalog, provider, "models", ListItem({"id": model})):
        return found
    # OpenClaw looks OpenRouter's models up online, and Claude needs an entry there to keep its cache markers.
    if provider == "openrouter" and model.lower().startswith("anthropic/claude"):
        own = mapping_at(catalog, "anthropic", "models", ListItem({"id": model.partition("/")[2].replace(".", "-")}))
        return dict(FACTS["any_claude"]) | {key: value for key, value in own.items() if key != "compat"}
    return {}


def plugin_files(state: Path, endpoint_class: str, address: str) -> dict[Path, str]:
    """Returns a plugin with no code, whose manifest tells OpenClaw which provider stands behind a URL."""
    folder, name = state / "extensions/context-gateway", "context-gateway"
    manifest = {
        "id": name,
        "description": "Written by `gateway setup`, and removed by `gateway setup --undo`.",
        "activation": {"onStartup": False},
        "configSchema": {"type": "object", "additionalProperties": False},
        "providerEndpoints": [{"endpointClass": endpoint_class, "baseUrls": [address]}],
    }
    return {
        folder / _MANIFEST: json.dumps(manifest, indent=2) + "\n",
        folder / "index.mjs": f"export default {{ id: {json.dumps(name)}, register() {{}} }};\n",
    }


def host_quirks(provider: str, url: str, api: str, model: str) -> dict[str, Any]:
    """Returns the `compat` flags that OpenClaw infers from a host, and so would lose behind the gateway's address."""
    host = urlsplit(url).hostname or ""
    flags: dict[str, Any] = {}
    for rule in FACTS["quirks"]:
        applies = rule["api"] == api and _matches(host, rule["hosts"]) and _matches(model, rule.get("models", ["*"]))
        is_exempt = _matches(host, rule.get("except_hosts", ())) or _matches(provider, rule.get("except_providers", ()))
        if applies and not is_exempt:
            flags |= rule["compat"]
    return flags


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern) for pattern in patterns)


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
class AgentEntry:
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

    def _read_entries(self) -> list[AgentEntry]:
        """Returns the configured agents. Versions before 2026.9 keep them in a list. Of two with one id, one counts."""
        found: dict[str, AgentEntry] = {}
        for name in mapping_at(self._config, "agents", "entries"):
            path: tuple[Step, ...] = ("agents", "entries", name)
            found.setdefault(
                _canonical_id(name), AgentEntry(_canonical_id(name), path, mapping_at(self._config, *path))
            )
        for settings in list_at(self._config, "agents", "list"):
            if name := text_at(settings, "id"):
                path = ("agents", "list", ListItem({"id": settings["id"]}))
                found.setdefault(_canonical_id(name), AgentEntry(_canonical_id(name), path, settings))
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
        entries = self.entries or [AgentEntry(_MAIN, (), {})]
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

    def _default(self, entries: list[AgentEntry]) -> AgentEntry | None:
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

    def _workspace(self, entry: AgentEntry, *, is_default: bool) -> Path:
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
