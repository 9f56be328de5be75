"""Runs the gateway's own assembly for a replay, with a scratch database and without a server or any model."""

import datetime as dt
import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from random import Random

from gateway.replay.transcript import ModelCall
from gateway.runtime.auth import Caller
from gateway.runtime.config import LoadedConfig, load_config
from gateway.runtime.rewrite import RewrittenRequest, rewrite_request
from gateway.settings import Settings
from gateway.settings.upstream import Destination
from gateway.state import open_database
from gateway.state.locations import DEFAULT_TENANT
from gateway.wire import CHAT


class Gateways(ExitStack):
    """Holds a gateway for each preset and workspace. Closing it deletes all that they stored."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        # Meaning search would download or call a model, and other sources may be servers.
        search = settings.search.model_copy(update={"meaning": False, "reranker": None, "sources": ()})
        server = settings.server.model_copy(update={"shadow": False})
        self._settings = settings.model_copy(update={"search": search, "server": server, "tenants": {}})
        self._owners = set(settings.owner)
        self._running: dict[tuple[str, Path | None], tuple[LoadedConfig, Random]] = {}

    def destination(self, call: ModelCall) -> Destination:
        """Returns the settings, with any prices of the user's own, of the server that would have got this call."""
        return self._caller(self._start("default", None)[0], call).destination(call.model)

    def rewrite(self, preset: str, workspace: Path | None, call: ModelCall, body: bytes) -> RewrittenRequest:
        config, random = self._start(preset, workspace)
        now = dt.datetime.fromtimestamp(call.at).astimezone()
        rewritten = rewrite_request(self._caller(config, call), CHAT, body, now=now, random=random)
        senders = set(rewritten.context.profiled.audience.senders)
        # Before `gateway setup`, the settings list no owner. Whoever writes in a private chat is taken to be one.
        if rewritten.context.access.is_guest and not self._settings.owner and senders - self._owners:
            self._owners |= senders
            return self.rewrite(preset, workspace, call, body)
        return rewritten

    def _caller(self, config: LoadedConfig, call: ModelCall) -> Caller:
        providers, tenant = self._settings.upstream.providers, config.tenants[DEFAULT_TENANT]
        provider = next((each for each in providers if each.name == call.provider.lower()), None)
        # The workspace is the user's real one. Without `memory`, a past "forget…" can read it but not change it.
        tenant = replace(tenant, memory=None, context=replace(tenant.context, owner=tuple(self._owners)))
        return Caller(config, tenant, {}, provider=provider)

    def _start(self, preset: str, workspace: Path | None) -> tuple[LoadedConfig, Random]:
        if (preset, workspace) not in self._running:
            scratch = self.enter_context(tempfile.TemporaryDirectory(prefix="gateway-replay-"))
            database = self.enter_context(open_database(scratch))
            settings = self._settings.model_copy(update={"preset": preset, "workspace": workspace, "state": scratch})
            config = self.enter_context(closing(load_config(settings, database)))
            for tenant_memory in config.memories():
                tenant_memory.workspace.load()
            # A seed makes a replay repeatable. Each gateway needs its own, because ledger ids are drawn from it.
            self._running[preset, workspace] = config, Random(f"{preset} {len(self._running)}")
        return self._running[preset, workspace]
