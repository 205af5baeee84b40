"""The figures of emotion arcs and of authors' dynamics."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.special import stdtrit

from spacy_moodlex.analysis.dynamics_arcs import Arcs
from spacy_moodlex.analysis.dynamics_authors import AuthorDynamics
from spacy_moodlex.analysis.dynamics_series import MAX_GAP_RATIO
from spacy_moodlex.analysis.statistics import TAIL
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.scale import DIMENSIONS
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.reports.colours import HIGH, INK, LOW, MUTED, get_emotion_colours
from spacy_moodlex.reports.drawing import (
    Chart,
    add_panels,
    apply_style,
    count_panel_rows,
    draw_placeholder,
    format_label,
)

MAX_PANELS = 6
STATISTIC_LABELS = {
    "mean": "Mean",
    "sd": "Variability",
    "instability": "Instability",
    "inertia": "Inertia",
    "rise_rate": "Rise rate",
    "recovery_rate": "Recovery rate",
}

_MAX_MARKS = 2000  # in a panel; more would only enlarge the SVG
_MAX_AVERAGED_TEXTS = 5000
_POSITION_LABEL = "Position in the text (share of its words)"


def _resolve_score(result: Arcs | AuthorDynamics, score: str | None) -> str:
    if score is not None and score not in result.scores:
        raise MoodlexError(f"There is no score {score!r}; pass `score=` one of {format_names(result.scores)}.")
    return score or result.scores[0]


def _format_score(score: str) -> str:
    return f"{score.capitalize()} (1–9)" if score in DIMENSIONS else format_label(score.capitalize())


def _select_texts(result: Arcs, text_ids: Sequence[int] | None, count: int) -> pd.DataFrame:
    texts = result.texts.set_index("text_id")
    if unknown := [text_id for text_id in text_ids or () if text_id not in texts.index]:
        raise MoodlexError(f"The text {unknown[0]!r} has no arc; choose a `text_id` from `texts`.")
    return texts.loc[list(text_ids)] if text_ids else texts.nlargest(count, "word_count").sort_index()


def _draw_band(ax: Axes, arc: pd.DataFrame, score: str, colour: str) -> None:
    ax.fill_between(arc["position"], arc[f"{score}_low"], arc[f"{score}_high"], color=colour, alpha=0.22, linewidth=0)
    ax.plot(arc["position"], arc[score], color=colour, linewidth=1.3)
    ax.set(xlim=(0, 1), xticks=[0, 0.25, 0.5, 0.75, 1])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def _draw_arc(ax: Axes, result: Arcs, text: pd.Series, score: str, colour: str) -> None:
    """Draw an arc with its band, the text's mean, and its peaks, which are filled where significant."""
    _draw_band(ax, result.arcs[result.arcs["text_id"] == text.name], score, colour)
    if np.isnan(text[score]):
        draw_placeholder(ax, "No scored words")
        return
    ax.axhline(text[score], color=MUTED, linewidth=0.6, linestyle="--")
    for peak in result.peaks[(result.peaks["text_id"] == text.name) & (result.peaks["score"] == score)].itertuples():
        marker, face = "^" if peak.direction == "high" else "v", INK if peak.is_significant else "white"
        ax.plot(peak.position, peak.value, marker, markersize=4.5, mfc=face, mec=INK, mew=0.6, clip_on=False)


@apply_style
def plot_arcs(result: Arcs, score: str | None = None, text_ids: Sequence[int] | None = None) -> Chart:
    """Plot one score's arc in several texts, on a common scale.

    Parameters
    ----------
    result : Arcs
    score : str, optional
        By default the first, which is valence.
    text_ids : Sequence[int], optional
        By default, the six longest texts.

    Returns
    -------
    Chart
    """
    score, texts = _resolve_score(result, score), _select_texts(result, text_ids, MAX_PANELS)
    columns = ["text_id", "name", "position", score, f"{score}_low", f"{score}_high"]
    column_count = min(len(texts), 2)
    height = 1.0 + 1.6 * count_panel_rows(len(texts), column_count)
    chart = Chart(result.arcs.loc[result.arcs["text_id"].isin(texts.index), columns], height)
    axes = add_panels(chart, len(texts), column_count)
    for ax, (_, text) in zip(axes, texts.iterrows(), strict=True):
        if ax is not axes[0]:
            ax.sharey(axes[0])
        _draw_arc(ax, result, text, score, HIGH)
        ax.set_title(f"{format_label(text['name'], 26)} ({text['word_count']:,} words)")
    chart.supxlabel(_POSITION_LABEL)
    chart.supylabel(_format_score(score))
    return chart


@apply_style
def plot_text_scores(result: Arcs, text_id: int | None = None) -> Chart:
    """Plot the arcs of the other scores in one text, each on its own scale.

    Parameters
    ----------
    result : Arcs
    text_id : int, optional
        By default, the longest text.

    Returns
    -------
    Chart
    """
    text = _select_texts(result, None if text_id is None else [text_id], 1).iloc[0]
    scores = result.scores[1:13]
    colours = get_emotion_colours([score for score in scores if score not in (*DIMENSIONS, "emotionality")])
    chart = Chart(result.arcs[result.arcs["text_id"] == text.name], 0.5 + 1.35 * count_panel_rows(len(scores), 3))
    for ax, score in zip(add_panels(chart, len(scores), 3), scores, strict=True):
        _draw_arc(ax, result, text, score, colours.get(score, MUTED))
        ax.set(title=_format_score(score), xticks=[0, 0.5, 1])
    chart.supxlabel(f"Position in {format_label(text['name'], 40)} (share of its words)")
    return chart


@apply_style
def plot_mean_arc(result: Arcs, score: str | None = None) -> Chart:
    """Plot the mean arc of up to 5,000 of the longest texts, each centred on its own mean, with a 95% band.

    Parameters
    ----------
    result : Arcs
    score : str, optional
        By default the first, which is valence.

    Returns
    -------
    Chart
    """
    score, grid = _resolve_score(result, score), np.linspace(0, 1, 101)
    texts = result.texts.dropna(subset=score).nlargest(_MAX_AVERAGED_TEXTS, "word_count")
    positions, values = result.arcs["position"].to_numpy(), result.arcs[score].to_numpy()
    starts, ends = (result.arcs["text_id"].searchsorted(texts["text_id"], side) for side in ("left", "right"))
    curves = pd.DataFrame(
        np.reshape(
            [np.interp(grid, positions[start:end], values[start:end]) for start, end in zip(starts, ends, strict=True)],
            (-1, len(grid)),
        )
        - texts[[score]].to_numpy()
    )
    mean, margin = curves.mean(), curves.sem() * stdtrit(curves.count() - 1, 1 - TAIL)
    chart = Chart(
        pd.DataFrame({"position": grid, score: mean, f"{score}_low": mean - margin, f"{score}_high": mean + margin}),
        2.6,
    )
    ax = chart.add_subplot(xlabel=_POSITION_LABEL, ylabel=f"{format_label(score.capitalize())} minus the text's mean")
    ax.axhline(0, color=MUTED, linewidth=0.6, linestyle="--")
    _draw_band(ax, chart.numbers, score, HIGH)
    return chart


@apply_style
def plot_timelines(result: AuthorDynamics, score: str | None = None, authors: Sequence[str] | None = None) -> Chart:
    """Plot some authors' posts in order of time, with their means and home bases. Long gaps break the line.

    Parameters
    ----------
    result : AuthorDynamics
    score : str, optional
        By default the first, which is valence.
    authors : Sequence[str], optional
        By default, the six with the most posts. The last 2,000 posts of each are drawn.

    Returns
    -------
    Chart
    """
    score, table = _resolve_score(result, score), result.authors.set_index("author")
    authors = list(map(str, authors or table.index[:MAX_PANELS]))
    if unknown := [author for author in authors if author not in table.index]:
        raise MoodlexError(f"There is no author {unknown[0]!r}; choose an `author` from `authors`.")
    posts = result.posts.loc[result.posts["author"].isin(authors), ["author", "time", score]]
    posts = posts.astype({"author": str}).groupby("author").tail(_MAX_MARKS)
    column_count = min(len(authors), 2)
    chart = Chart(posts, 0.6 + 1.7 * count_panel_rows(len(authors), column_count))
    axes = add_panels(chart, len(authors), column_count)
    for ax, author in zip(axes, authors, strict=True):
        if ax is not axes[0]:
            ax.sharey(axes[0])
        row = table.loc[author]
        ax.set_title(f"{format_label(author)} ({row['posts']:,} posts)")
        _draw_timeline(ax, posts[posts["author"] == author].dropna(), row, score, result.gap)
    chart.supxlabel("Posts in order of time")
    chart.supylabel(_format_score(score))
    return chart


def _draw_timeline(ax: Axes, series: pd.DataFrame, row: pd.Series, score: str, gap: pd.Timedelta) -> None:
    """Space the posts evenly, since a calendar axis would compress each burst of posts into one line."""
    if series.empty:
        draw_placeholder(ax, "No scored posts")
        return
    indices, values = np.arange(len(series)), series[score].to_numpy()
    breaks = np.flatnonzero(series["time"].diff() > MAX_GAP_RATIO * gap)
    ax.plot(np.insert(indices, breaks, breaks), np.insert(values, breaks, np.nan), color=MUTED, linewidth=0.4)
    low, high = row[f"{score}_home_base_low"], row[f"{score}_home_base_high"]
    ax.scatter(indices, values, 6, np.select([values > high, values < low], [HIGH, LOW], MUTED), linewidths=0, zorder=2)
    ax.axhline(row[f"{score}_mean"], color=MUTED, linewidth=0.6, linestyle="--")
    if not np.isnan(low):
        ax.axhspan(low, high, color=MUTED, alpha=0.13, linewidth=0)
    ticks = np.unique((np.array([0.1, 0.5, 0.9]) * len(series)).astype(int))
    ax.set_xticks(ticks, series["time"].iloc[ticks].dt.strftime("%Y-%m-%d"))


@apply_style
def plot_author_statistics(result: AuthorDynamics, score: str | None = None) -> Chart:
    """Plot the distribution of each statistic over the authors, with its split-half reliability.

    Parameters
    ----------
    result : AuthorDynamics
    score : str, optional
        By default the first, which is valence.

    Returns
    -------
    Chart
    """
    score = _resolve_score(result, score)
    reliability = result.reliability[result.reliability["score"] == score].set_index("statistic")["reliability"]
    chart, histograms = Chart(pd.DataFrame(), 3.8), []
    for ax, (statistic, label) in zip(
        add_panels(chart, len(STATISTIC_LABELS), 3), STATISTIC_LABELS.items(), strict=True
    ):
        values = result.authors[f"{score}_{statistic}"].dropna()
        ax.set_title(label)
        if values.empty:
            draw_placeholder(ax, "No series is long enough")
            continue
        counts, edges, _ = ax.hist(values, "sturges", color=HIGH, rwidth=0.92)
        histograms.append(
            pd.DataFrame({"statistic": statistic, "low": edges[:-1], "high": edges[1:], "authors": counts})
        )
        suffix = "" if np.isnan(reliability[statistic]) else f", reliability {reliability[statistic]:.2f}"
        ax.set_xlabel(f"n = {len(values):,}{suffix}")
        ax.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    chart.numbers = pd.concat(histograms) if histograms else pd.DataFrame({"statistic": list(STATISTIC_LABELS)})
    chart.supylabel("Authors")
    chart.supxlabel(_format_score(score))
    return chart
