"""Prints tables, JSON and progress, without letting users' text act as markup or terminal codes."""

import datetime as dt
import json
import re
import shutil
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from gateway.errors import GatewayError

_PIPED_WIDTH = 150
_LINES_WHEN_PIPED = 4
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Returns a text for one line or cell, with a space for each character that does not print."""
    return "".join(character if character.isprintable() else " " for character in text)


def harmless(text: str) -> str:
    """Replaces the control characters that a terminal would act on."""
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return harmless(" ".join(text.split()))


def print_json(value: object) -> None:
    """Prints JSON in UTF-8, whatever the terminal's encoding, with control characters escaped."""
    text = json.dumps(value, ensure_ascii=False, indent=2, default=dt.datetime.isoformat)
    click.echo(_UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode())


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], figures: Sequence[int], total: Sequence[str] = ()
) -> None:
    """Prints a table. `figures` lists the columns to align on the right."""
    table = Table(box=box.SIMPLE, show_footer=bool(total), pad_edge=False)
    for column, heading in enumerate(headings):
        footer = Text(total[column]) if total else ""
        table.add_column(heading, footer, justify="right" if column in figures else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    console.print(table)


def print_remedies(remedies: Mapping[str, str]) -> None:
    """Prints what can be done about each named part of a bill. An empty remedy is left out."""
    width = min(_PIPED_WIDTH, shutil.get_terminal_size().columns)
    lines = [
        textwrap.fill(printable(f"{name}: {remedy}"), width, initial_indent="- ", subsequent_indent="  ")
        for name, remedy in remedies.items()
        if remedy
    ]
    if lines:
        click.echo("\n".join(["What to do about the largest items:", *lines, ""]))


@contextmanager
def progress(**long_from: int) -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function of a step, how much is done, and its total, which shows them on stderr.

    A terminal gets a bar. A pipe gets a few lines for each step whose total reaches the size given for it here.
    """
    console = Console(stderr=True)
    reported = set[tuple[str, int]]()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Opening", total=None)

        def show(step: str, done: int, total: int) -> None:
            bar.update(task, description=step, completed=done, total=total)
            part = done * _LINES_WHEN_PIPED // max(total, 1)
            is_long = step in long_from and total >= long_from[step]
            if part and is_long and not console.is_terminal and (step, part) not in reported:
                reported.add((step, part))
                click.echo(f"{step}: {done / total:.0%}", err=True)

        yield show


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure to write what the user named into a plain error."""
    try:
        yield
    except OSError as error:
        raise GatewayError(f"{path} cannot be written: {error.strerror}. Choose another place.") from error
