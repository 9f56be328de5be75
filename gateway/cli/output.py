"""Prints plain tables, without letting users' text act as markup or terminal codes."""

import datetime as dt
import json
import re
import shutil
import textwrap
from collections.abc import Iterable, Mapping, Sequence

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_PIPED_WIDTH = 150
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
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
    (console if console.is_terminal else Console(width=_PIPED_WIDTH)).print(table)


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
