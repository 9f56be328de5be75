"""Routes OpenClaw's providers through the gateway, under their own names, with a direct fallback."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gateway.setup import agent
from gateway.setup.agent import TWIN_SUFFIX, LeftDirectError, Wiring, list_at, mapping_at, text_at
from gateway.setup.agents.openclaw import key_reader
from gateway.setup.agents.openclaw.installation import FACTS, Roster, host_quirks, known_model, plugin_files
from gateway.setup.editing import ConfigFile, ListItem, Step, at

PROVIDERS = ("models", "providers")
_SECRET_PROVIDER = "context-gateway"
_REFERENCE = re.compile(r"(?:Bearer )?\$\{\w+\}|[A-Z][A-Z0-9_]*_(?:KEY|TOKEN)")
_KEPT_IN_FALLBACK = ("api", "auth", "authHeader", "maxTokens", "timeoutSeconds", "params")
_FROM_CATALOG = ("name", "reasoning", "input", "contextWindow", "contextTokens", "maxTokens", "thinkingLevelMap")


@dataclass
class Providers:
    """Routes the providers that one file defines: the config, or an agent's own models.json."""

    _file: ConfigFile
    _place: tuple[str, ...]
    _config: dict[str, Any]
    _roster: Roster
    _variables: Mapping[str, Any]
    _catalog: dict[str, dict[str, Any]]

    def route(self, name: str, wiring: Wiring) -> None:
        with wiring.routing(name):
            if name in wiring.kept_entries:
                raise LeftDirectError(agent.IS_TWIN)
            self._route(name, wiring)

    def _agent_settings(self) -> list[tuple[tuple[Step, ...], dict[str, Any]]]:
        """Returns the defaults and each agent's own settings, with their paths."""
        defaults = ("agents", "defaults")
        own = [(entry.path, entry.settings) for entry in self._roster.entries]
        return [(defaults, mapping_at(self._config, *defaults)), *own]

    def _resolve(self, reference: Any) -> tuple[str, str] | None:
        """Returns the provider and model that an alias, or a reference such as `openai/gpt-5.5`, stands for."""
        listed: dict[str, Any] = {}
        for _, settings in reversed(self._agent_settings()):
            listed |= {name: entry for name, entry in mapping_at(settings, "models").items() if text_at(entry, "alias")}
        aliases = {text_at(entry, "alias").lower(): name for name, entry in listed.items()}
        reference = reference.strip() if isinstance(reference, str) else ""
        provider, _, model = aliases.get(reference.lower(), reference).partition("/")
        spellings = {name.lower(): name for name in mapping_at(self._file.values, *self._place)}
        if not model or "$" in reference:
            return None
        return spellings.get(provider.lower(), provider.lower()), model

    def models_in_use(self) -> list[tuple[str, str]]:
        references = []
        for _, settings in self._agent_settings():
            for place in (("model",), ("imageModel",), ("heartbeat", "model"), ("subagents", "model")):
                choice = at(settings, *place)
                references += [choice, at(choice, "primary"), *list_at(choice, "fallbacks")]
            references += mapping_at(settings, "models")
        return list(dict.fromkeys(filter(None, map(self._resolve, references))))

    def _entry(self, name: str) -> dict[str, Any]:
        return mapping_at(self._file.values, *self._place, name)

    def _default(self, name: str, key: str) -> str:
        """Returns a provider's setting from the config, or else from the catalog."""
        return text_at(self._entry(name), key) or text_at(self._catalog, name.lower(), key)

    def _api(self, name: str, model: Any = None) -> str:
        return text_at(model, "api") or self._default(name, "api") or "openai-completions"

    def _profiles(self, name: str) -> dict[str, str]:
        """Returns the kind of each login that OpenClaw has stored for a provider, by the login's id."""
        profiles = mapping_at(self._config, "auth", "profiles").items()
        return {
            key: text_at(each, "mode") for key, each in profiles if text_at(each, "provider").lower() == name.lower()
        }

    def _runtimes(self, name: str) -> set[str]:
        """Returns the agent runtimes, such as Codex, that the config chooses for a provider or one of its models."""
        holders = [self._entry(name), *list_at(self._entry(name), "models")]
        for _, section in self._agent_settings():
            listed = mapping_at(section, "models").items()
            holders += [each for reference, each in listed if reference.lower().startswith(f"{name.lower()}/")]
        return {text_at(holder, "agentRuntime", "id") for holder in holders} - {"", "auto"}

    def _check_can_pass(self, name: str) -> None:
        entry, api = self._entry(name), self._api(name)
        kinds = {text_at(entry, "auth"), *self._profiles(name).values()}
        variables = (self._variables.get(each) for each in FACTS["login_variables"].get(name.lower(), ()))
        keys = (text_at(entry, "apiKey"), *filter(None, variables))
        if "aws-sdk" in kinds or "bedrock" in api:
            raise LeftDirectError(agent.SIGNED)
        agent.check_provider_name(name.lower(), FACTS)
        if kinds & {"oauth", "token"} or any("sk-ant-oat" in str(key) for key in keys):
            raise LeftDirectError(agent.OAUTH)
        agent.check_api(api, FACTS)
        if at(entry, "request", "proxy") or at(entry, "request", "tls"):
            raise LeftDirectError(agent.OWN_PROXY)
        if at(entry, "request", "allowPrivateNetwork") is False:
            raise LeftDirectError("request.allowPrivateNetwork is false, so OpenClaw would refuse a local address")
        if entry.get("localService") or entry.get("$include"):
            raise LeftDirectError("it has a localService or an $include, which setup does not edit")
        if self._runtimes(name) - {"openclaw", "pi"}:
            raise LeftDirectError("another runtime makes its requests")
        host = agent.host_of(self._default(name, "baseUrl"))
        if (needed := FACTS["needs_name"].get(host)) and name.lower() != needed:
            raise LeftDirectError(f"behind another address, OpenClaw keeps its signatures only under the name {needed}")

    def _route(self, name: str, wiring: Wiring) -> None:
        """Points a provider at the gateway, and spells out what OpenClaw would have inferred from its host."""
        self._check_can_pass(name)
        place, url = (*self._place, name), self._default(name, "baseUrl")
        listed = {model["id"]: model for model in list_at(self._entry(name), "models") if text_at(model, "id")}
        unlisted = [model for provider, model in self.models_in_use() if provider == name and model not in listed]
        by_model = self._is_routed_by_model(name)
        if by_model and not (listed or unlisted):
            raise LeftDirectError("the config names none of its models")
        address = wiring.route(name, url)
        if name.lower() == "openai" and self._is_usual_url(name, url) and self._api(name) == "openai-responses":
            wiring.notes += self._lost_with_openai(name)
        own_url = {"baseUrl": address} if by_model else {}
        if not by_model:
            wiring.set(self._file, (*place, "baseUrl"), address)
            if "api" not in self._entry(name) and name.lower() in self._catalog:
                wiring.set(self._file, (*place, "api"), self._api(name))  # a base URL changes the default API
        elif endpoint_class := FACTS["endpoint_classes"].get(url.rstrip("/")):
            wiring.own_files |= plugin_files(self._roster.state, endpoint_class, address)
            # OpenClaw trusts a custom provider's local address by itself, but needs this setting for a built-in class.
            wiring.set(self._file, (*place, "request", "allowPrivateNetwork"), True)
            wiring.notes.append(f"OpenClaw is told that requests to {name} may go to a local address, the gateway's.")
        for model_id, model in listed.items():
            with wiring.routing(f"{name}/{model_id}"):
                self._route_model(name, model, wiring, own_url.get("baseUrl"))
        for model_id in unlisted:
            # An entry for a model of which nothing is known would turn off its images and thinking.
            if self._known(name, model_id):
                flags = self._compat(name, {"id": model_id})
                entry = self._described(name, model_id) | own_url | ({"compat": flags} if flags else {})
                wiring.set(self._file, (*place, "models", ListItem({"id": model_id})), entry)

    def _lost_with_openai(self, name: str) -> Iterator[str]:
        """Yields a note on each feature that OpenClaw uses by itself only at OpenAI's own host."""
        yield "OpenClaw will send whole conversations and compact them itself, in place of OpenAI's server."
        search = mapping_at(self._config, "tools", "web", "search")
        if search.get("enabled") is not False and text_at(search, "provider") in ("", "auto", "openai"):
            yield "OpenAI's hosted web search will be off. Choose another with `openclaw configure --section web`."
        if not self._runtimes(name):
            yield "OpenAI's models will run on OpenClaw's own runtime, never on Codex."

    def _is_routed_by_model(self, name: str) -> bool:
        """Tells whether each model gets the gateway's URL, in place of the provider.

        A new URL on a built-in provider hides its catalog, and sends its embeddings and speech through the gateway too.
        """
        listed = {text_at(model, "id") for model in list_at(self._entry(name), "models")}
        in_use = (model for provider, model in self.models_in_use() if provider == name)
        if not (self._is_usual_url(name, self._default(name, "baseUrl")) and at(self._catalog, name.lower(), "models")):
            return False
        return all(model in listed or self._known(name, model) for model in in_use)

    def _is_usual_url(self, name: str, url: str) -> bool:
        return agent.same_url(url, text_at(self._catalog, name.lower(), "baseUrl"))

    def _route_model(self, name: str, model: dict[str, Any], wiring: Wiring, address: str | None) -> None:
        path: tuple[Step, ...] = (*self._place, name, "models", ListItem({"id": model["id"]}))
        agent.check_api(self._api(name, model), FACTS)
        if own_url := text_at(model, "baseUrl"):
            address = wiring.route(name, own_url)
        if address:
            wiring.set(self._file, (*path, "baseUrl"), address)
        own = mapping_at(model, "compat")
        flags = {flag: value for flag, value in self._compat(name, model).items() if flag not in own}
        if own:
            for flag, value in flags.items():
                wiring.set(self._file, (*path, "compat", flag), value)
        elif flags:
            wiring.set(self._file, (*path, "compat"), flags)

    def _known(self, name: str, model_id: str) -> dict[str, Any]:
        return known_model(self._catalog, name.lower(), model_id)

    def _described(self, name: str, model_id: str) -> dict[str, Any]:
        """Returns a model entry that says all that the catalog does. A bare one would turn off images and thinking."""
        known, listed = self._known(name, model_id), mapping_at(self._entry(name), "models", ListItem({"id": model_id}))
        facts = {key: known[key] for key in _FROM_CATALOG if key in known}
        return {"id": model_id, "name": model_id} | facts | {key: listed[key] for key in listed if key != "headers"}

    def _compat(self, name: str, model: dict[str, Any]) -> dict[str, Any]:
        """Returns the flags that OpenClaw applies to a model only at the provider's own address."""
        url = text_at(model, "baseUrl") or self._default(name, "baseUrl")
        # At any other URL, a model has the catalog's flags only until it is given one of its own.
        inherits = self._is_usual_url(name, url) or not model.get("compat")
        from_catalog = mapping_at(self._known(name, model["id"]), "compat") if inherits else {}
        allowed = {flag: value for flag, value in from_catalog.items() if flag in FACTS["compat_keys"]}
        return host_quirks(name, url, self._api(name, model), model["id"]) | allowed

    def add_fallbacks(self, wiring: Wiring) -> None:
        """Puts the same model, reached directly, first among the fallbacks of each primary model."""
        choices = [((*path, "model"), each["model"]) for path, each in self._agent_settings() if each.get("model")]
        if not choices:
            wiring.no_fallback("the config names no model under agents.defaults.model")
        primaries = []
        for path, choice in choices:
            primary = self._resolve(choice if isinstance(choice, str) else at(choice, "primary"))
            if primary and primary[0] in wiring.routed:
                primaries.append((path, choice, primary))
        wanted = [primary for _, _, primary in primaries]
        for provider, model in self.models_in_use():
            if provider.endswith(TWIN_SUFFIX) and provider not in wiring.routed and not self._entry(provider):
                wanted.append((provider.removesuffix(TWIN_SUFFIX), model))

        with_twin = set()
        for name in dict.fromkeys(provider for provider, _ in wanted):
            models = dict.fromkeys(model for provider, model in wanted if provider == name)
            twin = name + TWIN_SUFFIX
            with wiring.adding_fallback():
                if self._entry(twin):
                    raise LeftDirectError(f"the provider name {twin} is taken")
                wiring.set(self._file, (*PROVIDERS, twin), self._direct_twin(name, models, wiring), owned=True)
                with_twin.add(name)
                wiring.fallbacks += [f"{twin}/{model}" for model in models]
        for path, choice, (name, model) in primaries:
            if name in with_twin:
                if isinstance(choice, str):
                    wiring.set(self._file, path, {"primary": choice})
                reference = f"{name}{TWIN_SUFFIX}/{model}"
                wiring.set(self._file, (*path, "fallbacks", ListItem(reference)), reference, first=True)

    def _direct_twin(self, name: str, model_ids: Iterable[str], wiring: Wiring) -> dict[str, Any]:
        """Returns a second entry for a provider, which reaches it directly and refers to the first one's key."""
        entry, url = self._entry(name), self._default(name, "baseUrl")
        agent.split_url(url)
        models = [self._described(name, model_id) for model_id in model_ids]
        if at(entry, "request", "auth") or at(entry, "request", "headers"):
            raise LeftDirectError(f"{name} has its own request.auth or request.headers, and keys are never copied")
        twin = {"baseUrl": url, "api": self._api(name)} | {key: entry[key] for key in _KEPT_IN_FALLBACK if key in entry}
        profiles = list(self._profiles(name))
        order = [key for key in list_at(self._config, "auth", "order", name) if key in profiles] or profiles
        if entry.get("apiKey") and entry["apiKey"] not in profiles:
            twin["apiKey"] = self._reference(wiring, name, "apiKey")
        elif profiles:
            twin["apiKey"] = self._stored_key(wiring, name, [entry["apiKey"]] if entry.get("apiKey") else order)
        elif variable := text_at(self._catalog, name.lower(), "key"):
            twin["apiKey"] = variable
        elif name.lower() in self._catalog:
            raise LeftDirectError(f"it is not known where the key of {name} is kept")
        if headers := mapping_at(entry, "headers"):
            twin["headers"] = {header: self._reference(wiring, name, "headers", header) for header in headers}
        return twin | {"models": models}

    def _reference(self, wiring: Wiring, *path: str) -> Any:
        """Returns what refers to a secret under `models.providers` without repeating it."""
        value = at(self._config, *PROVIDERS, *path)
        if not isinstance(value, str) or _REFERENCE.fullmatch(value):
            return value
        if "${" in value:
            raise LeftDirectError(f"the key of {path[0]} is written in the config; refer to it as ${{VARIABLE}}")
        return self._read_by_script(wiring, "config", *path)

    def _stored_key(self, wiring: Wiring, name: str, profiles: list[str]) -> Any:
        """Returns what refers to a key in OpenClaw's store, since OpenClaw lends no login to another provider name."""
        logins = key_reader.stored_logins(self._roster.database)
        for profile in profiles:
            if reference := mapping_at(logins, profile, "keyRef"):
                return reference
            if text_at(logins, profile, "key"):
                return self._read_by_script(wiring, "store", profile, "key")
        raise LeftDirectError(f"the key of {name} is not in OpenClaw's shared store")

    def _read_by_script(self, wiring: Wiring, *path: str) -> dict[str, str]:
        if os.name != "posix":
            raise LeftDirectError("keys are never copied; refer to the key as ${VARIABLE}, and run setup again")
        script = wiring.folder / "read-key"
        command = shlex.join(
            [sys.executable, "-P", key_reader.__file__, str(self._file.path), str(self._roster.database)]
        )
        wiring.own_files[script] = f"#!/bin/sh\nexec {command}\n"
        source = {"source": "exec", "command": str(script), "timeoutMs": 30_000}
        wiring.set(self._file, ("secrets", "providers", _SECRET_PROVIDER), source, owned=True)
        return {"source": "exec", "provider": _SECRET_PROVIDER, "id": key_reader.secret_id(*path)}
