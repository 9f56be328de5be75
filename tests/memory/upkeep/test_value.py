import datetime as dt

import pytest
from pydantic import ValidationError

from gateway.memory.upkeep.maintenance import interval
from gateway.memory.upkeep.operations import Upkeep
from gateway.memory.upkeep.round import Conditions, ram_pressure
from gateway.memory.upkeep.value import WORK_DAYS, Appraiser, Factors, UsageTracker, Use, Value, weights_of
from gateway.settings import Settings
from gateway.settings.memory import ForgetSettings


@pytest.fixture
def usage(database):
    return UsageTracker(database, "default")


@pytest.fixture
def factors(store, usage, now):
    return lambda memory: Appraiser(store.all(), usage.stats(now), Factors(1, 0, 0, 0), now).value(memory).factors


@pytest.mark.parametrize(
    ("strategy", "total"), [("conservative", 0.6), ("balanced", 0.5), ("aggressive", 0.4), ("custom", 0.5)]
)
def test_each_strategy_weighs_the_four_factors(strategy, total):
    weights = weights_of(ForgetSettings(strategy=strategy))
    assert Value(Factors(0.8, 0.6, 0.4, 0.2), weights).total == pytest.approx(total)


def test_custom_weights_are_scaled_to_one_and_may_not_all_be_zero():
    given = {"type": 1, "access": 1, "relevance": 0, "links": 0}
    assert weights_of(ForgetSettings(strategy="custom", weights=given)) == Factors(0.5, 0.5, 0, 0)
    with pytest.raises(ValidationError, match="at least one weight"):
        ForgetSettings(weights=dict.fromkeys(given, 0))


@pytest.mark.parametrize(
    ("load", "activity", "pressure", "retention"),
    [(0.5, 0.5, 0, 0.5), (0, 1, 0, 0.7), (1, 0.5, 0, 0.4), (0.5, 0, 0, 0.4), (0.5, 0.5, 1, 0.3), (1, 0, 1, 0.1)],
)
def test_retention_follows_load_activity_and_pressure(load, activity, pressure, retention):
    conditions = Conditions(load, activity, pressure)
    assert (conditions.retention, conditions.threshold) == pytest.approx((retention, 1 - retention))


@pytest.mark.parametrize(("percent", "pressure"), [(40, 0), (85, 0.5), (100, 1)])
def test_ram_is_short_only_past_seventy_percent(ram, percent, pressure):
    ram.percent = percent
    assert ram_pressure() == pytest.approx(pressure)


def test_rounds_come_oftener_as_the_store_grows():
    assert [interval(count) for count in (0, 100, 354, 100_000)] == [3600, 2600, 60, 60]


def test_an_event_fades_a_fact_does_not_and_a_plan_waits_for_its_day(add, factors):
    assert factors(add("The stall is number 23.", 900)).type == pytest.approx(0.75 * 0.9 + 0.25 * 0.5)
    assert factors(add("I went skating.", 14, type="event")).type == pytest.approx(0.75 * 0.35 + 0.25 * 0.5)
    assert factors(add("The wedding is on 12 June 2026.", 300, type="plan")).type == pytest.approx(0.8)
    assert factors(add("The stall is number 9.", superseded_by="x")).type == pytest.approx(0.2)


def test_a_use_counts_half_after_120_days_in_whatever_order_uses_arrive(usage, now):
    usage.note([Use(now, "", ("a", "a", "b"))])
    usage.note([Use(now - dt.timedelta(days=120), "", ("a",))])
    assert usage.stats(now).uses == pytest.approx({"a": 1.5, "b": 1})


def test_a_merged_memory_inherits_the_uses_of_its_originals(add, factors, usage, now):
    usage.note([Use(now, "", ("gone",))])
    assert factors(add("The stall is 23.", 900, links=("gone",))).access == pytest.approx(1 - 0.5 ** (1 / 0.8))


def test_relevance_follows_recent_turns_in_either_script(add, factors, usage, now):
    kiln, passport = add("窯爐的釉藥配方"), add("Her passport is in the drawer.")
    usage.note([Use(now, "窑炉的釉药配方要改吗？")])
    assert (factors(kiln).relevance, factors(passport).relevance) == (pytest.approx(0.5), 0)


def test_a_link_is_worth_as_much_as_the_other_memory_is_used(add, factors, usage, now):
    used = add("The tenmoku glaze runs.")
    linked, alike, lone = add("Fire it slowly.", links=(used.id,)), add("Tenmoku is brown."), add("Rent is due.")
    usage.note([Use(now, "", (used.id,))])
    assert factors(linked).links == pytest.approx(factors(alike).links) == pytest.approx(factors(used).access)
    assert factors(lone).links == 0


def test_usage_is_bounded_private_and_apart_for_each_tenant(usage, database, now):
    usage.note([Use(now - dt.timedelta(days=900), "", ("stale",))])
    for days in range(90, -1, -1):
        usage.note([Use(now - dt.timedelta(days=days), "the zanzibar \ud83d\0 contract " * 9000, ("a",))] * 10)
    rows = database.query("SELECT buckets FROM day_use")
    assert len(rows) == WORK_DAYS + 1
    assert {len(bytes(row[0])) for row in rows} <= {4, 6}
    assert (set(usage.stats(now).uses), usage.stats(now).activity) == ({"a"}, 0.5)
    other = UsageTracker(database, "other").stats(now)
    assert (other.uses, other.work.sum(), other.activity) == ({}, 0, 0)


def test_a_value_is_explained_factor_by_factor(add, store, database, now):
    lines = Upkeep(store, database, "default", Settings()).explain_value(
        add("The stall is 23.", 900, importance=0.9), now
    )
    assert lines[0] == "value: 0.23 (balanced)"
    assert "0.90 × 0.25" in lines[1]
    assert "wait for your confirmation" in lines[-1]
