"""Settings from a file and flags. A mistake is named with its file, its line and the nearest valid choice."""

import difflib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gateway.errors import SettingsError
from gateway.settings import Settings
from gateway.settings.document import Document, Location, read_document

FLAGS: Mapping[str, Location] = {
    "upstream": ("upstream", "url"),
    "workspace": ("workspace",),
    "state": ("state",),
    "host": ("server", "host"),
    "port": ("server", "port"),
    "workers": ("server", "workers"),
    "shadow": ("server", "shadow"),
}
_MOST_PROBLEMS = 10


def load_settings(file: Path | None = None, **flags: object) -> Settings:
    """A flag that is not None wins over the file."""
    document = read_document(file) if file else Document(Path())
    values = _tidied(document.values, Settings, document, ())
    given = {FLAGS[name]: value for name, value in flags.items() if value is not None}
    for (*parents, key), value in given.items():
        section = values.setdefault(parents[0], {}) if parents else values
        if isinstance(section, dict):
            is_path = key == "workspace" or (key == "state" and "://" not in str(value))
            section[key] = _from_here(str(value)) if is_path else value
    try:
        return Settings.model_validate(values, context={"folder": file.absolute().parent if file else Path.cwd()})
    except ValidationError as invalid:
        flag_at = {location: f"--{name}" for name, location in FLAGS.items() if location in given}
        problems = (
            f"{flag_at.get(error['loc']) or document.place(error['loc'])}: {_explained(error)}"
            for error in invalid.errors()[:_MOST_PROBLEMS]
            if error["type"] != "too_short" or not error["input"]
        )
        raise SettingsError("\n".join(problems)) from None


def _from_here(path: str) -> str:
    """A flag's path starts at the working folder, not the file's; `~` is expanded later, as in the file."""
    return path if path.startswith("~") else str(Path(path).absolute())


def _kinds(annotation: Any) -> Iterator[Any]:
    """The annotation and everything that it is made of."""
    yield annotation
    for argument in get_args(annotation):
        yield from _kinds(argument)


def _section(annotation: Any) -> type[BaseModel] | None:
    return next((kind for kind in _kinds(annotation) if isinstance(kind, type) and issubclass(kind, BaseModel)), None)


def _spelling(word: str) -> str:
    return word.strip().lower().replace("-", "_")


def _tidied(value: Any, annotation: Any, document: Document, location: Location) -> Any:
    """The values as people type them, made regular: letter case, dashes, 1,000, one item for a list, empty keys."""
    origin, section = get_origin(annotation), _section(annotation)
    if origin is dict and isinstance(value, dict):
        inner = get_args(annotation)[1]
        return {key: _tidied(item, inner, document, (*location, key)) for key, item in value.items()}
    if origin is tuple:
        listed = value if isinstance(value, list) else [value]
        return [_tidied(item, get_args(annotation)[0], document, (*location, n)) for n, item in enumerate(listed)]
    if section and isinstance(value, dict):
        return _tidied_section(value, section, document, location)
    if isinstance(value, str):
        choices = [choice for kind in _kinds(annotation) if get_origin(kind) is Literal for choice in get_args(kind)]
        if _spelling(value) in choices:
            return _spelling(value)
        if int in _kinds(annotation) and re.fullmatch(r"\d{1,3}(,\d{3})+", value):
            return value.replace(",", "")
    return value


def _tidied_section(values: dict[str, Any], section: type[BaseModel], document: Document, at: Location) -> Any:
    tidy: dict[str, Any] = {}
    for typed, value in values.items():
        key = _spelling(typed) if _spelling(typed) in section.model_fields else typed
        if key in tidy:
            raise SettingsError(f"{document.place((*at, typed))}: {key} is already set, spelled another way. Keep one.")
        if (*at, typed) in document.lines:
            document.lines[(*at, key)] = document.lines[(*at, typed)]
        if key not in section.model_fields:
            tidy[key] = value
        elif value is not None:
            tidy[key] = _tidied(value, section.model_fields[key].annotation, document, (*at, typed))
    return tidy


def _every_key(section: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield prefix + name
        if (inner := _section(field.annotation)) and get_origin(field.annotation) not in (dict, tuple):
            yield from _every_key(inner, f"{prefix}{name}.")


def _explained(error: ErrorDetails) -> str:
    """The value itself is never quoted: it may be a key that was put in the wrong place."""
    location = error["loc"]
    name = ".".join(map(str, location))
    if error["type"] == "extra_forbidden":
        return f"{name} is not a setting. {_nearest_key(location)}"
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if error["type"] == "model_type":
        message = "it should hold keys, each on an indented line of its own"
    if error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", str(error.get("ctx", {}).get("expected")))
        nearest = difflib.get_close_matches(str(error["input"]), choices, 1, 0.4)
        return f"{name} is wrong: {message}." + "".join(f" Did you mean {choice}?" for choice in nearest)
    return f"{name} is wrong: {message}." if name else f"{message}."


def _nearest_key(location: Location) -> str:
    section: type[BaseModel] = Settings
    for key in location[:-1]:
        if key in section.model_fields:
            section = _section(section.model_fields[str(key)].annotation) or section
    typed = _spelling(str(location[-1]))
    elsewhere = [key for key in _every_key(Settings) if typed in (key, key.rpartition(".")[2])]
    beside = difflib.get_close_matches(typed, list(section.model_fields), 1, 0.8 if elsewhere else 0.5)
    if nearest := beside or elsewhere:
        return f"Did you mean {' or '.join(nearest)}?"
    return f"The choices here are {', '.join(section.model_fields)}."
