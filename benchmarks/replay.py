"""Checks that the CPU time of `gateway replay` grows in proportion to the requests, and its memory stays bounded.

Each run is the real command, on invented transcripts and the sample workspace. Ten times the requests may take 12
times as long. A run of ten requests measures the start-up, which is taken off, since it would hide growth.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

import click

from tests.agent import SAMPLE
from tests.transcripts import START, Session

MOST_MEGABYTES, MOST_GROWTH = 400, 12
FEWEST, FEW, MANY = 10, 100, 1000
_WORDS = (SAMPLE / "MEMORY.md").read_text(encoding="utf-8").split()


def conversation(requests: int, number: int = 0, compacts_every: int = 0) -> Session:
    """Returns tasks of five requests each. A request adds about 170 tokens, so that 1,000 fit the model's window."""
    random, session = Random(number), Session(f"s{number}", START + 900 * number, cwd=str(SAMPLE))

    def words(count: int) -> str:
        return " ".join(random.choices(_WORDS, k=count))

    for done in range(0, requests, 5):
        if done and compacts_every and done % compacts_every == 0:
            session.add("compaction", summary=words(200))
        session.user(f"Check the notes about {words(6)}", random.choice((20, 60, 1800)))
        for call in range(4):
            result = "\n".join(words(12) for _ in range(random.choice((1, 3, 10, 20))))
            usage = () if done or call else (15_000, 50, 0, 0)
            session.tool(result, usage, command=f"cat notes/{number}-{done}-{call}.md")
        session.reply(words(30))
    return session


SHAPES: dict[str, Callable[[int], list[Session]]] = {
    "conversations of 10": lambda requests: [conversation(10, number) for number in range(requests // 10)],
    "one, compacted every 100": lambda requests: [conversation(requests, compacts_every=100)],
    "one, never compacted": lambda requests: [conversation(requests)],
}


def replay(sessions: list[Session], requests: int) -> tuple[float, float]:
    """Returns the CPU seconds and the peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        for session in sessions:
            session.save(Path(folder))
        command = [sys.executable, "-m", "gateway", "replay", folder, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            output = process.stdout.read()
            _, process.returncode, usage = os.wait4(process.pid, 0)
    if json.loads(output)["requests"] != requests:
        raise click.ClickException(f"Not all {requests} requests were replayed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


@click.command(help=__doc__)
def main() -> None:
    start_up = min(replay([conversation(FEWEST)], FEWEST)[0] for _ in range(3))
    click.echo(f"{FEWEST} requests take {start_up:.1f} s.")
    click.echo(f"{'':26}{FEW:>6} s{MANY:>6} s{'ratio':>7}{'less start-up':>15}{'peak MB':>9}")
    holds = True
    for name, build in SHAPES.items():
        few = min(replay(build(FEW), FEW)[0] for _ in range(3))
        many, megabytes = replay(build(MANY), MANY)
        growth = (MANY / FEW) * ((many - start_up) / (MANY - FEWEST)) / ((few - start_up) / (FEW - FEWEST))
        click.echo(f"{name:26}{few:8.1f}{many:8.1f}{many / few:7.1f}{growth:15.1f}{megabytes:9.0f}")
        holds &= growth <= MOST_GROWTH and megabytes <= MOST_MEGABYTES
    sys.exit(not holds)


if __name__ == "__main__":
    main()
