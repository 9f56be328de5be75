"""Applies a client profile to a request, to find the human's words and the bootstrap files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import islice
from re import Pattern

from gateway import tokens
from gateway.cache import SizedLRU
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

_named_agents: SizedLRU[tuple[Pattern[str], str], str] = SizedLRU()


@dataclass(frozen=True, slots=True)
class DetectedClient:
    """Holds what can be learned from the system prompt alone."""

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
        system_texts = (text for turn in request.turns if turn.role == "system" for text in turn.texts)
        notes = tuple(text for text in system_texts if not text.startswith(self._carriers))
        size = 8 * sum(map(len, (*request.instructions, *notes)))
        key = (tokens.is_exact(), request.instructions, notes)
        client = self._known.fetch(key, size, lambda: self._client(request.instructions, notes))
        profile = client.profile
        turns = _counted(request.turns, profile)
        chain = tuple(turns)
        spoken = _spoken(list(turns.values()), client)
        first = "\n".join(turns[chain[0]].texts) if chain else ""
        newest = "\n".join(turns[chain[-1]].texts) if chain else ""
        named = (headers[name.lower()] for name in profile.user_headers if headers.get(name.lower()))
        is_shared = client.is_shared or any(pattern.search(first) for pattern in profile.shared)
        return ProfiledRequest(
            request,
            client,
            chain,
            tuple(turn.identity for turn in turns.values()),
            *spoken,
            users=(*(request.users if profile.names_user else ()), *named, *client.users),
            audience=audience_of(request, profile),
            is_shared=is_shared or any(name.lower() in headers for name in profile.shared_headers),
            is_background=begins(profile.background, *request.instructions, newest) and not client.embedded,
            is_automated=begins(profile.automated, spoken[1]),
            # If the provider holds the earlier turns, the first turn here is not the one that the client marks.
            agent=agent_of(profile, client.own_text, "" if request.continues else first),
        )

    def _client(self, instructions: tuple[str, ...], notes: tuple[str, ...]) -> DetectedClient:
        name, profile = next(
            (
                (name, profile)
                for name, profile in self._marked.items()
                if any(mark.search(text) for mark in profile.marks for text in (*instructions, *notes))
            ),
            ("", self._plain),
        )
        embedded = find_embedded(instructions, profile.files) if profile.files else None
        return detected(name, profile, embedded, instructions, notes)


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
        if named := _named_agents.fetch((line, own_text), 2 * len(own_text), partial(_last_id, line, own_text)):
            return named
        if found := line.fullmatch(first_turn.rstrip().rpartition("\n")[2]):
            return found["id"]
    return ""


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
            turn = turn if len(texts) == len(turn.texts) else replace(turn, texts=texts)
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
    profile, positions = client.profile, reversed(range(len(turns)))
    human = next(
        (n for n in positions if turns[n].role == "user" or (turns[n].role == "tool" and words_of(turns[n], profile))),
        None,
    )
    if human is None:
        return None, "", "", ()
    start = human
    while start and turns[start - 1].role == "user":  # messages sent in a row are answered together
        start -= 1
    prompt = "\n".join(filter(None, (_words(turn, client) for turn in turns[start : human + 1])))
    before = list(islice((turn for turn in reversed(turns[:start]) if turn.texts), _EARLIER_TURNS))[::-1]
    earlier = tuple(words_of(turn, profile) for turn in before)
    previous = earlier[-1] if before and before[-1].role == "assistant" else ""
    return human, prompt, previous, earlier
