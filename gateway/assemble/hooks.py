"""Loads and runs bootstrap hooks. A hook that fails loses only its own edits."""

import copy
import inspect
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gateway.errors import PluginError
from gateway.hook_api import BootstrapContext, BootstrapFile
from gateway.plugins import OverrunError, Runner, describe_failure, load_plugin
from gateway.resources import BUNDLED
from gateway.settings.memory import BootstrapSettings

log = logging.getLogger(__name__)

FUNCTION = "on_bootstrap"
ENTRY_POINT_GROUP = "gateway.hooks"

Files = tuple[BootstrapFile, ...]


@dataclass(frozen=True)
class Hook:
    name: str
    file: Path | None
    options: Mapping[str, Any]
    runner: Runner = field(repr=False)


@dataclass(frozen=True)
class HookRun:
    """Records what one hook did. After an error, `after` equals `before`."""

    name: str
    before: Files
    after: Files
    error: str | None


def load_hooks(settings: BootstrapSettings) -> tuple[Hook, ...]:
    """Loads the hooks in the settings, in order. Raises PluginError for one that cannot be loaded."""
    hooks = tuple(_load(name, settings) for name in settings.hooks)
    for name in sorted(settings.options.keys() - {hook.name for hook in hooks}):
        log.warning("bootstrap.options.%s is not used: no hook of that name is in bootstrap.hooks.", name)
    return hooks


def _load(listed: str, settings: BootstrapSettings) -> Hook:
    function = load_plugin(listed, FUNCTION, ENTRY_POINT_GROUP, BUNDLED / "hooks")
    _check_signature(listed, function)
    if listed.lower().endswith(".py"):
        name = Path(listed).stem
        file: Path | None = Path(listed)
    else:
        code = getattr(inspect.unwrap(function), "__code__", None)
        name = listed
        file = Path(code.co_filename) if code else None
    return Hook(name, file, settings.options.get(name, {}), Runner(function, settings.hook_seconds, str(file)))


def _check_signature(name: str, function: Callable[..., object]) -> None:
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise PluginError(f"{name}: {FUNCTION} must not yield. Assign to context.bootstrap_files instead.")
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError) as error:
        raise PluginError(f"{name}: {FUNCTION} must take one argument, the context ({error}).") from error


def run_hooks(hooks: Sequence[Hook], context: BootstrapContext) -> tuple[list[BootstrapFile], tuple[HookRun, ...]]:
    """Returns the files after all hooks, and what each hook did. It blocks, and does not modify `context`."""
    files = tuple(_copies(context.bootstrap_files))
    runs = []
    for hook in hooks:
        runs.append(_run(hook, files, context))
        files = runs[-1].after
    return _copies(files), tuple(runs)


def _run(hook: Hook, before: Files, context: BootstrapContext) -> HookRun:
    # The hook gets copies, and its result is copied, because a hook that timed out may still be editing them.
    own = replace(context, bootstrap_files=_copies(before), options=copy.deepcopy(hook.options))
    try:
        returned = hook.runner.call(own)
        return HookRun(hook.name, before, _checked(own.bootstrap_files, returned), None)
    except (OverrunError, PluginError) as error:
        problem = str(error)
    except BaseException as error:  # noqa: BLE001 (boundary: a hook)
        problem = describe_failure(error, str(hook.file))
    log.warning("Hook %s failed, and its edits were discarded: %s", hook.name, problem)
    return HookRun(hook.name, before, before, problem)


def _checked(files: Any, returned: object) -> Files:
    if isinstance(returned, list) and returned != files:
        raise PluginError("it returned a list; assign that to context.bootstrap_files instead")
    if not isinstance(files, list | tuple):
        raise PluginError(f"context.bootstrap_files must be a list, not {type(files).__name__}")
    for file in files:
        for attribute in ("name", "path", "content"):
            if not isinstance(getattr(file, attribute, None), str):
                raise PluginError(f"each file must be a BootstrapFile whose {attribute} is a string")
    return tuple(_copies(files))


def _copies(files: Sequence[BootstrapFile]) -> list[BootstrapFile]:
    return [BootstrapFile(file.name, file.path, file.content) for file in files]
