"""Defines a request and a reply independently of their API."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from gateway import tokens
from gateway.digest import digest
from gateway.wire.content import Piece

Role = Literal["system", "user", "assistant", "tool"]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """Holds a tool call. `arguments` is JSON text, or free text for a custom tool."""

    id: str
    name: str
    arguments: str
    kind: str = ""
    """The item's type in the Responses API, where each type of call has its own type of result."""


@dataclass(frozen=True, slots=True)
class Turn:
    """Holds one item of the conversation. A user message that holds tool results has the role `tool`."""

    raw: bytes
    role: Role
    texts: tuple[str, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    results: tuple[str, ...] = ()
    attachments: tuple[str, ...] = ()
    """A digest of each image, file or other part that is not text."""
    signed: bool = False
    """Whether it holds reasoning that is bound to everything before it."""
    pieces: tuple[Piece, ...] = ()
    """The results, and the other parts that are large enough to fold."""
    seals_exchange: bool = False
    """Whether it holds reasoning that the provider checks against its own exchange, until the next human turn."""
    identity: str = field(init=False)
    """A digest of what the turn says, or empty if it says nothing.

    Call ids, reasoning, cache markers and the text of tool results do not count, because clients change or prune them.
    """
    tokens: int = field(init=False)

    def __post_init__(self) -> None:
        names = [call.name for call in self.calls]
        said = [text.strip() for text in self.texts if text.strip()]
        parts = [*said, *names, *[""] * len(self.results), *self.attachments]
        object.__setattr__(self, "identity", digest(self.role, *parts) if parts else "")
        prose = [*self.texts, *self.results, *names, *(call.arguments for call in self.calls)]
        object.__setattr__(self, "tokens", sum(map(tokens.count, prose)))


@dataclass(frozen=True, slots=True)
class Request:
    api: str
    raw: bytes
    fields: Mapping[str, bytes]
    opening: tuple[Turn, ...]
    """The system turns before the conversation."""
    turns: tuple[Turn, ...]
    instructions: tuple[str, ...]
    """Each text of the system prompt, in order. There is always one, if only an empty one."""
    open_slot: int
    """The instruction that added files are appended to."""
    model: str = ""
    stream: bool = False
    tool_names: frozenset[str] = frozenset()
    tool_tokens: int = 0
    tools_digest: str = ""
    tool_forced: bool = False
    takes_tools: bool = True
    """False if the gateway cannot run a tool of its own, as with several choices at once."""
    structured: bool = False
    thinking: bool = False
    """Whether the reply is to hold reasoning that is bound to this request's prefix."""
    binds_reasoning: bool = True
    """False for a model that is known to accept its signed reasoning after a changed prefix."""
    users: tuple[str, ...] = ()
    continues: str = ""
    """The id under which the provider stores the earlier turns, if it does."""
    continues_by_same_name: bool = False
    """Whether the provider appends this turn under the same id, so that the next request repeats that id."""
    stored: bool = False
    """Whether the provider keeps this request's turns for a later request to continue."""
    takes_rounds: bool = True
    """False if the gateway cannot answer a call in a hidden round, as with several choices at once."""
    tool_room: int = 0
    """How many tools the gateway may add without making the request invalid."""
    fixes_prefix: bool = False
    """Whether the provider keeps the first request's system prompt and tools, and refuses them in a continuation."""
    tokens: int = field(init=False)

    @property
    def opening_tokens(self) -> int:
        """Returns the size of the system prompt."""
        return sum(turn.tokens for turn in self.opening)

    @property
    def inherits_prefix(self) -> bool:
        """Returns whether the system prompt and tools are an earlier request's, and so cannot be edited."""
        return self.fixes_prefix and bool(self.continues)

    def __post_init__(self) -> None:
        object.__setattr__(self, "tokens", self.tool_tokens + sum([turn.tokens for turn in self.opening + self.turns]))


@dataclass(frozen=True, slots=True)
class Tool:
    """Describes a tool that the gateway adds and runs itself."""

    name: str
    description: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class HiddenToolTurns:
    """Holds the real turns behind a reply with hidden tool calls, as JSON texts."""

    said: tuple[str, ...]
    """The turns that stand in for the one that the client was shown."""
    owed: tuple[str, ...] = ()
    """Results of the gateway's calls in the last round, which go beside the client's own results."""
    client_calls: tuple[str, ...] = ()
    """The ids of the calls that the client was given. It may send them back rewritten."""
    restored: tuple[str, ...] = ()
    """The arguments of each `context_restore` call. Its result is stored as a placeholder, and made again to replay."""
    keys: tuple[str, ...] = ()
    """The keys of the lines of memory that the calls and their results quote."""


@dataclass(frozen=True, slots=True)
class Usage:
    """Holds what a provider reports of one reply. A count of input or output that is missing or unusable is 0."""

    input: int
    """Every input token, cached or not."""
    output: int
    """Every output token, reasoning included."""
    cached: int | None = None
    written: int | None = None
    """Tokens read from and written to the prompt cache; None where the provider does not say."""
    written_for_an_hour: int | None = None
    searches: int = 0
    """The web searches that the provider ran."""
    service: str = ""
    """The tier of service, such as `priority`, `flex` or `fast`."""
    cost: float | None = None
    """The provider's own figure, in dollars."""


@dataclass(frozen=True, slots=True)
class Reply:
    id: str = ""
    text: str = ""
    reasoning: str = ""
    calls: tuple[ToolCall, ...] = ()
    usage: Usage | None = None
    complete: bool = False
    error: str = ""
    """The provider's own explanation, if the reply is or ends in an error."""
    model: str = ""
    """The model that answered, which need not be the one that was asked."""
    other_text: str = ""
    """What else the model wrote, which is billed too: a refusal, further choices, or an item that was cut off."""


def reply_identity(texts: Iterable[str], calls: Iterable[ToolCall]) -> str:
    """Returns a digest of a reply that stays the same however a client splits or trims its text."""
    return digest("".join("".join(texts).split()), *(call.name for call in calls))
