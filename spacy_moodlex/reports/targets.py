"""The report of `targets`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from scipy.special import ndtri

from spacy_moodlex.analysis.statistics import BUCKET_COUNT, RESAMPLE_COUNT, TAIL
from spacy_moodlex.analysis.target_sums import SECTION_LENGTH
from spacy_moodlex.analysis.targets import TargetScores
from spacy_moodlex.reports.colours import INK, MUTED, get_emotion_colours, make_shade, make_tint
from spacy_moodlex.reports.drawing import ROW, Chart, apply_style, format_label, label_rows
from spacy_moodlex.reports.page import save_figures, write_page

MAX_ROWS = 40  # of a figure
MIN_MENTIONS = 10  # a target with fewer is not ranked in the findings

_MAX_EMOTION_COLUMNS = 16


def _list_names(result: TargetScores, kind: str) -> list[str]:
    return [
        name for name, measure in result.measures.items() if measure.kind == kind and pd.notna(result.overall[name])
    ]


def _select_rows(result: TargetScores) -> pd.DataFrame:
    """Return the most mentioned targets, in descending order of the first measure."""
    first = next(iter(result.measures))
    return result.targets.query("mentions > 0")[:MAX_ROWS].sort_values(first, ascending=False, kind="stable")


def _format_labels(rows: pd.DataFrame) -> list[str]:
    return [f"{format_label(name)} ({count:,})" for name, count in zip(rows["target"], rows["mentions"], strict=True)]


@apply_style
def plot_target_ratings(result: TargetScores) -> Chart:
    """Plot each target's mean valence and arousal with their 95% intervals.

    Parameters
    ----------
    result : TargetScores
        From `score_targets`, with a model that has ratings.

    Returns
    -------
    Chart
        A matplotlib Figure with the 40 most mentioned targets.
    """
    rows, names = _select_rows(result), _list_names(result, "rating")[:2]
    columns = [name + suffix for name in names for suffix in ("", "_low", "_high")]
    chart = Chart(rows[["target", "mentions", *columns]], 0.8 + ROW * max(len(rows), 3))
    positions = np.arange(len(rows))
    for index, (ax, name) in enumerate(zip(chart.subplots(1, len(names), squeeze=False)[0], names, strict=True)):
        ax.hlines(positions[::2], 0, 1, "#f1f3f5", linewidth=68 * ROW, transform=ax.get_yaxis_transform(), zorder=0)
        ax.axvline(result.overall[name], color=MUTED, linewidth=0.7, linestyle="--")
        ax.hlines(positions, rows[f"{name}_low"], rows[f"{name}_high"], INK, linewidth=1.1)
        ax.scatter(rows[name], positions, 13, INK, linewidths=0)
        label_rows(ax, [] if index else _format_labels(rows), len(rows))
        ax.set(title=name.capitalize(), xlabel="Mean on a scale of 1 to 9, with 95% interval")
    return chart


@apply_style
def plot_target_emotions(result: TargetScores) -> Chart:
    """Plot each emotion's mean share around each target, shaded where it exceeds the mean of all mentions.

    Parameters
    ----------
    result : TargetScores
        From `score_targets`, with a model that has emotions.

    Returns
    -------
    Chart
        A matplotlib Figure with the 40 most mentioned targets.
    """
    rows, emotions = _select_rows(result), _list_names(result, "emotion")
    colours, excess = get_emotion_colours(emotions), (rows[emotions] - result.overall[emotions]).fillna(0)
    shown = excess.max().nlargest(_MAX_EMOTION_COLUMNS).index
    emotions, is_crowded = [name for name in emotions if name in shown], len(emotions) > 7
    chart = Chart(rows[["target", "mentions", *emotions]], 0.7 + 0.5 * is_crowded + ROW * (max(len(rows), 3) + 1))
    ax, limit = chart.add_subplot(), max(excess.to_numpy().max(), 0.05)
    for column, name in enumerate(emotions):
        palette = LinearSegmentedColormap.from_list(name, ["#ffffff", make_tint(colours[name], 0.7)])
        edges = [column - 0.48, column + 0.48], np.arange(len(rows) + 1) - 0.5
        ax.pcolormesh(*edges, excess[[name]], cmap=palette, vmin=0, vmax=limit)
        for row, share in enumerate([*rows[name], result.overall[name]]):
            ax.text(column, row, "–" if np.isnan(share) else f"{share:.0%}", ha="center", va="center", size=7)
    ax.axhline(len(rows) - 0.5, color=MUTED, linewidth=0.6)
    label_rows(ax, [*_format_labels(rows), "All mentions"])
    ax.set_xticks(range(len(emotions)), [format_label(name, 14) for name in emotions], rotation=90 * is_crowded)
    ax.tick_params(top=False, bottom=False, labeltop=True, labelbottom=False)
    for label, name in zip(ax.get_xticklabels(), emotions, strict=True):
        label.set(color=make_shade(colours[name]), weight="bold", size=8)
    ax.spines[:].set_visible(False)
    ax.set_xlabel("Mean share of each emotion. Shading shows the excess over all mentions.")
    return chart


def _find_leaders(table: pd.DataFrame, emotion: str, overall: float) -> pd.DataFrame:
    """Return the targets with most of an emotion, among those that exceed `overall` after Bonferroni's correction."""
    margins = (table[emotion] - table[f"{emotion}_low"]) * ndtri(TAIL / max(len(table), 1)) / ndtri(TAIL)
    return table[table[emotion] - margins > overall].nlargest(3, emotion)


def write_targets_report(
    result: TargetScores, output_directory: str | Path, about: Mapping[str, Any], *, verbatim: bool = False
) -> int:
    """Write report.html and figures/, and return the number of CSV cells that were guarded."""
    ratings, emotions = _list_names(result, "rating")[:2], _list_names(result, "emotion")
    plots = {"ratings": ratings and plot_target_ratings, "emotions": emotions and plot_target_emotions}
    charts = {name: plot(result) for name, plot in plots.items() if callable(plot)}
    figures, guarded_count = save_figures(charts, output_directory, verbatim)
    table = result.targets
    ranked = table[table["mentions"] >= MIN_MENTIONS]
    leaders = {name: _find_leaders(ranked, name, result.overall[name]) for name in emotions}
    write_page(
        Path(output_directory) / "report.html",
        "targets.html",
        figures=figures,
        about=about,
        settings={
            "Resampled": f"authors, from the column {result.author}" if result.author else "posts",
            "Resamples": RESAMPLE_COUNT,
            "Buckets": BUCKET_COUNT,
        },
        result=result,
        rows=table.to_dict("records"),
        is_discovered="topic" in table,
        ratings=ratings,
        emotions=emotions,
        colours=get_emotion_colours(emotions),
        by_valence=ranked.dropna(subset=ratings[0]).sort_values(ratings[0]).to_dict("records") if ratings else [],
        leaders={name: rows.to_dict("records") for name, rows in leaders.items() if len(rows)},
        rare_targets=list(table["target"][table["mentions"] < MIN_MENTIONS]),
        examples=result.examples.to_dict("records"),
        first_measure=next(iter(result.measures)),
        limits={"rows": MAX_ROWS, "mentions": MIN_MENTIONS, "section": SECTION_LENGTH},
    )
    return guarded_count
