"""Reads a request to forget from the user's own words. In doubt, it finds none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Literal

from gateway.memory.change.judge import ACTS, REMOVING, Clause, chances
from gateway.memory.change.spelling import respelled
from gateway.memory.change.vocabulary import SUBJECT, Word, words_in
from gateway.memory.change.wording import DATA, compiled
from gateway.memory.compress.cut import sentences
from gateway.memory.record.clauses import users_words
from gateway.memory.record.wording import REFUSAL, fold_aligned

MAX_TYPED_LENGTH = 500
"""A longer prompt is likely to hold pasted text, so only its first sentence is read."""
_MAX_READ = 20 * MAX_TYPED_LENGTH
MAX_REQUESTS = 4
MAX_JUDGED = 8
"""At most this many clauses of a prompt are judged."""
SURE, LIKELY = 0.7, 0.5
"""The probability that the judge must give a request: for it to be sure, and to count if a line fits it exactly."""
COMMAND_BONUS = 0.4
"""Adds to that probability for the plainest wording, which must work whatever is said around it."""

Kind = Literal["topic", "told", "context", "last", "stop", "allow"]

_WORDS = DATA["forget"]
_FRAMES, _MENTIONS, _OWN_LABEL = (compiled(_WORDS[name]) for name in ("frames", "mentions", "own_label"))
_KEEPS, _FOR_NOW, _NOT_TOPIC = (compiled(_WORDS[name]) for name in ("keeps", "for_now", "not_topic"))
_WEAK_POINTER, _NEVER_MIND = compiled(_WORDS["weak_pointer"]), compiled(_WORDS["never_mind"])
_FIGURATIVE, _TOLD, _ALLOWS = (compiled(_WORDS[name]) for name in ("figurative", "told", "allows"))
_CLAUSE_BREAK, _REPORTS = compiled(_WORDS["clause_break"]), compiled(_WORDS["reports"])
_BARE, _POINTS_BACK = compiled(_WORDS["bare"]), compiled(_WORDS["points_back"])
_INQUIRES = compiled([f"{_WORDS['inquiry_lead']}(?:{'|'.join(_WORDS['inquires'])})"])
_QUOTED = re.compile(r"\"[^\"]*\"?|“[^”]*”?|「[^」]*」?|『[^』]*』?|《[^》]*》|`[^`]*`|(?<!\w)'[^']+'(?!\w)")
_COLON = re.compile(r"(?<!\d):(?![()])|:(?![\d()])")

# Classes of the vocabulary: those that can name a line, those that may stand beside such a name, and signs of memory.
_NAMING = frozenset({SUBJECT, "detail", "thing"})
_DESCRIBING = _NAMING | {"me", "question", "joint", "once"}
_OF_MEMORY = frozenset({"memory", "remember", "said", "entry", "private", "keep", "pretend"})


@dataclass(frozen=True, slots=True)
class ForgetRequest:
    """Holds one request to forget.

    Its kind is `topic` ("forget my address"), `told` ("delete what I told you about Anna"), `last` ("forget that"),
    `context` ("the loan is private, forget it"), `stop` ("stop using emojis") or
    `allow` ("you can use emojis again").
    """

    kind: Kind
    topic: str
    words: str
    """The clauses that make the request, as they were typed."""
    names_memory: bool = False
    """Whether it speaks of memory or of what was said, and so cannot be a figure of speech."""
    is_weak: bool = False
    """Whether it mostly means "never mind", as "forget it" and "forget the milk" do."""
    may_mean_answer: bool = False
    """Whether its "that" can be a line that the assistant has just recited."""
    is_tentative: bool = False
    """Whether it may be no request at all, so that only a line with every word of its topic can go."""
    phrases: tuple[str, ...] = ()
    """The noun phrases of the topic."""
    gives_reason: bool = False
    """Whether the topic may go on to say what has become of its subject, which the line will not have."""
    refuses_recording: bool = False
    """Whether it may also cover the rest of the prompt, as "don't save that" may."""

    @property
    def is_about_rule(self) -> bool:
        """Whether it asks to stop something or allows it again, and so can only mean a rule."""
        return self.kind in ("stop", "allow")

    @property
    def is_plain(self) -> bool:
        """Whether it asks to forget even if it fits no line."""
        return not (self.is_about_rule or self.is_tentative)


def read_requests(prompt: str) -> list[ForgetRequest]:
    """Returns the requests to forget that a prompt plainly makes."""
    return list(_requests_in(prompt[:_MAX_READ]))


@lru_cache(16)  # forgetting, declining and recording each read the same prompt
def _requests_in(prompt: str) -> list[ForgetRequest]:
    clauses, judged = read_clauses(prompt)
    requests: list[ForgetRequest] = []
    for at in judged:
        if _introduces_secret(clauses, at) or not (request := _request(clauses, at)):
            continue
        if requests and request.kind in ("last", "context") and not requests[-1].is_about_rule:
            # In "I don't want that stored, remove it", the second clause repeats the first.
            first = requests.pop()
            words, is_tentative = f"{first.words}\n{clauses[at].typed}", first.is_tentative and request.is_tentative
            request = replace(first, words=words, names_memory=True, is_weak=False, is_tentative=is_tentative)
        requests.append(replace(request, refuses_recording=True) if _is_refusal(clauses[at]) else request)
    is_typed = not requests or len(_own_words(prompt)) <= MAX_TYPED_LENGTH
    return [request for request in requests if is_typed or request.names_memory][:MAX_REQUESTS]


def read_clauses(prompt: str) -> tuple[list[Clause], list[int]]:
    """Returns a prompt's clauses, and the places of those that are the user's own and may be requests."""
    text = _own_words(prompt)
    text = text if len(text) <= MAX_TYPED_LENGTH else sentences(text)[0][:MAX_TYPED_LENGTH]
    masked = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), fold_aligned(text))
    clauses = dict(_clauses(text, masked))
    possible = [(at, start + _verb_at(each)) for at, (start, each) in enumerate(clauses.items()) if _may_request(each)]
    if not possible or _MENTIONS.search(masked):
        return [], []
    own = _own_length(masked)
    return list(clauses.values()), [at for at, start in possible if start < own][:MAX_JUDGED]


def without_requests(prompt: str, requests: list[ForgetRequest]) -> str:
    """Returns what else the prompt says. A refusal to be recorded stays whole, so that the recorder obeys it."""
    if any(request.refuses_recording for request in requests):
        return prompt
    for request in requests:
        for words in request.words.split("\n"):
            prompt = prompt.replace(words, "", 1)
    return prompt.strip(" \n,.;!?，。；！？、—-") if requests else prompt


def _own_words(prompt: str) -> str:
    return users_words(prompt[:_MAX_READ]).strip()


def _own_length(masked: str) -> int:
    """Returns where someone else's words, or text to work on, may begin."""
    colons = (found.start() for found in _COLON.finditer(masked))
    label = next((at for count, at in enumerate(colons) if count or not _OWN_LABEL.search(masked[:at])), len(masked))
    return min(label, frame.end()) if (frame := _FRAMES.search(masked)) else label


def _clauses(text: str, masked: str) -> Iterator[tuple[int, Clause]]:
    breaks = [found.span() for found in _CLAUSE_BREAK.finditer(masked)]
    for (_, start), (end, after) in zip([(0, 0), *breaks], [*breaks, (len(text), len(text))], strict=True):
        typed, part = text[start:end], masked[start:end]
        folded = respelled(part, part)
        if words := tuple(words_in(folded)):
            yield start, Clause(typed.strip(), respelled(typed, part), folded, words, "?" in masked[end:after])


def _verb_at(clause: Clause) -> int:
    return next((word.start for word in clause.words if word.role in ACTS), 0)


def _may_request(clause: Clause) -> bool:
    return (clause.may_request or bool(_allowed(clause))) and not any(
        veto.search(clause.folded.strip()) for veto in (_KEEPS, _REPORTS)
    )


def _allowed(clause: Clause) -> str:
    """Returns what a clause allows again."""
    found = not clause.asks and _ALLOWS.fullmatch(clause.folded.strip())
    return found["en"] or found["zh"] if found and not clause.roles & (REMOVING | {"stop"}) else ""


def _is_refusal(clause: Clause) -> bool:
    """Returns whether a clause says "don't record this", without naming a subject or something said before."""
    return bool(REFUSAL.search(clause.folded)) and not (_topic(clause) or clause.roles & {"said", "recent"})


def _introduces_secret(clauses: Sequence[Clause], at: int) -> bool:
    """Returns whether a clause is about what follows it, as in "off the record, I have diabetes"."""
    if not _is_refusal(clauses[at]) or _POINTS_BACK.search(clauses[at].folded) or any(map(_topic, clauses[:at])):
        return False
    return any(_topic(each) or ("me" in each.roles and not each.roles & _OF_MEMORY) for each in clauses[at + 1 :])


def _request(clauses: Sequence[Clause], at: int) -> ForgetRequest | None:
    clause = clauses[at]
    if _NOT_TOPIC.search(clause.folded) or any(_FOR_NOW.search(each.folded) for each in clauses):
        return None
    if _INQUIRES.match(clause.folded.strip() + "?" * clause.asks):
        return None
    if allowed := _allowed(clause):
        return ForgetRequest("allow", allowed, clause.typed)
    is_bare = _WEAK_POINTER.fullmatch(_core(clause)) or _BARE.fullmatch(_core(clause))
    if is_bare and not clause.asks and all(each is clause or each.is_idle for each in clauses):
        return _pointing_back(clause, [])  # only the turn before can show what a bare "scratch that" means
    chance = chances(clauses, at)
    asked = 1 - chance["none"] + (COMMAND_BONUS if clause.is_command and "thing" not in clause.roles else 0)
    if asked < LIKELY:
        return None
    earlier = [each for each in clauses[:at] if _topic(each)]
    if chance["stop"] > chance["forget"]:
        named = [clause] if _topic(clause) else earlier[-1:]
        return ForgetRequest("stop", _topic(named[0]), clause.typed) if named else None
    request = _to_forget(clause, earlier, clauses)
    if asked >= SURE:
        return request
    moves_on = any(not each.is_idle for each in clauses[at + 1 :])
    is_named = request.kind in ("topic", "told") or (request.topic and clause.roles & {"forget", "delete"})
    return replace(request, is_tentative=True) if is_named and not moves_on else None


def _to_forget(clause: Clause, earlier: Sequence[Clause], clauses: Sequence[Clause]) -> ForgetRequest:
    """Finds a request's subject in its own clause, or else in the `earlier` ones, or else in the turn before."""
    if topic := _topic(clause):
        is_weak = bool(_FIGURATIVE.fullmatch(_core(clause))) and topic.islower()
        kind: Kind = "told" if _TOLD.search(clause.folded) else "topic"
        names_memory = bool(clause.roles & _OF_MEMORY)
        return ForgetRequest(kind, topic, clause.typed, names_memory, is_weak, phrases=_phrases([clause]))
    if earlier:
        words = "\n".join(each.typed for each in (*earlier, clause))
        # What the user calls private, or says was told, is itself the thing to forget.
        gives_reason = not any(each.roles & {"private", "said"} for each in clauses)
        topic = ", ".join(map(_topic, earlier))
        return ForgetRequest("context", topic, words, True, phrases=_phrases(earlier), gives_reason=gives_reason)
    if clause.roles & {"all", "memory"} and not clause.roles & {"pointer", "recent", "entry"}:
        return ForgetRequest("topic", "", clause.typed, names_memory=True)  # "forget everything" names no line
    return _pointing_back(clause, [each for each in clauses if each is not clause and not each.is_idle])


def _pointing_back(clause: Clause, others: Sequence[Clause]) -> ForgetRequest:
    """Reads a "forget that" which points at the turn before."""
    roles = clause.roles.union(*(each.roles for each in others))
    has_reason = any(each.roles & {"ended", "valid", "anymore", "recent"} for each in others)
    names_memory = has_reason or bool(roles & _OF_MEMORY)
    is_weak = bool(_WEAK_POINTER.fullmatch(_core(clause))) and not names_memory
    may_mean_answer = not (others or (is_weak and _NEVER_MIND.match(_core(clause))))
    return ForgetRequest("last", "", clause.typed, names_memory, is_weak, may_mean_answer)


def _core(clause: Clause) -> str:
    """Returns a clause without the filler around it."""
    words = [word for word in clause.words if word.role != "filler" and word.text != "吧"]
    return clause.folded[words[0].start : words[-1].end] if words else ""


def _topic(clause: Clause) -> str:
    """Returns what a clause is about: its subjects with the words between them, less those that make a request."""
    words = clause.words
    named = [at for at, word in enumerate(words) if word.role in _NAMING]
    if not named or any(_is_taken_out(words, at, named[0]) for at in range(len(words) - 1)):
        return ""
    first, last = named[0], named[-1]
    while first and words[first - 1].role in _DESCRIBING:
        first -= 1
    while last + 1 < len(words) and words[last + 1].role in ("me", "question", "entry"):  # "call me", "fun facts"
        last += 1
    text = clause.text[: words[last].end]
    for word in reversed(words[first:last]):
        if word.role in ACTS | {"memory", "please", "filler"} and word.end - word.start > 1:
            text = f"{text[: word.start]} {text[word.end :]}"
    return " ".join(text[words[first].start :].split())


def _is_taken_out(words: Sequence[Word], at: int, first_subject: int) -> bool:
    """Returns whether a word is the pronoun in "get that out of …" or 把它删掉, beside which nothing is the subject."""
    if words[at].role != "pointer":
        return False
    following = words[at + 1]
    is_object = (
        at > 0 and words[at - 1].text == "把" and following.role in REMOVING and "memory" in (w.role for w in words)
    )
    return is_object or (at < first_subject and following.text in ("out", "off", "from", "从"))


def _phrases(clauses: Sequence[Clause]) -> tuple[str, ...]:
    """Returns the noun phrases of the clauses, such as "the trip to Madrid"."""
    runs = ((each, list(run)) for each in clauses for is_in, run in groupby(each.words, _is_in_phrase) if is_in)
    named = ((each, [word for word in run if word.role in _NAMING]) for each, run in runs)
    return tuple(each.text[words[0].start : words[-1].end] for each, words in named if words)


def _is_in_phrase(word: Word) -> bool:
    return word.role in _NAMING or word.role == "joint" or word.text in ("my", "our")
