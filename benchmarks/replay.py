"""Compares the CPU time of replaying one conversation of 1,000 requests with that of 100. It may be 12 times as long.

The whole command is timed on a conversation that is never compacted. Start-up is most of its shorter run, so the
requests alone are timed too. Those must keep the proportion if the agent compacts. If it never does, they cannot:
each request is longer than the last, so they must only grow more slowly than the tokens that the agent sent.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from random import Random
from statistics import mean

import click

from gateway import tokens
from gateway.replay.play import play, survey
from gateway.settings import Settings
from tests.agent import SAMPLE
from tests.transcripts import Session

MOST_MEGABYTES, MOST_GROWTH = 400, 12
FEW, MANY = 100, 1000
_WORDS = (SAMPLE / "MEMORY.md").read_text(encoding="utf-8").split()
# Each conversation has its own words, so that none finds the caches filled by another.
_numbers = count()


def conversation(requests: int, compacts_every: int = 0) -> Session:
    """Returns tasks of five requests each. A request adds about 170 tokens, so that 1,000 fit the model's window."""
    number = next(_numbers)
    random, session = Random(number), Session(f"s{number}", cwd=str(SAMPLE))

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


def whole_command(requests: int) -> tuple[float, float]:
    """Returns the CPU seconds and the peak megabytes of `gateway replay`."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "gateway", "replay", conversation(requests).save(Path(folder)), "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            output = process.stdout.read()
            _, process.returncode, usage = os.wait4(process.pid, 0)
    if json.loads(output)["requests"] != requests:
        raise click.ClickException(f"Not all {requests} requests were replayed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def requests_alone(requests: int, compacts_every: int) -> tuple[float, float]:
    """Returns the CPU seconds from the end of the first request, which loads the workspace, and the tokens sent."""
    ends = []
    with tempfile.TemporaryDirectory() as folder:
        found = survey([conversation(requests, compacts_every).save(Path(folder))])
        report = play(found, Settings(), on_request=lambda: ends.append(time.process_time()))
    return (ends[-1] - ends[0]) * requests / (requests - 1), report.total.tokens


@click.command(help=__doc__)
def main() -> None:
    few = mean(whole_command(FEW)[0] for _ in range(3))
    many, megabytes = whole_command(MANY)
    click.echo(f"The command: {few:.1f} s and {many:.1f} s, {many / few:.1f} times as long, in {megabytes:.0f} MB.")
    holds = many / few <= MOST_GROWTH and megabytes <= MOST_MEGABYTES
    tokens.load_vocabulary(wait=60)
    requests_alone(FEW, 0)  # this imports and compiles what all runs share
    for name, compacts_every in ((f"compacted every {FEW}", FEW), ("never compacted", 0)):
        few, few_tokens = map(mean, zip(*(requests_alone(FEW, compacts_every) for _ in range(5)), strict=True))
        many, many_tokens = requests_alone(MANY, compacts_every)
        growth, sent = many / few, many_tokens / few_tokens
        click.echo(
            f"The requests alone, {name}: {few:.2f} s and {many:.1f} s, {growth:.1f} times as long "
            f"for {sent:.1f} times the tokens."
        )
        holds &= growth <= (MOST_GROWTH if compacts_every else sent)
    sys.exit(not holds)


if __name__ == "__main__":
    main()
