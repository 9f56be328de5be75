"""A config of any shape is routed and given back, or refused with its cause and left alone."""

import copy
import json
import random
import shutil

import pytest
import yaml
from click.testing import CliRunner

from gateway.cli import main
from tests.setup.configs import KEY, REFUSED, ROUTED


@pytest.mark.parametrize("shape", ROUTED)
def test_a_config_as_people_write_it_is_routed_once_and_given_back(home, shape):
    agent, content = ROUTED[shape]
    config = home.write(agent, content)
    before = home.files()
    assert KEY not in home.set_up()
    assert home.url("") in config.read_text(encoding="utf-8")
    assert "nothing was changed" in home.set_up()
    home.run("setup", "--undo")
    assert home.files() == before


@pytest.mark.parametrize("shape", ROUTED)
def test_undo_gives_the_same_values_back_after_any_edit(home, shape):
    agent, content = ROUTED[shape]
    config = home.write(agent, content)
    before = home.values(agent)
    home.set_up()
    config.write_bytes(b"\n" + config.read_bytes())
    home.run("setup", "--undo")
    assert home.values(agent) == before


@pytest.mark.parametrize("shape", REFUSED)
def test_a_config_that_cannot_be_routed_is_refused_with_its_cause(home, shape):
    agent, content, cause = REFUSED[shape]
    home.write(agent, content)
    before = home.files()
    assert cause in home.set_up(status=1)
    assert home.files() == before


ODD_VALUES = [
    *(None, True, 0, 1.5, "", " ", "*", "/", "a/b", "语", "\0", "\ud83d", "~nobody", "${UNSET}", "x" * 300),
    *("http://[", "http://a.test:99999", "https://语.test/ a", "accessGroup:x", "main", "default", "a-direct/m"),
    *([], [None], [[]], ["a", "a"], [{}], [{"id": 1}], [{"id": " m "}], {}, {"": {}}, {"id": []}, {"$include": "x"}),
]


def places(value):
    """Yields each collection with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def mutate(values, chance):
    holder, key = chance.choice(list(places(values)) or [(values, "model")])
    odd, move = copy.deepcopy(chance.choice(ODD_VALUES)), chance.randrange(6)
    if move == 0 and key in holder and isinstance(holder, dict):
        holder[odd if isinstance(odd, str) else key.upper()] = holder.pop(key)
    elif move == 1 and isinstance(holder, list):
        holder.append(copy.deepcopy(holder[key]))
    elif move == 2 and isinstance(holder, list):
        del holder[key]
    else:
        holder[key] = odd


@pytest.mark.parametrize("shape", ROUTED)
def test_no_mutation_of_a_config_gives_a_traceback_or_a_change_that_stays(home, shape, seeds=range(12)):
    agent, content = ROUTED[shape]
    for seed in seeds:
        chance = random.Random(f"{shape} {seed}")
        values = yaml.safe_load(content) if isinstance(content, str) else copy.deepcopy(content)
        for _ in range(chance.randint(1, 3)):
            mutate(values, chance)
        home.write(agent, yaml.safe_dump(values) if agent == "hermes" else json.dumps(values))
        before = home.files()
        result = CliRunner().invoke(main, ["setup", "--yes", "--port", str(home.port)], catch_exceptions=False)
        assert KEY not in result.output, values
        if result.exit_code == 0:
            assert home.settings(agent).upstream.providers, values
            home.run("setup", "--undo")
        assert home.files() == before, values
        shutil.rmtree(home.folder)
