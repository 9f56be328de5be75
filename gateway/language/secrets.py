"""Keeps keys, passwords and card numbers out of what is stored. Every pattern runs in linear time.

No pattern finds every secret. So text that the gateway chose to keep is dropped whole if `may_hold_secret`, and
`redact` is for text that someone asked it to keep.
"""

import re
from collections.abc import Iterator, Sequence

from gateway.resources import any_line, deferred, load_data, pattern

REDACTED = "[redacted]"

_DATA = load_data("secrets")
_PASSWORD, _KEY, _CODE, _LINK, _NOT_ITS_VALUE = (
    f"(?:{any_line(_DATA[name])})" for name in ("passwords", "keys", "codes", "links", "not_its_value")
)
_ORDINARY = frozenset(_DATA["ordinary_words"].split())
_PREFIXED = re.compile(any_line(_DATA["prefixes"]))
# In JSON that is held as text, a key may follow the two characters of an escaped line break.
_KEY_START = _PREFIXED.pattern.replace(r"\b", r"(?:\b|(?<=\\[nt]))")
# Every key is this long, and asking that first makes the search four times as quick.
_ISSUED_KEY = deferred(rf"(?=[\w.:-]{{12}})(?:{_KEY_START})[\w.-]*", re.ASCII)
_FLAGS = re.ASCII | re.IGNORECASE
_QUOTED = r"""(?P<quoted>(?<=")[^"\n]{1,200}(?=")|(?<=')[^'\n]{1,200}(?=')|(?<=[“「『`])[^”」』`\n]{1,200})"""
_OPEN = r"""[*"'`“「『]{0,3}"""
_WORD = r"[!#-&(-_a-~]"  # printable ASCII except quotes
# A long word with digits and both cases counts as random, unless most of it is word-like, as in an identifier.
_MIN_RANDOM_LENGTH, _MAX_WORDLIKE_SHARE = 24, 0.6
_SYLLABLES = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}|\d{4,}|[_-]")
_KINDS = (str.isdigit, str.isupper, str.islower)
_MIN_KEY_LENGTH = 8
_MIN_KNOWN_LENGTH, _MAX_KNOWN_SECRETS = 4, 20

_Span = tuple[int, int]

_LABEL = re.compile(rf"(?P<password>{_PASSWORD})|(?P<key>{_KEY})|(?P<code>{_CODE})", re.ASCII)
# Without groups around its alternatives, this finds the same labels several times faster.
_ANY_LABEL = pattern(_DATA["passwords"] + _DATA["keys"] + _DATA["codes"])
_AFTER_LABEL = re.compile(
    rf"""(?!{_NOT_ITS_VALUE})(?:[*"'`](?!s )){{0,2}}"""
    rf"""(?:(?:[^\n.,;!?。，；！？:=：]|\.(?=\w)){{0,48}}?(?P<link>{_LINK})|[\s,，-]{{0,3}})"""
    rf"(?:\*\*(?= ))?[ \t]{{0,8}}(?:(?:now|still|just)\s)?[:：]?\s{{0,8}}{_OPEN}"
    rf"(?:{_QUOTED}|(?P<value>{_WORD}+)(?P<more>(?: {_WORD}+){{0,23}})"
    rf"|(?P<han>[^\x00-\x7f，。；！？、]{{1,40}}{_WORD}*))",
    _FLAGS,
)
_BEFORE_LABEL = re.compile(r"(?:(?:is|as) (?:my|the|our|your)|就?是|当|當|作[为為]).{0,20}\Z", _FLAGS)
_LAST_WORD = re.compile(rf"""(?<!{_WORD})({_WORD}{{4,80}}+)["'”」]? ?\Z""")
_CLAUSE_END = re.compile(r"[.,;!?](?: |\Z)| (?:and|but|so|if|for|because|please) ")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[^-]|-(?!----)){0,20000}+(?:-----END [A-Z ]{1,50}-----)?"
)
_PLACES = [pattern(place) for place in _DATA["places"].splitlines()]
_CREDENTIAL = pattern(_DATA["passwords"] + _DATA["codes"] + _DATA["code_lists"] + _DATA["credentials"], _FLAGS)
_ASKED_FOR = pattern(_DATA["passwords"] + _DATA["codes"] + _DATA["code_lists"], _FLAGS)
_OFF_THE_RECORD = pattern(_DATA["off_the_record"], _FLAGS)
_CODE_LIST = pattern(_DATA["code_lists"], _FLAGS)
_CODES = re.compile(r"[^\d]{0,60}?((?:(?=[a-z-]{0,20}\d)[a-z\d][a-z\d-]{3,40}(?:\W|and |\d\d?\. ){0,8}){1,60})", _FLAGS)
# A user name and its password, as in "admin / hunter2". Without spaces it is more often a path, unless it has a digit.
_PAIR = re.compile(
    rf"(?<![!-~])[\w.@-]{{2,60}}(?: [/／] |／|/(?=[^\s/.]{{0,40}}[\d!@#$%])(?![^\s/]{{0,60}}[/.]\w))({_WORD}{{4,80}})",
    re.ASCII,
)
_PAIR_REACH = 80
_PLAIN_WORD = re.compile(rf"{_WORD}{{4,200}}")
_QUESTION_LENGTH = 600
_READ_AT_EACH_END = 10_000
_LONG_WORD = re.compile(r"(?<![\w+-])[\w+-][\w+.:-]{11,}=*", re.ASCII)
_DIGITS = re.compile(
    r"[2-6](?<![0-9A-Za-z].)(?<!\d\..)\d{3}(?:[ -]?\d{4}[ -]?\d{4}[ -]?\d{4}(?:[ -]?\d{3}(?!\d))?"
    r"|[ -]?\d{6}[ -]?\d{4,5})(?!\d)"
)


def redact(text: str, known: Sequence[str] = ()) -> str:
    """Replaces each secret with `[redacted]`. In doubt, a value next to the word "password" is redacted.

    `known` lists secrets from elsewhere in the conversation, which a reply may repeat without a label.
    """
    pieces, done = [], 0
    for start, end in _spans(text):
        pieces += [text[done:start], REDACTED]
        done = end
    return without_known("".join([*pieces, text[done:]]), known)


def without_known(text: str, known: Sequence[str]) -> str:
    """Replaces these secrets, and looks for no others."""
    for secret in known:
        text = text.replace(secret, REDACTED)
    return text


def secrets_in(text: str, question: str = "") -> list[str]:
    """Returns the text's first secrets that are long enough not to be ordinary words, longest first.

    `question` is the assistant's message before it. If that asks for a password or code, the answer needs no label.
    """
    found = [text[start:end] for start, end in _spans(text) if end - start >= _MIN_KNOWN_LENGTH]
    if _ASKED_FOR.search(question[-_QUESTION_LENGTH:]):
        words = [word.rstrip(".,;") for word in _PLAIN_WORD.findall(text)]
        found += [word for word in words if len(words) == 1 or _looks_like_password(word)]
    first = list(dict.fromkeys(found))[:_MAX_KNOWN_SECRETS]
    return sorted((secret for secret in first if secret not in REDACTED), key=len, reverse=True)


def names_a_secret(text: str) -> bool:
    """Returns whether the text speaks of a credential, with a word such as "password" or "log in"."""
    return bool(_CREDENTIAL.search(text))


def may_hold_secret(text: str, question: str = "") -> bool:
    """Returns whether the text holds a secret, speaks of a credential, or answers a message that does.

    `question` is the assistant's message before it. The text may have been redacted already.
    """
    if REDACTED in text or names_a_secret(text) or names_a_secret(question[-_QUESTION_LENGTH:]):
        return True
    return bool(_spans(text))


def is_off_the_record(text: str) -> bool:
    """Returns whether the user asks that their words be kept nowhere. Of a long text, only the ends are read."""
    if len(text) > 2 * _READ_AT_EACH_END:
        text = f"{text[:_READ_AT_EACH_END]}\n{text[-_READ_AT_EACH_END:]}"
    return bool(_OFF_THE_RECORD.search(text))


def without_api_keys(text: str, keys: Sequence[str]) -> str:
    """Replaces these keys, and any word that begins as an issuer's keys do. All other text stays as it is."""
    long_enough = [key for key in keys if len(key) >= _MIN_KEY_LENGTH]
    return _ISSUED_KEY.sub(REDACTED, without_known(text, long_enough))


def _spans(text: str) -> list[_Span]:
    """Returns the spans of all secrets in order, with overlapping spans merged."""
    joined: list[_Span] = []
    for start, end in sorted([*_by_shape(text), *_by_label(text), *_code_lists(text), *_pairs(text)]):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _by_shape(text: str) -> Iterator[_Span]:
    yield from (match.span() for match in _PRIVATE_KEY.finditer(text))
    for place in _PLACES:
        yield from (match.span(1) for match in place.finditer(text))
    for match in _LONG_WORD.finditer(text):
        if _is_key(word := match[0].rstrip(".:")):
            yield match.start(), match.start() + len(word)
    yield from (match.span() for match in _DIGITS.finditer(text) if _is_card(match[0]))


def _code_lists(text: str) -> Iterator[_Span]:
    for label in _CODE_LIST.finditer(text):
        if codes := _CODES.match(text, label.end()):
            yield codes.start(1), codes.start(1) + len(re.sub(r"(?:\W|and )+$", "", codes[1]))


def _pairs(text: str) -> Iterator[_Span]:
    for pair in _PAIR.finditer(text):
        if names_a_secret(text[max(0, pair.start() - _PAIR_REACH) : pair.end() + _PAIR_REACH]):
            yield pair.start(1), pair.start(1) + len(pair[1].rstrip(".,;"))


def _is_key(word: str) -> bool:
    if word.isalpha() and (word.islower() or word.istitle()):
        return False
    return bool(_PREFIXED.search(word)) or any(map(_is_random, re.split("[.:]", word)))


def _is_random(word: str) -> bool:
    if len(word) < _MIN_RANDOM_LENGTH or not all(any(map(kind, word)) for kind in _KINDS):
        return False
    return sum(map(len, _SYLLABLES.findall(word))) < _MAX_WORDLIKE_SHARE * len(word)


def _is_card(number: str) -> bool:
    """Applies the Luhn check to all the digits, and to the first sixteen in case a security code follows."""
    digits = [int(digit) for digit in number if digit.isdecimal()]
    return any(
        sum(sum(divmod(digit * (1 + index % 2), 10)) for index, digit in enumerate(reversed(part))) % 10 == 0
        for part in (digits, digits[:16])
    )


def _by_label(text: str) -> Iterator[_Span]:
    # Lower-casing the bytes preserves every offset, unlike `str.lower`, and is faster to search than IGNORECASE.
    lowered = text.encode("utf-8", "surrogatepass").lower().decode("utf-8", "surrogatepass")
    done = 0
    for label in filter(None, (_LABEL.match(lowered, found.start()) for found in _ANY_LABEL.finditer(lowered))):
        if label.start() >= done and (span := _value_after(text, label) or _value_before(text, label, done)):
            done = span[1]
            yield span


def _value_after(text: str, label: re.Match[str]) -> _Span | None:
    match = _AFTER_LABEL.match(text, label.end(), label.end() + 4096)
    if match is None or (match["link"] and REDACTED in text[label.end() : match.start("link")]):
        return None
    stated = label.lastgroup == "password" and match["link"] is not None
    if match["han"]:
        return match.span("han") if stated and not match["han"].startswith(tuple(_ORDINARY)) else None
    part = "quoted" if match["quoted"] else "value"
    start, value = match.start(part), match[part] if match["quoted"] else match[part].rstrip(".,;)?")
    if value.startswith(REDACTED[:-1]) or not value:
        return None
    if _looks_like_secret(label, value):
        return start, start + len(value)
    if stated and value.lower() not in _ORDINARY:
        phrase = _CLAUSE_END.split(match[part] + (match["more"] or ""))[0] if part == "value" else value
        return (start, start + len(phrase)) if phrase else None
    return None


def _value_before(text: str, label: re.Match[str], done: int) -> _Span | None:
    link = _BEFORE_LABEL.search(text, max(done, label.start() - 30), label.start())
    match = link and _LAST_WORD.search(text, max(done, link.start() - 90), link.start())
    return match.span(1) if match and match[1] != REDACTED and _looks_like_secret(label, match[1]) else None


def _looks_like_secret(label: re.Match[str], value: str) -> bool:
    """Returns whether a value looks like the kind of secret that the label names."""
    has_digit, has_letter = any(map(str.isdigit, value)), any(map(str.isalpha, value))
    if label.lastgroup == "code":
        return len(value) >= 3 and value.replace("-", "").isdigit()
    if label.lastgroup == "key":
        return len(value) >= _MIN_KEY_LENGTH and has_letter and (has_digit or len(value) >= _MIN_RANDOM_LENGTH)
    return _looks_like_password(value)


def _looks_like_password(value: str) -> bool:
    return len(value) >= 4 and (any(map(str.isdigit, value)) or any(mark in value[:-1] for mark in "!@#$%^&*"))
