"""Implements `setup` and `doctor`, which route an agent through the gateway and check that it works."""

import json
import logging
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from gateway.cli.context import config_option, find_target, json_option, state_option, workspace_option
from gateway.cli.output import print_json, printable
from gateway.doctor import examine
from gateway.errors import GatewayError, SetupError
from gateway.runtime.audit import load_and_audit, open_caller, scratch_database
from gateway.settings import Settings
from gateway.settings.memory import SearchSettings
from gateway.setup.agents import AGENTS
from gateway.setup.apply import agent_writes, apply_plan, check_can_apply, own_writes, undo
from gateway.setup.plan import SetupFlags, SetupPlan, WorkspaceEntry, make_plan
from gateway.setup.receipt import read_receipt, read_receipts, settings_files, setup_folder
from gateway.setup.service import Service, find_service, service_environment
from gateway.state.locations import DEFAULT_TENANT

_FILE = click.Path(path_type=Path, dir_okay=False)

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": None}
_VERDICT_WIDTH, _NAME_WIDTH = 9, 12


@click.command("setup")
@click.argument("agent", required=False, type=click.Choice(["openclaw", "nanobot", "hermes"], case_sensitive=False))
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
@click.option("--undo", is_flag=True, help="Take the change back, and remove the service.")
@click.option("--no-service", is_flag=True, help="Install no service; print the `serve` command instead.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="The gateway's port (8787), if it is free.")
@click.option("--agent-config", type=_FILE, metavar="FILE", help="The agent's config, if it is not in the usual place.")
@click.option("--config", type=_FILE, metavar="FILE", help="The gateway's settings file, to create or to add to.")
@workspace_option
@state_option
def setup_command(agent: str | None, yes: bool, undo: bool, no_service: bool, **flags: Any) -> None:
    """Route an installed agent (OpenClaw, nanobot or Hermes) through the gateway."""
    if undo:
        _undo(agent, yes=yes)
        return
    name = agent or _choose(_installed(), yes=yes)
    plan = make_plan(name, SetupFlags(**flags), None if yes else _Questions())
    _show_findings(plan)
    if not plan.wiring.routed and not agent_writes(plan):
        raise SetupError("No provider can go through the gateway, so nothing was changed.")
    service = None if no_service else find_service(name)
    answer = check_can_apply(plan, service)
    if service and answer != "nothing" and not service.is_running():
        click.echo("The gateway is running outside a service. To install one, stop it and run setup again.")
        service = None
    own = own_writes(plan, service)
    start = service is not None and (answer != "ours" or any(write.path == service.file for write in own))
    if not (own or start or agent_writes(plan)):
        click.echo("\nIt is already set up, and nothing was changed.")
        if answer == "nothing":
            _show_serve_command(plan)
        return
    _show_change(plan, service)
    _show_audit(plan)
    if not yes:
        click.confirm("\nGo ahead?", abort=True)
    apply_plan(plan, service, start=start)
    _show_result(plan, service, is_running=start or answer != "nothing", wanted_service=not no_service)


class _Questions:
    def owners(self, section: WorkspaceEntry, candidates: Sequence[str]) -> list[str]:
        click.echo(f"An owner gets all the notes in {printable(str(section.workspace))}. These may write to its agent:")
        for sender in candidates:
            click.echo(f"  {printable(sender)}")

        def chosen(answer: str) -> list[str]:
            typed = [word.strip() for word in answer.replace("，", ",").split(",") if word.strip()]
            if not set(typed) <= set(candidates):
                raise click.UsageError("Type ids from the list above, with commas between them.")
            return list(dict.fromkeys(typed))

        question = "Which are owners? Type their ids, or nothing for none"
        return list(click.prompt(question, default="", show_default=False, value_proc=chosen))

    def share_with_all(self, section: WorkspaceEntry) -> bool:
        click.echo("Several people may write to this agent, and its requests do not always say who is writing.")
        return click.confirm(f"May all of them have the notes in {printable(str(section.workspace))}?", default=False)


def _installed() -> list[str]:
    if found := [name for name, kind in AGENTS.items() if kind.config_path().exists() or read_receipt(name)]:
        return found
    places = ", ".join(str(kind.config_path()) for kind in AGENTS.values())
    raise SetupError(f"No agent was found: there is no config at {places}. Name one, with --agent-config FILE.")


def _choose(names: list[str], *, yes: bool) -> str:
    if len(names) == 1:
        return names[0]
    if yes:
        raise SetupError(f"There are several agents: {', '.join(names)}. Name one, as in `gateway setup {names[0]}`.")
    return str(click.prompt("Which agent", type=click.Choice(names, case_sensitive=False)))


def _undo(agent: str | None, *, yes: bool) -> None:
    receipts = {receipt.agent: receipt for receipt in read_receipts() if agent in (None, receipt.agent)}
    if not receipts:
        click.echo("There is nothing to undo.")
        return
    name = _choose(list(receipts), yes=yes)
    for line in undo(receipts[name]):
        click.echo(printable(line))
    click.echo(f"{AGENTS[name].restart} It then goes direct. Your memories and the gateway's statistics stay.")


def _row(label: str, text: str) -> None:
    click.echo(f"  {label:<11}{printable(text)}")


def _show_findings(plan: SetupPlan) -> None:
    kind, wiring = AGENTS[plan.receipt.agent], plan.wiring
    click.echo(f"{kind.title}: {printable(plan.receipt.config)}")
    for section in plan.sections:
        settings = section.within(plan.settings)
        if len(plan.sections) > 1 or len(section.ids) > 1:
            _row("Agent", ", ".join(section.ids))
        _row("Workspace", str(settings.workspace or "none"))
        place = ".".join((*section.path, "owner" if kind.names_senders else "unnamed_sender"))
        if kind.names_senders:
            nobody = f"nobody, so a sender on a channel gets none of the notes; add your id to `{place}`"
            _row("Owner", ", ".join(settings.owner) or nobody)
        elif settings.unnamed_sender == "guest":
            remedy = f"to share them, set `{place}: owner`"
            _row("Owner", f"several people may write, so a request that names no owner gets no notes; {remedy}")
        elif section.senders.are_several:
            _row("Owner", f"everyone who may write to it, as `{place}` says")
    for name, url in wiring.routed.items():
        _row("Routed", f"{name} ({url})")
    for name, reason in wiring.direct.items():
        _row("Direct", f"{name} is left direct: {reason}")
    for fallback in wiring.fallbacks:
        _row("Fallback", f"{fallback}, for when the gateway is down")
    for note in wiring.notes:
        _row("Note", note)


def _show_change(plan: SetupPlan, service: Service | None) -> None:
    """Lists the values that are set. A diff of the file would show the keys on the lines around them."""
    for file in plan.files:
        if file.wanted.data != file.now.data:
            click.echo(f"\nIn {printable(str(file.now.path))}:" + ("" if file.changes else " the earlier change goes."))
            for applied in file.changes:
                click.echo(printable(f"  {applied.change} = {json.dumps(applied.change.value, ensure_ascii=False)}"))
    click.echo(f"\nThe gateway's settings: {printable(plan.receipt.settings)}")
    if service:
        click.echo(f"Its service, which starts at login: {printable(str(service.file))}")
        if variables := service_environment():
            click.echo(f"It gets these from this shell: {', '.join(variables)}.")


def _show_audit(plan: SetupPlan) -> None:
    """Audits by wording alone, in a scratch database, so nothing is downloaded or stored before the user agrees."""
    folder = plan.settings.workspace
    for assistant in plan.sections[0].assistants:
        if assistant.workspace == folder:
            folder = assistant.memory_folder
    if not (folder and (folder / "MEMORY.md").is_file()):
        click.echo("\nThere is no MEMORY.md to audit yet.")
        return
    settings = Settings(workspace=folder, search=SearchSettings(meaning=False))
    try:
        with (
            _without_warnings(),
            scratch_database() as database,
            open_caller(settings, database, DEFAULT_TENANT) as caller,
        ):
            found = load_and_audit(caller, None)
    except GatewayError as error:
        click.echo(f"\nThe memory could not be audited: {error}")
        return
    click.echo(
        f"\nMemory: {found.count('always'):,} lines are always sent, and {found.count('on demand'):,} on demand."
    )
    click.echo(f"{next(found.summary())} The embedding model may cut more; `gateway audit` lists each line.")


def _show_result(plan: SetupPlan, service: Service | None, *, is_running: bool, wanted_service: bool) -> None:
    name = plan.receipt.agent
    click.echo(f"\nDone. The backup is in {printable(str(setup_folder(name)))}.")
    if is_running:
        click.echo(f"The gateway answers. Each request is shown at {plan.wiring.address}/gateway/")
    else:
        if wanted_service and not service:
            click.echo("No service was installed, because neither systemd nor launchd answers for this user.")
        _show_serve_command(plan)
    click.echo(f"{AGENTS[name].restart} Check with `gateway doctor`; undo with `gateway setup {name} --undo`.")


def _show_serve_command(plan: SetupPlan) -> None:
    program = ["gateway"] if shutil.which("gateway") else [sys.executable, "-m", "gateway"]
    serve = shlex.join([*program, "serve", "--config", plan.receipt.settings])
    click.echo(f"Start the gateway, and keep it running:\n\n  {serve}\n")


@click.command("doctor")
@click.option("--upstream", metavar="URL", help="The model server, as given to `gateway serve`.")
@json_option
@workspace_option
@config_option
@state_option
def doctor_command(config: Path | None, as_json: bool, **flags: Any) -> None:
    """Check the set-up, and say how to fix what is wrong. Exits with 1 if a check fails."""
    if config or any(flags.values()) or not settings_files():  # otherwise, each gateway that setup made is checked
        target = find_target(flags["workspace"], config, flags["state"])
        if target.running:
            config = target.config
            flags = {**target.flags, "upstream": flags["upstream"] or target.running.upstream}
    rows = []
    with _without_warnings():  # each is also reported as a finding
        for name, finding in examine(config, flags):
            rows.append({"check": name} | asdict(finding))
            if not as_json:
                _print_finding(**rows[-1])
    verdicts = [row["verdict"] for row in rows]
    if as_json:
        print_json(rows)
    else:
        click.echo(f"\nFailures: {verdicts.count('failed')}. Warnings: {verdicts.count('warning')}.")
    if "failed" in verdicts:
        raise SystemExit(1)


@contextmanager
def _without_warnings() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _print_finding(check: str, verdict: str, message: str) -> None:
    lines = ("\n" + " " * (_VERDICT_WIDTH + _NAME_WIDTH)).join(map(printable, message.splitlines()))
    click.echo(click.style(verdict.ljust(_VERDICT_WIDTH), fg=_COLOURS[verdict]) + check.ljust(_NAME_WIDTH) + lines)
