"""Implements `explain` and `audit`, which show what the server would send without sending it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import click
import msgspec

from gateway.cli.context import CommandContext, with_context
from gateway.cli.output import print_table, printable
from gateway.errors import GatewayError
from gateway.resources import BUNDLED
from gateway.runtime.audit import Audit, AuditRow, Status, audit, load_until_model
from gateway.runtime.auth import Caller
from gateway.runtime.config import load_config
from gateway.runtime.rewrite import preview
from gateway.server.proxy.downstream import MAX_BODY, decoded
from gateway.state.trace import Trace
from gateway.wire import ADAPTERS

_SAMPLE = BUNDLED / "config/request.json"

_MAX_SHOWN_LENGTH = 100
_LABELS: dict[Status, str] = {"always": "Always sent", "on demand": "On demand", "left out": "Left out by the cap"}
_COLUMNS = ("Line", "Sent", "Tokens", "Text", "Why", "To overrule")


@contextmanager
def open_tenant(context: CommandContext) -> Iterator[Caller]:
    """Yields the chosen tenant as an authenticated caller. Its workspace is not loaded yet."""
    config = load_config(context.settings, context.database, only=context.name)
    try:
        yield Caller(config, config.tenants[context.name], {})
    finally:
        config.close()


@click.command("explain")
@click.argument("request", type=click.File("rb"), required=False, metavar="[REQUEST.json]")
@click.option("--api", type=click.Choice(list(ADAPTERS)), help="The request's API, if its shape does not tell.")
@click.option("--json", "as_json", is_flag=True, help="Print the trace and the forwarded request as JSON.")
@with_context
def explain_command(context: CommandContext, request: BinaryIO | None, api: str | None, as_json: bool) -> None:
    """Show what would be forwarded for a request, and why. With no file, use a bundled one."""
    raw = request.read(MAX_BODY + 1) if request else _SAMPLE.read_bytes()
    with open_tenant(context) as caller:
        for tenant_memory in caller.config.memories():
            tenant_memory.workspace.load()
        try:
            raw = decoded(raw, "identity")
            # this first run starts embedding any MEMORY.md in the request
            preview(caller, raw, ADAPTERS.get(api or ""))
        except GatewayError as error:
            raise GatewayError(f"{Path(request.name) if request else _SAMPLE}: {error}") from error
        caller.config.registry.wait()
        shown = preview(caller, raw, ADAPTERS.get(api or ""))
    if as_json:
        document = msgspec.to_builtins(shown.trace) | {"forwarded": json.loads(shown.rewritten.body)}
        click.echo(json.dumps(document, ensure_ascii=False, indent=2).encode("utf-8", "backslashreplace"))
    else:
        _print_trace(shown.trace, shown.rewritten.plan.injection.text)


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
        folds = ((fold.id, fold.kind, str(fold.turn), f"{fold.before:,}", f"{fold.after:,}") for fold in trace.folds)
        print_table(("Fold", "Kind", "Turn", "Before", "After"), folds, (2, 3, 4))
    if injected:
        click.echo("Put before the prompt:\n\n" + "\n".join(map(printable, injected.splitlines())))


@click.command("audit")
@click.argument("request", type=click.File("rb"), required=False, metavar="[REQUEST.json]")
@click.option("--json", "as_json", is_flag=True, help="Print the totals and every line as JSON.")
@with_context
def audit_command(context: CommandContext, request: BinaryIO | None, as_json: bool) -> None:
    """Show which lines of memory are always sent, and why. Reads the workspace, or a saved request's MEMORY.md."""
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
        click.echo(f"{label + ':':<21}{found.count(status):>5,} lines, {found.tokens(status):>6,} tokens")
    if found.count("withheld"):
        click.echo(f"{'Withheld:':<21}{found.count('withheld'):>5,} lines, {found.tokens('withheld'):>6,} tokens")
    click.echo("\n".join(["", "* on light turns too; ! a rule or pin that is not sent", *found.summary()]))
    for problem in found.problems:
        click.echo(f"Warning: {printable(problem)}")


def _cells(row: AuditRow) -> tuple[str, ...]:
    text = " ".join(row.text.split())
    text = text if len(text) <= _MAX_SHOWN_LENGTH else text[: _MAX_SHOWN_LENGTH - 1] + "…"
    sent = row.status + (" *" if row.light else "") + (" !" if row.missed_rule else "")
    return str(row.start), sent, str(row.tokens), text, row.reason, row.overrule
