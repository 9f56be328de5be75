"""Implements `gateway init`."""

import shlex
import shutil
from pathlib import Path

import click

from gateway.errors import GatewayError
from gateway.resources import BUNDLED
from gateway.settings import Settings
from gateway.settings.reference import reference

_HOOK = "hooks/example.py"


@click.command("init")
@click.argument("folder", type=click.Path(path_type=Path, file_okay=False), default=".", metavar="[DIR]")
def command(folder: Path) -> None:
    """Write a settings file, a sample workspace and an example hook. Nothing that exists is changed."""
    settings = reference({"workspace": "workspace", "bootstrap.hooks": [*Settings().bootstrap.hooks, _HOOK]})
    writers = {
        "gateway.yaml": lambda path: path.write_text(settings, encoding="utf-8"),
        # The folder is copied whole or not at all, so that sample notes are never mixed with real ones.
        "workspace": lambda path: shutil.copytree(BUNDLED / "workspace_sample", path, copy_function=shutil.copyfile),
        _HOOK: lambda path: shutil.copyfile(BUNDLED / "config/example_hook.py", path),
        "request.json": lambda path: shutil.copyfile(BUNDLED / "config/request.json", path),
    }
    for name, write in writers.items():
        path = folder / name
        click.echo(f"{'kept   ' if path.exists() else 'written'}  {path}")
        try:
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                write(path)  # type: ignore[no-untyped-call]
                path.chmod(0o700 if path.is_dir() else 0o600)  # settings and notes are no other account's to read
        except OSError as error:
            raise GatewayError(f"{path} cannot be written: {error.strerror}. Choose another folder.") from error
    config, request = (shlex.quote(str(folder / name)) for name in ("gateway.yaml", "request.json"))
    click.echo(f"\nSee the saving:  gateway explain {request} --config {config}")
    click.echo(f"Then serve:      gateway serve --config {config} --upstream https://api.openai.com/v1")
