"""Implements `explain` and `audit`, which show what the server would send without sending it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import groupby
from typing import BinaryIO

import click
import msgspec

from gateway import tokens
from gateway.cli.context import CommandContext, json_option, with_context
from gateway.cli.output import print_json, print_table, printable
from gateway.errors import GatewayError, RequestError
from gateway.resources import BUNDLED
from gateway.runtime.audit import Audit, AuditRow, Status, load_and_audit, open_caller
from gateway.runtime.rewrite import preview
from gateway.settings.server import MAX_BODY
from gateway.state.trace import Trace
from gateway.wire import ADAPTERS

_SAMPLE = BUNDLED / "config/request.json"

_MAX_SHOWN_LENGTH = 100
_LABELS: dict[Status, str] = {
    "always": "Always sent",
    "on demand": "On demand",
    "left out": "Left out by the cap",
    "withheld": "Withheld",
}
_COLUMNS = ("Line", "Sent", "Tokens", "Text", "Why", "To overrule")


@contextmanager
def _saved_request(file: BinaryIO | None) -> Iterator[bytes | None]:
    """Yields the file's bytes, and names the file in the error if the server would refuse them."""
    if file is None:
        yield None
        return
    raw = file.read(MAX_BODY + 1)
    if len(raw) > MAX_BODY:
        raise GatewayError(f"{file.name}: The request body is larger than {MAX_BODY >> 20} MB.")
    try:
        yield raw
    except RequestError as error:
        raise GatewayError(f"{file.name}: {error}") from error


@click.command("explain")
@click.argument("request", type=click.File("rb"), required=False, metavar="[REQUEST.json]")
@click.option("--api", type=click.Choice(list(ADAPTERS)), help="The request's API, if its shape does not tell.")
@json_option
@with_context
def explain_command(context: CommandContext, request: BinaryIO | None, api: str | None, as_json: bool) -> None:
    """Show what would be forwarded for a request, and why. With no file, use a bundled one."""
    tokens.load_vocabulary()
    adapter = ADAPTERS.get(api or "")
    with open_caller(context.settings, context.database, context.name) as caller, _saved_request(request) as saved:
        raw = _SAMPLE.read_bytes() if saved is None else saved
        for workspace in caller.config.workspaces():
            workspace.load()
        preview(caller, raw, adapter)  # this starts the embedding of a MEMORY.md in the request
        caller.config.registry.wait()
        shown = preview(caller, raw, adapter)
    if as_json:
        document = msgspec.to_builtins(shown.trace) | {"forwarded": json.loads(shown.flow.body)}
        print_json(document)
    else:
        _print_trace(shown.trace, shown.flow.plan.injection.text)


def _print_trace(trace: Trace, injected: str) -> None:
    facts = {
        "Prompt": trace.prompt[:200],
        "Client": f"{trace.client or 'plain'}, over the {trace.api} API",
        "Class": f"{trace.kind} ({trace.kind_reason})",
        "Bootstrap": f"{trace.bootstrap} ({trace.bootstrap_reason})",
        "Memory": trace.memory,
        "Search": trace.search_reason,
        "Folding": trace.fold_reason,
        "Recall": trace.recall.reason if trace.recall else "",
        "Warning": "; ".join(trace.warnings),
    }
    for label, fact in facts.items():
        if fact:
            click.echo(f"{label:<10} {printable(fact)}")
    change = f"{trace.tokens_after / trace.tokens_before - 1:+.0%}" if trace.tokens_before else ""
    total = (
        "total",
        f"{trace.tokens_before:,}",
        f"{trace.tokens_after:,}",
        change if trace.exact else f"{change} (estimated)",
    )
    rows = ((part.name, f"{part.before:,}", f"{part.after:,}", part.reason) for part in trace.parts)
    print_table(("Part", "Before", "After", "Why"), rows, (1, 2), total)
    if trace.folds:
        folds = ((fold.id, fold.kind, str(fold.number), f"{fold.before:,}", f"{fold.after:,}") for fold in trace.folds)
        print_table(("Fold", "Kind", "Turn", "Before", "After"), folds, (2, 3, 4))
    if injected:
        click.echo("Put before the prompt:\n\n" + "\n".join(map(printable, injected.splitlines())))


@click.command("audit")
@click.argument("request", type=click.File("rb"), required=False, metavar="[REQUEST.json]")
@json_option
@with_context
def audit_command(context: CommandContext, request: BinaryIO | None, as_json: bool) -> None:
    """Show which lines of memory are always sent, and why. Reads the workspace, or a saved request's MEMORY.md."""
    with open_caller(context.settings, context.database, context.name) as caller, _saved_request(request) as saved:
        found = load_and_audit(caller, click.get_current_context().params["config"], saved)
    if as_json:
        print_json(asdict(found))
    else:
        _print_audit(found)


def _print_audit(found: Audit) -> None:
    for path, rows in groupby(found.rows, key=lambda row: row.path):
        click.echo(printable(path))
        table: list[tuple[str, ...]] = []
        for headings, section in groupby(rows, key=lambda row: row.headings):
            table += [("", "", "", f"# {headings[-1]}", "", "")] if headings else []
            table += map(_cells, section)
        print_table(_COLUMNS, table, (0, 2))
    for status, label in _LABELS.items():
        if status != "withheld" or found.count(status):
            click.echo(f"{label + ':':<21}{found.count(status):>5,} lines, {found.tokens(status):>6,} tokens")
    click.echo("\n".join(["", "* on light turns too; ! a rule or pin that is not sent", *found.summary()]))
    for problem in found.problems:
        click.echo(f"Warning: {printable(problem)}")


def _cells(row: AuditRow) -> tuple[str, ...]:
    text = " ".join(row.text.split())
    text = text if len(text) <= _MAX_SHOWN_LENGTH else text[: _MAX_SHOWN_LENGTH - 1] + "…"
    sent = row.status + (" *" if row.light else "") + (" !" if row.missed_rule else "")
    return str(row.start), sent, str(row.tokens), text, row.reason, row.overrule
