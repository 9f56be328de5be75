"""Reads the model-labelled memory files in training/data. docs/architecture.md describes their format."""

import re
from dataclasses import dataclass
from pathlib import Path

from gateway.language.chunk import Chunk
from gateway.language.markdown import chunk_markdown

DATA = Path(__file__).parent / "data"
KINDS = {"s": "safety", "r": "rule", "p": "profile", ".": "reference"}
_LABEL = re.compile(r"@([srp.])(?: |$)")


@dataclass(frozen=True)
class LabelledFile:
    name: str
    chunks: tuple[Chunk, ...]
    kinds: tuple[str, ...]


def read_files(folder: Path) -> list[LabelledFile]:
    """Returns every memory file in the folder's text files, where each starts with `=== name`."""
    texts = [path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.txt"))]
    parts = [part.partition("\n") for text in texts for part in re.split(r"^=== ", text, flags=re.MULTILINE)[1:]]
    return [parse_file(name, body) for name, _, body in parts]


def parse_file(name: str, text: str) -> LabelledFile:
    rows = read_labels(text)
    chunks = chunk_markdown("MEMORY.md", "\n".join(line for _, line in rows))
    return LabelledFile(name, chunks, tuple(rows[chunk.start - 1][0] for chunk in chunks))


def read_labels(text: str) -> list[tuple[str, str]]:
    """Returns each line's kind and text. A label holds until the next one."""
    rows, kind = [], "reference"
    for line in text.split("\n"):
        if label := _LABEL.match(line):
            kind, line = KINDS[label[1]], line[label.end() :]
        rows.append((kind, line))
    return rows
