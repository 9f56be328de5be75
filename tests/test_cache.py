import random

import pytest

from gateway.cache import BUDGET, MEGABYTE, Budget, SizedLRU
from tests.rig import eventually, write_settings


@pytest.mark.parametrize("seed", range(5))
def test_caches_together_stay_within_their_budget(seed):
    chance, budget = random.Random(seed), Budget(MEGABYTE)
    caches = [SizedLRU(chance.choice([MEGABYTE // 8, 8 * MEGABYTE]), budget) for _ in range(12)]
    for key in range(3000):
        cache = chance.choice(caches)
        cache.put(key, key, chance.randrange(20_000))
        assert cache.get(key) == key
        assert sum(each.size for each in caches) <= MEGABYTE
    assert sum(each.size for each in caches) > MEGABYTE // 2


def test_a_flood_into_one_cache_leaves_a_small_one_alone():
    budget = Budget(MEGABYTE)
    small, flooded = SizedLRU(MEGABYTE, budget), SizedLRU(64 * MEGABYTE, budget)
    for key in range(20):
        small.put(key, key, 100)
    for key in range(500):
        flooded.put(key, key, 50_000)
    assert [small.get(key) for key in range(20)] == list(range(20))
    assert flooded.get(0) is None


def test_a_value_larger_than_the_budget_stays_until_the_next():
    cache = SizedLRU(64 * MEGABYTE, Budget(MEGABYTE))
    cache.put("first", 1, 5 * MEGABYTE)
    assert cache.get("first") == 1
    cache.put("second", 2, 5 * MEGABYTE)
    assert (cache.get("first"), cache.get("second")) == (None, 2)


def test_entries_in_use_outlast_idle_ones_in_smaller_caches():
    budget = Budget(MEGABYTE)
    busy, *idle = (SizedLRU(8 * MEGABYTE, budget) for _ in range(10))
    for cache in idle:
        for key in range(10):
            cache.put(key, key, 10_000)
    for key in range(60):
        busy.put(key, key, 10_000)
    assert [busy.get(key) for key in range(60)] == list(range(60))


@pytest.mark.parametrize("is_used", [True, False])
def test_a_cache_s_only_entry_goes_if_it_is_large_and_abandoned(is_used):
    budget = Budget(MEGABYTE)
    single, flooded = SizedLRU(8 * MEGABYTE, budget), SizedLRU(8 * MEGABYTE, budget)
    single.put("memory", 1, 2 * MEGABYTE)
    for key in range(200):
        flooded.put(key, key, 50_000)
        if is_used:
            single.get("memory")
    assert single.get("memory") == (1 if is_used else None)


def test_the_budget_follows_the_settings(serve):
    gateway = serve(None, {"server": {"cache_megabytes": 300}})
    assert BUDGET.limit == 300 * MEGABYTE
    write_settings(gateway.config, {})
    assert eventually(lambda: BUDGET.limit == 16 * MEGABYTE)
