"""Counts spending by the day and the month, says when it nears a limit, and refuses a request that is past one.

Agents answer any HTTP error by retrying, or by asking a fallback model that the gateway does not see. So a turn is
refused with an ordinary reply that says why. Only a request whose answer a program depends on gets an error.
"""

import datetime as dt
import logging
import math
import re
import secrets
import threading
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from gateway.billing.prices import is_free_model
from gateway.billing.spending import timer_of
from gateway.errors import RequestError, StateError
from gateway.language.terms import HAN, fold
from gateway.logs import degraded
from gateway.resources import load_data
from gateway.settings import Settings
from gateway.settings.server import Budget, Destination
from gateway.state import Database, spending
from gateway.state.locations import AGENT, DEFAULT_TENANT, flag_of_tenant, is_operators, tenant_of_agent
from gateway.state.spending import Account
from gateway.wire import ADAPTERS
from gateway.wire.profiles import ProfiledRequest

log = logging.getLogger(__name__)

WARNING_SHARE = 0.8
_KEY_NAME = slice(len("sha256:"), len("sha256:") + 16)
_MAX_BANNERS = 3

_DATA = load_data("limits")
_HOUSEKEEPING, _PLAIN_HOUSEKEEPING = (re.compile(_DATA["housekeeping"][name]) for name in ("begins", "plain"))
_CHINESE = re.compile(f"[{HAN}]")
_OPENING = 400


def money(dollars: float) -> str:
    """Formats an amount to the cent, or more finely if it is under a cent."""
    return f"${dollars:,.2f}" if dollars >= 0.01 or not dollars else f"${dollars:.6f}".rstrip("0")


@dataclass(frozen=True, slots=True)
class Limit:
    """Caps what one account may spend in the current day or month."""

    account: Account
    holder: str
    """Names the tenant that the limit belongs to. The overall one is the default tenant's."""
    period: Literal["daily", "monthly"]
    allowed: float
    """Gives the dollars that the settings allow."""
    lift: float = 0
    """Gives the dollars that a lift adds until the period ends. It may be infinite."""
    spent: float = 0

    @property
    def dollars(self) -> float:
        return self.allowed + self.lift

    @property
    def share(self) -> float:
        """Returns how much of the limit is spent, where 1 is all of it."""
        return self.spent / self.dollars if self.dollars else 1

    @property
    def whose(self) -> str:
        if self.account.key:
            return f"key {self.account.key[:8]}"
        if self.account.tenant and is_operators(self.account.tenant):
            return f"agent {self.account.tenant.removeprefix(AGENT)}"
        return self.account.tenant or "overall"

    @property
    def name(self) -> str:
        article = f"{self.whose}'s" if any(self.account) else "the"
        return f"{article} {self.period} spending limit"

    @property
    def until(self) -> str:
        return "midnight" if self.period == "daily" else "the end of the month"

    @property
    def lift_command(self) -> str:
        return f"gateway limit lift{flag_of_tenant(self.holder)}"

    @property
    def id(self) -> str:
        if self.account.key:
            return f"key:{self.account.key}"
        if self.account.tenant == DEFAULT_TENANT:
            return AGENT + DEFAULT_TENANT
        return self.account.tenant or DEFAULT_TENANT

    def row(self, today: dt.date) -> tuple[str, str]:
        """Returns the names of the limit and of its current period, under which its lift and warning are stored."""
        return self.id, str(today) if self.period == "daily" else f"{today:%Y-%m}"

    def stops_at(self, share: float) -> bool:
        return self.share >= share and not math.isinf(self.lift)

    def shows_figures_to(self, tenant: str) -> bool:
        """Returns False for a tenant under the overall limit, whose figures tell what the others spend."""
        return is_operators(tenant) or self.holder == tenant


def _limits_in(budget: Budget, account: Account, holder: str) -> Iterator[Limit]:
    if budget.daily_dollars is not None:
        yield Limit(account, holder, "daily", budget.daily_dollars)
    if budget.monthly_dollars is not None:
        yield Limit(account, holder, "monthly", budget.monthly_dollars)


def _budget_of(settings: Settings, tenant: str) -> Budget:
    if tenant == DEFAULT_TENANT:
        return settings.limits.default_agent
    return settings.agents[tenant.removeprefix(AGENT)] if is_operators(tenant) else settings.tenants[tenant]


def _limits_of(settings: Settings, tenants: Sequence[str], keys: Sequence[str]) -> list[Limit]:
    """Returns the overall limits, and those of some tenants and keys."""
    limits = list(_limits_in(settings.limits, Account(), DEFAULT_TENANT))
    for name in tenants:
        limits += _limits_in(_budget_of(settings, name), Account(name), name)
    for key in keys:
        holder = next((name for name, tenant in settings.tenants.items() if key in tenant.key_hashes), DEFAULT_TENANT)
        limits += _limits_in(settings.limits.keys[key], Account(key=key[_KEY_NAME]), holder)
    return limits


def all_limits(settings: Settings) -> list[Limit]:
    tenants = [DEFAULT_TENANT, *map(tenant_of_agent, settings.agents), *settings.tenants]
    return _limits_of(settings, tenants, list(settings.limits.keys))


def limits_seen_by(settings: Settings, tenant: str) -> list[Limit]:
    """Returns every limit for the operator, and for a tenant its own and the overall ones."""
    return [limit for limit in all_limits(settings) if limit.shows_figures_to(tenant) or not any(limit.account)]


@dataclass(frozen=True, slots=True)
class Payer:
    """Says whose spending a request counts as."""

    settings: Settings
    tenant: str
    keys: tuple[str, ...]
    """Holds the hashes of those of the request's keys that have a limit."""

    @property
    def limits(self) -> list[Limit]:
        return _limits_of(self.settings, [self.tenant], self.keys)

    @property
    def accounts(self) -> list[Account]:
        return [Account(self.tenant), *(Account(self.tenant, key[_KEY_NAME]) for key in self.keys)]


class SpendCounter:
    """Keeps this process's latest totals in memory, and adds all the others from the database. It is thread-safe."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._process = secrets.token_hex(8)
        self._unpriced: deque[tuple[Payer, dt.date, Callable[[], float]]] = deque()
        self._totals = dict[tuple[dt.date, Account], float]()
        self._since = dt.date.min
        """This process's totals from before this day are only in the database."""
        self._unsaved = set[tuple[dt.date, Account]]()
        self._last_read = dict[tuple[str, str], tuple[float, float]]()
        self._logged = set[tuple[object, ...]]()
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
                    log.exception("A request could not be priced, so it does not count against the limits.")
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
        yesterday = dt.date.today() - dt.timedelta(1)
        with self._saving:
            with self._pricing:
                changed = {row: self._totals[row] for row in self._unsaved}
            if not changed:
                return
            try:
                spending.save_totals(self._database, self._process, changed)
                if self._since < yesterday:
                    spending.trim_days(self._database, yesterday)
            except StateError as error:
                degraded("limits (other processes do not see this one's spending)", str(error))
                return
            with self._pricing:
                self._unsaved -= {row for row, dollars in changed.items() if self._totals[row] == dollars}
                if self._since < yesterday and not self._unsaved:
                    self._since = yesterday
                    self._totals = {row: total for row, total in self._totals.items() if row[0] >= yesterday}

    def measure(self, limits: Sequence[Limit]) -> list[Limit]:
        """Returns the limits with their spending and lifts, the nearest to being reached first."""
        if limits:
            self.price()
        today = dt.date.today()
        return sorted((self._measured(limit, today) for limit in limits), key=lambda limit: -limit.share)

    def _measured(self, limit: Limit, today: dt.date) -> Limit:
        first = today if limit.period == "daily" else today.replace(day=1)
        own, row = [], limit.row(today)
        with self._pricing:
            since = self._since
            for (day, spender), total in self._totals.items():
                if max(first, since) <= day <= today and limit.account.includes(spender):
                    own.append(total)
        try:
            stored = spending.spent(self._database, limit.account, first, today, leaving_out=(self._process, since))
            self._last_read[row] = stored, spending.lifted_by(self._database, row)
        except StateError as error:
            degraded("limits (other processes' spending is as last read)", str(error))
        stored, lift = self._last_read.get(row, (0, 0))
        return replace(limit, lift=lift, spent=round(math.fsum([stored, *own]), 9))

    def settle(self, payer: Payer) -> None:
        """Shares a limited payer's spending at once, and logs once in a period that a limit is near, or reached."""
        self.price()
        if limits := payer.limits:
            self.save()
        for limit in self.measure(limits):
            seen = (limit.row(dt.date.today()), limit.dollars, limit.share >= 1)
            if limit.share >= WARNING_SHARE and seen not in self._logged:
                self._logged.add(seen)
                log.warning("%s %s", *_banner(limit, DEFAULT_TENANT, payer.settings.limits.scheduled_share))

    def unwarned(self, payer: Payer) -> Limit | None:
        """Returns the payer's nearest limit that is near, if its owner has not been told of that in chat."""
        with suppress(StateError):  # a later turn tells them
            for limit in self.measure(payer.limits):
                is_due = limit.share >= WARNING_SHARE and limit.shows_figures_to(payer.tenant)
                if is_due and not spending.was_warned(self._database, limit.row(dt.date.today()), limit.allowed):
                    return limit
        return None

    def claim_warning(self, limit: Limit) -> bool:
        """Returns True to one caller in a period, in whichever process. That caller must tell the owner."""
        with suppress(StateError):
            return spending.note_warning(self._database, limit.row(dt.date.today()), limit.allowed)
        return False


def banners(limits: Sequence[Limit], reader: str, scheduled_share: float) -> list[tuple[str, str]]:
    """Returns a headline and a detail for each of the measured limits that a tenant should know about."""
    found = []
    for limit in limits:
        is_lifted = limit.lift and limit.shows_figures_to(reader)
        if is_lifted or limit.stops_at(min(WARNING_SHARE, scheduled_share)):
            found.append(_banner(limit, reader, scheduled_share))
    if len(found) > _MAX_BANNERS + 1:
        more = f"{len(found) - _MAX_BANNERS} more limits are near, reached or lifted."
        found[_MAX_BANNERS:] = [(more, f"`gateway limit show{flag_of_tenant(reader)}` lists them.")]
    return found


def _banner(limit: Limit, reader: str, scheduled_share: float) -> tuple[str, str]:
    figures = f" ({money(limit.spent)} of {money(limit.dollars)})"
    remedy = f"`{limit.lift_command}` lifts it until {limit.until}."
    if not limit.shows_figures_to(reader):
        figures, remedy = "", f"It is shared with others, and starts again at {limit.until}."
    if limit.share >= 1:
        return f"Turns are refused: {limit.name} is reached{figures}.", remedy
    if limit.stops_at(scheduled_share):
        return f"Heartbeats and scheduled jobs are stopped: {limit.name} is near{figures}.", remedy
    if not figures:
        return f"The {limit.period} spending limit is near.", remedy
    if limit.share >= WARNING_SHARE:
        stats = f"`gateway stats{flag_of_tenant(limit.holder)}` shows what spent it."
        return f"{math.floor(100 * limit.share)}% of {limit.name} is spent{figures}.", stats
    change = "lifted" if math.isinf(limit.lift) else f"raised to {money(limit.dollars)}"
    headline = f"Until {limit.until}, {limit.name} of {money(limit.allowed)} is {change}."
    return headline, f"{money(limit.spent)} is spent. `{limit.lift_command} --by 0` puts it back."


class LimitError(RequestError):
    """Refuses a request that is past a limit."""

    def __init__(self, message: str, profiled: ProfiledRequest | None = None, notice: bytes = b"") -> None:
        # Clients retry a 429, and bar a key for hours after a 402 or a 403, which would outlast a lift.
        super().__init__(200 if notice else 400, message)
        self.profiled = profiled
        self.notice = notice
        """The reply to send instead of an error, if there is one."""


def check(
    payer: Payer, counter: SpendCounter, destination: Destination, model: str, turn: ProfiledRequest | None = None
) -> None:
    """Raises `LimitError` if a request may not go on. Only a `turn` can be refused with a reply. It blocks."""
    limits, settings = counter.measure(payer.limits), payer.settings.limits
    stopping = [limit for limit in limits if limit.stops_at(1)]
    if limits and turn and not stopping and timer_of(turn):
        stopping = [limit for limit in limits if limit.stops_at(settings.scheduled_share)]
    if not stopping or (model and is_free_model(destination, model)):
        return
    counter.save()  # so that `gateway limit lift` sees what stopped this request
    limit = max(stopping, key=lambda each: each.period == "monthly")  # the one that holds longest
    kind = "reached" if limit.share >= 1 else "scheduled"
    values = _values(limit, payer) | {"command": " && ".join(sorted({each.lift_command for each in stopping}))}
    message = _DATA[kind]["english"].format_map(values)
    if turn is None or settings.refuse_with == "error" or is_for_a_program(turn):
        raise LimitError(message, turn)
    # The provider would not know the reply, so a conversation that it stores could not go on from there.
    if turn.request.continues or turn.request.fixes_prefix:
        raise LimitError(message, turn)
    text = message + _in_chinese(kind, values, turn.prompt)
    raise LimitError(message, turn, ADAPTERS[turn.request.api].replies.notice(turn.request, text))


def warning_in_chat(limit: Limit, payer: Payer, prompt: str) -> str:
    """Returns the words that follow the model's own, to tell the owner that a limit is near."""
    values = _values(limit, payer)
    return f"\n\n{_DATA['near']['english'].format_map(values)}{_in_chinese('near', values, prompt)}"


def is_for_a_program(profiled: ProfiledRequest) -> bool:
    """Returns whether the gateway's words in the answer would do harm, or could not be used."""
    request = profiled.request
    if profiled.is_background or request.structured or request.tool_forced:
        return True
    is_plain = not (request.tool_names or profiled.client.embedded)
    openings = (text[:_OPENING] for text in (request.instructions[0], profiled.prompt))
    return bool(_HOUSEKEEPING.match(profiled.prompt)) or (is_plain and any(map(_PLAIN_HOUSEKEEPING.search, openings)))


def _values(limit: Limit, payer: Payer) -> dict[str, str]:
    """Returns what the messages about a limit are filled with."""
    return {
        "limit": f"{limit.name} of {money(limit.dollars)}" if limit.shows_figures_to(payer.tenant) else limit.name,
        "spent": money(limit.spent),
        "dollars": money(limit.dollars),
        "percent": f"{math.floor(100 * limit.share)}%",
        "share": f"{payer.settings.limits.scheduled_share:.0%}",
        "until": f"{limit.until} ({dt.datetime.now().astimezone().tzname()})",
        "period": _DATA["chinese_periods"][limit.period],
        "command": limit.lift_command,
    }


def _in_chinese(kind: str, values: dict[str, str], prompt: str) -> str:
    """Returns a message once more, in the script of a Chinese prompt, or nothing for any other prompt."""
    characters = unicodedata.normalize("NFKC", "".join(_CHINESE.findall(prompt[:_OPENING])))
    if not characters:
        return ""
    template: str = _DATA[kind]["simplified" if fold(characters) == characters else "traditional"]
    return "\n\n" + template.format_map(values)
