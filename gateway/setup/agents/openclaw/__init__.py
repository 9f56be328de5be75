"""Routes OpenClaw through the gateway: its config, and the model list that each of its agents keeps."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from gateway.errors import SetupError
from gateway.setup import agent
from gateway.setup.agent import TWIN_SUFFIX, Agent, Assistant, LeftDirectError, Wiring, list_at, mapping_at, text_at
from gateway.setup.agents.openclaw.installation import Roster, read_catalog, state_folder
from gateway.setup.agents.openclaw.providers import PROVIDERS, Providers
from gateway.setup.editing import ConfigFile, ListItem, Step, at, read_config

_READ_SECTIONS = (
    (),
    ("models",),
    PROVIDERS,
    ("agents",),
    ("agents", "defaults"),
    ("agents", "list"),
    ("agents", "entries"),
)
_MODEL_LIST = "The one-hour cache is kept in agents.defaults.models. List there any other model that /model must offer."


def _variables(config: ConfigFile, dotenv: ConfigFile) -> dict[str, Any]:
    own = mapping_at(config.values, "env")
    return own | mapping_at(own, "vars") | dotenv.values | dict(os.environ)


class OpenClaw(Agent):
    title = "OpenClaw"
    first_run = "openclaw onboard"
    restart = "Restart OpenClaw: `openclaw gateway restart`."
    names_senders = True

    def __init__(self, config: ConfigFile, files: Mapping[Path, ConfigFile]) -> None:
        for section in _READ_SECTIONS:
            if at(config.values, *section, "$include"):
                raise SetupError(
                    f"{config.path} takes {'.'.join(section) or 'its settings'} from another file with $include, "
                    "which setup does not edit. Move them into this file, or see docs/recipes.md. Nothing was changed."
                )
        self._file, self._config = config, config.values
        self._variables = _variables(config, files[config.path.with_name(".env")])
        self._roster = Roster(config, self._variables)
        self._model_lists = [files[path] for path in self._roster.model_lists() if path in files]
        self._catalog = read_catalog(self._roster.state)

    @staticmethod
    def config_path() -> Path:
        return agent.path_from("OPENCLAW_CONFIG_PATH", state_folder() / "openclaw.json")

    @staticmethod
    def other_files(config: ConfigFile) -> Iterator[Path]:
        dotenv = config.path.with_name(".env")
        yield dotenv
        if config.data:
            for path in Roster(config, _variables(config, read_config(dotenv))).model_lists():
                with suppress(SetupError):  # OpenClaw writes a broken one anew
                    if read_config(path).values:
                        yield path

    @staticmethod
    def refused_settings(config: Path) -> set[str]:
        done = agent.run_program("openclaw", "config", "validate", "--json", OPENCLAW_CONFIG_PATH=str(config))
        try:
            report = json.loads(done.stdout)
        except ValueError:
            return set()
        return {text_at(issue, "path") or "the top level" for issue in list_at(report, "issues")}

    def assistants(self) -> list[Assistant]:
        return self._roster.assistants()

    def conversation_files(self) -> Iterable[Path]:
        state = self._roster.state
        yield from state.glob("agents/*/agent/openclaw-agent.sqlite")
        yield from (log for log in state.glob("agents/*/agent/openclaw-agent.sqlite-wal") if log.stat().st_size)
        yield from state.glob("agents/*/sessions/*.jsonl")

    def wire(self, wiring: Wiring) -> None:
        providers = self._providers_in(self._file, PROVIDERS)
        configured = mapping_at(self._config, *PROVIDERS)
        logins = (text_at(each, "provider").lower() for each in mapping_at(self._config, "auth", "profiles").values())
        implied = [provider for provider, _ in providers.models_in_use()] + [name for name in logins if name]
        names = list(dict.fromkeys((*configured, *implied)))
        only_in_lists = []
        for name in names:
            if name not in configured and name.endswith(TWIN_SUFFIX) and not self._lists_with_own_url(name):
                continue  # the user chose a twin, which is added below
            if text_at(configured, name, "baseUrl") or not self._lists_with_own_url(name):
                providers.route(name, wiring)
            else:
                only_in_lists.append(name)
        self._route_copies(wiring)
        providers.add_fallbacks(wiring)
        for name in only_in_lists:
            for file in self._lists_with_own_url(name):
                self._providers_in(file, ("providers",)).route(name, wiring)
            if name in wiring.routed:
                wiring.no_fallback(f"only an agent's own models.json defines {name}")
        self._keep_long_cache(providers, wiring)

    def _providers_in(self, file: ConfigFile, place: tuple[str, ...]) -> Providers:
        return Providers(file, place, self._config, self._roster, self._variables, self._catalog)

    def _lists_with_own_url(self, name: str) -> list[ConfigFile]:
        """Returns the agents' model lists that give a provider a URL which the catalog does not."""
        if text_at(self._config, "models", "mode") == "replace":
            return []
        usual = text_at(self._catalog, name.lower(), "baseUrl")
        lists = []
        for file in self._model_lists:
            url = text_at(file.values, "providers", name, "baseUrl")
            is_twin = name.endswith(TWIN_SUFFIX) and at(file.values, "providers", name.removesuffix(TWIN_SUFFIX))
            if url and not agent.same_url(url, usual) and not is_twin:
                lists.append(file)
        return lists

    def _route_copies(self, wiring: Wiring) -> None:
        """Routes the agents' own copies of the URLs that the config now routes. In older versions a copy wins."""
        if not self._model_lists:
            return
        changed, _ = self._file.changed(wiring.changes.get(self._file.path, ()))
        for file, name in product(self._model_lists, list(wiring.routed)):
            routed, copy = mapping_at(changed.values, *PROVIDERS, name), mapping_at(file.values, "providers", name)
            places: list[tuple[Step, ...]] = [()]
            places += [
                ("models", ListItem({"id": each["id"]})) for each in list_at(copy, "models") if text_at(each, "id")
            ]
            for place in places:
                url = text_at(copy, *place, "baseUrl")
                in_config = text_at(routed, *place, "baseUrl") or text_at(routed, "baseUrl")
                if url and in_config.startswith(f"{wiring.address}/"):
                    with suppress(LeftDirectError):
                        wiring.set(file, ("providers", name, *place, "baseUrl"), wiring.route(name, url))

    def _keep_long_cache(self, providers: Providers, wiring: Wiring) -> None:
        """Spells out the one-hour cache, which OpenClaw's variable turns on only at Anthropic's own host."""
        defaults = mapping_at(self._config, "agents", "defaults")
        if self._variables.get("OPENCLAW_CACHE_RETENTION") != "long" or at(defaults, "params", "cacheRetention"):
            return
        for name, model in providers.models_in_use():
            if urlsplit(wiring.routed.get(name, "")).hostname != "api.anthropic.com":
                continue
            # OpenClaw gives each Claude model a short cache of its own, which would win over a default for all.
            place = ("models", f"{name}/{model}", "params")
            if not mapping_at(defaults, *place).keys() & {"cacheRetention", "cacheControlTtl"}:
                wiring.set(self._file, ("agents", "defaults", *place, "cacheRetention"), "long")
                if not mapping_at(defaults, "models") and _MODEL_LIST not in wiring.notes:
                    wiring.notes.append(_MODEL_LIST)
