"""Fuzzes each parser, and exits non-zero if one crashes. It needs atheris: `uv run --with atheris python -m fuzz`."""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import click

from fuzz import exports, memory, replay, setup, wire  # noqa: F401 - they register the targets
from fuzz.target import TARGETS

MAX_INPUT_LENGTH = 4096


def fuzz(name, seconds, folder):
    """Prints a row of the table, and says whether the target ran to its end."""
    folder.mkdir(parents=True, exist_ok=True)
    flags = [f"-max_len={MAX_INPUT_LENGTH}", "-print_final_stats=1"]
    began, log = time.monotonic(), folder / "log"
    with log.open("wb") as output:
        command = [sys.executable, "-m", "fuzz.worker", name, str(folder), str(seconds), *flags]
        worker = subprocess.Popen(command, stdout=output, stderr=output)
        _, worker.returncode, usage = os.wait4(worker.pid, 0)
    text = log.read_text(encoding="utf-8", errors="replace")
    runs, edges = (int([0, *re.findall(pattern, text)][-1]) for pattern in (r"executed_units: (\d+)", r"cov: (\d+)"))
    wall, cpu = time.monotonic() - began, usage.ru_utime + usage.ru_stime
    result = f"FAILED, see {log}" if worker.returncode else "no crash"
    click.echo(f"{name:<14}{wall:>7.0f}{cpu:>7.0f}{runs:>12,}{edges:>7}  {result}")
    return not worker.returncode


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(TARGETS)))
@click.option("--seconds", default=600, show_default=True, help="CPU time for each target, after its start-up.")
@click.option("--jobs", default=os.cpu_count(), help="How many targets run at once. By default, one for each core.")
@click.option("--out", type=Path, default=Path(__file__).parent / "out", help="For corpora, logs and crashes.")
def main(names, seconds, jobs, out):
    if not find_spec("atheris"):
        raise click.ClickException("atheris is not installed. Run `uv run --with atheris python -m fuzz`.")
    click.echo(f"{'target':<14}{'wall s':>7}{'CPU s':>7}{'executions':>12}{'edges':>7}")
    with ThreadPoolExecutor(jobs) as pool:
        passed = list(pool.map(lambda name: fuzz(name, seconds, out / name), names or TARGETS))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
