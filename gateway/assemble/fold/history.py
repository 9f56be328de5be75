"""Holds a conversation's turns with the folds already made, and knows which tool results are still in use.

An exchange is a human turn with all the replies and tool results that follow it.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import PureWindowsPath
from typing import NamedTuple

from gateway import tokens
from gateway.assemble.guard.writes import decoded, strings_in
from gateway.cache import SizedLRU, cached
from gateway.ledger.records import injected_by
from gateway.resources import load_data
from gateway.settings.clients import Profile
from gateway.wire.content import IMAGE_TOKENS, Piece
from gateway.wire.edits import Fold, Omit, Stub, TurnEdit
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.request import ToolCall, Turn
from gateway.wire.senders import begins, unwrapped, wrappers_of

NEAR_WINDOW = 0.65
"""Clients compact at 80% to 90% of the window, and a provider's tokenizer may count a third more than the gateway's."""

TURN_TOKENS = 15
"""About what a provider adds to each turn of an agent's conversation: its role, and a call's id and markup."""

FOLLOWED_EXCHANGES = 8
"""An instruction file counts as followed for this many exchanges after it was read, or after its folder was used."""
WORKING_EXCHANGES = 12
WORKING_TOKENS = 6000
"""An edit must quote its file exactly, so this much of the files touched in the last few exchanges stays in view."""

PATTERNS = {name: re.compile(source) for name, source in load_data("fold")["patterns"].items()}
_SHORT = 500
"""The most characters in the arguments of a read, or in a result that only points to an earlier one."""
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_NUMBERS = re.compile(r"\d+")

_messages: SizedLRU[tuple[object, ...], tuple[Profile, tuple["Message", ...]]] = SizedLRU()


class Message(NamedTuple):
    """Holds one message of a turn in the user's role, taken out of its envelope."""

    words: str
    is_clients: bool
    """Whether it begins as the client's own prompts do. A person's words may still have been joined to it."""
    wrappers: tuple[str, ...]

    @property
    def paragraphs(self) -> list[str]:
        return _PARAGRAPH_BREAK.split(self.words)


def messages_in(texts: tuple[str, ...], profile: Profile) -> tuple[Message, ...]:
    """Returns the messages in a turn's texts. There are several if they were queued."""

    def read() -> tuple[Profile, tuple[Message, ...]]:
        text = "\n\n".join(text for text in texts if not text.startswith(profile.carriers))
        parts = [text]
        if PATTERNS["queue"].search(text):
            parts = PATTERNS["queued"].split(PATTERNS["queue"].sub("", text, count=1))
        # The profile is held with them, so that no other can get its id.
        return profile, tuple(_message(part.strip(), profile) for part in parts if part.strip())

    return _messages.fetch((texts, id(profile)), 8 * sum(map(len, texts)), read)[1]


def _message(text: str, profile: Profile) -> Message:
    words = unwrapped(text, profile)
    wrappers = tuple(wrapper for wrapper in wrappers_of(text, profile) if wrapper not in words)
    return Message(words, begins(profile.automated, words), wrappers)


class Step(NamedTuple):
    """Holds a tool call with one piece of its result."""

    call: ToolCall
    at: int
    """The position of the result."""
    result: Piece


@dataclass(frozen=True)
class History:
    """Holds the turns and their folds. Every sequence is indexed by position in the hash chain."""

    profiled: ProfiledRequest
    edits: Sequence[TurnEdit]
    turns: Sequence[Turn]
    stubs: dict[int, dict[str, Stub]]
    """The stubs that apply to this request, by position and by the digest of their piece."""
    omitted: set[int]
    sizes: Sequence[int]
    """The tokens of each turn as it is forwarded."""
    saved: int
    """How many tokens the folds take off the request."""
    images: int
    """How many images are folded. They are not counted in `saved`."""

    @cached_property
    def before(self) -> list[int]:
        """Returns, for each position and for the end, the forwarded tokens that come before it, with their framing."""
        framed = (size if at in self.omitted else size + TURN_TOKENS for at, size in enumerate(self.sizes))
        return list(accumulate(framed, initial=0))

    @cached_property
    def humans(self) -> list[int]:
        """Returns the positions at which a human, or a schedule, started a new exchange."""
        return self._starts("user")

    @cached_property
    def replies(self) -> list[int]:
        """Returns the position at which each reply begins. Each was the answer to one request."""
        return self._starts("assistant")

    def _starts(self, role: str) -> list[int]:
        roles = ["", *(turn.role for turn in self.turns)]
        return [at for at, (previous, own) in enumerate(pairwise(roles)) if own == role and previous != role]

    @cached_property
    def exchanges(self) -> list[range]:
        """Returns the finished exchanges."""
        return [range(start, end) for start, end in pairwise(self.humans)]

    def messages(self, positions: Iterable[int]) -> Iterator[Message]:
        """Yields all that some turns say in the user's role."""
        for at in positions:
            if (turn := self.turns[at]).texts and turn.role != "assistant":
                yield from messages_in(turn.texts, self.profiled.client.profile)

    @cached_property
    def _prompts(self) -> Counter[str]:
        own = (message for message in self.messages(range(len(self.turns))) if message.is_clients)
        return Counter(_without_numbers(paragraph) for message in own for paragraph in message.paragraphs)

    def is_routine(self, paragraph: str) -> bool:
        """Tells whether the client's prompts repeat a paragraph, but for its numbers. Then no person added it."""
        return self._prompts[_without_numbers(paragraph)] > 1

    def rounds_in(self, exchange: range) -> list[range]:
        """Returns the rounds of an exchange: each reply that another follows, with its tool results."""
        start, end = (bisect_left(self.replies, at) for at in (exchange.start, exchange.stop))
        return [range(first, following) for first, following in pairwise(self.replies[start:end])]

    @cached_property
    def steps(self) -> list[Step]:
        """Pairs each result with its call. Some providers use an id again, even within a reply, or give none."""
        waiting, made = dict[str, list[ToolCall]](), dict[str, list[ToolCall]]()
        steps, replies = [], set(self.replies)
        for at, turn in enumerate(self.turns):
            if at in replies:
                made = {}
            for call in turn.calls:
                waiting[call.id] = made.setdefault(call.id, [])
                waiting[call.id].append(call)
            answered: dict[str, ToolCall] = {}
            for piece in turn.pieces:
                if piece.kind != "result":
                    continue
                if piece.call not in answered and waiting.get(piece.call):
                    answered[piece.call] = waiting[piece.call].pop(0)
                if piece.call in answered:
                    steps.append(Step(answered[piece.call], at, piece))
        return steps

    def steps_in(self, positions: range) -> list[Step]:
        start, end = (bisect_left(self.steps, at, key=lambda step: step.at) for at in (positions.start, positions.stop))
        return self.steps[start:end]

    def call_of(self, at: int, piece: Piece) -> ToolCall | None:
        """Returns the call that a piece is an argument or a result of."""
        if piece.kind == "result":
            return next((step.call for step in self.steps_in(range(at, at + 1)) if step.result is piece), None)
        return next((call for call in self.turns[at].calls if call.id == piece.call), None)

    def is_hidden(self, at: int, piece: Piece) -> bool:
        return at in self.omitted or piece.digest in self.stubs.get(at, ())

    def omits(self) -> list[Omit]:
        return [edit for edit in self.edits if isinstance(edit, Omit)]


@cached
def _without_numbers(paragraph: str) -> str:
    return _NUMBERS.sub("", paragraph).strip()


def history_of(profiled: ProfiledRequest, edits: Sequence[TurnEdit]) -> History:
    """Returns the turns with these edits."""
    turns = profiled.turns
    sizes = [turn.tokens for turn in turns]
    stubs: dict[int, dict[str, Stub]] = {}
    omitted: set[int] = set()
    saved = images = 0
    for edit in edits:
        if isinstance(edit, Fold):
            by_digest = stubs.setdefault(edit.at, {})
            for stub in edit.stubs:
                by_digest[stub.digest] = stub
        elif isinstance(edit, Omit):
            omitted.update(range(edit.at, edit.end))
            size = tokens.count(edit.text)
            saved += sum(sizes[edit.at : edit.end]) - size
            sizes[edit.at : edit.end] = [size] + [0] * (edit.end - edit.at - 1)
        else:
            sizes[edit.at] += injected_by(edit)
    images += [piece.kind for at in omitted for piece in turns[at].pieces].count("image")
    for at, by_digest in stubs.items():
        for piece in turns[at].pieces:
            if stub_of_piece := by_digest.get(piece.digest):
                sizes[at] -= stub_of_piece.saved
                saved += stub_of_piece.saved
                images += piece.kind == "image"
    return History(profiled, edits, turns, stubs, omitted, sizes, saved, images)


def unreported_tokens(history: History, window: int) -> int:
    """Returns how many tokens to add to the reply's usage: all that is folded once the window is near, else none."""
    is_near = history.profiled.request.tokens + IMAGE_TOKENS * history.images >= NEAR_WINDOW * window
    return max(0, history.saved + IMAGE_TOKENS * history.images) if is_near else 0


@cached
def files_of(arguments: str) -> tuple[str, ...]:
    """Returns the files that a call names as its own, in a path argument or in the headers of a patch."""
    given = decoded(arguments)
    if isinstance(given, dict):
        paths = [value for key, value in given.items() if PATTERNS["file_arguments"].fullmatch(key)]
        if paths and isinstance(paths[0], str):
            return (paths[0][:_SHORT],)
    return tuple(dict.fromkeys(PATTERNS["patch_headers"].findall("\n".join(strings_in(given)))))


def writes(call: ToolCall) -> bool:
    return bool(PATTERNS["writing_tools"].search(call.name))


def reads_a_file(call: ToolCall) -> bool:
    """Tells whether a call's result may be a file that the agent means to edit or to follow."""
    if files_of(call.arguments) or instructions_read(call.name, call.arguments) is not None:
        return True
    return bool(PATTERNS["printing_commands"].search(call.arguments[:_SHORT]))


def is_unchanged(result: Piece) -> bool:
    """Tells whether a tool only said that an earlier read still holds."""
    return len(result.text) <= _SHORT and bool(PATTERNS["unchanged"].search(result.text))


def earlier_read(history: History, again: Step) -> Step | None:
    """Returns the read that an "unchanged" answer points to: the last with the same arguments, or of the same file."""
    reads = [
        step
        for step in reversed(history.steps)
        if step.at < again.at and step.call.name == again.call.name and not is_unchanged(step.result)
    ]
    files = files_of(again.call.arguments)
    same = [step for step in reads if step.call.arguments == again.call.arguments]
    same += [step for step in reads if files and files_of(step.call.arguments) == files]
    return same[0] if same else None


@cached
def instructions_read(name: str, arguments: str) -> str | None:
    """Returns the skill or folder whose instructions a call loads, which may be empty, or None for any other call."""
    if len(arguments) > _SHORT or PATTERNS["writing_tools"].search(name):
        return None
    if file := PATTERNS["instruction_files"].search(arguments):
        return file[1] or file[2] or ""
    if PATTERNS["skill_tools"].search(f'"{name}" {arguments}'):
        named = PATTERNS["skill_argument"].findall(arguments)
        return str(named[-1]) if named else ""
    return None


def followed_reads(history: History) -> Iterator[Step]:
    """Yields the last read of each skill or instruction file that the agent may still be following."""
    reads: dict[str, tuple[Step, str]] = {}
    for step in history.steps:
        if step.at in history.omitted:
            continue
        folder = instructions_read(step.call.name, step.call.arguments)
        if folder is not None and not is_unchanged(step.result):
            reads[step.call.arguments] = step, folder
    recent = min(history.humans[-FOLLOWED_EXCHANGES:], default=0)
    used = "\n".join(call.arguments for turn in history.turns[recent:] for call in turn.calls) if reads else ""
    for step, folder in reads.values():
        if step.at >= recent or (folder and folder in used):
            yield step


def working_reads(history: History) -> Iterator[Step]:
    """Yields the reads of the files which the agent is likely to edit, the latest file first.

    In a conversation that edits files, those are the files that it has edited, and those that the user named.
    """
    reads, edited, touched = dict[str, list[Step]](), set[str](), dict[str, None]()
    recent = min(history.humans[-WORKING_EXCHANGES:], default=0)
    editors = set(filter(PATTERNS["editing_tools"].search, {step.call.name for step in history.steps}))
    for step in history.steps:
        if step.at < recent and step.at in history.omitted and step.call.name not in editors:
            continue
        for file in files_of(step.call.arguments):
            if step.at >= recent:
                touched.pop(file, None)
                touched[file] = None
            if step.call.name in editors:
                edited.add(file)
            elif not writes(step.call) and step.at not in history.omitted:
                reads.setdefault(file, []).append(step)
    if not edited:
        return
    said = "\n".join(text for turn in history.turns[recent:] if turn.role == "user" for text in turn.texts)
    room = WORKING_TOKENS
    for file in reversed(touched):
        if file in reads and (file in edited or PureWindowsPath(file).name in said):
            fullest = max(reversed(reads[file]), key=lambda step: step.result.tokens)
            if fullest.result.tokens <= room:
                room -= fullest.result.tokens
                yield fullest


def rereads(history: History) -> Iterator[tuple[Step, Step]]:
    """Yields each "unchanged" answer in the newest exchange, with the read that it points to."""
    newest = max(history.humans, default=0)
    for step in history.steps_in(range(newest, len(history.turns))):
        if is_unchanged(step.result) and (read := earlier_read(history, step)):
            yield step, read
