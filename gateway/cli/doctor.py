"""Implements `gateway doctor`."""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gateway.cli._context import config_option, state_option, workspace_option
from gateway.cli._table import printable
from gateway.errors import GatewayError

if TYPE_CHECKING:
    from gateway.doctor.context import Finding

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": None}
_VERDICT_WIDTH, _NAME_WIDTH = 9, 12


@click.command("doctor")
@click.option("--upstream", metavar="URL", help="The model server, as given to `gateway serve`.")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as a list of objects.")
@workspace_option
@config_option
@state_option
def command(config: Path | None, as_json: bool, **flags: object) -> None:
    """Check the set-up, and say how to fix what is wrong. Exits with 1 if a check fails."""
    rows = []
    logging.disable(logging.WARNING)  # each warning is also reported as a finding
    try:
        for name, finding in _findings(config, flags):
            rows.append({"check": name} | asdict(finding))
            if not as_json:
                _print(**rows[-1])
    finally:
        logging.disable(logging.NOTSET)
    verdicts = [row["verdict"] for row in rows]
    summary = f"\nFailures: {verdicts.count('failed')}. Warnings: {verdicts.count('warning')}."
    click.echo(json.dumps(rows, indent=2) if as_json else summary)
    if "failed" in verdicts:
        raise SystemExit(1)


def _findings(config: Path | None, flags: dict[str, object]) -> "Iterator[tuple[str, Finding]]":
    """Examines the gateway that the flags describe, or else each one that `gateway setup` made, and then the agents."""
    from gateway.doctor import examine
    from gateway.runtime.process import Launch
    from gateway.settings.server import ServerSettings
    from gateway.setup.check import check_agents
    from gateway.setup.receipt import settings_files

    is_described = config or flags["upstream"] or flags["workspace"]
    port = ServerSettings().port
    files: list[Path | None] = [] if is_described else [*settings_files()]
    for file in files or [config]:
        yield from examine(launch := Launch(file, flags))
        with suppress(GatewayError):  # reported just now
            port = launch.settings().server.port
    yield from (("agents", finding) for finding in check_agents(port))


def _print(check: str, verdict: str, message: str) -> None:
    lines = ("\n" + " " * (_VERDICT_WIDTH + _NAME_WIDTH)).join(map(printable, message.splitlines()))
    click.echo(click.style(verdict.ljust(_VERDICT_WIDTH), fg=_COLOURS[verdict]) + check.ljust(_NAME_WIDTH) + lines)
