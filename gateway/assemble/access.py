"""Decides which memory a request may see. When in doubt, it sees none."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from gateway.assemble.light_prompt import names_in
from gateway.cache import SizedLRU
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
# Two copies of one file have at least this share of the shorter one's lines in common.
_SAME_FILE = 0.5
_MAX_ID_LENGTH = 100
_ENTRY = re.compile(r"(?m)^[ \t]*[^#\s\ufeff]")

_comparisons: SizedLRU[tuple[str, ...], tuple[bool, str]] = SizedLRU()
_persons: SizedLRU[Embedded, Person] = SizedLRU()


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
    guests = [sender for sender in profiled.audience.senders if sender.casefold() not in owners]
    if _is_unparsed(client):
        who = f"the request has the marks of {client.name}, but its" if client.name else "the request's"
        cost = "so it is sent whole and gets no notes; add a profile under `clients` for this layout"
        return Access("none", f"{who} {UNPARSED}, {cost}", is_warning=True)
    if profiled.is_shared or _withholds_memory(client, (workspace or {}).get(MEMORY, "")):
        return Access("none", "a group chat or sub-agent: the client keeps private memory out")
    # With neither a workspace nor an owner, the gateway has nothing but what the request itself holds.
    if guests and (workspace is not None or owners):
        return Access("none", _unlisted(guests[0]), is_warning=True, is_guest=True)
    sent = _own_memory(embedded) if embedded else Access("none", "the request embeds no bootstrap files")
    if workspace is None:
        return sent if embedded else replace(sent, reason=f"there is no workspace, and {sent.reason}")
    if refusal := _not_the_owner(profiled, owners, settings):
        reason = f"{sent.reason}: {refusal.reason}" if embedded else refusal.reason
        return replace(sent, reason=reason, is_warning=refusal.is_warning)
    if not embedded:
        # An agent that embeds files when it has some is not a plain client, even while it has none.
        return Access("workspace", WORKSPACE, adds_files=not (client.name and client.profile.files))
    same, lacking = _compared(embedded, workspace)
    # An empty MEMORY.md is like any other, so only the agent's id can show whose it is.
    if not same or (not profiled.agent and _is_emptier(embedded, workspace)):
        return replace(sent, reason=f"{sent.reason}: its files are another workspace's", is_warning=True)
    return Access("workspace", WORKSPACE, embedded_memory=lacking)


def _has_memory(embedded: Embedded | None) -> bool:
    return embedded is not None and any(file.name == MEMORY for file in embedded.files)


def _is_unparsed(client: DetectedClient) -> bool:
    """Returns whether the request must have files, or is known to have MEMORY.md, and they cannot be found."""
    if client.drift:
        return MEMORY in client.held and not _has_memory(client.embedded)
    layout = client.profile.files
    return bool(client.name and layout and not (client.embedded or layout.omits))


def _withholds_memory(client: DetectedClient, kept: str) -> bool:
    """Returns whether the client left MEMORY.md out on purpose. `kept` is the workspace's copy."""
    layout = client.profile.files
    if _has_memory(client.embedded):
        return False
    if client.drift:
        return True
    if client.name and layout and layout.omits:
        return not layout.omits.fullmatch(kept.strip())
    return client.embedded is not None


def _not_the_owner(profiled: ProfiledRequest, owners: Collection[str], settings: Settings) -> Access | None:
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
    agent, embedded, folder = profiled.agent.lower(), profiled.client.embedded, settings.workspace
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


def _own_memory(embedded: Embedded) -> Access:
    def person() -> Person:
        persona = digest(embedded.files[0].path, *(_content(embedded, name) for name in _PERSONAL))
        return Person(persona, digest(_content(embedded, MEMORY)))

    size = 2 * (len(embedded.before) + sum(len(file.content) for file in embedded.files))
    return Access(
        "embedded",
        "the request's own MEMORY.md",
        False,
        _content(embedded, MEMORY),
        _persons.fetch(embedded, size, person),
    )


def _compared(embedded: Embedded, workspace: Mapping[str, str]) -> tuple[bool, str]:
    """Returns whether the files are this workspace's, and the embedded MEMORY.md with the workspace's lines blanked
    out.
    """
    pairs = [(_content(embedded, name), workspace.get(name, "")) for name in (*_PERSONAL, MEMORY)]
    texts = tuple(text for pair in pairs for text in pair)

    def compare() -> tuple[bool, str]:
        same = all(_are_alike(*pair) for pair in pairs) and all(_name_alike(*pair) for pair in pairs[:-1])
        return same, _lacking(*pairs[-1])

    return _comparisons.fetch(texts, 2 * sum(map(len, texts)), compare)


def _entries(text: str) -> set[str]:
    return {line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")}


def _are_alike(sent: str, kept: str) -> bool:
    first, second = _entries(sent), _entries(kept)
    return len(first & second) >= _SAME_FILE * min(len(first), len(second))


def _name_alike(sent: str, kept: str) -> bool:
    """Compares the names in two files. Files made from one template share most lines, but not the name."""
    first, second = names_in(sent), names_in(kept)
    return not (first and second) or first[0] == second[0]


def _lacking(sent: str, kept: str) -> str:
    # A client's truncation notice, and the partial lines at its cut, are not new memories.
    extra = {line for line in _entries(sent) - _entries(kept) if "truncated" not in line[:20] and line not in kept}
    if not extra:
        return ""
    return "\n".join(line if line.strip() in extra or line.startswith("#") else "" for line in sent.splitlines())
