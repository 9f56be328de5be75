"""Defines the `gateway` command. It imports a command's module only to run that command, so that help is quick."""

import gc
import io
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

import click

from gateway.errors import GatewayError

# Each command's module, in which it is named NAME_command, and its line in `gateway --help`.
_COMMANDS = {
    "audit": ("explain", "Show which lines of memory are always sent, and why."),
    "doctor": ("setup", "Check the set-up, and say how to fix what is wrong."),
    "eval": ("search", "Measure recall and tokens on your own questions."),
    "explain": ("explain", "Show what would be forwarded for a request, and why."),
    "import": ("transfer", "Turn a ChatGPT or Claude data export into searchable notes."),
    "index": ("search", "Index the workspace and fetch the model now."),
    "init": ("serve", "Write a settings file, a sample workspace and an example hook."),
    "key": ("serve", "Make a gateway key for a tenant."),
    "limit": ("spending", "Show the spending limits, or lift one."),
    "mcp": ("serve", "Serve the memory tools over MCP."),
    "memory": ("memory", "List, add, edit, pin, compress, forget and restore memories."),
    "replay": ("replay", "Show what the gateway would have saved on past transcripts."),
    "search": ("search", "Show the notes that best match a query."),
    "serve": ("serve", "Run the gateway."),
    "setup": ("setup", "Route OpenClaw, nanobot or Hermes through the gateway."),
    "state": ("transfer", "Move to PostgreSQL, and take Markdown in and out of it."),
    "stats": ("spending", "Show where the money went, and what was saved."),
}


def _imported(name: str) -> ModuleType:
    """Imports a module out of the garbage collector's sight. What it makes lives until exit."""
    if name not in sys.modules:
        gc.disable()
        try:
            import_module(name)
        finally:
            gc.freeze()
            gc.enable()
    return sys.modules[name]


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = _imported(f"{__name__}.{_COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GatewayError as error:
            raise click.ClickException(str(error)) from error


@click.group("gateway", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="context-gateway")
def main() -> None:
    """A proxy that sends a model the memory that a turn needs, not the whole file."""
    # A pipe on Windows has a code page, which must not make a note in another script end the command.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")
