"""Figures of a fitted emotion lexicon."""

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.ealda.lexicon import Lexicon
from spacy_moodlex.reports.colours import MUTED, get_emotion_colours, get_pattern_style, make_shade, make_tint
from spacy_moodlex.reports.drawing import (
    ROW,
    Chart,
    add_panels,
    apply_style,
    count_panel_rows,
    draw_bars,
    draw_placeholder,
    format_label,
)

_KNOWN_TINT = 0.4


def _require_fit(lexicon: Lexicon) -> None:
    if not lexicon.report:
        raise MoodlexError("This lexicon was not fitted to a corpus, so it has no figures; call fit(texts) first.")


def select_top_words(lexicon: Lexicon, emotion: str, n: int) -> tuple[list[str], list[str]]:
    """Return an emotion's top `n` words as two lists, of equal length if possible: known before, and learned."""
    learned = lexicon.report["learned_words"][emotion]
    known = [word for word in lexicon.report["top_words"][emotion] if word not in learned]
    known = known[: max(n // 2, n - len(learned))]
    return known, learned[: n - len(known)]


@apply_style
def emotion_words(lexicon: Lexicon, n: int | None = None) -> Chart:
    """Plot each emotion's top words, with their probabilities and counts.

    Parameters
    ----------
    lexicon : Lexicon
        A fitted lexicon.
    n : int, optional
        The number of words for each emotion. By default 20, or 8 for more than nine emotions.

    Returns
    -------
    Chart
        A matplotlib Figure with a panel for each emotion.
    """
    _require_fit(lexicon)
    assert lexicon.counts is not None
    n = n or (20 if len(lexicon.emotions) <= 9 else 8)
    row_of = {word: row for row, word in enumerate(lexicon.words)}
    rows = [
        (emotion, word, source, lexicon.counts[row_of[word]], lexicon.probabilities[row_of[word], k])
        for k, emotion in enumerate(lexicon.emotions)
        for source, words in zip(("known", "learned"), select_top_words(lexicon, emotion, n), strict=True)
        for word in words
    ]
    numbers = pd.DataFrame(rows, columns=["emotion", "word", "source", "uses", "probability"])
    n_rows = max(numbers["emotion"].value_counts().to_list(), default=3)
    columns = 3 if len(lexicon.emotions) <= 9 else 4
    chart = Chart(numbers, 0.5 + (0.5 + 0.9 * ROW * n_rows) * count_panel_rows(len(lexicon.emotions), columns))
    colours = get_emotion_colours(lexicon.emotions)
    for ax, emotion in zip(add_panels(chart, len(lexicon.emotions), columns), lexicon.emotions, strict=True):
        panel_words = numbers[numbers["emotion"] == emotion].sort_values(
            ["source", "probability"], ascending=[True, False]
        )
        ax.set_title(format_label(emotion, 16), color=make_shade(colours[emotion]), loc="center", size=8.5)
        if panel_words.empty:
            draw_placeholder(ax, "No words")
            continue
        learned = panel_words["source"] == "learned"
        bar_colours = np.where(learned, colours[emotion], make_tint(colours[emotion], _KNOWN_TINT))
        draw_bars(
            ax,
            [format_label(word, 15) for word in panel_words["word"]],
            panel_words["probability"],
            bar_colours,
            n_rows,
        )
        for text, bold in zip(ax.texts, learned, strict=True):
            text.set_fontweight("bold" if bold else "normal")
        for row, (probability, uses) in enumerate(zip(panel_words["probability"], panel_words["uses"], strict=True)):
            ax.text(probability + 0.03, row, f"{uses:,}", va="center", size=6, color=MUTED, in_layout=False)
        ax.set(xlim=(0, 1.4), xticks=[0, 0.5, 1])
        ax.spines["bottom"].set_bounds(0, 1)
    key = [
        Patch(color=make_tint(MUTED, _KNOWN_TINT), label="known before"),
        Patch(color=MUTED, label="learned from this corpus"),
    ]
    chart.legend(handles=key, loc="outside upper right", ncols=2)
    chart.supxlabel("Probability of the emotion, given the word (beside each bar: the word's count in the corpus)")
    return chart


@apply_style
def convergence(lexicon: Lexicon) -> Chart:
    """Plot each chain's log-likelihood against the sweep.

    Parameters
    ----------
    lexicon : Lexicon
        A fitted lexicon.

    Returns
    -------
    Chart
        A matplotlib Figure.
    """
    _require_fit(lexicon)
    traces = [pd.DataFrame({"chain": chain, **trace}) for chain, trace in enumerate(lexicon.report["trace"], 1)]
    numbers = pd.concat(traces or [pd.DataFrame(columns=["chain", "sweeps", "log_likelihood"])], ignore_index=True)
    chart = Chart(numbers, 2.4, 5.0)
    if not traces:
        draw_placeholder(chart.add_subplot(), "No word was common enough to sample")
        return chart
    ax = chart.add_subplot(xlabel="Sweep", ylabel="Log-likelihood per token")
    for index, trace in enumerate(traces):
        colour, marker = get_pattern_style(index)
        ax.plot(
            "sweeps", "log_likelihood", data=trace, c=colour, marker=marker, ms=2.5, lw=1, label=f"chain {index + 1}"
        )
    ax.ticklabel_format(useOffset=False, style="plain")
    ax.grid(axis="y")
    chart.legend(loc="outside right upper")
    return chart
