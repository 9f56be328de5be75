"""Works out which files a tool call would write, whatever the tool and its arguments are called."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from gateway.resources import load_data
from gateway.wire.rawjson import Json, unescaped
from gateway.wire.request import ToolCall

_MAX_NESTING = 3
_MAX_PATH = 4096
_MAX_SOURCES = 16
_PATCH_HEADER = re.compile(r"(?m)^\*\*\* (Add File|Update File|Delete File|Move to): *(.+)|^\+\+\+ (?:b/)?([^\t\n]+)")
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*|\\\n)
    |<<-?[ \t]*['"\\]?(?P<heredoc>[\w-]+)['"]?
    |(?P<operator>[\d&]?>>|[\d&]?>[|&]?|<+|&&|\|\||[;|&()\n])
    |(?P<word>(?:[^\s'"\\;|&()<>]++|\\.|\$?'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++)""",
    re.VERBOSE | re.DOTALL,
)
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_WRAPPERS = ("sudo", "env", "command", "exec", "nohup", "time", "then", "do", "else", "{")
_SHELLS = ("sh", "bash", "zsh", "dash", "eval", "pwsh", "powershell")
_LITERAL = re.compile(r"""(?i)['"`]([^'"`\n]{0,300}\.md)\\?['"`]""")
_PROGRAM_WRITES = re.compile(
    r"""[,(=]\s*\\?['"]w[bt+]?\\?['"]|\b(?:write_(?:text|bytes|file)|write(?:Text)?File\w*)\("""
)
_PROGRAM_APPENDS = re.compile(r"""[,(=]\s*\\?['"][ar][bt+]?\\?['"]|\bappendFile""")
_PROGRAM_READS = re.compile(r"\bread(?:lines|_text|_bytes|_file|(?:Text)?File\w*)?\(")

WORDS = load_data("guard")
MAX_DEPTH = 20
"""Arguments that are nested more deeply are not read."""

_MAX_NAME = 200
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STRING_MEMBER = re.compile(r'"(\w{1,100})"\s*:[\s\[]*+"((?:[^"\\]++|\\.)*+)', re.DOTALL)
_MARKDOWN_PATH = re.compile(r"(?i)[^\n]{0,1000}\.md\s*")


@dataclass(frozen=True, slots=True)
class Write:
    path: str
    """Empty if the call does not say."""
    text: str
    """Holds what would be written, perhaps inside a command."""
    is_whole: bool = False
    """Whether the file's present text would be gone."""


def writes_of(call: ToolCall) -> list[Write]:
    return list(_writes(decoded(call.arguments), _words(call.name[:_MAX_NAME]), 0))


def decoded(text: str) -> Any:
    """Parses JSON arguments, and returns free text as it is.

    Clients repair and run arguments that are cut off or badly escaped, so the strings in those are recovered too.
    """
    if not text.lstrip().startswith("{"):
        return text
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    members = _STRING_MEMBER.findall(text)
    return {key: unescaped(value) for key, value in members} or text


def strings_in(value: object, without: str = "", depth: int = 0) -> Iterator[str]:
    """Yields every string in a JSON value, except under arguments of the kind `without`."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list) and depth < MAX_DEPTH:
        children = [v for k, v in value.items() if not _is(k, without)] if isinstance(value, dict) else value
        for child in children:
            yield from strings_in(child, without, depth + 1)


@lru_cache(maxsize=1024)
def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(name))


def _is(key: str, kind: str) -> bool:
    return not _words(key[:_MAX_NAME]).isdisjoint(WORDS["arguments"].get(kind, ()))


def _operation(words: frozenset[str]) -> str:
    return next((name for name, listed in WORDS["operations"].items() if not words.isdisjoint(listed)), "")


def _writes(value: object, tool: frozenset[str], depth: int) -> Iterator[Write]:
    """Finds a call's writes. `tool` holds the words of the tool's name, and of any name given to a wrapper."""
    if depth > MAX_DEPTH:
        return
    if isinstance(value, dict):
        yield from _object_writes(value, tool, depth)
    elif isinstance(value, list):
        for item in value:
            yield from _writes(item, tool, depth + 1)
    elif isinstance(value, str):
        if isinstance(inner := decoded(value), dict):
            yield from _writes(inner, tool, depth + 1)
        elif depth == 0 or not tool.isdisjoint(WORDS["shells"]):
            yield from _script_writes(value)
        elif _operation(tool) != "read":
            yield from _patch_writes(value)


def _object_writes(arguments: Json, tool: frozenset[str], depth: int) -> Iterator[Write]:
    strings = {key: value for key, value in arguments.items() if isinstance(value, str)}
    selectors = {key: value for key, value in strings.items() if _is(key, "operation") and _is_name(value)}
    chosen = frozenset(word for value in selectors.values() for word in _words(value))
    folder = next((value for key, value in strings.items() if _is(key, "folder")), "")
    paths = {key: value for key, value in strings.items() if _is_path(key, value)}
    rest = {key: value for key, value in arguments.items() if key not in paths and key not in selectors}
    operation = "edit" if selectors.get("mode") in ("a", "a+") else _operation(chosen) or _operation(tool)
    writes = list(_file_writes(paths, rest, operation)) if operation or tool.isdisjoint(WORDS["shells"]) else []
    for key, value in rest.items():
        if _MARKDOWN_PATH.fullmatch(key):
            writes += _file_writes({"path": key}, {"content": value}, operation)
        elif _is(key, "script") and not (paths and operation):
            writes += (write for text in _scripts(value) for write in _script_writes(text))
        elif not (paths and _is(key, "content")):
            writes += _writes(value, chosen if _operation(chosen) else tool | chosen, depth + 1)
    if not (paths or writes) and (operation in ("write", "edit") or (not operation and "memory" in tool)):
        writes.append(Write("", "\n".join(strings_in({k: v for k, v in rest.items() if k in strings}, "old"))))
    yield from (replace(write, path=_within(folder, write.path)) if write.path else write for write in writes)


def _is_name(value: str) -> bool:
    return bool(re.fullmatch(r"[\w:+/.-]{1,100}", value)) and not _MARKDOWN_PATH.fullmatch(value)


def _is_path(key: str, value: str) -> bool:
    if any(_is(key, kind) for kind in ("content", "script", "folder")) or "\n" in value.strip():
        return False
    is_bare = bool(_MARKDOWN_PATH.fullmatch(value)) and (" " not in value.strip() or value.startswith(("/", "~")))
    return is_bare or (_is(key, "path") and any(mark in value for mark in "./\\") and not re.search("[<>]", value))


def _scripts(value: object) -> list[str]:
    """Finds the scripts in an argument. A list is either several commands or the words of one."""
    texts = list(strings_in(value))
    return texts if len(texts) < 2 else [*texts, " ".join(text for text in texts if " " not in text)]


def _file_writes(paths: dict[str, str], rest: Json, operation: str) -> Iterator[Write]:
    texts = list(strings_in(rest, "old"))
    targets: Collection[str] = paths.values()
    if operation == "copy":
        targets = [path for key, path in paths.items() if _is(key, "destination")]
    given = [key for key, value in rest.items() if value not in (None, False, "", [])]
    # The patch tool of the Responses API gives a new file's whole text as a diff.
    located = (key for key in given if _is(key, "old") or _is(key, "partial"))
    is_partial = operation == "edit" or any((key, operation) != ("diff", "write") for key in located)
    has_content = any(_is(key, "content") and isinstance(value, str | list) for key, value in rest.items())
    if operation in ("delete", "copy"):
        yield from (Write(path, "", is_whole=not is_partial and not has_content) for path in targets)
    elif operation != "read" and (has_content or any(operation or is_partial or "\n" in text for text in texts)):
        yield from (Write(path, "\n".join(texts), is_whole=not is_partial) for path in targets)


def _within(folder: str, path: str) -> str:
    """Returns a path as seen from a folder, with forward slashes."""
    path = path.strip().strip("'\"").removeprefix("@").removeprefix("file://").replace("\\", "/")
    is_rooted = re.match(r"[~$%]|\w:/", path)
    return path if is_rooted else posixpath.join(folder.replace("\\", "/"), path)[-_MAX_PATH:]


def _patch_writes(patch: str) -> Iterator[Write]:
    """Reads the `*** Begin Patch` format and unified diffs."""
    headers = list(_PATCH_HEADER.finditer(patch))
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        lines = patch[header.end() : following.start() if following else None].splitlines()
        added = "\n".join(line for line in lines if not line.startswith(("-", " ")))
        is_new = patch.endswith("--- /dev/null\n", 0, header.start())
        yield Write(_within("", header[2] or header[3]), added, is_new or header[1] not in (None, "Update File"))


def _script_writes(script: str, nesting: int = 0) -> Iterator[Write]:
    """Finds a script's writes."""
    if script.lstrip().startswith("*** Begin Patch"):
        yield from _patch_writes(script)
        return
    shell = _Shell()
    found: dict[str, bool] = {}
    code: list[str] = []
    for command in _commands(script):
        for path, is_whole in shell.run(command):
            found[path] = found.get(path, False) or is_whole
        if command.name in _SHELLS and nesting < _MAX_NESTING:
            for text in (*command.words[1:], *command.inputs):
                yield from _script_writes(text, nesting + 1)
        elif command.name in ("apply_patch", "patch", "git"):
            yield from (write for text in (*command.words, *command.inputs) for write in _patch_writes(text))
        # Text that is only saved to a file is not run.
        if command.name != "tee" and not (command.name in ("cat", "echo", "printf") and command.outputs):
            code += [command.source, *command.inputs]
    for path, is_whole in _program_targets("".join(code)):
        found[path] = found.get(path, False) or is_whole
    yield from (Write(path, script, is_whole) for path, is_whole in found.items())


def _program_targets(code: str) -> Iterator[tuple[str, bool]]:
    """Finds the files that Python or JavaScript overwrites. A program that also reads a file counts as editing."""
    overwrites = bool(_PROGRAM_WRITES.search(code))
    if overwrites or _PROGRAM_APPENDS.search(code):
        is_whole = overwrites and not _PROGRAM_READS.search(code)
        yield from ((_within("", path), is_whole) for path in _LITERAL.findall(code))


@dataclass
class _Command:
    words: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    """Here-documents."""
    outputs: list[tuple[str, bool]] = field(default_factory=list)
    """Each redirection's file, and whether it is truncated."""
    end: str = ""
    source: str = ""
    """The command as it was written, without its here-documents."""

    @property
    def name(self) -> str:
        return posixpath.basename(self.words[0]).lower() if self.words else ""


def _commands(script: str) -> list[_Command]:
    commands = [_Command()]
    start = position = 0
    redirection = ""
    heredocs: list[tuple[_Command, str]] = []
    while token := _TOKEN.search(script, position):
        command, operator = commands[-1], token["operator"]
        position = token.end()
        if token["heredoc"]:
            heredocs.append((command, token["heredoc"]))
        elif word := token["word"]:
            word = _unquoted(word)
            if redirection:
                command.outputs.append((word, ">>" not in redirection))
            elif command.words or word not in _WRAPPERS:
                command.words.append(word)
            redirection = ""
        elif operator and ">" in operator:
            redirection = operator
        elif operator and "<" not in operator:
            command.end = operator
            command.source = script[start:position]
            redirection = ""
            commands.append(_Command())
            while operator == "\n" and heredocs:
                owner, delimiter = heredocs.pop(0)
                end = re.compile(rf"(?m)^[ \t]*{delimiter}\r?$").search(script, position)
                owner.inputs.append(script[position : end.start() if end else None])
                position = end.end() if end else len(script)
            start = position
    commands[-1].source = script[start:]
    return commands


def _unquoted(word: str) -> str:
    quoted = r"""'([^']*+)'?|"((?:[^"\\]++|\\.)*+)"?|\\( )"""
    return re.sub(quoted, lambda part: part[1] or part[3] or (part[2] or "").replace('\\"', '"'), word, flags=re.DOTALL)


class _Shell:
    """Follows a script's folder, its variables, and which files are edited copies of which."""

    def __init__(self) -> None:
        self._folders = [""]
        self._variables: dict[str, str] = {}
        self._sources: dict[str, set[str]] = {}
        self._piped: set[str] = set()

    def run(self, command: _Command) -> Iterator[tuple[str, bool]]:
        """Yields each file that the command writes, and whether its present text would be gone."""
        if command.name == "export" or (command.words and "=" in command.words[0]):
            for word in command.words:
                name, _, value = word.partition("=")
                self._variables[name] = self._expanded(value)
        operands = [self._path(word) for word in command.words[1:] if not word.startswith("-")]
        # A filter's output is an edited copy of its input.
        read = operands if command.name in WORDS["filters"] or command.name == "mv" else []
        if command.name in ("cp", "mv"):
            read = read[:-1]
        origins = self._piped.union(read, *(self._sources.get(path, ()) for path in read))
        sources = set(sorted(path for path in origins if path.lower().endswith(".md"))[:_MAX_SOURCES])
        for path, truncates in command.outputs:
            # The shell empties the file before the command can read it.
            self._sources.setdefault(self._path(path), set()).update(sources)
            yield self._path(path), truncates
        for path, is_whole in self._targets(command, operands):
            self._sources.setdefault(path, set()).update(sources)
            yield path, is_whole and (command.name == "tee" or path not in sources)
        self._piped = sources if command.end == "|" else set()
        self._move(command, operands)

    def _targets(self, command: _Command, operands: list[str]) -> list[tuple[str, bool]]:
        options = [word.lower() for word in command.words[1:] if word.startswith("-")]
        appends = not {"-a", "--append", "-append"}.isdisjoint(options)
        match command.name:
            case "tee" | "sponge" | "out-file" | "set-content" | "clear-content" | "truncate" | "rm" | "unlink":
                return [(path, not appends) for path in operands]
            case "cp" | "mv" | "install" | "rsync" | "move-item" | "copy-item" if len(operands) > 1:
                *given, target = operands
                inside = [posixpath.normpath(posixpath.join(target, posixpath.basename(path))) for path in given]
                # A file of the current folder that is copied under its own name goes somewhere else.
                return [(path, posixpath.basename(path) not in given) for path in (target, *inside)]
            case "dd":
                return [(self._path(word[3:]), True) for word in command.words if word.startswith("of=")]
            case "add-content":
                return [(path, False) for path in operands]
            case "sed" | "perl" if any(re.match(r"-[a-z]*i|--in-place", option) for option in options):
                return [(path, False) for path in operands]
            case _:
                return []

    def _move(self, command: _Command, operands: list[str]) -> None:
        if command.name in ("cd", "pushd"):
            self._folders[-1] = operands[0] if operands else "~"
        elif command.name == "popd":
            self._folders[-1] = ""
        if command.end == "(":
            self._folders.append(self._folders[-1])
        elif command.end == ")" and len(self._folders) > 1:
            self._folders.pop()

    def _expanded(self, word: str) -> str:
        return _VARIABLE.sub(lambda match: self._variables.get(match[1], match[0]), word[:_MAX_PATH])[:_MAX_PATH]

    def _path(self, word: str) -> str:
        return posixpath.normpath(_within(self._folders[-1], self._expanded(word)))
