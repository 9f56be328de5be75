"""Implements `gateway audit`."""

import json
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from gateway.cli._context import CommandContext, with_context
from gateway.cli._table import print_table, printable
from gateway.errors import GatewayError

if TYPE_CHECKING:
    from gateway.runtime.audit import Audit, Row, Status

_MAX_SHOWN_LENGTH = 100
_LABELS: "dict[Status, str]" = {"always": "Always sent", "on demand": "On demand", "left out": "Left out by the cap"}
_COLUMNS = ("Line", "Sent", "Tokens", "Text", "Why", "To overrule")


@click.command("audit")
@click.argument("request", type=click.File("rb"), required=False, metavar="[REQUEST.json]")
@click.option("--json", "as_json", is_flag=True, help="Print the totals and every line as JSON.")
@with_context
def command(context: CommandContext, request: BinaryIO | None, as_json: bool) -> None:
    """Show which lines of memory are always sent, and why. Reads the workspace, or a saved request's MEMORY.md."""
    from gateway.cli._tenant import open_tenant
    from gateway.runtime.audit import audit, load_until_model
    from gateway.runtime.rewrite import preview
    from gateway.server.proxy.downstream import MAX_BODY, decoded

    raw = None
    with open_tenant(context) as caller:
        for tenant_memory in caller.config.memories():
            load_until_model(tenant_memory.workspace)
        if request:
            try:
                raw = decoded(request.read(MAX_BODY + 1), "identity")
                preview(caller, raw)  # which starts the embedding of a MEMORY.md in the request
            except GatewayError as error:
                raise GatewayError(f"{Path(request.name)}: {error}") from error
            caller.config.registry.wait()
        found = audit(caller, click.get_current_context().params["config"], raw)
    if as_json:
        click.echo(json.dumps(asdict(found), ensure_ascii=False, indent=2).encode("utf-8", "backslashreplace"))
    else:
        _print(found)


def _print(found: "Audit") -> None:
    for path, rows in groupby(found.rows, key=lambda row: row.path):
        click.echo(printable(path))
        table: list[tuple[str, ...]] = []
        for headings, section in groupby(rows, key=lambda row: row.headings):
            table += [("", "", "", f"# {headings[-1]}", "", "")] if headings else []
            table += map(_cells, section)
        print_table(_COLUMNS, table, (0, 2))
    for status, label in _LABELS.items():
        click.echo(f"{label + ':':<21}{found.count(status):>5,} lines, {found.tokens(status):>6,} tokens")
    if found.count("withheld"):
        click.echo(f"{'Withheld:':<21}{found.count('withheld'):>5,} lines, {found.tokens('withheld'):>6,} tokens")
    click.echo("\n".join(["", "* on light turns too; ! a rule or pin that is not sent", *found.summary()]))
    for problem in found.problems:
        click.echo(f"Warning: {printable(problem)}")


def _cells(row: "Row") -> tuple[str, ...]:
    text = " ".join(row.text.split())
    text = text if len(text) <= _MAX_SHOWN_LENGTH else text[: _MAX_SHOWN_LENGTH - 1] + "…"
    sent = row.status + (" *" if row.light else "") + (" !" if row.missed_rule else "")
    return str(row.start), sent, str(row.tokens), text, row.reason, row.overrule
