"""Assignment of dates to periods, and the default choice of period."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

PERIODS = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y", "decade": "10Y"}

_MAX_PERIOD_COUNT = 60  # the limits of an automatic period
_MIN_MEDIAN_POSTS = 25


def assign_periods(dates: np.ndarray, period: str) -> tuple[np.ndarray, list[str]]:
    """Return each date's period index (-1 for NaT), and the periods' names. A week is named by its Monday."""
    if period == "decade":
        codes, decades = (pd.DatetimeIndex(dates).year // 10).factorize()
        return codes, [f"{10 * int(decade)}s" for decade in decades]
    codes, periods = pd.DatetimeIndex(dates).to_period(PERIODS[period]).factorize()
    return codes, [str(value).partition("/")[0] for value in periods]


def parse_periods(names: Iterable[str], period: str) -> pd.PeriodIndex:
    """Convert the names from `assign_periods` to pandas periods."""
    return pd.PeriodIndex([name.removesuffix("s") for name in names], freq=PERIODS[period])


def choose_period(hour_counts: Mapping[int, int], group_count: int = 1) -> str:
    """Return the shortest period that gives few enough periods, with enough posts of each group in each.

    `hour_counts` is the number of posts in each hour since the epoch.
    """
    hours = np.array(list(hour_counts), np.int64).astype("datetime64[h]")
    chosen, chosen_count = "year", 1
    for period in reversed(list(PERIODS)[:-1]):
        sizes = np.bincount(assign_periods(hours, period)[0], list(hour_counts.values()))
        if period == "year" and len(sizes) > _MAX_PERIOD_COUNT:
            return "decade"
        if len(sizes) <= chosen_count:  # the dates have no finer resolution
            continue
        if chosen_count > 1 and (len(sizes) > _MAX_PERIOD_COUNT or np.median(sizes) < _MIN_MEDIAN_POSTS * group_count):
            break
        chosen, chosen_count = period, len(sizes)
    return chosen
