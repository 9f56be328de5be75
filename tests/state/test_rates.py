from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway.state.counts import take

NOW = 1.8e9


@pytest.mark.parametrize("limit", [1, 7, 60])
def test_a_minutes_worth_may_come_at_once_and_returns_evenly(database, limit):
    assert [take(database, "ann", limit, NOW) for _ in range(limit)] == [0] * limit
    assert take(database, "ann", limit, NOW) == pytest.approx(60 / limit, abs=0.01)
    assert take(database, "bob", limit, NOW) == 0
    assert [take(database, "ann", limit, NOW + 60 / limit) == 0 for _ in range(2)] == [True, False]


def test_an_idle_hour_saves_up_only_a_minute_however_many_ask_at_once(database):
    take(database, "ann", 5, NOW)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: take(database, "ann", 5, NOW + 3600), range(30))).count(0) == 5
