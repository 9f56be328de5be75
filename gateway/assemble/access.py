"""Decides which memory a request may see. When in doubt, it sees none.

This is the last step in recognising a request. `wire/profiles.py` lists the steps.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from gateway.assemble.light_prompt import names_in
from gateway.cache import cached
from gateway.digest import digest
from gateway.ledger.records import Conversation, Source
from gateway.settings import Settings
from gateway.state.ledger import Person
from gateway.wire.embedded import MEMORY, Embedded
from gateway.wire.profiles import UNKNOWN, DetectedClient, ProfiledRequest
from gateway.wire.senders import UNIDENTIFIED

# The inspector and `gateway doctor` look for these in stored traces.
WORKSPACE = "the workspace"
UNPARSED = "bootstrap files cannot be made out"

_PERSONAL = ("IDENTITY.md", "USER.md")
_COMPARED = (*_PERSONAL, MEMORY)
# Two copies of one file have at least this share of the shorter one's lines in common.
_SAME_FILE = 0.5
_MAX_ID_LENGTH = 100
_ENTRY = re.compile(r"(?m)^[ \t]*[^#\s\ufeff]")


@dataclass(frozen=True, slots=True)
class Access:
    source: Source
    reason: str
    adds_files: bool = False
    """Whether the workspace's bootstrap files are the gateway's to add."""
    embedded_memory: str = ""
    """What must be searched in the request's own MEMORY.md: all of it, or the lines that the workspace lacks."""
    person: Person = field(default_factory=Person)
    is_warning: bool = False
    is_guest: bool = False
    """Whether the client names a sender who is not the owner. The source is then always `none`."""

    def continuing(self, conversation: Conversation) -> "Access":
        """Returns the conversation's earlier access, for a request whose files are in provider-stored turns."""
        if conversation.entry.adds_files or (self.source == "none" and conversation.entry.source == "workspace"):
            return self
        frozen = (conversation.bootstrap.frozen or "") if conversation.entry.source == "embedded" else ""
        return Access(conversation.entry.source, "as earlier in this conversation", embedded_memory=frozen)


def decide_access(
    profiled: ProfiledRequest, workspace: Mapping[str, str] | None, owner: Collection[str], settings: Settings
) -> Access:
    """Decides what the request may see. `workspace` maps bootstrap file names to their text, if there is one."""
    client, embedded = profiled.client, profiled.client.embedded
    owners = {name.strip().casefold() for name in owner} - {UNIDENTIFIED}
    if refusal := _against_any_memory(profiled, workspace, owners):
        return refusal
    if workspace is None:
        if embedded:
            return _own_memory(embedded)
        return Access("none", "there is no workspace, and the request embeds no bootstrap files")
    if refusal := _against_the_workspace(profiled, owners, settings):
        return _own_memory(embedded, refusal) if embedded else refusal
    if not embedded:
        # An agent that embeds files when it has some is not a plain client, even while it has none.
        return Access("workspace", WORKSPACE, adds_files=not (client.name and client.profile.files))
    is_same = all(_is_same_file(name, _content(embedded, name), workspace.get(name, "")) for name in _COMPARED)
    # An empty MEMORY.md is like any other, so only the agent's id can show whose it is.
    if not is_same or (not profiled.agent and _is_emptier(embedded, workspace)):
        return _own_memory(embedded, Access("none", "its files are another workspace's", is_warning=True))
    lacking = _lacking(_content(embedded, MEMORY), workspace.get(MEMORY, ""))
    return Access("workspace", WORKSPACE, embedded_memory=lacking)


def _against_any_memory(
    profiled: ProfiledRequest, workspace: Mapping[str, str] | None, owners: Collection[str]
) -> Access | None:
    """Returns why the request gets no memory at all, not even from its own MEMORY.md, if that is so."""
    client = profiled.client
    if _is_unparsed(client):
        who = f"the request has the marks of {client.name}, but its" if client.name else "the request's"
        cost = "so it is sent whole and gets no notes; add a profile under `clients` for this layout"
        return Access("none", f"{who} {UNPARSED}, {cost}", is_warning=True)
    if profiled.is_shared or _keeps_memory_out(client, (workspace or {}).get(MEMORY, "")):
        return Access("none", "a group chat or sub-agent: the client keeps private memory out")
    guests = [sender for sender in profiled.audience.senders if sender.casefold() not in owners]
    # With neither a workspace nor an owner, the gateway has nothing but what the request itself holds.
    if guests and (workspace is not None or owners):
        return Access("none", _unlisted(guests[0]), is_warning=True, is_guest=True)
    return None


def _has_memory(embedded: Embedded | None) -> bool:
    return embedded is not None and any(file.name == MEMORY for file in embedded.files)


def _is_unparsed(client: DetectedClient) -> bool:
    """Returns whether the request must have files, or is known to have MEMORY.md, and they cannot be found."""
    if client.drift:
        return MEMORY in client.held and not _has_memory(client.embedded)
    layout = client.profile.files
    return bool(client.name and layout and not (client.embedded or layout.omits))


def _keeps_memory_out(client: DetectedClient, kept: str) -> bool:
    """Returns whether the client left MEMORY.md out on purpose. `kept` is the workspace's copy."""
    layout = client.profile.files
    if _has_memory(client.embedded):
        return False
    if client.drift:
        return True
    if client.name and layout and layout.omits:
        return not layout.omits.fullmatch(kept.strip())
    return client.embedded is not None


def _against_the_workspace(profiled: ProfiledRequest, owners: Collection[str], settings: Settings) -> Access | None:
    """Returns why the request's agent or end user may not be the workspace's, if there is any doubt."""
    if profiled.agent == UNKNOWN:
        return Access("none", "several agents use this URL, and the request does not name its own", is_warning=True)
    if profiled.agent and not _is_the_workspaces_agent(profiled, settings):
        cure = "give it its own under `agents` in the settings, or list it under `agent_ids` if this one is its own"
        return Access("none", f"the workspace is not the agent {profiled.agent!r}'s ({cure})", is_warning=True)
    if profiled.users and not any(user.casefold() in owners for user in profiled.users):
        reason = "the request names an end user who is not listed under `owner` in the settings"
        return Access("none", reason, is_warning=not owners)
    if settings.unnamed_sender == "guest" and not (profiled.users or profiled.audience.senders):
        return Access("none", "the request names no sender, and `unnamed_sender` in the settings is `guest`")
    return None


def _is_the_workspaces_agent(profiled: ProfiledRequest, settings: Settings) -> bool:
    """Goes by the settings. If they name no agent, it goes by the folder, and then by the client's default agent."""
    agent = profiled.agent.lower()
    embedded, folder = profiled.client.embedded, settings.workspace
    if settings.agent_ids:
        return agent in settings.agent_ids
    if folder is None:  # the workspace is in the database
        return agent == profiled.client.profile.default_agent
    # The client's path is only compared, never opened: it may be another machine's.
    its_folder = Path(embedded.files[0].path).parent if embedded else Path()
    if its_folder == folder or folder.name == f"workspace-{agent}" or ("profiles", agent) in pairwise(folder.parts):
        return True
    is_next_door = its_folder.parent == folder.parent
    return agent == profiled.client.profile.default_agent and not is_next_door


def _is_emptier(embedded: Embedded, workspace: Mapping[str, str]) -> bool:
    """Returns whether the request's MEMORY.md has no entries, although the workspace's has."""
    is_empty = _has_memory(embedded) and not _ENTRY.search(_content(embedded, MEMORY))
    return is_empty and bool(_ENTRY.search(workspace.get(MEMORY, "")))


def _unlisted(sender: str) -> str:
    if sender == UNIDENTIFIED:
        return "the client gives no id for the sender, and only an id listed under `owner` in the settings gets memory"
    return f"the sender {sender[:_MAX_ID_LENGTH]!r} is not listed under `owner` in the settings (add it if it is you)"


def _content(embedded: Embedded, name: str) -> str:
    return next((file.content for file in embedded.files if file.name == name and not file.is_missing), "")


def _own_memory(embedded: Embedded, refusal: Access | None = None) -> Access:
    """Returns access to the request's own MEMORY.md. `refusal` says why it does not get the workspace."""
    memory = _content(embedded, MEMORY)
    persona = digest(embedded.files[0].path, *(_content(embedded, name) for name in _PERSONAL))
    own = Access("embedded", "the request's own MEMORY.md", False, memory, Person(persona, digest(memory)))
    if refusal is None:
        return own
    return replace(own, reason=f"{own.reason}: {refusal.reason}", is_warning=refusal.is_warning)


def _entries(text: str) -> set[str]:
    return {line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")}


@cached
def _is_same_file(name: str, sent: str, kept: str) -> bool:
    """Returns whether the request's file is a version of the workspace's."""
    first, second = _entries(sent), _entries(kept)
    if len(first & second) < _SAME_FILE * min(len(first), len(second)):
        return False
    if name == MEMORY:
        return True
    # Files made from one template share most lines, but not the person's name.
    sent_names, kept_names = names_in(sent), names_in(kept)
    return not (sent_names and kept_names) or sent_names[0] == kept_names[0]


@cached
def _lacking(sent: str, kept: str) -> str:
    """Returns the request's MEMORY.md with the workspace's lines blanked out, or nothing if no line is left."""
    # A client's truncation notice, and the partial lines at its cut, are not new memories.
    extra = {line for line in _entries(sent) - _entries(kept) if "truncated" not in line[:20] and line not in kept}
    if not extra:
        return ""
    return "\n".join(line if line.strip() in extra or line.startswith("#") else "" for line in sent.splitlines())
