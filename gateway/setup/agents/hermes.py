"""Routes the provider of Hermes Agent's main model through the gateway, in each of its profiles."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
from gateway.setup.editing import ConfigFile, ListItem, Step

_FACTS = load_data("agents")["hermes"]
_TWIN = "gateway" + agent.TWIN_SUFFIX
_PROFILE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_EVERY_PLATFORM = "gateway"
# Hermes ignores a URL for Anthropic that does not end in /anthropic, and drops signed thinking if it lacks the domain.
_ANTHROPIC_PREFIX = "anthropic.com/anthropic"


@dataclass(frozen=True)
class _Endpoint:
    """Describes how Hermes reaches the provider directly."""

    url: str
    api_mode: str
    key: str | None
    """Names the variable that holds the key. It is empty if no key is needed, and None if the key is in the config."""


def _slug(name: str) -> str:
    return name.strip().lower().replace(" ", "-")


def _profile_configs(config: Path) -> dict[str, Path]:
    """Returns each profile's config by its name, with the given one first. A profile may have no config yet."""
    home = config.parent
    if home.parent.name == "profiles":
        return {home.name: config}
    configs = {"default": config}
    for folder in sorted(home.glob("profiles/*/")):
        if _PROFILE_NAME.fullmatch(folder.name):
            configs.setdefault(folder.name, folder / "config.yaml")
    return configs


class Hermes(Agent):
    title = "Hermes"
    first_run = "hermes setup"
    restart = "Restart Hermes: `hermes gateway restart`."

    def __init__(self, config: ConfigFile, files: Mapping[Path, ConfigFile]) -> None:
        self._profiles = {
            name: _HermesProfile(files[path], files[path.with_name(".env")])
            for name, path in _profile_configs(config.path).items()
        }

    @staticmethod
    def config_path() -> Path:
        local = os.environ.get("LOCALAPPDATA") if os.name == "nt" else None
        home = Path(local, "hermes") if local else Path.home() / ".hermes"
        return agent.path_from("HERMES_HOME", home) / "config.yaml"

    @staticmethod
    def other_files(config: ConfigFile) -> Iterator[Path]:
        for path in _profile_configs(config.path).values():
            if path != config.path:
                yield path
            yield path.with_name(".env")

    def assistants(self) -> list[Assistant]:
        return [
            Assistant(name, profile.home / "memories", profile.home / "memories", profile.senders())
            for name, profile in self._profiles.items()
        ]

    def conversation_files(self) -> Iterator[Path]:
        for profile in self._profiles.values():
            for file in profile.home.glob("state.db*"):
                if file.stat().st_size and "shm" not in file.name:
                    yield file

    def wire(self, wiring: Wiring) -> None:
        for name, profile in self._profiles.items():
            profile.wire(wiring.of_assistant(name) if len(self._profiles) > 1 else wiring)


class _HermesProfile:
    def __init__(self, config: ConfigFile, dotenv: ConfigFile) -> None:
        self._file, self._config, self._dotenv = config, config.values, dotenv
        self._variables = dict(os.environ) | {name: value for name, value in dotenv.values.items() if value}
        self._section = mapping_at(self._config, "model")
        self._model = (
            text_at(self._config, "model") or text_at(self._section, "default") or text_at(self._section, "model")
        )
        self.home = config.path.parent

    def senders(self) -> Senders:
        entries: dict[str, list[Any]] = {}
        for platform, allowed in self._allow_lists():
            entries.setdefault(platform.lower(), []).extend(allowed)
        everywhere = entries.get(_EVERY_PLATFORM, [])
        lists = (allow_list(platform, allowed + everywhere, self._variables) for platform, allowed in entries.items())
        return Senders(tuple(lists))

    def _allow_lists(self) -> Iterator[tuple[str, list[Any]]]:
        """Yields each platform's allowed senders, from the variables, the config and the record of pairings."""
        for name, value in self._variables.items():
            if name.endswith("_ALLOWED_USERS") and "GROUP" not in name:
                yield name.removesuffix("_ALLOWED_USERS"), value.split(",")
            elif name.endswith("_ALLOW_ALL_USERS") and value.lower() in ("true", "1", "yes"):
                yield name.removesuffix("_ALLOW_ALL_USERS"), ["*"]
        for place in ((), ("platforms",), ("gateway", "platforms")):
            for platform in mapping_at(self._config, *place):
                settings = mapping_at(self._config, *place, platform)
                settings |= mapping_at(settings, "extra")
                if settings.get("enabled") is False:
                    continue
                if settings.get("dm_policy") == "open":
                    yield platform, ["*"]
                if allowed := settings.get("allow_from"):
                    yield platform, allowed if isinstance(allowed, list) else str(allowed).split(",")
        for folder in ("pairing", "platforms/pairing"):
            for file in sorted(self.home.glob(f"{folder}/*-approved.json")):
                yield file.name.removesuffix("-approved.json"), list(mapping_at(agent.read_json(file)))

    def wire(self, wiring: Wiring) -> None:
        name = self._provider()
        with wiring.routing(name):
            endpoint = self._route(name, wiring)
            with wiring.adding_fallback():
                self._add_fallback(endpoint, wiring)

    def _provider(self) -> str:
        name = text_at(self._section, "provider") or self._variables.get("HERMES_INFERENCE_PROVIDER") or "auto"
        name = _FACTS["aliases"].get(name.lower(), name.lower())
        if name != "auto":
            return str(name)
        url = text_at(self._section, "base_url")
        if url and not re.search(r"//([\w.-]+\.)?(openrouter\.ai|anthropic\.com|openai\.com)(/|$)", url):
            return "custom"
        with_key = (name for name, facts in _FACTS["providers"].items() if self._first_set(facts["keys"]))
        return next(with_key, "auto")

    def _first_set(self, variables: Iterable[str]) -> str:
        return next((variable for variable in variables if self._variables.get(variable)), "")

    def _named_entries(self) -> Iterator[tuple[tuple[Step, ...], dict[str, Any], set[str]]]:
        """Yields each provider that the user has defined: its path, its settings, and the names that select it."""
        for key in mapping_at(self._config, "providers"):
            entry = mapping_at(self._config, "providers", key)
            yield ("providers", key), entry, {_slug(key), _slug(text_at(entry, "name"))}
        for entry in list_at(self._config, "custom_providers"):
            if name := text_at(entry, "name"):
                yield ("custom_providers", ListItem({"name": entry["name"]})), entry, {_slug(name)}

    def _route(self, name: str, wiring: Wiring) -> _Endpoint:
        if name.removeprefix("custom:") == _TWIN:
            raise LeftDirectError(agent.IS_TWIN)
        agent.check_provider_name(name, _FACTS)
        if name in _FACTS["providers"]:
            return self._route_built_in(name, wiring)
        for path, entry, names in self._named_entries():
            if _slug(name.removeprefix("custom:")) in names and self._url_key(entry):
                return self._route_custom(name, path, entry, wiring)
        if name != "custom":
            raise LeftDirectError("setup cannot tell how Hermes reaches it; choose a provider with `hermes model`")
        if self._variables.get("CUSTOM_BASE_URL"):
            raise LeftDirectError("the variable CUSTOM_BASE_URL chooses its host")
        return self._route_custom(name, ("model",), self._section, wiring)

    def _url_key(self, entry: dict[str, Any]) -> str:
        return next((key for key in ("api", "url", "base_url") if "://" in text_at(entry, key)), "")

    def _api_mode(self, url: str, entry: dict[str, Any]) -> str:
        """Returns the API that Hermes speaks at a URL, and refuses a host whose quirks another address would lose."""
        host = agent.host_of(url)
        by_path = "anthropic_messages" if re.search(r"/anthropic(/v1)?/?$", url) else "chat_completions"
        mode = text_at(entry, "api_mode") or text_at(entry, "transport") or _FACTS["api_by_host"].get(host, by_path)
        agent.check_api(mode, _FACTS)
        if host == "openrouter.ai" and re.search("claude|kimi|moonshot", self._model.lower()):
            raise LeftDirectError(
                "Hermes marks this model's prompt for caching only at openrouter.ai, so the bill would rise"
            )
        if host == "api.kimi.com":
            raise LeftDirectError("Hermes sends the headers that Kimi Code requires only to its own address")
        return str(mode)

    def _route_built_in(self, name: str, wiring: Wiring) -> _Endpoint:
        facts = _FACTS["providers"][name]
        key, override = self._first_set(facts["keys"]), self._variables.get(facts.get("url_variable"), "")
        if name == "openrouter":  # Hermes reads its address only from the environment
            url = override or facts["url"]
            mode = self._api_mode(url, self._section)
            wiring.set(self._dotenv, (facts["url_variable"],), wiring.route(name, url))
            return _Endpoint(url, mode, key or None)
        if override:
            raise LeftDirectError(f"the variable {facts['url_variable']} chooses its host")
        if name == "anthropic" and self._has_claude_login():
            raise LeftDirectError(agent.OAUTH)
        is_named = text_at(self._section, "provider").lower() == name
        url = (text_at(self._section, "base_url") if is_named else "") or facts.get("url", "")
        if name == "anthropic" and not re.search(r"\.(anthropic|claude|azure)\.com(/|$)|/anthropic(/v1)?/?$", url):
            url = facts["url"]  # Hermes ignores what another provider left behind
        mode, is_anthropic = self._api_mode(url, self._section), agent.host_of(url) == "api.anthropic.com"
        address = wiring.route(name, url, _ANTHROPIC_PREFIX if is_anthropic else "")
        if not self._section:
            wiring.set(self._file, ("model",), {"default": self._model})
        wiring.set(self._file, ("model", "base_url"), address)
        if not is_named:  # Hermes applies model.base_url only to the provider that is named beside it
            wiring.set(self._file, ("model", "provider"), name)
        if agent.host_of(url) in _FACTS["api_by_host"] and not is_anthropic:
            wiring.set(self._file, ("model", "api_mode"), mode)
        needs_key = facts["keys"] and name != "lmstudio"
        return _Endpoint(url, mode, None if needs_key and not key else key)

    def _has_claude_login(self) -> bool:
        """Tells whether Hermes would use a Claude subscription, which it prefers to an API key."""
        stores = (Path.home() / ".claude/.credentials.json", self._file.path.parent / ".anthropic_oauth.json")
        key = self._variables.get("ANTHROPIC_API_KEY", "")
        has_token = self._first_set(("ANTHROPIC_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")) or key.startswith("sk-ant-oat")
        return bool(has_token) or any(store.exists() for store in stores)

    def _route_custom(self, name: str, path: tuple[Step, ...], entry: dict[str, Any], wiring: Wiring) -> _Endpoint:
        url_key = "base_url" if entry is self._section else self._url_key(entry)
        url = text_at(entry, url_key)
        mode, host = self._api_mode(url, entry), agent.host_of(url)
        if entry.get("ssl_ca_cert") or "ssl_verify" in entry:
            raise LeftDirectError(agent.OWN_PROXY)
        if "moonshot" in host or (mode == "codex_responses" and entry is self._section):
            raise LeftDirectError(
                f"Hermes adapts its requests to {host} by address; choose its built-in provider instead"
            )
        address = wiring.route(
            name.removeprefix("custom:"), url, _ANTHROPIC_PREFIX if host == "api.anthropic.com" else ""
        )
        wiring.set(self._file, (*path, url_key), address)
        # Hermes finds a custom provider's key and limits by comparing URLs, so every mention must change together.
        sharing = [entry]
        for place, each, _ in self._named_entries():
            if each is not entry and agent.same_url(text_at(each, self._url_key(each)), url):
                sharing.append(each)
                wiring.set(self._file, (*place, self._url_key(each)), address)
        if agent.same_url(text_at(self._section, "base_url"), url):
            wiring.set(self._file, ("model", "base_url"), address)
        if host in _FACTS["api_by_host"]:
            wiring.set(self._file, (*path, "api_mode"), mode)
        for each in sharing:
            if each.get("extra_headers") or (each.get("api_key") and not VARIABLE.fullmatch(text_at(each, "api_key"))):
                return _Endpoint(url, mode, None)
            if variable := text_at(each, "key_env") or text_at(each, "api_key")[2:-1]:
                return _Endpoint(url, mode, variable)
        # With no key given, Hermes looks for a variable named after the host, which the gateway's address hides.
        vendor = re.sub(r"\W", "_", host.split(".")[-2]).upper() if "." in host else ""
        if variable := self._first_set([f"{vendor}_API_KEY"]):
            wiring.set(self._file, (*path, "api_key"), f"${{{variable}}}")
        return _Endpoint(url, mode, variable)

    def _add_fallback(self, endpoint: _Endpoint, wiring: Wiring) -> None:
        """Adds the same model under a second provider name, since Hermes skips a fallback that repeats both."""
        twin = {"base_url": endpoint.url, "api_mode": endpoint.api_mode}
        if endpoint.key is None:
            raise LeftDirectError(
                "keys are never copied; put the key in .env, write it as ${VARIABLE}, and run setup again"
            )
        if endpoint.key:
            twin["key_env"] = endpoint.key
        if not self._model:
            raise LeftDirectError("model.default is not set")
        # A profile that was cloned from a routed one has this twin already.
        if mapping_at(self._config, "providers", _TWIN) not in ({}, twin):
            raise LeftDirectError(f"the provider name {_TWIN} is taken")
        if mapping_at(self._config, "fallback_providers"):
            raise LeftDirectError("fallback_providers is not a list")
        wiring.set(self._file, ("providers", _TWIN), twin, owned=True)
        fallback = {"provider": _TWIN, "model": self._model}
        wiring.set(self._file, ("fallback_providers", ListItem({"provider": _TWIN})), fallback, first=True, owned=True)
        wiring.fallbacks.append(wiring.label(f"{_TWIN}/{self._model}"))
