import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.language.dates import Period, find_date, find_periods, leading_date, possible_days

FRIDAY = dt.date(2026, 12, 25)


@pytest.mark.parametrize(
    "text",
    [
        *("2023-05-18", "memory/2023-05-18-trip.md", "2023/5/18", "2023.05.18", "20230518", "2023-05-18T09:30:00Z"),
        *("18 May 2023", "18th of May, 2023", "May 18, 2023", "MAY 18TH 2023", "18-May-2023", "18-May-23"),
        *("18/05/2023", "5/18/2023", "18.05.2023", "2023年5月18日", "２０２３年５月１８號", "Thursday, 18 May 2023"),
    ],
)
def test_a_full_date_is_read_in_any_spelling(text):
    assert find_date(text) == dt.date(2023, 5, 18)


@pytest.mark.parametrize("text", ["01/02/2024", "2023-02-31", "May 2023", "18 May", "tomorrow", "v1.2.3", "you may 2"])
def test_what_is_not_plainly_one_day_gives_none(text):
    assert find_date(text) is None


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("the interview is on Monday", "2026-12-28"),
        ("the interview was on Monday", "2026-12-21"),
        ("last Friday", "2026-12-18"),
        ("next Tuesday", "2026-12-29"),
        ("the day after tomorrow", "2026-12-27"),
        ("3 days ago", "2026-12-22"),
        ("8 January", "2027-01-08"),
        ("上週二", "2026-12-15"),
        ("下星期天", "2027-01-03"),
        ("明天", "2026-12-26"),
        ("三天後", "2026-12-28"),
        ("十二月三十一號", "2026-12-31"),
    ],
)
def test_a_relative_day_counts_from_today(text, day):
    assert find_date(text, FRIDAY) == dt.date.fromisoformat(day)


@pytest.mark.parametrize("text", ["every Tuesday", "每週二", "一週一次", "on Tuesdays"])
def test_a_habit_is_not_a_date(text):
    assert find_date(text, FRIDAY) is None


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("last week", "2026-12-14", "2026-12-20"),
        ("上週", "2026-12-14", "2026-12-20"),
        ("last weekend", "2026-12-19", "2026-12-20"),
        ("上個月", "2026-11-01", "2026-11-30"),
        ("in February 2024", "2024-02-01", "2024-02-29"),
        ("去年三月", "2025-03-01", "2025-03-31"),
        ("in 2021", "2021-01-01", "2021-12-31"),
    ],
)
def test_a_period_runs_from_its_first_day_to_its_last(text, first, last):
    assert find_periods(text, FRIDAY) == [Period(dt.date.fromisoformat(first), dt.date.fromisoformat(last))]


def test_the_verb_may_is_not_a_month():
    assert find_periods("this may take a while", FRIDAY) == []


def test_only_an_opening_date_dates_an_entry():
    assert leading_date("**2026-03-01** moved house") == dt.date(2026, 3, 1)
    assert leading_date("Expires 2026-03-01") is None


@given(st.lists(st.sampled_from([*"0 1 29 31 2024 - / 年 月 日 十 两 上 周 天 前 may feb ago days in".split(), " "])))  # noqa: SIM905
def test_any_jumble_gives_ordered_periods(parts):
    assert all(period.first <= period.last for period in find_periods("".join(parts), FRIDAY))


@pytest.mark.parametrize(
    ("text", "back", "ahead"),
    [
        ("over the past three days", 3, 0),
        ("in the last week", 7, 0),
        ("the next couple of weeks", 0, 14),
        ("最近兩週", 14, 0),
        ("这几天", 4, 0),
        ("未来10天", 0, 10),
    ],
)
def test_a_stretch_of_days_runs_from_or_to_today(text, back, ahead):
    assert find_periods(text, FRIDAY) == [Period(FRIDAY - dt.timedelta(back), FRIDAY + dt.timedelta(ahead))]


def test_a_search_tries_both_readings_of_an_unclear_date():
    assert [day.first for day in possible_days("on 05.01.2024 or 18.01.2024")] == [
        dt.date(2024, 5, 1),
        dt.date(2024, 1, 5),
    ]
