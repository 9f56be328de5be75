"""Implements `gateway limit`, which shows today's spending against each daily limit, and lifts the limits."""

import datetime as dt
import json
import math

import click

from gateway.cli._context import CommandContext, with_context
from gateway.cli._table import print_table
from gateway.state import spending
from gateway.state.locations import DEFAULT_TENANT, is_operators

command = click.Group("limit", help="Show the daily spending limits, or lift them for today.")


@command.command("show")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@with_context
def show(context: CommandContext, as_json: bool) -> None:
    """Show what has been spent today against each limit."""
    _print(context, as_json=as_json)


@command.command("lift")
@click.option(
    "--by", type=click.FloatRange(min=0), metavar="DOLLARS", help="Allow only this much more; 0 undoes a lift."
)
@with_context
def lift(context: CommandContext, by: float | None) -> None:
    """Lift the overall limit until midnight or, with --tenant, that tenant's. The limits of its keys are lifted too."""
    if by is not None and math.isnan(by):
        raise click.BadParameter("give an amount, such as 5", param_hint="--by")
    spending.lift(context.database, dt.date.today(), _payer(context), math.inf if by is None else by)
    whose = "The overall limit" if is_operators(context.name) else f"The limit of {context.name}"
    change = "lifted" if by is None else f"raised by ${by:,.2f}"
    click.echo(f"{whose} is {change} until midnight." if by != 0 else f"{whose} is as in the settings again.")
    _print(context, as_json=False)


def _payer(context: CommandContext) -> str:
    """Returns the tenant whose limits apply. All of the operator's agents share the overall one."""
    return DEFAULT_TENANT if is_operators(context.name) else context.name


def _print(context: CommandContext, *, as_json: bool) -> None:
    from gateway.runtime.limits import SpendCounter, all_limits, money

    limits = SpendCounter(context.database).measure(all_limits(context.settings))
    limits = [
        limit for limit in limits if _payer(context) in (DEFAULT_TENANT, limit.lifted_with) or not any(limit.account)
    ]
    spent = spending.spent_by_others(context.database, dt.date.today(), spending.Account(), process="")
    if as_json:
        listed = [
            limit.account._asdict()
            | {"spent": limit.spent, "limit": None if math.isinf(limit.dollars) else limit.dollars}
            for limit in limits
        ]
        click.echo(json.dumps({"spent": spent, "limits": listed}, indent=2))
    elif limits:
        rows = [
            (
                f"key {limit.account.key[:8]}" if limit.account.key else limit.account.tenant or "overall",
                money(limit.spent),
                *(("lifted", "") if math.isinf(limit.dollars) else (money(limit.dollars), f"{limit.share:.0%}")),
            )
            for limit in limits
        ]
        print_table(("Limit", "Spent today", "Of", "Share"), rows, figures=(1, 2, 3))
    else:
        click.echo(f"Spent today: {money(spent)}, as counted in {context.database.name}.")
        click.echo("These settings have no limit. Set limits.daily_dollars, or give the --config that `serve` uses.")
