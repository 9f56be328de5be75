"""Looks up OpenClaw's built-in defaults for a provider: its URL, its API, its models and its quirks."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from gateway.resources import load_data
from gateway.setup.agent import mapping_at
from gateway.setup.editing.changes import Item

FACTS = load_data("agents")["openclaw"]
_MANIFEST = "openclaw.plugin.json"
_SCRIPT_CHARACTERS = 20_000
_WORD = re.compile(r'"([^"\n]*)"|([^\s"]+)')
_SCRIPT_FOLDER = re.compile(r"\A(?:\$basedir|%~?dp0%?)/")


def read_catalog(state: Path) -> dict[str, dict[str, Any]]:
    """Returns each built-in provider. The installed plugins' own manifests win over the gateway's short list."""
    catalog = {name: dict(entry) for name, entry in FACTS["providers"].items()}
    for manifest in _manifests(state):
        with suppress(OSError, ValueError):  # a broken plugin is OpenClaw's to report
            providers = mapping_at(json.loads(manifest.read_bytes()), "modelCatalog", "providers")
            for name in providers:
                catalog.setdefault(name, {}).update(mapping_at(providers, name))
    return catalog


def _bundled_plugins() -> Path | None:
    """Returns the folder of the installed OpenClaw's own plugins.

    The program on PATH is a link into the package, or else a script that names it, as pnpm and Windows have.
    """
    found = shutil.which("openclaw")
    if not found:
        return None
    program = Path(found).resolve()
    candidates = [program]
    with suppress(OSError), program.open(encoding="utf-8", errors="replace") as script:
        for quoted, bare in _WORD.findall(script.read(_SCRIPT_CHARACTERS)):
            word = (quoted or bare).replace("\\", "/").replace("$HOME", str(Path.home()))
            if "/openclaw" in word and "\0" not in word:
                candidates.append(program.parent / _SCRIPT_FOLDER.sub("", word))
    for candidate in candidates:
        with suppress(OSError):
            for folder in candidate.resolve().parents[:2]:
                if (folder / "dist/extensions").is_dir():
                    return folder / "dist/extensions"
    return None


def _manifests(state: Path) -> Iterator[Path]:
    if bundled := _bundled_plugins():
        yield from sorted(bundled.glob(f"*/{_MANIFEST}"))
    for place in ("extensions/*", "npm/node_modules/@openclaw/*", "npm/projects/*/node_modules/@openclaw/*"):
        yield from sorted(state.glob(f"{place}/{_MANIFEST}"))


def known_model(catalog: dict[str, dict[str, Any]], provider: str, model: str) -> dict[str, Any]:
    """Returns what is known of a model that the config does not list, or nothing."""
    if found := mapping_at(catalog, provider, "models", Item({"id": model})):
        return found
    # OpenClaw looks OpenRouter's models up online, and Claude needs an entry there to keep its cache markers.
    if provider == "openrouter" and model.lower().startswith("anthropic/claude"):
        own = mapping_at(catalog, "anthropic", "models", Item({"id": model.partition("/")[2].replace(".", "-")}))
        return dict(FACTS["any_claude"]) | {key: value for key, value in own.items() if key != "compat"}
    return {}


def plugin_files(state: Path, endpoint_class: str, address: str) -> dict[Path, str]:
    """Returns a plugin with no code, whose manifest tells OpenClaw which provider stands behind a URL."""
    folder, name = state / "extensions/context-gateway", "context-gateway"
    manifest = {
        "id": name,
        "description": "Written by `gateway setup`, and removed by `gateway setup --undo`.",
        "activation": {"onStartup": False},
        "configSchema": {"type": "object", "additionalProperties": False},
        "providerEndpoints": [{"endpointClass": endpoint_class, "baseUrls": [address]}],
    }
    return {
        folder / _MANIFEST: json.dumps(manifest, indent=2) + "\n",
        folder / "index.mjs": f"export default {{ id: {json.dumps(name)}, register() {{}} }};\n",
    }


def host_quirks(provider: str, url: str, api: str, model: str) -> dict[str, Any]:
    """Returns the `compat` flags that OpenClaw infers from a host, and so would lose behind the gateway's address."""
    host = urlsplit(url).hostname or ""
    flags: dict[str, Any] = {}
    for rule in FACTS["quirks"]:
        applies = rule["api"] == api and _matches(host, rule["hosts"]) and _matches(model, rule.get("models", ["*"]))
        is_exempt = _matches(host, rule.get("except_hosts", ())) or _matches(provider, rule.get("except_providers", ()))
        if applies and not is_exempt:
            flags |= rule["compat"]
    return flags


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern) for pattern in patterns)
