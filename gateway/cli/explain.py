"""Implements `gateway explain`."""

import json
from pathlib import Path
from typing import BinaryIO

import click
import msgspec

from gateway.cli._context import CommandContext, with_context
from gateway.cli._table import print_table, printable
from gateway.errors import GatewayError
from gateway.resources import BUNDLED
from gateway.state.trace import Trace
from gateway.wire import ADAPTERS

_SAMPLE = BUNDLED / "config/request.json"


@click.command("explain")
@click.argument("request", type=click.File("rb"), required=False, metavar="[REQUEST.json]")
@click.option("--api", type=click.Choice(list(ADAPTERS)), help="The request's API, if its shape does not tell.")
@click.option("--json", "as_json", is_flag=True, help="Print the trace and the forwarded request as JSON.")
@with_context
def command(context: CommandContext, request: BinaryIO | None, api: str | None, as_json: bool) -> None:
    """Show what would be forwarded for a request, and why. With no file, use a bundled one."""
    from gateway.cli._tenant import open_tenant
    from gateway.runtime.rewrite import preview
    from gateway.server.proxy.downstream import MAX_BODY, decoded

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
        _print(shown.trace, shown.rewritten.plan.injection.text)


def _print(trace: Trace, injected: str) -> None:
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
