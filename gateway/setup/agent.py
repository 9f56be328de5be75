"""Defines what setup needs to know about any agent: its assistants, their owners, and the routes of its providers."""

import json
import os
import re
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlsplit

from gateway.errors import SetupError
from gateway.network import is_loopback
from gateway.settings.server import AGENT_PREFIX, PROVIDER_PREFIX
from gateway.setup.editing import Change, ConfigFile, Step, at

VARIABLE = re.compile(r"\$\{(\w+)\}")

OAUTH = "it uses an OAuth or subscription login"
SIGNED = "its requests are signed for the provider's own address"
OWN_PROXY = "it has proxy or TLS settings of its own, which the gateway would not use"
UNKNOWN_URL = "its base URL is not known here; write it into the agent's config, and run setup again"
IS_TWIN = "it is the direct fallback that an earlier setup added"

TWIN_SUFFIX = "-direct"
"""Ends the name of a provider's twin: a second entry, which reaches it directly when the gateway is down."""

_MAX_PREFIX = 50
_COMMAND_SECONDS = 120


@dataclass(frozen=True)
class AllowList:
    """Holds one list of the people who may write on a channel. A channel can have several."""

    channel: str
    senders: tuple[str, ...] = ()
    is_open: bool = False
    """Is true if it also lets in people whom it does not name."""


def allow_list(channel: str, entries: Iterable[Any], variables: Mapping[str, Any]) -> AllowList:
    """Reads an allow list. A wildcard, or a variable that is not set here, may stand for anyone."""
    senders, is_open = [], False
    for entry in entries:
        filled = VARIABLE.sub(lambda found: str(variables.get(found[1]) or "*"), str(entry)).strip()
        if "*" in filled or not isinstance(entry, str | int):
            is_open = True
        elif filled:
            senders.append(filled)
    return AllowList(channel, tuple(senders), is_open)


@dataclass(frozen=True)
class Senders:
    lists: tuple[AllowList, ...] = ()
    declared_owners: tuple[str, ...] = ()
    """Holds the people whom the agent's own owner setting names."""

    def __add__(self, other: "Senders") -> "Senders":
        return Senders(self.lists + other.lists, self.declared_owners + other.declared_owners)

    @property
    def allowed(self) -> list[str]:
        return list(dict.fromkeys(sender for each in self.lists for sender in each.senders))

    @property
    def owners(self) -> list[str]:
        """Returns the declared owners. If there are none, it returns each channel's only allowed sender."""
        owners = list(self.declared_owners)
        if not owners:
            for each in self.lists:
                if not self._is_shared(each.channel):
                    owners += each.senders
        return list(dict.fromkeys(owners))

    @property
    def are_several(self) -> bool:
        """Tells whether more than one person may write on some channel."""
        return any(self._is_shared(each.channel) for each in self.lists)

    def _is_shared(self, channel: str) -> bool:
        lists = [each for each in self.lists if each.channel == channel]
        people = {sender for each in lists for sender in each.senders}
        return len(people) > 1 or any(each.is_open for each in lists)


class LeftDirectError(Exception):
    """Gives the reason why a provider cannot pass through the gateway safely."""


def check_provider_name(name: str, facts: Mapping[str, Any]) -> None:
    """Raises `LeftDirectError` for a provider that the agent's entry in data/agents.yaml lists as staying direct."""
    if name in facts["oauth"]:
        raise LeftDirectError(OAUTH)
    if name in facts["signed"]:
        raise LeftDirectError(SIGNED)
    if reason := text_at(facts, "direct", name):
        raise LeftDirectError(reason)


def check_api(api: str, facts: Mapping[str, Any]) -> None:
    if api not in facts["apis"]:
        raise LeftDirectError(f"the gateway does not speak its API ({api})")


@dataclass
class Wiring:
    """Collects the change that routes one agent through the gateway."""

    address: str
    """Gives the gateway's URL, with no path."""
    folder: Path
    """Names the private folder for any script that the agent's config refers to."""
    sections: dict[str, str] = field(default_factory=dict)
    """Maps each assistant's id to the name that its workspace has in the gateway's settings."""
    kept_entries: set[str] = field(default_factory=set)
    """Names the entries that an earlier setup added, and that the user has since made their own."""
    assistant: str = ""
    """Gives the id of the assistant whose URLs these are, if each has a config of its own."""
    prefixes: dict[tuple[str, str], str] = field(default_factory=dict)
    """Maps a provider and its origin to the name of their prefix."""
    upstreams: dict[str, str] = field(default_factory=dict)
    """Maps each prefix's name to the origin that it leads to."""
    routed: dict[str, str] = field(default_factory=dict)
    """Maps the agent's name for each routed provider to its base URL."""
    addresses: dict[str, str] = field(default_factory=dict)
    """Maps the same names to the base URLs at the gateway."""
    direct: dict[str, str] = field(default_factory=dict)
    """Maps the name of each provider that is left direct to the reason."""
    fallbacks: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changes: dict[Path, list[Change]] = field(default_factory=dict)
    own_files: dict[Path, str] = field(default_factory=dict)
    """Holds the text of each script or manifest that the agent will read."""

    def of_assistant(self, agent_id: str) -> "Wiring":
        """Returns a view of this wiring whose URLs lead to one assistant's workspace."""
        return replace(self, assistant=agent_id)

    def label(self, name: str) -> str:
        return f"{name} for {self.assistant}" if self.assistant else name

    def route(self, provider: str, url: str, prefix: str = "") -> str:
        """Gives a provider's base URL a prefix, and returns the URL that the agent must use instead.

        Only the origin is swapped. The path stays, since agents read meaning into it, such as /anthropic.
        """
        origin, path = split_url(url)
        if re.fullmatch(f"https?://{local_address(self.address)}", origin):
            raise LeftDirectError("it already points at this gateway's port; give another --port")
        key = (prefix or provider, origin)
        if key not in self.prefixes:
            base = prefix or "-".join(re.findall(r"[a-z0-9_]+", provider.lower()))[:_MAX_PREFIX] or "provider"
            name, number = base, 1
            while name in self.upstreams:
                number += 1
                name = f"{base}-{number}"
            self.prefixes[key], self.upstreams[name] = name, origin
        workspace = AGENT_PREFIX + self.sections[self.assistant] if self.assistant else ""
        address = f"{self.address}{workspace}{PROVIDER_PREFIX}{self.prefixes[key]}{path}"
        self.routed.setdefault(self.label(provider), url)
        self.addresses.setdefault(self.label(provider), address)
        return address

    def set(
        self, file: ConfigFile, path: Iterable[Step], value: Any, *, first: bool = False, owned: bool = False
    ) -> None:
        self.changes.setdefault(file.path, []).append(Change(tuple(path), value, first, owned))

    @contextmanager
    def routing(self, provider: str) -> Iterator[None]:
        """Ends the block at a `LeftDirectError`, and records why the provider stays direct."""
        try:
            yield
        except LeftDirectError as reason:
            self.direct[self.label(provider)] = str(reason)

    @contextmanager
    def adding_fallback(self) -> Iterator[None]:
        """Ends the block at a `LeftDirectError`, and notes why there is no fallback."""
        try:
            yield
        except LeftDirectError as reason:
            self.no_fallback(str(reason))

    def no_fallback(self, reason: str) -> None:
        self.notes.append(f"There is no {self.label('direct fallback')}, to use when the gateway is down: {reason}.")


def local_address(address: str) -> str:
    """Returns a pattern for an address's host and port, under any name that this machine has for itself."""
    host, _, port = address.removeprefix("http://").rpartition(":")
    return rf"(?:{re.escape(host)}|(?i:localhost)|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):{re.escape(port)}(?!\d)"


def host_of(url: str) -> str:
    return urlsplit(split_url(url)[0]).hostname or ""


def same_url(one: str, other: str) -> bool:
    return one.rstrip("/") == other.rstrip("/")


def split_url(url: str) -> tuple[str, str]:
    """Returns a base URL's origin and path, or raises `LeftDirectError` if the gateway cannot stand in for it."""
    if not url:
        raise LeftDirectError(UNKNOWN_URL)
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or "$" in parts.netloc:
        is_variable = "${" in url
        raise LeftDirectError("a variable chooses its host" if is_variable else "its base URL is not a valid HTTP URL")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise LeftDirectError("its base URL has a password or a query, which may be a key")
    if is_loopback(parts.hostname or "") and parts.path.startswith((PROVIDER_PREFIX, AGENT_PREFIX)):
        raise LeftDirectError("it already points at a gateway")
    return f"{parts.scheme}://{parts.netloc}", parts.path


@dataclass(frozen=True)
class Assistant:
    """Describes one of the several that an agent may run: an agent of OpenClaw, or a profile of Hermes."""

    id: str
    """Gives the id by which its requests name it. It is empty if they never do."""
    workspace: Path
    memory_folder: Path
    """Names the folder that holds MEMORY.md."""
    senders: Senders


class Agent(ABC):
    """Reads one agent's config. It is made from the files as they would be without the gateway."""

    title: ClassVar[str]
    first_run: ClassVar[str]
    """Gives the command that creates the agent's config."""
    restart: ClassVar[str]
    names_senders: ClassVar[bool] = False
    """Is true if each request names its sender, so that the gateway can tell an owner from a guest."""

    @abstractmethod
    def __init__(self, config: ConfigFile, files: Mapping[Path, ConfigFile]) -> None: ...

    @staticmethod
    @abstractmethod
    def config_path() -> Path: ...

    @staticmethod
    def other_files(config: ConfigFile) -> Iterable[Path]:
        """Returns the files besides the config that may hold a provider's URL."""
        return ()

    @staticmethod
    def refused_settings(config: Path) -> set[str]:
        """Asks the installed agent which settings it would not start with. There are none if it cannot be asked."""
        return set()

    @abstractmethod
    def assistants(self) -> list[Assistant]:
        """Returns at least one, with the main one first."""

    @abstractmethod
    def wire(self, wiring: Wiring) -> None:
        """Adds the changes that route each provider through the gateway, or the reason why one stays direct."""

    @abstractmethod
    def conversation_files(self) -> Iterable[Path]:
        """Returns the files that the agent writes when it has a conversation."""


def path_from(variable: str, default: Path) -> Path:
    value = os.environ.get(variable, "").strip()
    return Path(os.path.expanduser(value)).absolute() if value else default  # noqa: PTH111 - ~nobody must not raise


def expanded_path(typed: str, variables: Mapping[str, Any], key: str = "workspace") -> Path:
    """Returns a path from an agent's config with `~` and `${NAME}` filled in. A relative one starts at home."""
    filled = VARIABLE.sub(lambda found: str(variables.get(found[1]) or found[0]), typed)
    try:
        path = Path.home() / os.path.expanduser(filled)  # noqa: PTH111
        path.resolve().is_dir()
    except (OSError, ValueError, RuntimeError):
        raise SetupError(f"The agent's config has a {key} that cannot be a folder. Nothing was changed.") from None
    return path


def text_at(values: Any, *path: Step) -> str:
    found = at(values, *path)
    return found.strip() if isinstance(found, str) else ""


def mapping_at(values: Any, *path: Step) -> dict[str, Any]:
    found = at(values, *path)
    return {key: item for key, item in found.items() if isinstance(key, str)} if isinstance(found, dict) else {}


def list_at(values: Any, *path: Step) -> list[Any]:
    found = at(values, *path)
    return found if isinstance(found, list) else []


def run_program(*command: str, **variables: str) -> subprocess.CompletedProcess[str]:
    """Runs another program with no input. One that cannot be run, or does not end, counts as having failed."""
    try:
        return subprocess.run(
            command,
            env=os.environ | {"NO_COLOR": "1"} | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_COMMAND_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))


def read_json(path: Path) -> Any:
    """Returns what one of the agent's own records holds, or None if it is missing or broken."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
