"""Checks `gateway replay` against lives.py, which bills the same requests through a running gateway from outside.

SHARED is the folder with tools/lives.py, the captures and the transcript. It fails if the direct bills differ by more
than 10%, or a preset's share of the direct bill by more than 0.06.
"""

import importlib
import json
import sys
import tempfile
import time
from pathlib import Path

import click

from gateway import tokens
from gateway.replay.play import play, survey
from gateway.replay.report import PRESETS, ReplayReport
from gateway.settings import Settings
from gateway.wire import CHAT
from tests.transcripts import Session

BILL_TOLERANCE, SHARE_TOLERANCE = 0.1, 0.06


def from_outside(lives, events: list[dict], preset: str) -> tuple[float, float]:
    """Returns the direct bill in fresh tokens, and the gateway's share of it."""
    prices = lives.CACHES["short"]
    direct, sent = lives.Cache(prices), lives.Cache(prices)
    with lives.clocked(settings={"preset": preset, "upstream": {"prices": prices}}) as gateway:
        lives.play(gateway, "chat", events, time.time(), direct, sent, [])
    return direct.bill, sent.bill / direct.bill


def replayed(lives, events: list[dict], captures: Path, model: str) -> ReplayReport:
    """Replays the events that lives.py plays, with the prompt size, workspace and prices that it uses."""
    capture = CHAT.read((captures / "chat-1-hi.json").read_bytes())
    session, waiting = Session(model=model, cwd=str((captures / "workspace").resolve())), []
    usage = (0, 0, 0, capture.tokens + tokens.count(events[0]["text"]))
    for number, event in enumerate(events):
        session.now = event["at"]
        if event["is"] == "user":
            session.user(event["text"])
        elif event["is"] == "reply":
            waiting = [f"call{number}x{n}" for n in range(len(event["calls"]))]
            calls = [
                {"type": "toolCall", "id": call, "name": name, "arguments": arguments}
                for call, (name, arguments) in zip(waiting, event["calls"], strict=True)
            ]
            session.reply(event["text"], usage, calls)
            usage = ()
        elif waiting:
            session.add(
                "message", message={"role": "toolResult", "toolCallId": waiting.pop(0), "content": event["text"]}
            )
    prices = lives.CACHES["short"] | {"per_million": 1e6, "output_per_million": 0}
    with tempfile.TemporaryDirectory() as folder:
        return play(survey([session.save(Path(folder))]), Settings.model_validate({"upstream": {"prices": prices}}))


@click.command(help=__doc__)
@click.argument("shared", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(shared: Path) -> None:
    sys.path.insert(0, str(shared / "tools"))
    lives = importlib.import_module("lives")
    tokens.load_vocabulary(wait=60)
    lines = (shared / "data/transcripts/large-session.jsonl").read_bytes().splitlines()
    entries = list(map(json.loads, lines))
    events = lives.from_transcript(entries)
    report, agrees = replayed(lives, events, shared / "captures", entries[0]["modelId"]), True
    for preset in PRESETS:
        bill, share = from_outside(lives, events, preset)
        error = report.total.dollars["direct"] / bill - 1
        click.echo(
            f"{preset}: the direct bill of {report.total.requests} requests is {error:+.1%} from lives.py's; "
            f"the share is {report.share(preset):.3f} against {share:.3f}"
        )
        agrees &= abs(error) <= BILL_TOLERANCE and abs(report.share(preset) - share) <= SHARE_TOLERANCE
    sys.exit(not agrees)


if __name__ == "__main__":
    main()
