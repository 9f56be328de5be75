"""Implements `gateway replay`."""

import time
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path

import click

from gateway import tokens
from gateway.billing.spending import DAY
from gateway.cli.context import config_option, days_option, json_option, workspace_option
from gateway.cli.output import print_json, print_remedies, print_table, printable, progress, writing
from gateway.errors import GatewayError
from gateway.replay.play import play, survey
from gateway.replay.readers import usual_places
from gateway.replay.report import SIDES, BillRow, ReplayReport, money, page_of
from gateway.replay.transcript import name_of
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.state.files import Folder

_LISTED_DAYS = 14


@click.command("replay")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[PATH]...")
@days_option
@click.option("--model", default="", metavar="NAME", help="The model of transcripts that do not name theirs.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write a report with charts. It holds no conversation text.",
)
@json_option
@workspace_option
@config_option
def replay_command(
    paths: Sequence[Path],
    days: float | None,
    model: str,
    html: Path | None,
    as_json: bool,
    workspace: Path | None,
    config: Path | None,
) -> None:
    """Show what past transcripts cost, what spent it, and what the gateway would have saved.

    With no PATH, it looks where OpenClaw, nanobot and Hermes keep theirs. It calls no model, and changes nothing.
    """
    settings = load_settings(config, workspace=workspace)
    if settings.workspace:
        Folder(settings.workspace)  # this raises if the folder does not exist
    for path in (*paths, html.parent) if html else paths:
        if not path.exists():
            raise GatewayError(f"{path} does not exist. Check the path.")
    if html and html.exists() and html.suffix.lower() not in (".html", ".htm"):
        raise GatewayError(f"--html would overwrite {html}, which is not a report. Give a name such as report.html.")
    report = _replayed(paths or usual_places(), settings, time.time() - days * DAY if days else 0, name_of(model))
    for problem in (*report.gaps.warnings, *report.gaps.problems):
        click.echo(printable(problem), err=True)
    if not report.total.requests:
        raise GatewayError(" ".join(["No request could be replayed.", *report.notes()]))
    if as_json:
        print_json(report.as_json())
    else:
        _print(report)
    if html:
        with writing(html):
            html.write_text(page_of(report), encoding="utf-8")
        click.echo(f"The report is in {html}.", err=as_json)
    elif not as_json:
        click.echo("For charts, add --html report.html.")
    if not as_json:
        click.echo(report.verdict())


def _replayed(paths: Sequence[Path], settings: Settings, since: float, model: str) -> ReplayReport:
    with progress() as show:
        found = survey(paths, since, partial(show, "Reading files"))
        tokens.load_vocabulary(wait=30)
        played = count(1)
        return play(found, settings, model, lambda: show("Playing requests", next(played), found.requests))


def _result(report: ReplayReport, side: str) -> str:
    saved = report.saved(side)
    if abs(saved) < 5e-5:
        return "" if side == "direct" else "no change"
    amount = money(abs(saved), report.total.is_estimate)
    return f"{'saves' if saved > 0 else 'LOSS of'} {amount} ({abs(1 - report.share(side)):.0%})"


def _print_split(report: ReplayReport, heading: str, rows: Sequence[BillRow]) -> None:
    def cells(row: BillRow) -> list[str]:
        is_estimate = report.total.is_estimate if row.requests is None else row.is_estimate
        share = row.dollars["direct"] / (report.total.dollars["direct"] or 1)
        return [row.label, f"{share:.0%}", *(money(row.dollars[side], is_estimate) for side in SIDES)]

    print_table((heading, "Share", "Direct", "Cautious", "Default", "Lean"), map(cells, rows), range(1, 6))


def _print(report: ReplayReport) -> None:
    click.echo(report.headline())
    if report.guess():
        click.echo(report.guess())
    headings, is_estimate = ["", "Bill"], report.total.is_estimate
    bills = {side: [name, money(report.total.dollars[side], is_estimate)] for side, name in SIDES.items()}
    if report.a_month("direct") is not None:
        headings.append("A month at this rate")
        for side, cells in bills.items():
            cells.append(money(report.a_month(side) or 0, is_estimate))
    rows = ([*cells, _result(report, side)] for side, cells in bills.items())
    print_table([*headings, ""], rows, range(1, len(headings)))
    click.echo(report.nearness())
    sources, models, conversations, days = report.sources(), report.models(), report.conversations(), report.days()
    _print_split(report, "What spent it", sources)
    _print_split(report, "Model", models)
    if len(days) > 1:
        _print_split(report, "Day" if len(days) <= _LISTED_DAYS else f"Day (last {_LISTED_DAYS})", days[-_LISTED_DAYS:])
    if len(conversations) > 1:
        _print_split(report, "Costliest conversations", conversations)
    named = (("", sources), ("Conversation ", conversations), ("Model ", models))
    print_remedies({prefix + row.label: row.remedy for prefix, split in named for row in split})
    for note in report.notes():
        click.echo(note)
