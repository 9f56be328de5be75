"""Where entries stand in a file, and the file as bytes."""

from itertools import accumulate

from gateway.memory.store.memory import Memory
from gateway.memory.store.page import Block


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8, and a byte order mark, must come through a rewrite unchanged."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def order(memory: Memory) -> tuple[float, str]:
    return memory.time.timestamp(), memory.id


def memories(blocks: list[Block]) -> tuple[Memory, ...]:
    return tuple(block.memory for block in blocks if block.memory)


def places(blocks: list[Block], ids: set[str]) -> dict[str, int]:
    found: dict[str, int] = {}
    for place, block in enumerate(blocks):
        if block.memory and block.memory.id in ids:
            found.setdefault(block.memory.id, place)
    return found


def offsets(blocks: list[Block]) -> list[int]:
    return list(accumulate((len(block.source) for block in blocks), initial=0))


def insert(blocks: list[Block], block: Block, position: int | None = None) -> None:
    """Entries stand in order of time, so one that returns finds its old place whatever else came or went.

    Among the user's own lines it goes nearest to `position`, or after them.
    """
    low = high = len(blocks)
    while low > 0:
        above = blocks[low - 1].memory
        if above and (block.memory is None or order(above) <= order(block.memory)):
            break
        low -= 1
        high = low if above else high
    if position is not None and low < high:
        starts = offsets(blocks)
        high = min(
            range(low, high + 1), key=lambda place: (starts[place] == 0 < position, abs(starts[place] - position))
        )
    blocks.insert(high, block)
