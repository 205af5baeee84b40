"""Figures of a comparison."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from spacy_moodlex.analysis.comparison import Comparison
from spacy_moodlex.analysis.design import ALL_POSTS
from spacy_moodlex.analysis.periods import parse_periods
from spacy_moodlex.reports.colours import HIGH, INK, LOW, MUTED, get_emotion_colours, get_pattern_style, make_shade
from spacy_moodlex.reports.drawing import (
    ROW,
    WIDTH,
    Chart,
    add_panels,
    apply_style,
    count_panel_rows,
    draw_bars,
    format_label,
    label_rows,
)

MAX_ROWS = 40  # of a figure by group; beyond it, the largest groups are shown
MAX_LINES = 6  # of a figure by group over time, likewise

_MAX_WIDTH_RATIO = 1.5  # an interval that is more times as wide as the median one does not set the axis limits


def list_measure_names(comparison: Comparison, kind: str) -> list[str]:
    """Return the names of the measures of one kind."""
    return [name for name, measure in comparison.measures.items() if measure.kind == kind]


def get_measure_colours(comparison: Comparison) -> dict[str, str]:
    """Return each measure's colour."""
    labels = {name: comparison.measures[name].label for name in list_measure_names(comparison, "emotion")}
    palette = get_emotion_colours(list(labels.values()))
    patterns = {name: get_pattern_style(i)[0] for i, name in enumerate(list_measure_names(comparison, "pattern"))}
    return dict.fromkeys(comparison.measures, INK) | {name: palette[label] for name, label in labels.items()} | patterns


def get_measure_title(comparison: Comparison, name: str) -> str:
    """Return a measure's name, or a pattern's exemplar."""
    measure = comparison.get_measure(name)
    return measure.label if measure.kind == "pattern" else name


def _list_default_measures(comparison: Comparison) -> list[str]:
    """Return valence and arousal, or else whatever the pipeline scores."""
    ratings = [name for name in list_measure_names(comparison, "rating") if comparison.measures[name].is_tested]
    return ratings or list_measure_names(comparison, "emotion") or list(comparison.measures)


def _compute_limits(means: pd.DataFrame) -> tuple[float, float] | None:
    """Return axis limits that hold every mean and all but the widest intervals, or None to leave them automatic."""
    widths = means["high"] - means["low"]
    if not widths.count():
        return None
    typical = means[widths <= _MAX_WIDTH_RATIO * widths.median()]
    values = pd.concat([means["mean"], typical["low"], typical["high"]])
    margin = 0.06 * (values.max() - values.min())
    return (values.min() - margin, values.max() + margin) if margin > 0 else None


def _format_value_axis(axis: Axis, is_share: bool, max_ticks: int) -> None:
    axis.set_major_locator(MaxNLocator(max_ticks, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(
        (lambda share, _: f"{100 * share:.4g}%") if is_share else (lambda value, _: f"{value:.5g}")
    )
    axis.grid()


def _plot_series(ax: Axes, means: pd.DataFrame, periods: pd.PeriodIndex, colour: str, marker: str = "o") -> None:
    """Draw means over time with their band. A period without posts breaks the line."""
    gaps = (periods + 1).difference(periods)[:-1]
    means = means.set_axis(periods).reindex(periods.union(gaps))
    starts, has_band = means.index.start_time, means["low"].notna()
    ax.fill_between(starts, means["low"], means["high"], color=colour, alpha=0.25, linewidth=0)
    ax.plot(
        starts, means["mean"], color=colour, linewidth=0.9, marker=marker, markersize=2.2 * (len(means) < 100) + 0.3
    )
    is_isolated = ~(has_band.shift(1, fill_value=False) | has_band.shift(-1, fill_value=False)).to_numpy()
    ax.vlines(starts[is_isolated], means["low"][is_isolated], means["high"][is_isolated], colour, alpha=0.25, lw=3)


def _format_time_axis(ax: Axes, periods: pd.PeriodIndex, period: str, max_ticks: int) -> None:
    if period in ("year", "decade") and len(periods) <= max_ticks:  # the locator would put ticks within a period
        ax.set_xticks(periods.start_time, [f"{year}{'s' * (period == 'decade')}" for year in periods.year])
    else:
        locator = AutoDateLocator(minticks=max_ticks // 3 + 1, maxticks=max_ticks)
        ax.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))


def _plot_intervals(ax: Axes, names: Sequence[str], values: pd.Series, bounds: pd.DataFrame, colour: str) -> None:
    """Draw a dot and an interval on each row. `names` may be empty."""
    rows = np.arange(len(values))
    ax.hlines(rows[::2], 0, 1, "#f1f3f5", linewidth=0.95 * 72 * ROW, transform=ax.get_yaxis_transform(), zorder=0)
    ax.hlines(rows, bounds["low"], bounds["high"], colour, linewidth=1.1)
    ax.scatter(values, rows, 13, colour, linewidths=0)
    label_rows(ax, [format_label(name) for name in names], len(values))


def _plot_over_time(comparison: Comparison, measures: list[str], period: str) -> tuple[Chart, list[Axes], int]:
    is_crossed, numbers = comparison.design.is_crossed, comparison.cell_means
    numbers = numbers[numbers["measure"].isin(measures)]
    groups = sorted(comparison.sizes["posts"].nlargest(MAX_LINES).index, key=comparison.names.index)
    if is_crossed:
        numbers = numbers[numbers["group"].isin(groups)]
    column_count = 1 if len(measures) <= 2 else 2 if len(measures) <= 6 else 3
    height = (
        0.2 + 0.3 * is_crossed + (1.9 if column_count == 1 else 1.5) * count_panel_rows(len(measures), column_count)
    )
    chart, colours = Chart(numbers, height), get_measure_colours(comparison)
    axes = add_panels(chart, len(measures), column_count)
    for ax, name in zip(axes, measures, strict=True):
        means = numbers[numbers["measure"] == name]
        periods = parse_periods(means["period" if is_crossed else "group"], period)
        if is_crossed:
            for index, group in enumerate(groups):
                rows = (means["group"] == group).to_numpy()
                _plot_series(ax, means[rows], periods[rows], *get_pattern_style(index))
        else:
            _plot_series(ax, means, periods, colours[name])
        _format_time_axis(ax, periods.unique(), period, {1: 14, 2: 7, 3: 5}[column_count])
        if limits := _compute_limits(means):
            ax.set_ylim(limits)
    if is_crossed:
        labels = [format_label(group, 96 // len(groups)) for group in groups]
        legend = chart.legend(axes[0].lines, ["-"] * len(groups), loc="outside upper center", ncols=len(groups))
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)  # `legend` would omit a label that starts with an underscore
    return chart, axes, column_count


def _plot_by_group(comparison: Comparison, measures: list[str]) -> tuple[Chart, list[Axes], int]:
    # Every figure has the same order: by name where the groups are few or numbered, and otherwise by valence.
    means, largest = comparison.means, comparison.sizes["posts"].nlargest(MAX_ROWS).index
    first = means[means["group"].isin(largest) & (means["measure"] == _list_default_measures(comparison)[0])]
    is_ranked = len(first) > 8 and not first["group"].str.contains(r"\d").all()
    order = list((first.sort_values("mean", ascending=False) if is_ranked else first)["group"])
    numbers = means[means["measure"].isin(measures)].set_index("group").loc[order].reset_index()
    chart, axes, column_count = _make_interval_chart(numbers, len(measures), len(order))
    colours = get_measure_colours(comparison)
    for index, (ax, name) in enumerate(zip(axes, measures, strict=True)):
        rows = numbers[numbers["measure"] == name]
        _plot_intervals(ax, order if index % column_count == 0 else [], rows["mean"], rows, colours[name])
        if limits := _compute_limits(rows) if len(order) > 8 else None:
            ax.set_xlim(limits)
    return chart, axes, column_count


def _make_interval_chart(numbers: pd.DataFrame, panel_count: int, row_count: int) -> tuple[Chart, list[Axes], int]:
    max_columns = 6 if row_count > 12 or panel_count > 12 else 3
    column_count = math.ceil(panel_count / count_panel_rows(panel_count, max_columns))
    chart = Chart(numbers, 0.2 + (0.55 + ROW * max(row_count, 3)) * count_panel_rows(panel_count, column_count))
    return chart, add_panels(chart, panel_count, column_count), column_count


def _truncate_last_bar(ax: Axes, amounts: np.ndarray) -> None:
    """Cut off and label the last bar if it would dwarf the others."""
    limit, last = 1.3 * np.abs(amounts[:-1]).max(initial=0), amounts[-1]
    if abs(last) > limit > 0:
        bounds = np.append(1.05 * amounts[:-1], [0, math.copysign(limit, last)])
        ax.set_xlim(bounds.min(), bounds.max())
        text, alignment = (f"+{last:.3f} ▸", "right") if last > 0 else (f"◂ −{-last:.3f}", "left")
        ax.text(bounds[-1], len(amounts) - 1, text, ha=alignment, va="center", size=6.5)


def _set_panel_title(ax: Axes, title: str, colour: str, column_count: int) -> None:
    ax.set_title(format_label(title, 78 // column_count), color=make_shade(colour), size=7.5 if column_count > 3 else 9)


@apply_style
def group_means(comparison: Comparison, measures: Sequence[str] | None = None) -> Chart:
    """Plot each group's or period's mean and its 95% interval, with a panel for each measure.

    Parameters
    ----------
    comparison : Comparison
        With both `by` and `time`, each of the six largest groups is a line.
    measures : list of str, optional
        By default, valence and arousal.

    Returns
    -------
    matplotlib.figure.Figure
    """
    measures, period = list(measures or _list_default_measures(comparison)), comparison.period
    is_share = [comparison.get_measure(name).kind != "rating" for name in measures]
    chart, axes, column_count = (
        _plot_over_time(comparison, measures, period) if period else _plot_by_group(comparison, measures)
    )
    colours = {} if comparison.design.is_crossed else get_measure_colours(comparison)
    for index, (ax, name) in enumerate(zip(axes, measures, strict=True)):
        _set_panel_title(ax, get_measure_title(comparison, name), colours.get(name, INK), column_count)
        _format_value_axis(
            ax.yaxis if period else ax.xaxis, is_share[index], 6 if period else 2 if column_count > 3 else 4
        )
    units = dict.fromkeys("Mean share" if flag else "Mean on a scale of 1 to 9" for flag in is_share)
    suffix = ", with 95% interval" if chart.numbers["low"].count() else ""
    (chart.supylabel if period else chart.supxlabel)(", or ".join(units) + suffix)
    return chart


@apply_style
def plot_prevalence(comparison: Comparison) -> Chart:
    """Plot each label's prevalence and its 95% interval, in the corpus and in the largest groups that have one.

    Parameters
    ----------
    comparison : Comparison
        A result of `compare` with `gold`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    numbers = comparison.prevalence.dropna(subset="prevalence")
    numbers = numbers[numbers["group"].isin([ALL_POSTS, *comparison.sizes["posts"].nlargest(MAX_ROWS).index])]
    groups, tags = list(numbers["group"].unique()), list(numbers["emotion"].unique())
    if len(groups) == 1:
        chart = Chart(numbers, 0.55 + ROW * max(len(tags), 3), WIDTH / 2)
        axes, column_count = add_panels(chart, 1, 1), 1
        _plot_intervals(axes[0], tags, numbers["prevalence"], numbers, INK)
    else:
        chart, axes, column_count = _make_interval_chart(numbers, len(tags), len(groups))
        colours = get_emotion_colours(tags)
        for index, (ax, tag) in enumerate(zip(axes, tags, strict=True)):
            rows = numbers[numbers["emotion"] == tag]
            _plot_intervals(ax, groups if index % column_count == 0 else [], rows["prevalence"], rows, colours[tag])
            _set_panel_title(ax, tag, colours[tag], column_count)
    for ax in axes:
        ax.set_xlim(left=0)
        _format_value_axis(ax.xaxis, True, 2 if column_count > 3 else 5)
    chart.supxlabel("Share of posts, with 95% interval")
    return chart


@apply_style
def word_shifts(comparison: Comparison, contrasts: Mapping[str, tuple[str, str | None]], n: int = 15) -> Chart:
    """Plot the words that contribute most to some differences. A last bar sums the other words.

    Parameters
    ----------
    comparison : Comparison
    contrasts : Mapping
        `measure: (group, reference)` for each panel. A reference of None is all other posts.
    n : int
        The number of words in a panel.

    Returns
    -------
    matplotlib.figure.Figure
    """
    shifts = []
    for measure, (group, reference) in contrasts.items():
        shift = comparison.word_shift(measure, group, reference)
        remainder = pd.DataFrame({"word": ["(other words)"], "contribution": [shift["contribution"][n:].sum()]})
        shown = pd.concat([shift[:n], remainder], ignore_index=True)
        shifts.append(shown.assign(measure=measure, group=group, reference=reference or "all others"))
    column_count = 2 if len(shifts) in (2, 4) else 3
    height = 0.35 + (0.75 + 0.9 * ROW * (n + 1)) * count_panel_rows(len(shifts), column_count)
    chart = Chart(pd.concat(shifts, ignore_index=True), height, WIDTH if len(shifts) > 1 else 4.0)
    colours = get_measure_colours(comparison)
    for ax, measure, shift in zip(add_panels(chart, len(shifts), column_count), contrasts, shifts, strict=True):
        words, amounts = shift[:-1], shift["contribution"]
        arrows = np.where(words["weight"] > words["reference_weight"], " ↑", " ↓")
        positive, negative = (HIGH, LOW) if colours[measure] == INK else (colours[measure], MUTED)
        bar_colours = [*np.where(amounts[:-1] > 0, positive, negative), "#b9c0c6"]
        names = [format_label(word, 16) + arrow for word, arrow in zip(words["word"], arrows, strict=True)]
        draw_bars(ax, [*names, "other words"], amounts, bar_colours, n + 1)
        ax.axvline(0, color=MUTED, linewidth=0.6)
        _truncate_last_bar(ax, amounts.to_numpy())
        sides = " − ".join(format_label(shift[side][0], 36 // column_count) for side in ("group", "reference"))
        total = f"{amounts.sum():+.3f}".replace("-", "−")
        ax.set_title(f"{format_label(measure, 16)} {total}", color=make_shade(colours[measure]), pad=14)
        ax.annotate(sides, (0, 1), (0, 3), "axes fraction", "offset points", size=7, color=MUTED)
    chart.supxlabel("Contribution to the difference (↑ weighs more in the first group, ↓ less)")
    return chart
