"""Defines the trace of a request. Traces are stored, so fields may be added but never renamed or removed."""

from dataclasses import dataclass, field
from typing import Literal

from gateway.digest import digest

WAITING = "waiting"
"""The outcome of a request whose reply has not ended."""
INTERRUPTED = "interrupted"
"""The outcome of a request that was in flight when the gateway stopped."""


def text_digest(text: str) -> str:
    """Returns the digest by which a snippet is found again after its file has been edited."""
    return digest(" ".join(text.split()))[:12]


@dataclass(frozen=True, slots=True)
class Part:
    """Counts the tokens in one part of a request, as received and as forwarded."""

    name: str
    before: int
    after: int
    reason: str = ""


@dataclass(frozen=True, slots=True)
class FileChange:
    """Counts a file's tokens before and after a hook changed it."""

    name: str
    before: int
    after: int
    diff: str = ""
    """Holds the id to pass to `Traces.diff` for the unified diff."""


@dataclass(frozen=True, slots=True)
class HookTrace:
    name: str
    changes: tuple[FileChange, ...] = ()
    error: str | None = None


@dataclass(frozen=True, slots=True)
class SnippetTrace:
    path: str
    start: int
    end: int
    score: float
    text: str = ""
    digest: str = ""
    fate: str = ""
    """Says of a near miss where the model saw it anyway (prompt, turn), or why not (gate, budget, cap, weak)."""

    @property
    def was_seen(self) -> bool:
        return self.fate in ("prompt", "turn")


@dataclass(frozen=True, slots=True)
class RecallTrace:
    reason: str
    score: float = 0
    chance: float = 0
    roll: float | None = None
    snippets: tuple[SnippetTrace, ...] = ()


@dataclass(frozen=True, slots=True)
class FoldTrace:
    """Describes one stub that a request added."""

    id: str
    kind: str
    """Is result, argument, text, image, heartbeats, turns or restored."""
    turn: int
    """Gives the position in the hash chain, which starts at 0 and skips the client's own notes."""
    before: int
    after: int
    number: int = 0
    """Numbers the turn as the inspector does, from 1 among all of the request's turns. Older traces lack it."""


@dataclass(frozen=True, slots=True)
class Bill:
    """Holds a request's cost, with caching counted. The direct figures are always estimates."""

    tokens_direct: int
    tokens_sent: int
    tokens_cached: int
    tokens_output: int
    dollars_direct: float
    """Gives the input cost of the unmodified request."""
    dollars_whole: float
    """Gives the cost of the unmodified request plus the whole workspace files, if the gateway added files."""
    dollars_sent: float
    """Gives the input cost of what was sent, hidden rounds included."""
    measured: bool
    """Is true if the provider reported the sent and cached tokens."""
    assumed: bool
    """Is true if the token price is a fallback, because the upstream's own is unknown."""
    dollars_output: float = 0
    dollars_output_direct: float = 0
    """These two give the cost of the output: of every round, and of the last round alone."""
    sources_direct: dict[str, float] = field(default_factory=dict)
    sources_sent: dict[str, float] = field(default_factory=dict)
    """These two split `total_direct` and `total_sent` by the sources in `data/spending.yaml`."""
    timer: str = ""
    """Is `heartbeats` or `scheduled` if a timer began the turn."""

    @property
    def total_direct(self) -> float:
        return self.dollars_direct + self.dollars_output_direct

    @property
    def total_sent(self) -> float:
        """Returns all that the request cost: input and output, hidden rounds included."""
        return self.dollars_sent + self.dollars_output


@dataclass(frozen=True, slots=True)
class Trace:
    """Records what the gateway did to one request, why, and what it cost."""

    id: str
    created: float
    api: str
    model: str = ""
    client: str = ""
    kind: str = ""
    kind_reason: str = ""
    bootstrap: str = ""
    bootstrap_reason: str = ""
    memory: str = ""
    """Says which memory the request could see, and why."""
    tokens_before: int = 0
    tokens_after: int = 0
    exact: bool = False
    """Is true if the token counts come from tiktoken, and false if they are estimates."""
    prompt: str = ""
    conversation: str = ""
    parts: tuple[Part, ...] = ()
    hooks: tuple[HookTrace, ...] = ()
    search_reason: str = ""
    snippets: tuple[SnippetTrace, ...] = ()
    near_misses: tuple[SnippetTrace, ...] = ()
    recall: RecallTrace | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    files_found: int = 0
    """Counts the bootstrap files that the client embedded."""
    files_suspected: bool = False
    """Is true if the system prompt seems to embed files that no profile found."""
    shadow: bool = False
    status: int = 0
    outcome: str = ""
    """Is complete, incomplete, refused (see `error_by`), failed, abandoned, waiting or interrupted."""
    tool_calls: tuple[str, ...] = ()
    """Lists the gateway's own tools that the model called."""
    assembly_seconds: float = 0
    first_byte_seconds: float | None = None
    seconds: float = 0
    bill: Bill | None = None
    blocked_calls: tuple[str, ...] = ()
    """The tool calls that the overwrite guard kept from the client, each as its tool and the reason."""
    folds: tuple[FoldTrace, ...] = ()
    fold_reason: str = ""
    """Says why this request folded, or why it did not."""
    tokens_folded: int = 0
    """Counts the tokens that all of the conversation's folds take off this request."""
    upstream: str = ""
    """Names the host that the request was sent to."""
    error: str = ""
    error_by: str = ""
    """Says where `error` comes from: upstream, connection (to the upstream), gateway or limit."""
    route: str = ""
    """Gives the method and path of a request that the gateway refused or relayed unedited."""
    bodies: str = ""
    """Holds the id under which the request's bodies are stored, if they are."""
    entry: str = ""
    """Names the request's entry in the ledger, which a retry shares with its first try."""
    resent: int = 0
    """Counts the snippets that a retry sent again."""
    texts_in: Literal["disk", "ram", "nowhere"] = "disk"
    """Says where the prompt, the upstream's error and the bodies are kept. Nowhere is for a turn off the record."""
    unedited: str = ""
    """Says why the request was relayed without a plan, if it was."""
    answered_with: str = ""
    """Describes what came with status 200 in place of a reply, such as an HTML page."""
    channel: str = ""
    """Names the channel, such as telegram, on a conversation's first request."""
    follows_light: bool = False
    """Is true for a conversation's first full request, if light ones came before it."""
