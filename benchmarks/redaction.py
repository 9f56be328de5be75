"""Checks that redacting secrets takes time in proportion to the text, even on text made to trip a pattern."""

import sys
import time

from gateway.language.secrets import redact

SHORT, LONG = 50_000, 500_000
MAX_GROWTH = 15
"""For ten times the text. A pattern that backtracks takes about a hundred times as long."""
AWKWARD = [
    "password ",
    "a",
    "a.",
    "1 ",
    "-----BEGIN PRIVATE KEY-----",
    "密码是",
    "://a:",
    "key=",
    "An ordinary line.\n",
]


def cpu_seconds(piece, length):
    text = piece * (length // len(piece))
    times = []
    for _ in range(3):
        began = time.process_time()
        redact(text)
        times.append(time.process_time() - began)
    return min(times)


def main():
    growths = []
    for piece in AWKWARD:
        seconds = cpu_seconds(piece, LONG)
        growths.append(seconds / cpu_seconds(piece, SHORT))
        print(f"{LONG:,} characters of {piece!r}: {seconds * 1000:.0f} ms, {growths[-1]:.1f} times a tenth of them")
    print(f"The worst growth is {max(growths):.1f} (at most {MAX_GROWTH}).")
    return max(growths) <= MAX_GROWTH


if __name__ == "__main__":
    sys.exit(not main())
