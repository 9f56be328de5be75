"""Keys, tokens, passwords and card numbers, blanked before text is stored. Every pattern runs in linear time."""

import re
from collections.abc import Callable
from itertools import pairwise

from gateway.resources import load_data

REDACTED = "[redacted]"

_DATA = load_data("secrets")
_PASSWORD, _KEY, _CODE, _LINK, _NOT_ITS_VALUE = (
    "(?:" + "|".join(_DATA[name]) + ")" for name in ("passwords", "keys", "codes", "links", "not_its_value")
)
_ORDINARY = frozenset(_DATA["ordinary_words"].split())
_PREFIXED = re.compile("|".join(_DATA["prefixes"]))
_FLAGS = re.ASCII | re.IGNORECASE
_QUOTED = r"""(?P<quoted>(?<=")[^"\n]{1,200}(?=")|(?<=')[^'\n]{1,200}(?=')|(?<=[“「『`])[^”」』`\n]{1,200})"""
_OPEN = r"""[*"'`“「『]{0,3}"""
_WORD = r"[!#-&(-_a-~]"  # printable ASCII but for quotes
# A run of case and digit changes that no word, path or identifier has.
_SHORTEST_RANDOM, _LEAST_CHANGES = 24, 0.45
_SHORTEST_KEY = 8

_LABEL = re.compile(rf"(?P<password>{_PASSWORD})|(?P<key>{_KEY})|(?P<code>{_CODE})", re.ASCII)
_AFTER_LABEL = re.compile(
    rf"""(?!{_NOT_ITS_VALUE})[*"'`]{{0,2}}(?:(?P<gap>[^\n.,;!?。，；！？:=：]|\.(?=\w)){{0,48}}?(?P<link>{_LINK})|\s?)"""
    rf"[ \t]{{0,8}}(?:(?:now|still|just)\s)?[:：]?\s{{0,8}}{_OPEN}"
    rf"(?:{_QUOTED}|(?P<value>{_WORD}+)(?P<more>(?: {_WORD}+){{0,23}})|(?P<han>[^\x00-\x7f，。；！？、]{{1,40}}{_WORD}*))",
    _FLAGS,
)
_BEFORE_LABEL = re.compile(
    rf"""(?<!{_WORD})({_WORD}{{4,80}})["'”」]? ?(?:(?:is|as) (?:my|the|our|your)|就?是|当|當|作[为為]).{{0,20}}\Z""",
    _FLAGS,
)
_CLAUSE_END = re.compile(r"[.,;!?](?: |\Z)| (?:and|but|so|if|for|because|please) ")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[^-]|-(?!----)){0,20000}+(?:-----END [A-Z ]{1,50}-----)?"
)
_IN_URL = re.compile(r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)")
_IN_COMMAND = re.compile(
    r"((?:Bearer|bearer|Basic) (?=[\w.~+/-]{0,40}\d)|\s(?:-u|--user) \w{1,40}:)[\w.~+/=!@#-]{8,}", re.ASCII
)
_LONG_WORD = re.compile(r"(?<![\w+-])[\w+-][\w+.:-]{11,}=*", re.ASCII)
_DIGITS = re.compile(
    r"(?<![0-9A-Za-z])(?<!\d\.)[2-6]\d{3}(?:[ -]?\d{4}[ -]?\d{4}[ -]?\d{4}(?:[ -]?\d{3}(?!\d))?|[ -]?\d{6}[ -]?\d{4,5})(?!\d)"
)


def redact(text: str) -> str:
    """The text with each secret replaced by `[redacted]`. In doubt, a value beside the word "password" goes."""
    text = _PRIVATE_KEY.sub(REDACTED, text)
    for pattern in (_IN_URL, _IN_COMMAND):
        text = pattern.sub(rf"\1{REDACTED}", text)
    text = _LONG_WORD.sub(_unless_harmless(_is_key), text)
    text = _DIGITS.sub(_unless_harmless(_is_card), text)
    return _redact_labelled(text)


def _unless_harmless(is_secret: Callable[[str], bool]) -> Callable[[re.Match[str]], str]:
    def replace(match: re.Match[str]) -> str:
        word = match[0].rstrip(".:")
        return REDACTED + match[0][len(word) :] if is_secret(word) else match[0]

    return replace


def _is_key(word: str) -> bool:
    if word.isalpha() and (word.islower() or word.istitle()):
        return False
    return bool(_PREFIXED.search(word)) or any(map(_is_random, re.split("[.:]", word)))


def _is_random(word: str) -> bool:
    if len(word) < _SHORTEST_RANDOM:
        return False
    kinds = ["0" if c.isdigit() else "A" if c.isupper() else "a" for c in word[:200] if c.isalnum()]
    return len(set(kinds)) == 3 and sum(a != b for a, b in pairwise(kinds)) >= _LEAST_CHANGES * len(kinds)


def _is_card(number: str) -> bool:
    """Luhn's check, on all of the digits or on the first sixteen, since a security code may follow."""
    digits = [int(digit) for digit in number if digit.isdecimal()]
    return any(
        sum(sum(divmod(digit * (1 + place % 2), 10)) for place, digit in enumerate(reversed(part))) % 10 == 0
        for part in (digits, digits[:16])
    )


def _redact_labelled(text: str) -> str:
    # Lowering bytes keeps every offset, which `str.lower` does not, and searches faster than IGNORECASE.
    lowered = text.encode("utf-8", "surrogatepass").lower().decode("utf-8", "surrogatepass")
    pieces, done = [], 0
    for label in _LABEL.finditer(lowered):
        if label.start() >= done and (span := _value_after(text, label) or _value_before(text, label, done)):
            pieces += [text[done : span[0]], REDACTED]
            done = span[1]
    return "".join([*pieces, text[done:]])


def _value_after(text: str, label: re.Match[str]) -> tuple[int, int] | None:
    match = _AFTER_LABEL.match(text, label.end(), label.end() + 4096)
    if match is None or REDACTED in text[label.end() : match.start("link")]:
        return None
    stated = label.lastgroup == "password" and match["link"] is not None
    if match["han"]:
        return match.span("han") if stated and not match["han"].startswith(tuple(_ORDINARY)) else None
    part = "quoted" if match["quoted"] else "value"
    start, value = match.start(part), match[part] if match["quoted"] else match[part].rstrip(".,;)?")
    if value.startswith(REDACTED[:-1]) or not value:
        return None
    if _fits(label, value):
        return start, start + len(value)
    if stated and value.lower() not in _ORDINARY:
        phrase = _CLAUSE_END.split(match[part] + (match["more"] or ""))[0] if part == "value" else value
        return (start, start + len(phrase)) if phrase else None
    return None


def _value_before(text: str, label: re.Match[str], done: int) -> tuple[int, int] | None:
    match = _BEFORE_LABEL.search(text, max(done, label.start() - 120), label.start())
    return match.span(1) if match and match[1] != REDACTED and _fits(label, match[1]) else None


def _fits(label: re.Match[str], value: str) -> bool:
    """Whether a word looks like the kind of secret that the label names."""
    has_digit = any(map(str.isdigit, value))
    if label.lastgroup == "code":
        return len(value) >= 3 and value.replace("-", "").isdigit()
    if label.lastgroup == "key":
        return len(value) >= _SHORTEST_KEY and not value.isdigit() and (has_digit or len(value) >= _SHORTEST_RANDOM)
    return len(value) >= 4 and (has_digit or any(mark in value[:-1] for mark in "!@#$%^&*"))
