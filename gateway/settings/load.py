"""Loads settings from a file and flags. An error gives the file, the line and the nearest valid choice."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from yaml.constructor import SafeConstructor

from gateway.errors import SettingsError
from gateway.settings import Settings

MAX_BYTES = 1 << 20
MAX_DEPTH = 32
MAX_VALUES = 100_000

Location = tuple[str | int, ...]
_TAG = "tag:yaml.org,2002:"

FLAGS: Mapping[str, Location] = {
    "upstream": ("upstream", "url"),
    "workspace": ("workspace",),
    "state": ("state",),
    "host": ("server", "host"),
    "port": ("server", "port"),
    "workers": ("server", "workers"),
    "shadow": ("server", "shadow"),
}
_MAX_PROBLEMS = 10


@dataclass
class YamlFile:
    """Holds a YAML file's values, and the line of each key for error messages."""

    file: Path
    lines: dict[Location, int] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        """Returns where relative paths start, which is the working directory if there is no file."""
        return self.file.parent.absolute()

    def place(self, location: Location) -> str:
        """Returns the file and line of a key, or of its nearest parent."""
        line = next((self.lines[location[:n]] for n in range(len(location), 0, -1) if location[:n] in self.lines), None)
        return f"{self.file}, line {line}" if line else str(self.file)

    def _plain(self, node: yaml.Node, location: Location) -> Any:
        if len(location) > MAX_DEPTH or len(self.lines) > MAX_VALUES:
            raise SettingsError(f"{self.file} has more than {MAX_VALUES:,} values or {MAX_DEPTH} levels.")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, location)
        if isinstance(node, yaml.SequenceNode):
            return [self._child(item, item, (*location, n)) for n, item in enumerate(node.value)]
        # Scalars stay text until the setting's type parses them. YAML would read `no` as false and 010 as eight.
        return None if node.tag == _TAG + "null" else node.value

    def _child(self, at: yaml.Node, node: yaml.Node, location: Location) -> Any:
        self.lines[location] = at.start_mark.line + 1
        if "options" in location[1:2] and isinstance(node, yaml.ScalarNode):  # a plugin's options have no types
            return SafeConstructor().construct_object(node)
        return self._plain(node, location)

    def _mapping(self, node: yaml.MappingNode, location: Location) -> dict[str, Any]:
        values: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key, value in node.value:
            line, name = key.start_mark.line + 1, str(key.value)
            if key.tag == _TAG + "merge" and isinstance(value, yaml.MappingNode):
                inherited |= self._plain(value, (*location, "<<"))
            elif name in values:
                first = self.lines[(*location, name)]
                raise SettingsError(f"{self.file}, line {line}: {name} is already set on line {first}. Keep one.")
            else:
                values[name] = self._child(key, value, (*location, name))
        return inherited | values


def read_document(file: Path, data: bytes | None = None) -> YamlFile:
    document = YamlFile(file)
    try:
        if data is None and file.stat().st_size > MAX_BYTES:
            raise SettingsError(f"{file} is larger than 1 MB, which no settings file needs to be.")
        root = yaml.compose(file.read_bytes() if data is None else data, yaml.SafeLoader)
        values = None if root is None else document._plain(root, ())
    except OSError as error:
        raise SettingsError(f"{file} cannot be read: {error.strerror}. `gateway init` writes one.") from error
    except RecursionError:
        raise SettingsError(f"{file} has more than {MAX_DEPTH} levels.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        raise SettingsError(f"{file}, line {line}: this is not valid YAML: {error.problem}.{hint}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise SettingsError(f"{file} is not YAML in UTF-8: {str(error).splitlines()[0]}.") from None
    if values is not None and not isinstance(values, dict):
        raise SettingsError(f"{file}, line 1: settings are `key: value` lines, with a colon and a space.")
    document.values = values or {}
    return document


def load_settings(file: Path | None = None, **flags: object) -> Settings:
    """Returns the validated settings. A flag that is not None overrides the file."""
    return settings_in(read_document(file) if file else YamlFile(Path()), flags)


def settings_in(document: YamlFile, flags: Mapping[str, object]) -> Settings:
    values = _normalise(document.values, Settings, document, ())
    given = {FLAGS[name]: value for name, value in flags.items() if value is not None}
    for (*parents, key), value in given.items():
        section = values.setdefault(parents[0], {}) if parents else values
        if isinstance(section, dict):
            is_path = key == "workspace" or (key == "state" and "://" not in str(value))
            section[key] = _from_working_directory(str(value)) if is_path else value
    try:
        return Settings.model_validate(values, context={"folder": document.folder})
    except ValidationError as invalid:
        flag_at = {location: f"--{name}" for name, location in FLAGS.items() if location in given}
        problems = (
            f"{flag_at.get(error['loc']) or document.place(error['loc'])}: {_explain(error)}"
            for error in invalid.errors()[:_MAX_PROBLEMS]
            if error["type"] != "too_short" or not error["input"]
        )
        raise SettingsError("\n".join(problems)) from None


def _from_working_directory(path: str) -> str:
    """Resolves a flag's path against the working directory. A leading `~` is expanded later, as in the file."""
    return path if path.startswith("~") else str(Path(path).absolute())


def _nested_types(annotation: Any) -> Iterator[Any]:
    """Yields the annotation and every type nested in it."""
    yield annotation
    for argument in get_args(annotation):
        yield from _nested_types(argument)


def _section(annotation: Any) -> type[BaseModel] | None:
    return next(
        (kind for kind in _nested_types(annotation) if isinstance(kind, type) and issubclass(kind, BaseModel)), None
    )


def _spelling(word: str) -> str:
    return word.strip().lower().replace("-", "_")


def _normalise(value: Any, annotation: Any, document: YamlFile, location: Location) -> Any:
    """Normalises values as people type them: letter case, dashes, 1,000, a single item for a list, and empty keys."""
    origin, section = get_origin(annotation), _section(annotation)
    if origin is dict and isinstance(value, dict):
        inner = get_args(annotation)[1]
        return {key: _normalise(item, inner, document, (*location, key)) for key, item in value.items()}
    if origin is tuple:
        listed = value if isinstance(value, list) else [value]
        return [_normalise(item, get_args(annotation)[0], document, (*location, n)) for n, item in enumerate(listed)]
    if section and isinstance(value, dict):
        return _normalise_section(value, section, document, location)
    if isinstance(value, str):
        choices = [
            choice for kind in _nested_types(annotation) if get_origin(kind) is Literal for choice in get_args(kind)
        ]
        if _spelling(value) in choices:
            return _spelling(value)
        if int in _nested_types(annotation) and re.fullmatch(r"\d{1,3}(,\d{3})+", value):
            return value.replace(",", "")
    return value


def _normalise_section(values: dict[str, Any], section: type[BaseModel], document: YamlFile, at: Location) -> Any:
    normalised: dict[str, Any] = {}
    for typed, value in _without_dots(values, section, document, at).items():
        key = _spelling(typed) if _spelling(typed) in section.model_fields else typed
        if key in normalised:
            raise SettingsError(f"{document.place((*at, typed))}: {key} is already set, spelled another way. Keep one.")
        if (*at, typed) in document.lines:
            document.lines[(*at, key)] = document.lines[(*at, typed)]
        if key not in section.model_fields:
            normalised[key] = value
        elif value is not None:
            normalised[key] = _normalise(value, section.model_fields[key].annotation, document, (*at, typed))
    return normalised


def _without_dots(values: dict[str, Any], section: type[BaseModel], document: YamlFile, at: Location) -> dict[str, Any]:
    """Moves each key such as `search.enabled`, which is how messages and the docs print one, into its section."""
    moved = dict(values)
    for typed, value in values.items():
        name, _, key = typed.partition(".")
        annotation = section.model_fields[name].annotation if key and name in section.model_fields else None
        inner = moved.get(name) or {}
        if not _section(annotation) or get_origin(annotation) in (dict, tuple) or not isinstance(inner, dict):
            continue
        if key in inner:
            raise SettingsError(f"{document.place((*at, typed))}: {key} is already set under {name}. Keep one.")
        if (*at, typed) in document.lines:
            document.lines[(*at, name, key)] = document.lines[(*at, typed)]
        moved[name] = inner | {key: value}
        del moved[typed]
    return moved


def _every_key(section: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for name, info in section.model_fields.items():
        yield prefix + name
        if (inner := _section(info.annotation)) and get_origin(info.annotation) not in (dict, tuple):
            yield from _every_key(inner, f"{prefix}{name}.")


def _explain(error: ErrorDetails) -> str:
    """Describes a validation error. It never quotes the value, which may be an API key put in the wrong place."""
    location = error["loc"]
    name = ".".join(map(str, location))
    if location[-1:] == ("[key]",):
        name = f"a name under {'.'.join(map(str, location[:-2]))}"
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
    siblings = difflib.get_close_matches(typed, list(section.model_fields), 1, 0.8 if elsewhere else 0.5)
    if nearest := siblings or elsewhere:
        return f"Did you mean {' or '.join(nearest)}?"
    return f"The choices here are {', '.join(section.model_fields)}."
