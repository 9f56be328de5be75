import json
import random

import pytest

from gateway.wire.rawjson import PrefixCache


def parsed(cache, array, seen):
    def parse(raws, earlier):
        seen.append((earlier, len(raws)))
        return tuple(map(json.loads, raws))

    return list(cache.parse(array, parse, None))


@pytest.mark.parametrize("seed", range(8))
def test_a_growing_edited_or_cut_array_parses_as_if_nothing_were_cached(seed):
    chance, cache, values, seen = random.Random(seed), PrefixCache(), [], []
    choices = [1, 11, "1", '",[', "\ud83d", [], {"a": [1, {}]}, "語" * 900, "x" * 5000]
    for _ in range(60):
        values += chance.choices(choices, k=chance.randrange(1, 6))
        if chance.random() < 0.2:
            values[chance.randrange(len(values))] = chance.choice(choices)
        if chance.random() < 0.1:
            del values[-chance.randrange(1, 9) :]
        assert parsed(cache, json.dumps(values, indent=[None, 1][seed % 2]).encode(), seen) == values
    assert sum(earlier > 0 for earlier, _ in seen) > 15


def test_only_the_end_of_a_long_array_is_parsed_again():
    cache, seen = PrefixCache(), []
    for length in range(200, 260, 2):
        parsed(cache, json.dumps([f"{n} " * 200 for n in range(length)]).encode(), seen)
    assert seen[0] == (0, 200)
    assert max(new for _, new in seen[1:]) <= 12
