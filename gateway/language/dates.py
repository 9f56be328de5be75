"""Parses dates as people write them in English and Chinese: "8 May 2023", 2023年5月, "last Tuesday", 上週."""

import calendar
import datetime as dt
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from gateway.language.terms import fold
from gateway.resources import any_word, listed

_DAY = dt.timedelta(days=1)
_LEAP_YEAR = _CENTURY = 2000
_MONTHS = listed("@month")
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS, 1)}
_WEEKDAYS = listed("@weekday")
_COUNTS = listed("a @one_to_ten")
_DIGITS = "〇一二三四五六七八九"
_NEAR_DAYS = {
    word: days
    for days, words in [
        (-3, "大前天"),
        (-2, "day_before_yesterday 前天"),
        (-1, "yesterday last_night 昨天 昨晚 昨日"),
        (0, "today tonight this_morning 今天 今晚 今早 今日"),
        (1, "tomorrow 明天 明晚 明早 明日"),
        (2, "day_after_tomorrow 后天"),
        (3, "大后天"),
    ]
    for word in listed(words)
}
_STEPS = {"last": -1, "previous": -1, "this": 0, "next": 1, "上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
_STEPS |= {"前": -2, "去": -1, "今": 0, "明": 1}
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year", "周末": "weekend"}
_UNITS["半个月"] = "fortnight"
_SOME = {"few": 4, "several": 5, "couple": 2, "couple of": 2, "几": 4}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14, "month": 31}
_PAST_TENSE = re.compile(r"\b(?:was|were|did|had|went|met|said|got|saw|took|came|happened)\b|了|过")

_MONTH = "(?P<m>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + r"|sept)(?![a-z])\.?"
_NUMBER = r"[\d一二两三四五六七八九十]{1,3}"
_YEAR = r"(?P<y>(?:19|20)\d\d)(?!\d)"
_EITHER_ORDER = rf"(?<!\d)(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.]{_YEAR}"
_ORDINAL = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_WEEK = any_word("@week")
_WEEKDAY = f"(?P<w>{'|'.join(_WEEKDAYS)})"


@dataclass(frozen=True, slots=True)
class Period:
    """Holds a range of days that a text names."""

    first: dt.date
    last: dt.date
    repeats: Literal["", "yearly", "weekly"] = ""
    """Is set when the text leaves out the year or the week. The days are then only one occurrence."""


_Parts = dict[str, str]
_Reader = Callable[[_Parts, dt.date], Period]


def find_date(text: str, today: dt.date | None = None) -> dt.date | None:
    """Returns the first day named. Without `today` only a full date counts, and 01/02/2024 is never guessed."""
    for _, period in _scan(fold(text), today):
        if period.first != period.last:
            continue
        if not period.repeats:
            return period.first
        if today:
            return _occurrence(period, today, past=bool(_PAST_TENSE.search(fold(text))))
    return None


def leading_date(text: str) -> dt.date | None:
    """Returns the full date that a text opens with, as a log entry does."""
    opening = fold(text[:32]).lstrip("*_[(| ")
    start, period = next(_scan(opening, None), (1, None))
    return period.first if period and not start and period.first == period.last and not period.repeats else None


def find_periods(text: str, today: dt.date | None = None) -> list[Period]:
    """Returns every day, week, month or year that the text names. Relative ones need `today`."""
    return [period for _, period in _scan(fold(text), today)]


def nearest_occurrence(period: Period, today: dt.date, text: str) -> Period:
    """Returns the one occurrence of a period that `text` most likely means, going by its tense."""
    return _as_one(period, today, past=bool(_PAST_TENSE.search(fold(text))))


def latest_occurrence(period: Period, today: dt.date) -> Period:
    """Returns the last occurrence of a period that has begun."""
    return _as_one(period, today, past=True)


def _as_one(period: Period, today: dt.date, *, past: bool) -> Period:
    if not period.repeats:
        return period
    first = _occurrence(period, today, past=past)
    return Period(first, first if period.first == period.last else _month(first.year, first.month)[1])


def possible_days(text: str) -> list[Period]:
    """Returns both readings of each date such as 01/02/2024. A search can try both, where a note must not guess."""
    found = [(int(match["a"]), int(match["b"]), int(match["y"])) for match in re.finditer(_EITHER_ORDER, text)]
    unclear = [(a, b, year) for a, b, year in found if a != b and 1 <= a <= 12 and 1 <= b <= 12]
    return [Period(day, day) for a, b, year in unclear for day in (dt.date(year, a, b), dt.date(year, b, a))]


def _occurrence(period: Period, today: dt.date, *, past: bool) -> dt.date:
    if period.repeats == "weekly":
        ahead = (period.first - today).days % 7
        return today + _DAY * (ahead - 7 if past and ahead else ahead)
    new_years = (dt.date(today.year + step, period.first.month, 1) for step in (-1, 0, 1))
    days = [first + _DAY * (period.first.day - 1) for first in new_years]
    return min(days, key=lambda day: (past and day > today, abs(day - today)))


def _scan(text: str, today: dt.date | None) -> Iterator[tuple[int, Period]]:
    """Yields each period with its position. Where two patterns overlap, the one listed first wins."""
    found: list[tuple[int, Period]] = []
    absolute = _ABSOLUTE if today or _HAS_DIGIT.search(text) else []
    for pattern, read in absolute + (_RELATIVE if today else []):
        matches = list(pattern.finditer(text))
        for match in matches:
            try:
                parts = {name: part for name, part in match.groupdict().items() if part}
                found.append((match.start(), read(parts, today or dt.date.min)))
            except (ValueError, OverflowError):  # 31 February, or a version number
                continue
        text = pattern.sub(lambda match: "\0" * len(match[0]), text) if matches else text
    return iter(sorted(found, key=lambda item: item[0]))


def _number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    if text.isascii():
        return max(1, _COUNTS.index(text.replace("an", "a")))
    tens, ten, ones = text.replace("两", "二").rpartition("十")
    return (10 * _DIGITS.index(tens or "一") if ten else 0) + _DIGITS.index(ones or "〇")


def _one_day(day: dt.date) -> Period:
    return Period(day, day)


def _month(year: int, month: int) -> tuple[dt.date, dt.date]:
    return dt.date(year, month, 1), dt.date(year, month, calendar.monthrange(year, month)[1])


def _calendar(parts: _Parts, today: dt.date) -> Period:
    year = today.year + _STEPS[parts["step"]] if "step" in parts else int(parts.get("y", _LEAP_YEAR))
    if year < 100:
        year += _CENTURY
    if "m" not in parts:
        return Period(dt.date(year, 1, 1), dt.date(year, 12, 31))
    month = _MONTH_NUMBERS.get(parts["m"][:3]) or _number(parts["m"])
    first, last = _month(year, month)
    if "d" in parts:
        first = last = first.replace(day=_number(parts["d"]))
    return Period(first, last, "" if "y" in parts or "step" in parts else "yearly")


def _either_order(parts: _Parts, _: dt.date) -> Period:
    month, day = sorted((int(parts["a"]), int(parts["b"])))
    if month != day <= 12:
        raise ValueError("the day and the month cannot be told apart")
    return _one_day(dt.date(int(parts["y"]), month, day))


def _near_day(parts: _Parts, today: dt.date) -> Period:
    return _one_day(today + _DAY * _NEAR_DAYS[parts["word"]])


def _weekday(parts: _Parts, today: dt.date) -> Period:
    name, step = parts["w"], parts.get("step")
    index = _WEEKDAYS.index(name) if name.isascii() else "一二三四五六日".index(name.replace("天", "日"))
    day = today + _DAY * (index - today.weekday())
    if step == "last":
        day -= 7 * _DAY * (day >= today)
    elif step:
        day += 7 * _DAY * _STEPS[step]
    return Period(day, day, "" if step and step != "this" else "weekly")


def _shifted(parts: _Parts, today: dt.date) -> Period:
    unit = _UNITS.get(parts["unit"], parts["unit"])
    steps = _STEPS[parts["step"]] if "step" in parts else _number(parts["n"])
    if "ago" in parts:
        steps = -steps
    if unit == "day":
        return _one_day(today + _DAY * steps)
    if unit == "year":
        return _calendar({"y": str(today.year + steps)}, today)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + steps, 12)
        return Period(*_month(year, month + 1))
    monday = today + _DAY * (7 * steps - today.weekday())
    return Period(monday + 5 * _DAY * (unit == "weekend"), monday + 6 * _DAY)


def _span(parts: _Parts, today: dt.date) -> Period:
    """Reads a stretch that ends or starts today, as in "the past three days"."""
    count = parts.get("n", "1")
    days = (_SOME.get(count) or _number(count)) * _DAYS_IN[_UNITS.get(parts["unit"], parts["unit"])]
    return Period(today, today + _DAY * days) if "ahead" in parts else Period(today - _DAY * days, today)


def _spellings(*rows: tuple[str, _Reader]) -> list[tuple[re.Pattern[str], _Reader]]:
    # ASCII word boundaries, because a date in Chinese text has no spaces round it.
    return [(re.compile(pattern, re.ASCII), read) for pattern, read in rows]


_HAS_DIGIT = re.compile(r"\d\d")
_ABSOLUTE = _spellings(
    (rf"(?<!\d){_YEAR}[-/._ ](?P<m>\d\d?)[-/._ ](?P<d>\d\d?)(?!\d)", _calendar),
    (r"(?<![\da-z])(?P<y>20\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)(?![\da-z])", _calendar),
    (_EITHER_ORDER, _either_order),
    (rf"(?<!\d){_YEAR} ?年 ?(?P<m>{_NUMBER}) ?月(?: ?(?P<d>{_NUMBER}) ?[日号])?", _calendar),
    (rf"\b(?P<d>\d\d?)-{_MONTH}-(?P<y>\d\d)\b", _calendar),
    (rf"\b{_ORDINAL}(?: of |[ -]?){_MONTH}(?:(?:, ?|[ -]){_YEAR})?", _calendar),
    (rf"\b{_MONTH} (?:the )?{_ORDINAL}\b(?:(?:, ?| ){_YEAR})?", _calendar),
    (rf"\b{_MONTH},? (?:of )?{_YEAR}", _calendar),
    (rf"(?<!\d){_YEAR}-(?P<m>[01]\d)(?!\d)", _calendar),
    (rf"(?:\b(?:in|of|during|since|summer|winter|spring|fall|autumn) |(?=\d{{4}} ?年)){_YEAR}", _calendar),
)
_HOW_MANY = rf"(?P<n>\d{{1,3}}|few|several|couple(?: of)?|{'|'.join(_COUNTS[1:])})"
_RELATIVE = _spellings(
    (rf"\b(?:last|past|(?P<ahead>next|coming)) {_HOW_MANY} (?P<unit>day|week|month)s\b", _span),
    (r"\b(?:past|the last|(?P<ahead>coming|the next)) (?P<unit>week|fortnight|month)\b(?! of)", _span),
    (rf"(?:最近|过去|近|这|前|(?P<ahead>未来|接下来))的?(?P<n>{_NUMBER}|几) ?个?(?P<unit>天|{_WEEK}|月)", _span),
    (r"(?:最近|过去|近|这|前)的?(?P<unit>半个月)", _span),
    (rf"(?:(?P<step>[前去今明])年)?(?P<m>{_NUMBER}) ?月(?: ?(?P<d>{_NUMBER}) ?[日号])?", _calendar),
    (rf"\b(?!this may)(?:in|of|during|since|for|by|until|before|last|this|next|early|late|mid)[ -]{_MONTH}", _calendar),
    (f"(?<![a-z])(?P<word>{'|'.join(sorted(_NEAR_DAYS, key=len, reverse=True))})(?![a-z])", _near_day),
    (rf"(?<!every )(?<!each )\b(?:(?P<step>last|this|next) )?{_WEEKDAY}\b", _weekday),
    (
        rf"(?<![每一两])(?<!每个)(?:(?<![晚早马])(?P<step>上上|下下|[上这本下])个?)?{_WEEK}(?P<w>[一二三四五六日天])(?!次)",
        _weekday,
    ),
    (r"(?<!the )\b(?P<step>last|this|next) (?P<unit>weekend|week|month|year)\b", _shifted),
    (r"\b(?P<step>previous) (?P<unit>week|month)\b", _shifted),
    (rf"(?P<step>上上|下下|[上这本下])一?个?(?P<unit>周末|{_WEEK}|月)", _shifted),
    (r"(?P<step>[前去今明])(?P<unit>年)", _shifted),
    (rf"\b(?P<n>\d{{1,3}}|an|{'|'.join(_COUNTS)}) (?P<unit>day|week|month|year)s? (?P<ago>ago)\b", _shifted),
    (rf"\bin (?P<n>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>day|week|month)s?\b", _shifted),
    (rf"(?P<n>{_NUMBER}) ?个?(?P<unit>天|{_WEEK}|月|年)[之以]?(?:(?P<ago>前)|后)", _shifted),
)
