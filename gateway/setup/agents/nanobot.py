"""Routes nanobot's providers through the gateway. Its config takes each key in camelCase or snake_case."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_camel, to_snake

from gateway.network import is_loopback
from gateway.resources import load_data
from gateway.setup import agent
from gateway.setup.agent import (
    VARIABLE,
    Agent,
    Assistant,
    LeftDirectError,
    Senders,
    Wiring,
    allow_list,
    list_at,
    mapping_at,
    text_at,
)
from gateway.setup.editing import ConfigFile, ListItem

_FACTS = load_data("agents")["nanobot"]
_WITH_OWN_LOGIN = (*_FACTS["oauth"], *_FACTS["signed"])
_OPENAI = "https://api.openai.com/v1"
_WITHOUT_API_TYPE = (0, 5)
"""Gives the first version that refuses `apiType`, and takes `api` in its place."""


def _key(holder: dict[str, Any], name: str) -> str:
    """Returns the spelling of a key that a section uses, or camelCase if it lacks the key."""
    return name if name in holder else to_camel(name)


def _get(holder: dict[str, Any], name: str) -> Any:
    return holder.get(_key(holder, name))


def _canonical(name: str) -> str:
    return to_snake(name.replace("-", "_"))


def _installed_version() -> tuple[int, int] | None:
    version = re.search(r"v(\d+)\.(\d+)", agent.run_program("nanobot", "--version").stdout)
    return (int(version[1]), int(version[2])) if version else None


class Nanobot(Agent):
    title = "nanobot"
    first_run = "nanobot onboard"
    restart = "Restart nanobot."

    def __init__(self, config: ConfigFile, files: Mapping[Path, ConfigFile]) -> None:
        self._file, self._config = config, config.values
        self._defaults = mapping_at(self._config, "agents", "defaults")
        self._workspace = agent.expanded_path(
            text_at(self._defaults, "workspace") or "~/.nanobot/workspace", os.environ
        )
        preset = str(_get(self._defaults, "model_preset"))
        self._preset = mapping_at(self._config, _key(self._config, "model_presets"), preset) or self._defaults
        self._model = text_at(self._preset, "model") or _FACTS["default_model"]
        self._forced = _canonical(text_at(self._preset, "provider") or "auto")
        # nanobot saves an empty entry for every provider that it knows.
        entries = {name: mapping_at(self._config, "providers", name) for name in mapping_at(self._config, "providers")}
        self._providers = {
            name: entry
            for name, entry in entries.items()
            if _get(entry, "api_key") or _get(entry, "api_base") or _canonical(name) == self._forced
        }

    @staticmethod
    def config_path() -> Path:
        return Path.home() / ".nanobot/config.json"

    @staticmethod
    def refused_settings(config: Path) -> set[str]:
        report = agent.run_program("nanobot", "status", "--config", str(config)).stdout
        if "Invalid configuration" not in report:
            return set()
        return set(re.findall(r"(?m)^  (\S+)\s*$", report)) or {"its config"}

    def conversation_files(self) -> Iterable[Path]:
        for pattern in ("sessions/*/*.jsonl", "sessions/*/sessions.sqlite3"):
            yield from self._file.path.parent.glob(pattern)
        yield from self._workspace.glob("sessions/*.jsonl")

    def assistants(self) -> list[Assistant]:
        return [Assistant("", self._workspace, self._workspace / "memory", self._senders())]

    def _senders(self) -> Senders:
        paired = mapping_at(agent.read_json(self._file.path.with_name("pairing.json")), "approved")
        lists = []
        for name in mapping_at(self._config, "channels"):
            channel = mapping_at(self._config, "channels", name)
            is_own_page = name == "websocket" and is_loopback(text_at(channel, "host") or "localhost")
            if not channel or channel.get("enabled") is False or is_own_page:
                continue
            entries = list(list_at(paired, name))
            for holder in (channel, *list_at(channel, "instances"), channel.get("dm"), channel.get("group")):
                settings = mapping_at(holder)
                if settings.get("enabled") is not False:
                    entries += list_at(settings, _key(settings, "allow_from"))
                    if settings.get("policy") == "open":
                        entries.append("*")
            lists.append(allow_list(name, entries, os.environ))
        return Senders(tuple(lists))

    def wire(self, wiring: Wiring) -> None:
        for name in self._providers:
            with wiring.routing(name):
                self._route(name, wiring)
        primary = self._primary()
        if primary in wiring.routed:
            with wiring.adding_fallback():
                self._add_fallback(primary, wiring)
        elif _canonical(primary) in _WITH_OWN_LOGIN:  # such a provider needs no entry
            with wiring.routing(primary):
                agent.check_provider_name(_canonical(primary), _FACTS)

    def _primary(self) -> str:
        """Returns the provider of the default model, chosen in nanobot's order: by name, prefix, keyword, then any."""
        by_name = {_canonical(name): name for name in self._providers}
        if self._forced != "auto":
            return by_name.get(self._forced, self._forced)
        model = self._model.lower()
        prefix = _canonical(model.partition("/")[0]) if "/" in model else ""
        if prefix in by_name or prefix in _WITH_OWN_LOGIN:
            return by_name.get(prefix, prefix)
        known = {name: facts for name, facts in _FACTS["providers"].items() if name in by_name}
        matching = (name for name, facts in known.items() if any(word in model for word in facts.get("words", [name])))
        local = (name for name, facts in known.items() if facts.get("local") and prefix not in _FACTS["providers"])
        return by_name.get(next(iter((*matching, *local, *known, *by_name)), ""), "")

    def _route(self, name: str, wiring: Wiring) -> None:
        entry, kind = self._providers[name], _canonical(name)
        if name in wiring.kept_entries:
            raise LeftDirectError(agent.IS_TWIN)
        agent.check_provider_name(kind, _FACTS)
        if entry.get("proxy") or _get(entry, "use_proxy"):
            raise LeftDirectError(agent.OWN_PROXY)
        url = text_at(entry, _key(entry, "api_base")) or text_at(_FACTS, "providers", kind, "url")
        wiring.set(self._file, ("providers", name, _key(entry, "api_base")), wiring.route(name, url))
        is_automatic = not entry.get("api") and _get(entry, "api_type") in (None, "auto")
        if kind == "openai" and agent.same_url(url, _OPENAI) and is_automatic and self._uses_reasoning_model():
            self._keep_responses_api(name, wiring)

    def _uses_reasoning_model(self) -> bool:
        """Tells whether the default model, or that of any preset, is one that OpenAI's Responses API serves."""
        presets = mapping_at(self._config, _key(self._config, "model_presets"))
        for preset in (self._preset, *(mapping_at(presets, name) for name in presets)):
            has_effort = _get(preset, "reasoning_effort") not in (None, "none")
            if has_effort or re.search(r"(?i)(?:\A|/)(?:gpt-[56]|o[134])", text_at(preset, "model")):
                return True
        return False

    def _keep_responses_api(self, name: str, wiring: Wiring) -> None:
        """Spells out the API, which nanobot chooses by itself only at OpenAI's own address."""
        entry = self._providers[name]
        api = {"supportedApis": ["responses", "chat_completions"], "preferredApi": "responses"}
        wiring.set(self._file, ("providers", name, "api"), api)
        # An older version ignores `api`, and a newer one ignores `apiType` beside it, so an update does no harm.
        old_key, version = _key(entry, "api_type"), _installed_version()
        is_older = version < _WITHOUT_API_TYPE if version else old_key in entry
        if is_older:
            wiring.set(self._file, ("providers", name, old_key), "responses")
        wiring.notes.append("nanobot will compact long conversations itself, in place of OpenAI's server.")

    def _add_fallback(self, name: str, wiring: Wiring) -> None:
        entry, facts, twin = self._providers[name], mapping_at(_FACTS, "providers", _canonical(name)), f"{name}Direct"
        key = text_at(entry, _key(entry, "api_key"))
        if facts.get("api") == "anthropic" or _canonical(name) == "openai":
            raise LeftDirectError(f"a second entry for {name} could use only Chat Completions in nanobot")
        if (key and not VARIABLE.fullmatch(key)) or _get(entry, "extra_headers") or _get(entry, "extra_query"):
            raise LeftDirectError(
                f"keys are never copied; write the key of {name} as ${{VARIABLE}}, and run setup again"
            )
        if twin in wiring.kept_entries:
            return
        if twin in mapping_at(self._config, "providers"):
            raise LeftDirectError(f"the provider name {twin} is taken")
        style = _get(entry, "thinking_style") or facts.get("thinking")
        settings = {"apiBase": wiring.routed[name], "apiKey": key, "api": entry.get("api")}
        settings |= {"extraBody": _get(entry, "extra_body"), "thinkingStyle": style}
        settings = {key: value for key, value in settings.items() if value}
        wiring.set(self._file, ("providers", twin), settings, owned=True)
        model = self._model
        prefix, _, rest = model.partition("/")
        if facts.get("strips") == "all":
            model = model.rpartition("/")[2]
        elif rest and (not facts or facts.get("strips") == "own") and _canonical(prefix) == _canonical(name):
            model = rest
        fallback = {"provider": twin, "model": model}
        if effort := _get(self._preset, "reasoning_effort"):
            fallback["reasoningEffort"] = effort
        path = ("agents", "defaults", _key(self._defaults, "fallback_models"), ListItem({"provider": twin}))
        wiring.set(self._file, path, fallback, first=True, owned=True)
        wiring.fallbacks.append(f"{twin}/{model}")
