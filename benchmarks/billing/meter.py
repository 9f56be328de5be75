"""Plays conversations through the gateway's request path on a simulated clock, and bills both sides."""

import datetime as dt
import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from unittest.mock import patch

from benchmarks.billing.cache import Cache, Charge, Provider
from benchmarks.billing.clients import Client
from benchmarks.billing.talks import Talk
from gateway import tokens
from gateway.assemble.sizes import sizes_of
from gateway.billing.bill import Round, bill_of
from gateway.runtime import rewrite
from gateway.runtime.auth import Caller
from gateway.runtime.config import LoadedConfig, load_config
from gateway.runtime.flow import Flow
from gateway.settings import Settings
from gateway.state import open_database
from gateway.state.locations import DEFAULT_TENANT
from gateway.wire import ADAPTERS
from gateway.wire.request import Reply, Usage
from tests import agent

START = dt.datetime(2026, 12, 25, 7, tzinfo=dt.UTC)
SECONDS_A_REQUEST = 5
_TOOL_RESULT = "A line of the file that the tool has read.\n" * 30


@dataclass(frozen=True)
class Reading:
    """One request. Costs are in fresh tokens."""

    direct: float
    sent: float
    stated: tuple[float, float]
    """What the gateway says of those two, given the provider's usage."""
    guessed: tuple[float, float]
    """And given none."""
    has_needs: bool | None
    is_light: bool
    is_under_minimum: bool
    """Whether a full request was too short to be cached, where the direct one was not."""


@contextmanager
def running(settings: Mapping[str, object], files: Mapping[str, str]) -> Iterator[LoadedConfig]:
    """A gateway with no server round it. `files` are its workspace, if it has one."""
    tokens.load_vocabulary(wait=60)
    with tempfile.TemporaryDirectory() as scratch, open_database(f"{scratch}/state") as database:
        for name, text in files.items():
            file = Path(scratch, "workspace", name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        given = Settings.model_validate({**settings, "workspace": f"{scratch}/workspace" if files else None})
        with closing(load_config(given, database)) as config:
            for workspace in config.workspaces():
                workspace.load()
            yield config


@dataclass
class Meter:
    """One account at a provider, from a cold cache. `direct` is what the client would send with no gateway."""

    config: LoadedConfig
    provider: Provider
    client: Client
    direct: Client
    key: str = "key"
    now: dt.datetime = START

    def __post_init__(self) -> None:
        self._caches = Cache(self.provider), Cache(self.provider)

    def play(self, talk: Talk) -> list[Reading]:
        api, turns, readings = self.provider.api, list[dict](), []
        with patch.object(rewrite, "_random", Random(f"{self.key} {self.now}")):
            for turn in talk:
                self.now += dt.timedelta(seconds=turn.wait * self.provider.lifetime)
                stamp = f"[{self.now:%a %Y-%m-%d %H:%M} UTC] " * bool(self.client.carrier)
                turns.append(agent.message(api, "user", stamp + turn.say))
                for call in range(turn.tools + 1):
                    turns += agent.tool_round(api, f"call{len(turns)}", _TOOL_RESULT) if call else []
                    readings.append(self._send(turns, turn.needs))
                turns.append(agent.message(api, "assistant", turn.answer))
        return readings

    def settle(self) -> None:
        """Have everything embedded that a prompt in either language would start on."""
        for prompt in ("Where are my notes?", "我的筆記在哪裡？"):
            self.forward([agent.message(self.provider.api, "user", prompt)], dry=True)
        self.config.registry.wait()

    def forward(self, turns: Sequence[dict], *, dry: bool = False) -> Flow:
        caller = Caller(self.config, self.config.tenants[DEFAULT_TENANT], {"authorization": self.key})
        raw = json.dumps(self.client.request(self.provider, turns)).encode()
        made = rewrite.rewrite_request(caller, ADAPTERS[self.provider.api], raw, dry=dry, now=self.now)
        if made.warnings:
            raise RuntimeError(made.warnings)
        return made

    def _send(self, turns: Sequence[dict], needs: str) -> Reading:
        self.now += dt.timedelta(seconds=SECONDS_A_REQUEST)
        made = self.forward(turns)
        body = json.loads(made.body)
        direct = self._caches[0].charge(self.direct.request(self.provider, turns), self.now.timestamp())
        sent = self._caches[1].charge(body, self.now.timestamp())
        has_needs = _in_json(needs) in json.dumps(body, ensure_ascii=False) if needs else None
        is_light = made.plan.conversation.bootstrap.light
        is_under = not is_light and sent.tokens < self.provider.minimum <= direct.tokens
        claims = _claimed(made, sent), _claimed(made, None)
        return Reading(direct.cost, sent.cost, *claims, has_needs, is_light, is_under)


def _in_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _claimed(made: Flow, charge: Charge | None) -> tuple[float, float]:
    reply = Reply(usage=Usage(charge.tokens, 0, charge.read, charge.written) if charge else None)
    bill = bill_of(sizes_of(made.context, made.plan), [Round(reply, made.context.prices)], shadow=False)
    price = made.context.prices.per_million / 1e6
    return bill.dollars_whole / price, bill.dollars_sent / price
