"""Defines the flags that most commands share, and finds and opens the gateway that a command acts on.

That is the running gateway that agrees with every flag given. If there is none, the flags alone say what to open.
"""

import functools
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from gateway.errors import GatewayError, SettingsError, StateError, WorkspaceError
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.state import Database, is_postgresql, open_database, state_folder
from gateway.state.files import OWN_FOLDER, Files, is_imported
from gateway.state.locations import (
    DEFAULT_TENANT,
    label_of_tenant,
    open_files,
    settings_by_tenant,
    tenant_of_agent,
    tenant_row_key,
)
from gateway.state.running import GatewayRecord, find_gateways, name_of_state
from gateway.state.sqlite import FILE_NAME

CONFIG_VARIABLE = "GATEWAY_CONFIG"

workspace_option = click.option(
    "--workspace", type=click.Path(path_type=Path), metavar="DIR", help="The folder with MEMORY.md and memory/."
)
config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    default=lambda: os.environ.get(CONFIG_VARIABLE) or None,
    metavar="FILE",
    help=f"The settings file. By default, {CONFIG_VARIABLE}, or else the running gateway's or `setup`'s.",
)
state_option = click.option(
    "--state",
    envvar="GATEWAY_STATE",
    metavar="DIR|URL",
    help="The state folder or postgresql:// URL; also GATEWAY_STATE.",
)
agent_option = click.option("--agent", metavar="NAME", help="One of the agents in the settings.")
tenant_option = click.option("--tenant", metavar="NAME", help="One of the tenants in the settings.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
days_option = click.option("--days", type=click.FloatRange(min=0, min_open=True), help="Only the last so many days.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")


@dataclass(frozen=True)
class Target:
    """Describes the gateway that a command acts on, by its settings file and the flags that override it."""

    config: Path | None
    flags: Mapping[str, object] = field(default_factory=dict)
    running: GatewayRecord | None = None

    @functools.cached_property
    def settings(self) -> Settings:
        return load_settings(self.config, **self.flags)

    @property
    def is_unknown(self) -> bool:
        """Returns whether nothing led to a gateway: none is running, none was set up, and no flag was given."""
        return not (self.running or self.config or any(self.flags.values()))

    def announce(self, tenant: str = DEFAULT_TENANT) -> None:
        """Says which gateway a command acts on, unless its flags said that. Standard output stays the command's."""
        whose = "" if tenant == DEFAULT_TENANT else f" {label_of_tenant(tenant)}."
        if self.running:
            click.echo(f"Using the gateway at {self.running.address} ({self.running.place}).{whose}", err=True)
        elif not any(self.flags.values()):
            settings = self.config or "the default settings"
            state = name_of_state(self.settings.state)
            click.echo(f"No running gateway was found. Using {settings}, and the state {state}.{whose}", err=True)


@dataclass(frozen=True)
class CommandContext:
    """Holds the settings, database and tenant name that a command works with."""

    settings: Settings
    """Holds the settings as they apply to the chosen tenant."""
    database: Database
    name: str
    target: Target

    @property
    def row_key(self) -> str:
        """Returns the key of the tenant's rows in the database."""
        return tenant_row_key(self.database, self.name, self.settings.workspace)

    @functools.cached_property
    def files(self) -> Files | None:
        return open_files(self.database, self.name, self.settings.workspace)

    def workspace(self) -> Files:
        """Returns the workspace's files, or raises `WorkspaceError` if there is no workspace."""
        if self.files is None:
            stopped = _last_run() if self.target.is_unknown else ""
            raise WorkspaceError(f"This command needs a workspace. Give --workspace DIR.{stopped}")
        return self.files


Clue = Callable[[CommandContext], bool]
"""Tells whether a command must be meant for a tenant, where its flags leave several gateways or tenants open."""


def _last_run() -> str:
    stopped = find_gateways(None, running=False)
    return "".join(f"\nA gateway that has stopped ran with {record.place}" for record in stopped)


def no_gateway() -> GatewayError:
    """Returns the error of a command that has nothing true to say without a gateway."""
    remedy = "Start it, or give the --config and --state that it uses."
    return GatewayError(f"This command found no running gateway, and changed nothing. {remedy}{_last_run()}")


def _as_started(record: GatewayRecord, state: str | None) -> Target:
    config = Path(record.config) if record.config else None
    if config and not state and is_postgresql(record.state):
        in_file = load_settings(config).state  # unlike the record, it may have the password
        if name_of_state(in_file) == record.state:
            state = in_file
    address = urlsplit(record.address)
    flags = {"workspace": record.workspace, "upstream": record.upstream, "shadow": record.shadow}
    return Target(
        config, {**flags, "state": state or record.state, "host": address.hostname, "port": address.port}, record
    )


def _tenant_with(workspace: Path, target: Target) -> str | None:
    """Returns the tenant whose folder this is, because its ledger and traces are kept under its name."""
    with suppress(GatewayError):  # settings that were not asked for must not stop the command
        for name, own in settings_by_tenant(target.settings).items():
            if own.workspace and own.workspace.resolve() == Path(os.path.expanduser(workspace)).resolve():  # noqa: PTH111
                return name
    return None


def _targets(workspace: Path | None, config: Path | None, state: str | None) -> list[Target]:
    """Returns the running gateways that agree with the flags, or else the one that the flags or `setup` describe."""
    running = []
    for record in find_gateways(state):
        has_config = not config or (record.config and Path(record.config).resolve() == config.resolve())
        if has_config and (not state or name_of_state(state) == record.state):
            running.append(_as_started(record, state))
    if serving := [target for target in running if not workspace or _tenant_with(workspace, target)]:
        return serving
    from gateway.setup.receipt import settings_files  # a server has no use for the parsers that this loads

    made_by_setup = settings_files()
    described = Target(config or (made_by_setup[0] if len(made_by_setup) == 1 else None), {"state": state})
    if workspace and _tenant_with(workspace, described) in (None, DEFAULT_TENANT):
        return [Target(config, {"workspace": workspace, "state": state})]
    return [described]


def _only_one(targets: Sequence[Target]) -> Target:
    if len(targets) == 1:
        return targets[0]
    choices = "".join(f"\n  {each.running.address}: {each.running.place}" for each in targets if each.running)
    raise GatewayError(f"Several gateways are running. Give the flags of the one that you mean:{choices}")


def find_target(workspace: Path | None, config: Path | None, state: str | None) -> Target:
    """Returns the gateway for a command that concerns all of its tenants."""
    target = _only_one(_targets(workspace, config, state))
    if target.running:
        target.announce()
    return target


@dataclass(frozen=True)
class _Choice:
    """Holds the flags that choose a tenant. At most one of them is given."""

    workspace: Path | None
    agent: str | None
    tenant: str | None

    def names_in(self, target: Target) -> list[str]:
        """Returns the gateway's tenants that the flags may mean, the likeliest first."""
        settings = target.settings
        if self.workspace:
            return [_tenant_with(self.workspace, target) or DEFAULT_TENANT]
        if not (self.agent or self.tenant):
            return list(settings_by_tenant(settings))
        if self.tenant in settings.tenants:
            return [self.tenant]
        if self.agent in settings.agents:
            return [tenant_of_agent(self.agent)]
        if self.tenant in (None, DEFAULT_TENANT) and self.agent in (None, DEFAULT_TENANT, *settings.agent_ids):
            return [DEFAULT_TENANT]
        kind, known = ("tenant", settings.tenants) if self.tenant else ("agent", settings.agents)
        listed = ", ".join(known) or "none"
        raise SettingsError(f"There is no {kind} named {self.tenant or self.agent}. The settings have: {listed}.")

    def fits(self, target: Target) -> bool:
        with suppress(SettingsError):
            return bool(self.names_in(target))
        return False


@contextmanager
def _opened(target: Target) -> Iterator[Database]:
    """Opens a gateway's database, and takes its time zone, by which its days begin."""
    if target.running and target.running.time_zone != os.environ.get("TZ") and hasattr(time, "tzset"):
        os.environ.pop("TZ", None)
        if target.running.time_zone is not None:
            os.environ["TZ"] = target.running.time_zone
        time.tzset()
    try:
        database = open_database(target.settings.state)
    except StateError as error:
        if target.running and is_postgresql(target.running.state):
            raise StateError(f"{error}\nIf it needs a password, set PGPASSWORD, or give --state URL.") from error
        raise
    with database:
        yield database


def _with_clue(target: Target, names: Sequence[str], clue: Clue) -> list[str]:
    """Returns the tenants that the clue points to. The first of `names` needs no flag, so it wins."""
    settings, found = settings_by_tenant(target.settings), []
    with _opened(target) as database:
        for name in names:
            if clue(CommandContext(settings[name], database, name, target)):
                if name == names[0]:
                    return [name]
                found.append(name)
    return found


def _chosen(targets: Sequence[Target], choice: _Choice, clue: Clue | None) -> tuple[Target, str]:
    """Returns the gateway and the tenant that the flags leave or, where they leave several, that the clue points to."""
    if len(targets) > 1:
        targets = [target for target in targets if choice.fits(target)] or targets
    if len(targets) > 1 and clue:
        targets = [target for target in targets if _with_clue(target, choice.names_in(target), clue)] or targets
    target = _only_one(targets)
    names = choice.names_in(target)
    if len(names) > 1 and clue and (pointed_to := _with_clue(target, names, clue)):
        if len(pointed_to) > 1:
            listed = ", ".join(map(label_of_tenant, pointed_to))
            raise GatewayError(f"This could mean any of: {listed}. Name one with --agent or --tenant.")
        return target, pointed_to[0]
    return target, names[0]


def _knows(id: str, context: CommandContext) -> bool:
    """Returns whether an id stands in a tenant's recorded memories, its journal or its withheld lines."""
    from gateway.memory.store.journal import FOLDER  # only the commands of `memory` need the store

    with suppress(OSError, WorkspaceError):
        files = context.workspace()
        paths = (*files.stamps(OWN_FOLDER), *files.stamps(FOLDER))
        return any(id.encode(errors="replace") in files.read(path) for path in paths if not is_imported(path))
    return False


def _is_reached(target: Target) -> bool:
    """Returns whether the gateway is running, or its state was named and has been used."""
    if target.running:
        return True
    state = target.settings.state
    return bool(state) and (is_postgresql(state) or (state_folder(state) / FILE_NAME).exists())


def with_context(
    function: Callable[..., None], *, clue: Clue | None = None, needs_gateway: bool = False
) -> Callable[..., None]:
    """Adds the flags that choose the gateway and the tenant to a command, and passes it them as `context`.

    A command with an argument named `id` goes to whoever has that id, so that it works as a message printed it.
    """

    @workspace_option
    @config_option
    @state_option
    @agent_option
    @tenant_option
    @functools.wraps(function)
    def command(
        workspace: Path | None,
        config: Path | None,
        state: str | None,
        agent: str | None,
        tenant: str | None,
        **arguments: Any,
    ) -> None:
        named = [flag for flag in (workspace, agent, tenant) if flag not in (None, DEFAULT_TENANT)]
        if len(named) > 1:
            raise SettingsError("Each has its own workspace. Give one of --agent, --tenant and --workspace.")
        choice = _Choice(workspace, agent and agent.lower(), tenant)
        own_clue = functools.partial(_knows, arguments["id"]) if arguments.get("id") else clue
        target, name = _chosen(_targets(workspace, config, state), choice, own_clue)
        if needs_gateway and not _is_reached(target):
            raise no_gateway()
        target.announce(name)
        with _opened(target) as database:
            context = CommandContext(settings_by_tenant(target.settings)[name], database, name, target)
            function(context=context, **arguments)

    return command
