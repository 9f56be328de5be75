"""Applies a client's profile to a request, to find the bootstrap files, the human's words and who sent them.

A request is recognised in four steps:

1. `ClientProfiles.profile` picks a profile by the marks in the system prompt, and finds the files there (`embedded`).
2. It then takes the human's words out of their envelope, and names their senders (`senders`).
3. Once the request is routed to a workspace, `recognition` checks step 1 against that workspace's own files.
4. `assemble/access.py` decides from all this which memory the request may see.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice
from re import Pattern

from gateway import tokens
from gateway.cache import SizedLRU, cached
from gateway.digest import digest
from gateway.errors import SettingsError
from gateway.resources import load_data
from gateway.settings.clients import Profile
from gateway.wire.embedded import Embedded, find_embedded
from gateway.wire.request import Request, Turn
from gateway.wire.senders import Audience, audience_of, begins, without_own_name, without_quotes, words_of

UNKNOWN = "(unknown)"
"""Stands for an end user or an agent that must be told from others, and that the request does not name."""
_EARLIER_TURNS = 4
_MERGED = (
    *("carriers", "envelope", "events", "speaker_names", "senders", "transcripts", "quotes", "forwarded"),
    *("automated", "background", "shared", "shared_headers", "user_headers", "user_lines"),
)


@dataclass(frozen=True, slots=True, eq=False)
class DetectedClient:
    """Holds what can be learned from the system prompt alone. Requests with the same prompt share one object."""

    name: str
    """The name of the profile whose marks match, or an empty string."""
    profile: Profile
    embedded: Embedded | None
    own_text: str
    """The system prompt without the files."""
    is_shared: bool
    digest: str
    stable_digest: str
    stable_tokens: int
    """The system prompt up to the end of the files, which the client's conversations have in common."""
    users: tuple[str, ...] = ()
    """The end users that the client's own text names."""
    notes: tuple[str, ...] = ()
    """The system messages that come later in the conversation, apart from carriers."""
    held: frozenset[str] = frozenset()
    """The workspace's files that the system prompt holds where no profile expects them."""
    drift: str = ""
    """Says why the files had to be found by their content, if they had."""


@dataclass(frozen=True)
class ProfiledRequest:
    """Holds a request with what its client's profile says about it."""

    request: Request
    client: DetectedClient
    chain: tuple[int, ...]
    identities: tuple[str, ...]
    """The index and the digest of each turn in the hash chain, up to the last turn that asks for a reply."""
    human: int | None
    """Where in `chain` the newest turn with a human's words is."""
    prompt: str
    previous: str
    """What the assistant said just before `prompt`."""
    earlier: tuple[str, ...]
    users: tuple[str, ...]
    audience: Audience
    is_shared: bool
    is_background: bool
    is_automated: bool
    agent: str
    """The id that the client gives its agent, such as `main`, or an empty string."""

    @cached_property
    def turns(self) -> list[Turn]:
        """Returns the turns of the hash chain. An index into it is called a position."""
        return [self.request.turns[index] for index in self.chain]

    def turn(self, position: int) -> Turn:
        return self.request.turns[self.chain[position]]

    @property
    def asked(self) -> str:
        """Returns the human's words on the turn before `prompt`, however many tool calls lie between."""
        start = self.human or 0
        while start and self.turn(start - 1).role == "user":
            start -= 1
        before = _counted(self.request.turns[: self.chain[start]], self.client.profile) if start else {}
        return _spoken(list(before.values()), self.client)[1]

    @cached_property
    def own_words(self) -> str:
        """Returns what the person typed or spoke in the newest human turn, without anything quoted.

        It is empty if the turn is forwarded, automated or the client's own retry prompt.
        """
        if self.human is None:
            return ""
        profile, turns = self.client.profile, self.request.turns
        start = newest = self.chain[self.human]
        while start and turns[start - 1].role in ("user", "system"):
            start -= 1
        with_carriers = [text for turn in turns[start:] if turn.role != "assistant" for text in turn.texts]
        if any(sign.search(text) for sign in profile.forwarded for text in with_carriers):
            return ""
        messages = [_words(turn, self.client) for turn in _counted(turns[start : newest + 1], profile).values()]
        if begins(profile.automated, messages[-1]):
            return ""
        own = [without_quotes(words, profile) for words in messages if not begins(profile.automated, words)]
        return "\n".join(filter(None, own))

    @property
    def in_tool_loop(self) -> bool:
        return bool(self.chain) and self.turn(-1).role == "tool"


@cache
def built_in_profiles() -> dict[str, Profile]:
    return {name: Profile.model_validate(profile) for name, profile in load_data("clients").items()}


class ClientProfiles:
    """Matches requests against the user's profiles, and then the built-in ones."""

    def __init__(self, own: Mapping[str, Profile]) -> None:
        profiles = dict(own) | {name: profile for name, profile in built_in_profiles().items() if name not in own}
        profiles = {name: _extended(profile) for name, profile in profiles.items()}
        general = [profile for profile in profiles.values() if not profile.marks]
        self._marked = {name: _merged(profile, general) for name, profile in profiles.items() if profile.marks}
        self._plain = _merged(next((profile for profile in general if profile.files), Profile()), general)
        self._carriers = tuple(prefix for profile in profiles.values() for prefix in profile.carriers)
        self._known: SizedLRU[tuple[object, ...], DetectedClient] = SizedLRU()

    def profile(self, request: Request, headers: Mapping[str, str]) -> ProfiledRequest:
        """Returns the request as its client's profile reads it."""
        client = self._client_of(request)
        profile = client.profile
        counted = _counted(request.turns, profile)
        turns = list(counted.values())
        human, prompt, previous, earlier = _spoken(turns, client)
        first = "\n".join(turns[0].texts) if turns else ""
        newest = "\n".join(turns[-1].texts) if turns else ""
        users = list(request.users) if profile.names_user else []
        users += filter(None, (headers.get(name.lower()) for name in profile.user_headers))
        is_shared = (
            client.is_shared
            or any(pattern.search(first) for pattern in profile.shared)
            or any(name.lower() in headers for name in profile.shared_headers)
        )
        return ProfiledRequest(
            request,
            client,
            chain=tuple(counted),
            identities=tuple(turn.identity for turn in turns),
            human=human,
            prompt=prompt,
            previous=previous,
            earlier=earlier,
            users=(*users, *client.users),
            audience=audience_of(request, profile),
            is_shared=is_shared,
            is_background=not client.embedded and begins(profile.background, *request.instructions, newest),
            is_automated=begins(profile.automated, prompt),
            # If the provider holds the earlier turns, the first turn here is not the one that the client marks.
            agent=agent_of(profile, client.own_text, "" if request.continues else first),
        )

    def _client_of(self, request: Request) -> DetectedClient:
        instructions = request.instructions
        system_texts = (text for turn in request.turns if turn.role == "system" for text in turn.texts)
        notes = tuple(text for text in system_texts if not text.startswith(self._carriers))
        texts = (*instructions, *notes)

        def detect() -> DetectedClient:
            name, profile = self._marked_in(texts)
            embedded = find_embedded(instructions, profile.files) if profile.files else None
            return detected(name, profile, embedded, instructions, notes)

        return self._known.fetch((tokens.is_exact(), instructions, notes), 8 * sum(map(len, texts)), detect)

    def _marked_in(self, texts: Sequence[str]) -> tuple[str, Profile]:
        """Returns the first profile whose marks are in the texts, with its name, or else the nameless one."""
        for name, profile in self._marked.items():
            if any(mark.search(text) for mark in profile.marks for text in texts):
                return name, profile
        return "", self._plain


def detected(
    name: str, profile: Profile, embedded: Embedded | None, instructions: tuple[str, ...], notes: tuple[str, ...]
) -> DetectedClient:
    """Reads the client's own text, once it is known where the files are."""
    own, stable = list(instructions), instructions
    if embedded:
        own[embedded.slot] = embedded.before + "".join(file.gap for file in embedded.files) + embedded.after
        with_files = instructions[embedded.slot].removesuffix(embedded.after)
        stable = (*instructions[: embedded.slot], with_files)
    own_text = "\n".join((*own, *notes))
    return DetectedClient(
        name,
        profile,
        embedded,
        own_text,
        is_shared=any(pattern.search(own_text) for pattern in profile.shared),
        digest=digest(*instructions),
        stable_digest=digest(*stable),
        stable_tokens=sum(map(tokens.count, stable)),
        users=tuple(found["id"] or UNKNOWN for line in profile.user_lines if (found := line.search(own_text))),
        notes=notes,
    )


def agent_of(profile: Profile, own_text: str, first_turn: str) -> str:
    """Returns the agent that the client names in its prompt, or else in the last line of the first turn.

    The client adds that line after anything that was typed.
    """
    for line in profile.agent_lines:
        if named := _last_id(line, own_text):
            return named
        if found := line.fullmatch(first_turn.rstrip().rpartition("\n")[2]):
            return found["id"]
    return ""


@cached
def _last_id(line: Pattern[str], text: str) -> str:
    """The last match counts, because a file that was not made out may quote such a line."""
    ids = [found["id"] for found in line.finditer(text)]
    return ids[-1] if ids else ""


def _extended(profile: Profile) -> Profile:
    if profile.extends is None:
        return profile
    if profile.extends not in built_in_profiles():
        raise SettingsError(
            f"No built-in client profile is named {profile.extends!r}. Extend one of {', '.join(built_in_profiles())}."
        )
    base = _extended(built_in_profiles()[profile.extends])
    own = {key: getattr(profile, key) for key in profile.model_fields_set}
    return _merged(base.model_copy(update=own | {key: getattr(profile, key) for key in _MERGED}), [base])


def _merged(profile: Profile, general: Sequence[Profile]) -> Profile:
    others = [other for other in general if other is not profile]
    update = {key: tuple(item for each in (profile, *others) for item in getattr(each, key)) for key in _MERGED}
    return profile.model_copy(update=update)


def _counted(turns: Sequence[Turn], profile: Profile) -> dict[int, Turn]:
    """Returns the hash chain's turns by index, without carriers, system notes, bare reasoning or a prefill."""
    counted = {}
    for index, turn in enumerate(turns):
        if turn.texts and profile.carriers and turn.role != "assistant":
            texts = tuple(text for text in turn.texts if not text.startswith(profile.carriers))
            if not (texts or turn.results or turn.attachments):
                continue
            if texts != turn.texts:
                turn = replace(turn, texts=texts)
        if turn.identity and turn.role != "system":
            counted[index] = turn
    last_asked = next((index for index in reversed(range(len(turns))) if turns[index].role in ("user", "tool")), -1)
    while counted and (index := next(reversed(counted))) > last_asked and not counted[index].signed:
        counted.popitem()
    return counted


def _words(turn: Turn, client: DetectedClient) -> str:
    files = client.embedded.files if client.embedded else ()
    about_user = (file.content for file in files if file.name == "USER.md")
    return without_own_name(words_of(turn, client.profile), client.profile, *turn.texts, *about_user)


def _spoken(turns: Sequence[Turn], client: DetectedClient) -> tuple[int | None, str, str, tuple[str, ...]]:
    """Returns the newest human turn's position and text, the reply before it, and the last few earlier messages."""
    profile = client.profile
    for human in reversed(range(len(turns))):
        if turns[human].role == "user" or (turns[human].role == "tool" and words_of(turns[human], profile)):
            break
    else:
        return None, "", "", ()
    start = human
    while start and turns[start - 1].role == "user":  # messages sent in a row are answered together
        start -= 1
    prompt = "\n".join(filter(None, (_words(turn, client) for turn in turns[start : human + 1])))
    before = list(islice((turn for turn in reversed(turns[:start]) if turn.texts), _EARLIER_TURNS))[::-1]
    earlier = tuple(words_of(turn, profile) for turn in before)
    previous = earlier[-1] if before and before[-1].role == "assistant" else ""
    return human, prompt, previous, earlier
