"""Counts each day's spending, and refuses a request that is past a limit.

Agents answer any HTTP error by retrying, or by asking a fallback model that the gateway does not see. So a turn is
refused with an ordinary reply that says why. Only a request whose answer a program depends on gets an error.
"""

import datetime as dt
import logging
import math
import re
import secrets
import shlex
import threading
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from gateway.billing.spending import timer_of
from gateway.errors import RequestError, StateError
from gateway.language.terms import HAN, fold
from gateway.logs import degraded
from gateway.resources import load_data
from gateway.settings import Settings
from gateway.state import Database
from gateway.state.locations import DEFAULT_TENANT
from gateway.state.spending import Account, lifted_by, save_totals, spent_by_others, trim_days
from gateway.wire import ADAPTERS
from gateway.wire.profiles import ProfiledRequest

log = logging.getLogger(__name__)

WARNING_SHARE = 0.8
_KEY_NAME = slice(len("sha256:"), len("sha256:") + 16)

_DATA = load_data("limits")
_HOUSEKEEPING, _PLAIN_HOUSEKEEPING = (re.compile(_DATA["housekeeping"][name]) for name in ("begins", "plain"))
_CHINESE = re.compile(f"[{HAN}]")
_OPENING = 400


@dataclass(frozen=True, slots=True)
class Limit:
    account: Account
    dollars: float
    """Is infinite if the limit has been lifted for the day."""
    lifted_with: str = DEFAULT_TENANT
    """Names the tenant whose lift raises this limit."""
    spent: float = 0

    @property
    def share(self) -> float:
        """Returns how much of the limit is spent, where 1 is all of it."""
        return self.spent / self.dollars if self.dollars else 1

    @property
    def name(self) -> str:
        if self.account.key:
            return f"key {self.account.key[:8]}'s daily spending limit"
        return f"{self.account.tenant}'s daily spending limit" if self.account.tenant else "the daily spending limit"

    @property
    def lift_command(self) -> str:
        is_default = self.lifted_with == DEFAULT_TENANT
        return "gateway limit lift" + ("" if is_default else f" --tenant {shlex.quote(self.lifted_with)}")


def money(dollars: float) -> str:
    """Formats an amount to the cent, or more finely if it is under a cent."""
    return f"${dollars:,.2f}" if dollars >= 0.01 or not dollars else f"${dollars:.6f}".rstrip("0")


def all_limits(settings: Settings) -> list[Limit]:
    keys = (_key_limit(settings, key) for key in settings.limits.keys)
    return [*_overall(settings), *(limit for name in settings.tenants for limit in _of_tenant(settings, name)), *keys]


def _overall(settings: Settings) -> Iterator[Limit]:
    if settings.limits.daily_dollars is not None:
        yield Limit(Account(), settings.limits.daily_dollars)


def _of_tenant(settings: Settings, name: str) -> Iterator[Limit]:
    if (tenant := settings.tenants.get(name)) and tenant.daily_dollars is not None:
        yield Limit(Account(name), tenant.daily_dollars, name)


def _key_limit(settings: Settings, key: str) -> Limit:
    owner = next((name for name, tenant in settings.tenants.items() if key in tenant.key_hashes), DEFAULT_TENANT)
    return Limit(Account(key=key[_KEY_NAME]), settings.limits.keys[key], owner)


@dataclass(frozen=True, slots=True)
class Payer:
    """Says whose spending a request counts as."""

    settings: Settings
    tenant: str
    keys: tuple[str, ...]
    """Holds the hashes of those of the request's keys that have a limit."""

    @property
    def limits(self) -> list[Limit]:
        keys = (_key_limit(self.settings, key) for key in self.keys)
        return [*_overall(self.settings), *_of_tenant(self.settings, self.tenant), *keys]

    @property
    def accounts(self) -> list[Account]:
        return [Account(self.tenant), *(Account(self.tenant, key[_KEY_NAME]) for key in self.keys)]


class SpendCounter:
    """Keeps this process's totals in memory, and adds the other processes' from the database. It is thread-safe."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._process = secrets.token_hex(8)
        self._unpriced: deque[tuple[Payer, dt.date, Callable[[], float]]] = deque()
        self._totals = dict[tuple[dt.date, Account], float]()
        self._unsaved = set[tuple[dt.date, Account]]()
        self._last_read = dict[tuple[dt.date, Account], tuple[float, float]]()
        self._warned = set[tuple[dt.date, Account, float, bool]]()
        self._trimmed = dt.date.min
        self._pricing = threading.Lock()
        self._saving = threading.Lock()

    def add(self, payer: Payer, cost: Callable[[], float]) -> None:
        """Counts a finished request. It does not block: `cost` is called later, but before the next check."""
        self._unpriced.append((payer, dt.date.today(), cost))

    def price(self) -> None:
        """Works out the cost of every request that has been added."""
        with self._pricing:
            while self._unpriced:
                payer, day, cost = self._unpriced.popleft()
                try:
                    dollars = cost()
                except Exception:  # boundary: a background job
                    log.exception("A request could not be priced, so it does not count against the daily limits.")
                    continue
                if dollars <= 0:
                    continue
                for account in payer.accounts:
                    row = (day, account)
                    self._totals[row] = self._totals.get(row, 0) + dollars
                    self._unsaved.add(row)

    def save(self) -> None:
        """Writes the totals that have changed. If the database fails, a later call writes them."""
        self.price()
        with self._saving:
            with self._pricing:
                changed = {row: self._totals[row] for row in self._unsaved}
            try:
                if changed:
                    save_totals(self._database, self._process, changed)
                if changed and self._trimmed != dt.date.today():
                    trim_days(self._database, dt.date.today())
                    self._trimmed = dt.date.today()
            except StateError as error:
                degraded("daily limits (other processes do not see this one's spending)", str(error))
                return
            with self._pricing:
                self._unsaved -= {row for row, dollars in changed.items() if self._totals[row] == dollars}
                self._drop_days_before(dt.date.today() - dt.timedelta(1))

    def _drop_days_before(self, day: dt.date) -> None:
        if any(row[0] < day for row in self._totals):
            self._totals = {row: total for row, total in self._totals.items() if row[0] >= day or row in self._unsaved}
            self._last_read, self._warned = {}, set()

    def measure(self, limits: list[Limit]) -> list[Limit]:
        """Returns the limits with today's spending and lifts, the nearest to being reached first."""
        self.price()
        day = dt.date.today()
        return sorted((self._measured(limit, day) for limit in limits), key=lambda limit: -limit.share)

    def _measured(self, limit: Limit, day: dt.date) -> Limit:
        row = (day, limit.account)
        try:
            others = spent_by_others(self._database, day, limit.account, self._process)
            self._last_read[row] = others, lifted_by(self._database, day, limit.lifted_with)
        except StateError as error:
            degraded("daily limits (other processes' spending is as last read)", str(error))
        others, lift = self._last_read.get(row, (0, 0))
        with self._pricing:
            own = [total for (on, by), total in self._totals.items() if on == day and limit.account.includes(by)]
        return replace(limit, dollars=limit.dollars + lift, spent=round(math.fsum([others, *own]), 9))

    def settle(self, payer: Payer) -> None:
        """Shares a limited payer's spending at once, and logs once a day that a limit is near, or reached."""
        self.price()
        if limits := payer.limits:
            self.save()
        for limit in self.measure(limits):
            seen = (dt.date.today(), limit.account, limit.dollars, limit.share >= 1)
            if limit.share >= WARNING_SHARE and seen not in self._warned:
                self._warned.add(seen)
                log.warning("%s", " ".join(warning_for(limit)))


def warning_for(limit: Limit) -> tuple[str, str]:
    """Returns a headline and a detail for a limit that is near or reached."""
    figures = f"{money(limit.spent)} of {money(limit.dollars)}"
    if limit.share >= 1:
        return f"Turns are refused: {limit.name} is reached ({figures}).", f"`{limit.lift_command}` lifts it for today."
    headline = f"{math.floor(100 * limit.share)}% of {limit.name} is spent ({figures})."
    return headline, "`gateway stats` shows what spent it."


class LimitError(RequestError):
    """Refuses a request that is past a daily limit."""

    def __init__(self, message: str, profiled: ProfiledRequest | None = None, notice: bytes = b"") -> None:
        # Clients retry a 429, and bar a key for hours after a 402 or a 403, which would outlast a lift.
        super().__init__(200 if notice else 400, message)
        self.profiled = profiled
        self.notice = notice
        """The reply to send instead of an error, if there is one."""


def check_turn(payer: Payer, counter: SpendCounter, read: Callable[[], ProfiledRequest]) -> None:
    """Raises `LimitError` if a request for the model may not go on. It is `read` only near a limit. It blocks."""
    settings, limit = payer.settings.limits, _nearest(payer, counter)
    if limit is None or limit.share < settings.scheduled_share or math.isinf(limit.dollars):
        return
    profiled = read()
    if limit.share < 1 and not timer_of(profiled):
        return
    message = _message(payer, limit)
    if settings.refuse_with == "error" or _is_for_a_program(profiled):
        raise LimitError(message, profiled)
    request, text = profiled.request, message + _in_chinese(profiled.prompt, limit)
    raise LimitError(message, profiled, ADAPTERS[request.api].replies.notice(request, text))


def check_other(payer: Payer, counter: SpendCounter) -> None:
    """Raises `LimitError` if a limit is reached, for a request that the gateway does not read. It blocks."""
    if (limit := _nearest(payer, counter)) and limit.share >= 1:
        raise LimitError(_message(payer, limit))


def _nearest(payer: Payer, counter: SpendCounter) -> Limit | None:
    limits = payer.limits
    return counter.measure(limits)[0] if limits else None


def _is_for_a_program(profiled: ProfiledRequest) -> bool:
    """Returns whether a message in place of the model's answer would do harm, or could not be used."""
    request = profiled.request
    # The provider would not know the reply, so a conversation that it stores could not go on from there.
    is_stored = bool(request.continues) or request.fixes_prefix
    if is_stored or profiled.is_background or request.structured or request.tool_forced:
        return True
    is_plain = not (request.tool_names or profiled.client.embedded)
    openings = (text[:_OPENING] for text in (request.instructions[0], profiled.prompt))
    return bool(_HOUSEKEEPING.match(profiled.prompt)) or (is_plain and any(map(_PLAIN_HOUSEKEEPING.search, openings)))


def _message(payer: Payer, limit: Limit) -> str:
    template: str = _DATA["reached" if limit.share >= 1 else "scheduled"]
    return template.format(
        limit=limit.name,
        dollars=money(limit.dollars),
        share=payer.settings.limits.scheduled_share,
        zone=dt.datetime.now().astimezone().tzname(),
        command=limit.lift_command,
    )


def _in_chinese(prompt: str, limit: Limit) -> str:
    """Returns the refusal once more, in the script of a Chinese prompt, or nothing for any other prompt."""
    characters = unicodedata.normalize("NFKC", "".join(_CHINESE.findall(prompt[:_OPENING])))
    if not characters or limit.share < 1:
        return ""
    template: str = _DATA["chinese"]["simplified" if fold(characters) == characters else "traditional"]
    return "\n\n" + template.format(command=limit.lift_command)
