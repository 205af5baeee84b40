"""The five figures of Nguyen (2010), from a fitted `moods.result`."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.patches import Circle
lazy from scipy.cluster import hierarchy
lazy from scipy.spatial.distance import squareform

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.scale import NEUTRAL
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.names import fold_name
from spacy_moodlex.moods.result import NO_PATTERN, MoodResult
from spacy_moodlex.reports.colours import FAINT, HIGH, LOW, MUTED, get_pattern_style, make_shade
from spacy_moodlex.reports.drawing import (
    ROW,
    WIDTH,
    Chart,
    add_panels,
    allocate_labels,
    apply_style,
    count_panel_rows,
    draw_bars,
    draw_placeholder,
    format_label,
    label_rows,
)

MAX_LEAVES = 70  # in a column of the dendrogram: a page's height
MAX_LABELS = 200  # on the map and the dendrogram
_MAX_CIRCLE_LABELS = 40
_MIN_POLARITY = 1.0  # the distance from neutral valence at which a word counts as affective
_VALENCE = LinearSegmentedColormap.from_list("valence", [LOW, "#c9c9c9", HIGH]).with_extremes(bad=MUTED)


def make_mood_table(result: MoodResult) -> pd.DataFrame:
    """Return a row for each mood, with its pattern (numbered from 0 as in `result.patterns`) and its coordinates."""
    pattern = {mood: index for index, group in enumerate(result.patterns) for mood in group["moods"]}
    return pd.DataFrame(
        {
            "mood": result.moods,
            "pattern": [pattern.get(mood, NO_PATTERN) for mood in result.moods],
            "exemplar": [None if index == NO_PATTERN else result.moods[index] for index in result.exemplars],
            "posts": result.mood_posts,
            "stability": result.stability,
            "valence": result.places[:, 0],
            "arousal": result.places[:, 1],
            "placed_by": result.placed_by,
        }
    )


def _get_style(pattern: int) -> tuple[str, str]:
    return (MUTED, "o") if pattern == NO_PATTERN else get_pattern_style(pattern)


def _select_contrasting_moods(result: MoodResult) -> list[str]:
    """Return the two central moods of the most aroused pleasant pattern, and of the most aroused unpleasant one."""
    patterns = sorted(result.patterns, key=lambda pattern: -(pattern["arousal"] or 0))
    pleasant = [pattern for pattern in patterns if (pattern["valence"] or 0) >= NEUTRAL]
    unpleasant = [pattern for pattern in patterns if pattern not in pleasant]
    selected = [pleasant[0], unpleasant[0]] if pleasant and unpleasant else patterns[:2]
    return [mood for pattern in selected for mood in pattern["moods"][:2]] or result.moods[:4]


def _resolve_moods(result: MoodResult, moods: Sequence[str]) -> list[str]:
    """Return the moods as the fit spells them."""
    spellings = {fold_name(mood): mood for mood in result.moods}
    if unknown := [mood for mood in moods if fold_name(mood) not in spellings]:
        raise MoodlexError(f"The fit has no mood {unknown[0]!r}; choose among {format_names(result.moods)}.")
    return [spellings[fold_name(mood)] for mood in moods]


@apply_style
def usage_by_arousal(
    result: MoodResult, moods: Sequence[str] | None = None, arousal: tuple[float, float] | None = None, n: int = 24
) -> Chart:
    """Plot how much some moods use the words in a range of arousal (Figure 1).

    Parameters
    ----------
    result : MoodResult
        A fit.
    moods : Sequence[str], optional
        By default, two moods each of the most aroused pleasant and unpleasant patterns.
    arousal : tuple[float, float], optional
        The range of the words' arousal. By default, the top tenth of the rated words.
    n : int
        The maximum number of words.

    Returns
    -------
    Chart
    """
    moods = _resolve_moods(result, moods) if moods else _select_contrasting_moods(result)
    ratings = result.word_ratings[:, 1]
    rated = np.sort(ratings[~np.isnan(ratings)])
    low, high = arousal or (rated[-max(len(rated) // 10, 2 * n) :].min(initial=9), 9)
    usage = result.usage[[result.moods.index(mood) for mood in moods]]
    weight = usage.sum(axis=0) * ((ratings >= low) & (ratings <= high))
    word_indices = np.argsort(-weight, kind="stable")[: min(n, np.count_nonzero(weight))]
    word_indices = word_indices[np.argsort(-ratings[word_indices], kind="stable")]
    numbers = pd.DataFrame(
        [(mood, result.words[w], ratings[w], usage[m, w]) for m, mood in enumerate(moods) for w in word_indices],
        columns=["mood", "word", "arousal", "usage"],
    )
    columns = min(len(moods), 4)
    chart = Chart(numbers, (0.7 + ROW * max(len(word_indices), 6)) * count_panel_rows(len(moods), columns))
    pattern = make_mood_table(result).set_index("mood")["pattern"]
    names = [f"{format_label(result.words[w], 18)}  {ratings[w]:.1f}" for w in word_indices]
    for index, (ax, mood) in enumerate(zip(add_panels(chart, len(moods), columns), moods, strict=True)):
        ax.set_title(format_label(mood, 18))
        if not len(word_indices):
            draw_placeholder(ax, "No rated words")
            continue
        colour = _get_style(pattern[mood])[0]
        draw_bars(ax, [] if index % columns else names, 100 * usage[index, word_indices], colour, len(word_indices))
        ax.set_xlim(0, 105 * usage[:, word_indices].max())
        ax.grid(axis="x")
    chart.supxlabel("Share of the mood's words (%)")
    chart.supylabel("Word and its arousal (1–9)")
    return chart


def _plot_moods(ax: Axes, moods: pd.DataFrame, x: str, y: str, size: float, alpha: float = 1.0) -> None:
    for pattern, members in moods.groupby("pattern"):
        colour, marker = _get_style(pattern)
        ax.scatter(members[x], members[y], size, colour, marker=marker, edgecolors="white", linewidths=0.4, alpha=alpha)


def _label_points(ax: Axes, rows: pd.DataFrame, x: str, y: str, size: float) -> None:
    """Label each row's mood in its pattern's colour, in bold where `is_exemplar`."""
    allocate_labels(
        ax,
        rows[[x, y]].to_numpy(float),
        list(rows["mood"]),
        [make_shade(_get_style(pattern)[0]) for pattern in rows["pattern"]],
        [size + 1.5 * is_exemplar for is_exemplar in rows["is_exemplar"]],
        ["bold" if is_exemplar else "normal" for is_exemplar in rows["is_exemplar"]],
    )


@apply_style
def mood_map(result: MoodResult) -> Chart:
    """Plot the moods by classical multidimensional scaling of their distances (Figure 2).

    Parameters
    ----------
    result : MoodResult
        A fit.

    Returns
    -------
    Chart
    """
    moods = make_mood_table(result)[["mood", "pattern", "exemplar", "posts"]]
    moods["x"], moods["y"] = result.mds.T
    is_crowded = len(moods) > 60
    chart = Chart(moods, 8.0 if is_crowded else 5.6, 9.0 if is_crowded else WIDTH)
    total_variance = (result.distances**2).mean() / 2
    x_share, y_share = result.mds.var(axis=0) / (total_variance or 1)
    ax = chart.add_subplot(xlabel=f"Dimension 1 ({x_share:.0%} of the variance)", ylabel=f"Dimension 2 ({y_share:.0%})")
    _plot_moods(ax, moods, "x", "y", 20 if is_crowded else 30)
    ax.margins(0.11)
    ax.set_aspect("equal", "datalim")  # so that a distance is as long in every direction
    chart.finalize_layout()
    ax.apply_aspect()
    labelled = moods.assign(is_exemplar=moods["mood"] == moods["exemplar"])
    labelled = labelled.sort_values(["is_exemplar", "posts"], ascending=False)
    # Of very many moods, only the exemplars' labels can be read.
    n_labels = MAX_LABELS if len(moods) <= MAX_LABELS else _MAX_CIRCLE_LABELS
    _label_points(ax, labelled[:n_labels], "x", "y", 7 if is_crowded else 7.5)
    return chart


@apply_style
def dendrogram(result: MoodResult) -> Chart:
    """Plot Ward's hierarchy of the moods, or of the 200 most used ones, in up to three columns (Figure 3).

    Parameters
    ----------
    result : MoodResult
        A fit.

    Returns
    -------
    Chart
    """
    moods, linkage = make_mood_table(result), result.linkage
    if len(moods) > MAX_LABELS:
        moods = moods.nlargest(MAX_LABELS, "posts").sort_index()
        linkage = hierarchy.ward(squareform(result.distances[np.ix_(moods.index, moods.index)], checks=False))
    tree = hierarchy.dendrogram(linkage, no_plot=True)
    leaves = moods.iloc[tree["leaves"]]
    # scipy puts the leaves at 5, 15, 25...
    links = np.stack([np.array(tree["dcoord"]), (np.array(tree["icoord"]) - 5) / 10], axis=-1)
    spans = [leaves["pattern"].iloc[math.floor(min(y)) : math.ceil(max(y)) + 1] for y in links[:, :, 1]]
    colours = [_get_style(span.iloc[0])[0] if span.nunique() == 1 else MUTED for span in spans]
    names = [*moods["mood"], *(f"step {step + 1}" for step in range(len(links)))]
    numbers = pd.DataFrame(
        [(names[len(moods) + step], names[int(a)], names[int(b)], d) for step, (a, b, d, _) in enumerate(linkage)],
        columns=["step", "joins", "with", "distance"],
    )
    columns = min(3, math.ceil(len(moods) / MAX_LEAVES))
    n_rows = math.ceil(len(moods) / columns)
    chart = Chart(numbers, 0.6 + 0.135 * max(n_rows, 8), WIDTH if columns > 1 else 5.0)
    for column, ax in enumerate(add_panels(chart, columns, columns)):
        rows = leaves[column * n_rows : (column + 1) * n_rows]
        ax.add_collection(LineCollection(list(links - [0, column * n_rows]), colors=colours, linewidths=0.9))
        ax.set(xlim=(0, 1.04 * links[:, :, 0].max() or 1), xlabel="Ward distance")
        ax.spines["left"].set_visible(False)
        label_colours = [make_shade(_get_style(pattern)[0]) for pattern in rows["pattern"]]
        label_rows(ax, [format_label(mood, 18) for mood in rows["mood"]], n_rows, label_colours)
        for text, is_exemplar in zip(ax.texts, rows["mood"] == rows["exemplar"], strict=True):
            text.set_fontweight("bold" if is_exemplar else "normal")
    return chart


@apply_style
def affect_circle(result: MoodResult) -> Chart:
    """Plot the patterns (large marks) and their moods (small marks) by valence and arousal (Figure 4).

    Parameters
    ----------
    result : MoodResult
        A fit.

    Returns
    -------
    Chart
    """
    moods = make_mood_table(result)[["mood", "pattern", "valence", "arousal"]].assign(is_exemplar=False)
    patterns = pd.DataFrame(
        [(p["exemplar"], index, p["valence"], p["arousal"], True) for index, p in enumerate(result.patterns)],
        columns=moods.columns,
    ).astype({"pattern": int, "valence": float, "arousal": float, "is_exemplar": bool})
    both = pd.concat([patterns, moods], ignore_index=True)
    numbers = both.assign(is_exemplar=np.where(both["is_exemplar"], "pattern", "mood")).rename(
        columns={"is_exemplar": "kind"}
    )
    chart = Chart(numbers, 6.2, 6.2)
    ticks, limits = range(1, 10), (0.5, 9.5)
    ax = chart.add_subplot(
        xlim=limits, ylim=limits, xticks=ticks, yticks=ticks, xlabel="Valence (1–9)", ylabel="Arousal (1–9)"
    )
    ax.add_patch(Circle((NEUTRAL, NEUTRAL), 4, facecolor="#f6f7f8", edgecolor=FAINT, zorder=0))
    ax.plot([1, 9, np.nan, 5, 5], [5, 5, np.nan, 1, 9], color=FAINT, linewidth=0.8, zorder=0.5)
    poles = (
        ("pleasure", 9.25, 5, 270),
        ("displeasure", 0.75, 5, 90),
        ("activation", 5, 9.25, 0),
        ("deactivation", 5, 0.75, 0),
    )
    for pole, x, y, rotation in poles:
        ax.text(x, y, pole.upper(), rotation=rotation, ha="center", va="center", color=MUTED, size=7.5)
    rated = both.dropna()
    if rated.empty:
        draw_placeholder(ax, "No mood's name has a rating")
        return chart
    is_crowded = len(moods) > _MAX_CIRCLE_LABELS
    centres, members = rated[rated["is_exemplar"]], rated[~rated["is_exemplar"]]
    spokes = members.merge(centres, on="pattern")
    segments = spokes[["valence_x", "arousal_x", "valence_y", "arousal_y"]].to_numpy(float).reshape(-1, 2, 2)
    colours = [_get_style(pattern)[0] for pattern in spokes["pattern"]]
    ax.add_collection(LineCollection(list(segments), colors=colours, linewidths=0.6, alpha=0.25, zorder=0.8))
    _plot_moods(ax, members, "valence", "arousal", 18, alpha=0.35 if is_crowded else 0.9)
    _plot_moods(ax, centres, "valence", "arousal", 95)
    if len(centres):
        handles = [ax.scatter([], [], size, MUTED, linewidths=0) for size in (95, 18)]
        ax.legend(handles, ["pattern", "mood"], loc="lower left", fontsize=7, handletextpad=0.3)
    n_others = centres["pattern"].map(moods["pattern"].value_counts()) - 1
    centres["mood"] = [f"{mood[:14]} +{n}" if n else mood for mood, n in zip(centres["mood"], n_others, strict=True)]
    labelled = centres if is_crowded and len(centres) else pd.concat([centres, members])
    # A pattern of one mood needs no second label.
    labelled = labelled.drop_duplicates(["mood", "valence", "arousal"])
    _label_points(ax, labelled[: len(centres) + _MAX_CIRCLE_LABELS], "valence", "arousal", 7)
    return chart


@apply_style
def top_words(result: MoodResult, n: int = 100) -> Chart:
    """Plot the most used affective words, coloured by their valence (Figure 5).

    Parameters
    ----------
    result : MoodResult
        A fit.
    n : int
        The maximum number of words.

    Returns
    -------
    Chart
    """
    valence, arousal = result.word_ratings.T
    numbers = pd.DataFrame({"word": result.words, "uses": result.word_totals, "valence": valence, "arousal": arousal})
    is_affective = abs(valence - NEUTRAL) >= _MIN_POLARITY
    # The paper counts a list of affective words, while a corpus's most used words are neutral ("got", "time").
    numbers = (numbers[is_affective] if result.settings["vocabulary"] == "corpus" and is_affective.any() else numbers)[
        :n
    ]
    n_rows = max(math.ceil(len(numbers) / 4), min(len(numbers), 10))
    chart = Chart(numbers, 0.9 + ROW * max(n_rows, 4))
    if numbers.empty:
        draw_placeholder(chart.add_subplot(), "No word has five distinct posts and authors")
        return chart
    scale = ScalarMappable(Normalize(1, 9), _VALENCE)
    axes = add_panels(chart, math.ceil(len(numbers) / n_rows), 4)
    for column, ax in enumerate(axes):
        rows = numbers[column * n_rows : (column + 1) * n_rows]
        labels = [format_label(word, 16) for word in rows["word"]]
        draw_bars(ax, labels, rows["uses"], scale.to_rgba(rows["valence"].to_numpy()), n_rows)
        ax.set(xlim=(0, numbers["uses"].max()), xlabel="Uses")
    if numbers["valence"].notna().any():
        chart.colorbar(scale, ax=axes, location="top", shrink=0.35, aspect=30, ticks=[1, 5, 9], label="Valence")
    return chart
