"""Implements `gateway replay`."""

import json
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from gateway import tokens
from gateway.cli.context import config_option, workspace_option
from gateway.cli.output import print_remedies, print_table, printable
from gateway.errors import GatewayError
from gateway.replay.play import play, survey
from gateway.replay.readers import usual_places
from gateway.replay.report import SIDES, BillRow, ReplayReport, page_of
from gateway.replay.transcript import name_of
from gateway.runtime.spending import DAY
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.state.files import Folder

_NAMES = {"direct": "Direct", "default": "Through the gateway", "lean": "With lean"}
_LISTED_DAYS = 14


@click.command("replay")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[PATH]...")
@click.option("--days", type=click.FloatRange(min=0, min_open=True), help="Only the last so many days.")
@click.option("--model", default="", metavar="NAME", help="The model of transcripts that do not name theirs.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write a report with charts. It holds no conversation text.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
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
    if missing := next((path for path in (*paths, *([html.parent] if html else [])) if not path.exists()), None):
        raise GatewayError(f"{missing} does not exist. Check the path.")
    if html and html.exists() and html.suffix.lower() not in (".html", ".htm"):
        raise GatewayError(f"--html would overwrite {html}, which is not a report. Give a name such as report.html.")
    report = _replayed(paths or usual_places(), settings, time.time() - days * DAY if days else 0, name_of(model))
    for problem in report.problems:
        click.echo(printable(problem), err=True)
    if not report.total.requests:
        raise GatewayError(" ".join(["No request could be replayed.", *report.notes()]))
    if as_json:
        click.echo(json.dumps(report.as_json(), indent=2))
    else:
        _print(report)
    if html:
        try:
            html.write_text(page_of(report), encoding="utf-8")
        except OSError as error:
            raise GatewayError(f"{html} cannot be written: {error.strerror}. Choose another place.") from error
        click.echo(f"The report is in {html}.", err=as_json)
    elif not as_json:
        click.echo("For charts, add --html report.html. To route the agent through the gateway, run `gateway setup`.")


def _replayed(paths: Sequence[Path], settings: Settings, since: float, model: str) -> ReplayReport:
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        reading = progress.add_task("Reading files", total=None)
        found = survey(paths, since, lambda done, files: progress.update(reading, completed=done, total=files))
        tokens.load_vocabulary(wait=30)
        playing = progress.add_task("Playing requests", total=found.requests)
        return play(found, settings, model, partial(progress.advance, playing))


def _money(dollars: float, *, is_estimate: bool) -> str:
    return f"{'~' * is_estimate}${dollars:,.{2 if dollars >= 0.1 or not dollars else 4}f}"


def _result(report: ReplayReport, side: str) -> str:
    saved = report.total.dollars["direct"] - report.total.dollars[side]
    if abs(saved) < 5e-5:
        return "" if side == "direct" else "no change"
    amount = _money(abs(saved), is_estimate=report.total.is_estimate)
    return f"{'saves' if saved > 0 else 'LOSS of'} {amount} ({abs(1 - report.share(side)):.0%})"


def _print_split(report: ReplayReport, heading: str, rows: Sequence[BillRow]) -> None:
    def cells(row: BillRow) -> list[str]:
        is_estimate = report.total.is_estimate if row.requests is None else row.is_estimate
        share = row.dollars["direct"] / (report.total.dollars["direct"] or 1)
        return [row.label, f"{share:.0%}", *(_money(row.dollars[side], is_estimate=is_estimate) for side in SIDES)]

    print_table((heading, "Share", "Direct", "Gateway", "Lean"), map(cells, rows), range(1, 5))


def _print(report: ReplayReport) -> None:
    click.echo(report.headline())
    money, has_rate = partial(_money, is_estimate=report.total.is_estimate), report.a_month("direct") is not None
    bills = (
        [name, money(report.total.dollars[side]), *[money(report.a_month(side) or 0)] * has_rate, _result(report, side)]
        for side, name in _NAMES.items()
    )
    print_table(["", "Bill", *["A month at this rate"] * has_rate, ""], bills, range(1, 2 + has_rate))
    click.echo(report.nearness())
    sources, models, conversations, days = report.sources(), report.models(), report.conversations(), report.days()
    _print_split(report, "What spent it", sources)
    _print_split(report, "Model", models)
    if len(days) > 1:
        _print_split(report, "Day" if len(days) <= _LISTED_DAYS else f"Day (last {_LISTED_DAYS})", days[-_LISTED_DAYS:])
    if len(conversations) > 1:
        _print_split(report, "Costliest conversations", conversations)
    named = (("", sources), ("Conversation ", conversations), ("Model ", models))
    print_remedies({prefix + row.label: row.remedy for prefix, rows in named for row in rows})
    for note in report.notes():
        click.echo(note)
