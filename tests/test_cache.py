import random

import pytest

from gateway.cache import DEFAULT_BUDGET_MEGABYTES, MEGABYTE, SizedLRU, budget, cached, set_budget
from tests.rig import eventually, write_settings


@pytest.fixture
def one_megabyte():
    set_budget(1)
    yield
    set_budget(DEFAULT_BUDGET_MEGABYTES)


@pytest.mark.parametrize("seed", range(5))
def test_caches_together_stay_within_the_budget(one_megabyte, seed):
    chance, caches, entries = random.Random(seed), [SizedLRU() for _ in range(12)], []
    for key in range(3000):
        cache, size = chance.choice(caches), chance.randrange(20_000)
        cache.put(key, size, size)
        entries.append((cache, key))
        assert cache.get(key) == size
    assert MEGABYTE // 2 < sum(cache.get(key) or 0 for cache, key in entries) <= MEGABYTE


def test_caches_do_not_share_keys():
    one, other = SizedLRU(), SizedLRU()
    one.put("key", 1, 0)
    assert other.get("key") is None


def test_an_entry_in_use_outlasts_a_flood(one_megabyte):
    quiet, flooded = SizedLRU(), SizedLRU()
    for key in ("idle", "used", "newest"):
        quiet.put(key, key, 100)
    for key in range(500):
        flooded.put(key, key, 50_000)
        assert quiet.get("used")
    assert (quiet.get("idle"), quiet.get("newest"), flooded.get(0)) == (None, "newest", None)


def test_a_value_larger_than_the_budget_stays_until_the_next(one_megabyte):
    cache = SizedLRU()
    cache.put("first", 0, 0)
    cache.put("first", 1, 5 * MEGABYTE)
    assert cache.get("first") == 1
    cache.put("second", 2, 5 * MEGABYTE)
    assert (cache.get("first"), cache.get("second")) == (None, 2)


def test_a_cached_function_runs_once_for_each_input_even_if_it_returns_none():
    calls = []
    note = cached(lambda text, loud=False: calls.append((text, loud)))
    for _ in range(2):
        note("a")
        note("a", loud=True)
    assert calls == [("a", False), ("a", True)]


def test_the_budget_follows_the_settings(serve):
    gateway = serve(None, {"server": {"cache_megabytes": 300}})
    assert budget() == 300 * MEGABYTE
    write_settings(gateway.config, {})
    assert eventually(lambda: budget() == 16 * MEGABYTE)
