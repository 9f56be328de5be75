"""Implements `stats` and `limit`, which show what was spent and what may be."""

import datetime as dt
import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import partial

import click

from gateway.billing.limits import Limit, SpendCounter, banners, limits_seen_by, money
from gateway.billing.spending import DAY, Spending, label_of, spending_of, weeks_loss
from gateway.cli.context import CommandContext, days_option, json_option, no_gateway, with_context
from gateway.cli.output import print_json, print_remedies, print_table
from gateway.errors import SettingsError
from gateway.state import spending
from gateway.state.locations import DEFAULT_TENANT, is_operators
from gateway.state.spending import ConversationTotals
from gateway.state.traces import Totals

_HEADINGS = ("Requests", "Tokens direct", "Tokens sent", "Cached", "Output", "Cost direct", "Cost sent", "Result")
_LISTED_DAYS = 31
_NO_LIMIT = "These settings have no limit. Set limits.daily_dollars, or give the --config that `serve` uses."

limit_command = click.Group("limit", help="Show the spending limits, or lift one.")


@click.command("stats")
@days_option
@json_option
@with_context
def stats_command(context: CommandContext, days: float | None, as_json: bool) -> None:
    """Show where the money went, and what was saved against the unmodified requests, with caching counted."""
    reports = spending_of(context.database, context.row_key, max(0, time.time() - days * DAY) if days else 0)
    if not reports and context.target.is_unknown:
        raise no_gateway()
    loss = weeks_loss(context.database, context.row_key, context.settings, time.time())
    if as_json:
        real = next((report.total for report in reports if not report.shadow), Totals())
        lists: dict[str, list[dict[str, object]]] = {"models": [], "days": [], "sources": [], "conversations": []}
        for report in reports:
            for name, rows in _lists(report).items():
                lists[name] += [row | {"shadow": report.shadow} for row in rows]
        print_json(_figures(real) | lists | {"loss": loss and asdict(loss)})
        return
    if not reports:
        click.echo("No request has been answered yet. If one has, give the --state and --workspace that served it.")
    for report in reports:
        _print_spending(report)
    if loss:
        click.echo(f"\n{loss.headline} {loss.advice}")


def _lists(report: Spending) -> dict[str, list[dict[str, object]]]:
    def costs(direct: float, sent: float, remedy: str) -> dict[str, object]:
        return {"total_direct": direct, "total_sent": sent, "remedy": remedy}

    return {
        "models": [
            {"model": model, **_figures(sums), "remedy": report.model_remedies.get(model, "")}
            for model, sums in sorted(report.models.items())
        ],
        "days": [{"day": day, **_figures(sums)} for day, sums in report.by_time().items()],
        "sources": [{"source": each.source, **costs(each.direct, each.sent, each.remedy)} for each in report.sources],
        "conversations": [
            {"conversation": each.totals.id, "requests": each.totals.requests, "tokens_sent": each.totals.tokens}
            | costs(each.totals.direct, each.totals.sent, each.remedy)
            for each in report.conversations
        ],
    }


def _figures(sums: Totals) -> dict[str, object]:
    saved = {
        "tokens_saved": sums.tokens_direct - sums.tokens_sent,
        "dollars_saved": sums.total_direct - sums.total_sent,
    }
    estimates = ["tokens_direct", "dollars_direct", "dollars_whole", "total_direct", *saved]
    if sums.measured < sums.requests:
        estimates += ["tokens_sent", "tokens_cached", "tokens_output", "dollars_sent", "dollars_output", "total_sent"]
    elif sums.assumed:
        estimates += ["dollars_sent", "dollars_output", "total_sent"]
    totals = {"total_direct": sums.total_direct, "total_sent": sums.total_sent}
    return sums._asdict() | totals | saved | {"estimates": estimates}


def _result(direct: float, sent: float) -> str:
    if math.isclose(direct, sent):
        return "no change"
    share = f" ({abs(direct - sent) / direct:.0%})" if direct and abs(direct - sent) < 10 * direct else ""
    return f"{'saved' if direct > sent else 'LOSS of'} ${abs(direct - sent):,.4f}{share}"


def _money(direct: float, sent: float) -> tuple[str, str, str]:
    return f"${direct:,.4f}", f"${sent:,.4f}", _result(direct, sent)


def _print_totals(heading: str, rows: Iterable[tuple[str, Totals]], total: Totals | None = None) -> None:
    def row(name: str, sums: Totals) -> tuple[str, ...]:
        counts = (sums.requests, sums.tokens_direct, sums.tokens_sent, sums.tokens_cached, sums.tokens_output)
        return (name, *(f"{count:,}" for count in counts), *_money(sums.total_direct, sums.total_sent))

    footer = row("total", total) if total else ()
    print_table((heading, *_HEADINGS), (row(*each) for each in rows), range(1, 8), footer)


def _conversation_row(sums: ConversationTotals) -> tuple[str, ...]:
    start = dt.datetime.fromtimestamp(sums.start)
    return sums.id, f"{start:%Y-%m-%d %H:%M}", f"{sums.requests:,}", *_money(sums.direct, sums.sent)


def _print_splits(report: Spending) -> None:
    bill, days = report.total.total_sent or 1, list(report.by_time().items())
    _print_totals("Day" if len(days) <= _LISTED_DAYS else f"Day (last {_LISTED_DAYS})", days[-_LISTED_DAYS:])
    sources = (
        (label_of(each.source), f"{each.sent / bill:.0%}", *_money(each.direct, each.sent)[:2])
        for each in report.sources
    )
    print_table(("Source", "Share", "Cost direct", "Cost sent"), sources, range(1, 4))
    conversations = [_conversation_row(each.totals) for each in report.conversations]
    if conversations:
        print_table(("Costliest conversations", "From", "Requests", *_HEADINGS[-3:]), conversations, range(2, 5))


def _remedies(report: Spending) -> Mapping[str, str]:
    sources = {label_of(each.source): each.remedy for each in report.sources}
    conversations = {f"Conversation {each.totals.id}": each.remedy for each in report.conversations}
    return sources | conversations | {f"Model {name}": text for name, text in report.model_remedies.items()}


def _print_spending(report: Spending) -> None:
    total, shadow = report.total, report.shadow
    click.echo("Shadow mode: what would have been saved." if shadow else "Tokens and their cost, output included.")
    _print_totals("Model", report.models.items(), total)
    _print_splits(report)
    print_remedies(_remedies(report))
    if shadow:
        click.echo("The sent figures are estimates: these requests went out unchanged.")
    else:
        click.echo("The direct figures are estimates, with caching counted: those requests were never sent.")
        click.echo(
            f"The sent figures are the provider's own for {total.measured:,} of {total.requests:,} requests, "
            "and estimates for the rest."
        )
    if total.tokens_folded:
        click.echo(f"Folding old history took {total.tokens_folded:,} tokens off these requests.")
    if total.assumed:
        click.echo(
            f"For {total.assumed:,} requests the price is estimated, because the model is not in the price table. "
            "Set upstream.prices.per_million."
        )
    if total.dollars_whole > total.dollars_direct * 1.001:
        versus = _result(total.total_whole, total.total_sent)
        click.echo(f"Some requests came with no memory and were given it. Against sending the files whole: {versus}.")


def _measured(context: CommandContext) -> list[Limit]:
    return SpendCounter(context.database).measure(limits_seen_by(context.settings, context.name))


@limit_command.command("show")
@json_option
@with_context
def limit_show(context: CommandContext, as_json: bool) -> None:
    """Show what has been spent against each limit."""
    if context.target.is_unknown:
        raise no_gateway()
    limits, today = _measured(context), dt.date.today()
    spent = spending.spent(context.database, spending.Account(), today, today)
    if as_json:
        listed = []
        for limit in limits:
            dollars = None if math.isinf(limit.dollars) else limit.dollars
            listed.append(limit.account._asdict() | {"period": limit.period, "spent": limit.spent, "limit": dollars})
        print_json({"spent": spent, "limits": listed})
    elif limits:
        print_table(("Limit", "Spent", "Of", "Share", "Period"), map(_limit_row, limits), figures=(1, 2, 3))
    else:
        click.echo(f"Spent today: {money(spent)}, as counted in {context.database.name}. {_NO_LIMIT}")


def _limit_row(limit: Limit) -> tuple[str, ...]:
    if math.isinf(limit.dollars):
        return limit.whose, money(limit.spent), "lifted", "", limit.period
    return limit.whose, money(limit.spent), money(limit.dollars), f"{limit.share:.0%}", limit.period


def _liftable(context: CommandContext) -> list[Limit]:
    """Returns the tenant's own limits. For an agent, it adds those that all of the operator's agents share."""
    liftable = []
    for limit in _measured(context):
        is_shared = limit.holder == DEFAULT_TENANT and not limit.account.tenant
        if limit.holder == context.name or (is_shared and is_operators(context.name)):
            liftable.append(limit)
    return liftable


def _stopping(context: CommandContext) -> list[Limit]:
    """Returns those of them that refuse every turn, or else those that refuse scheduled ones."""
    limits, share = _liftable(context), context.settings.limits.scheduled_share
    return [limit for limit in limits if limit.stops_at(1)] or [limit for limit in limits if limit.stops_at(share)]


def _is_meant(context: CommandContext) -> bool:
    """Returns whether an agent has a limit to lift, or a lift to undo. Another user's is changed only by name."""
    if not is_operators(context.name):
        return False
    if click.get_current_context().params["by"] == 0:
        return any(limit.lift for limit in _liftable(context))
    return bool(_stopping(context))


def _to_lift(context: CommandContext, *, undo: bool) -> list[Limit]:
    """Returns the limits that are in the way, or else the tenant's daily ones. The others go on guarding."""
    limits = _liftable(context)
    if not limits:
        commands = sorted({f"`{limit.lift_command}`" for limit in _measured(context)})
        remedy = f"Only others have one: try {' or '.join(commands)}." if commands else _NO_LIMIT
        raise SettingsError(f"Nothing was lifted. {remedy}")
    if undo:
        limits = [limit for limit in limits if limit.lift] or limits
    own = [limit for limit in limits if limit.holder == context.name] or limits
    if undo:
        return own
    return _stopping(context) or [limit for limit in own if limit.period == "daily"] or own


@limit_command.command("lift")
@click.option(
    "--by", type=click.FloatRange(min=0), metavar="DOLLARS", help="Allow only this much more; 0 undoes a lift."
)
@partial(with_context, clue=_is_meant, needs_gateway=True)
def limit_lift(context: CommandContext, by: float | None) -> None:
    """Lift the limits that refuse turns, each until its day or month ends. If none does, lift the daily ones."""
    if by is not None and math.isnan(by):
        raise click.BadParameter("give an amount, such as 5", param_hint="--by")
    for limit in _to_lift(context, undo=by == 0):
        if by == 0:
            lift, change = 0.0, f"{money(limit.allowed)}, as in the settings"
        elif by is None or math.isinf(by):
            lift, change = math.inf, f"lifted until {limit.until}"
        else:
            dollars = by + max(limit.spent, limit.allowed if math.isinf(limit.lift) else limit.dollars)
            lift, change = dollars - limit.allowed, f"raised to {money(dollars)} until {limit.until}"
        spending.lift(context.database, limit.row(dt.date.today()), lift)
        click.echo(f"Now {limit.name} is {change}. {money(limit.spent)} is spent.")
    share = context.settings.limits.scheduled_share
    for banner in banners([limit for limit in _measured(context) if limit.stops_at(share)], DEFAULT_TENANT, share):
        click.echo(" ".join(banner))
    if not context.target.running:
        click.echo(f"No running gateway was found. This holds for any that uses {context.database.name}.")
