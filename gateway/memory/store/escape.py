"""Any string as Markdown that stays text, and back. Character references do it, so viewers show the original."""

import re

# What would end a line, hide or reorder text, or fail to encode; a tag; an image; the look of one of these escapes.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
    r"|<(?=[A-Za-z/!?])|!(?=\[)|&(?=(?:lt|amp|#[0-9]{1,5});)|\s\Z"
)
_REFERENCE = re.compile(r"&(lt|amp|#[0-9]{1,5});")
_NAMES = {"<": "lt", "&": "amp"}
_CHARACTERS = {name: character for character, name in _NAMES.items()}


def escape(text: str) -> str:
    """One line with no space at its end."""
    return _UNSAFE.sub(lambda match: _reference(match[0]), text)


def escape_value(text: str) -> str:
    """One line with no space at either end."""
    return _reference(text[0]) + escape(text[1:]) if text[:1].isspace() else escape(text)


def escape_item(text: str) -> str:
    """One item of a list with commas between."""
    return escape_value(text).replace(",", _reference(","))


def unescape(text: str) -> str:
    if "&" not in text:
        return text
    return _REFERENCE.sub(lambda match: _CHARACTERS.get(match[1]) or chr(int(match[1][1:])), text)


def quote(text: str) -> list[str]:
    return [f"> {escape(line)}" if line else ">" for line in text.split("\n")]


def unquote(lines: list[str]) -> str:
    return "\n".join(unescape(line.strip()[1:].removeprefix(" ")) for line in lines)


def _reference(character: str) -> str:
    return f"&{_NAMES.get(character) or f'#{ord(character)}'};"
