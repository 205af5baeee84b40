"""The report of `moods`: the figures and tables of Nguyen (2010), from the user's corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy_moodlex.moods.result import MoodResult
from spacy_moodlex.reports import mood_figures as figures
from spacy_moodlex.reports.colours import get_pattern_style
from spacy_moodlex.reports.page import save_figures, write_page

MIN_STABILITY = 0.75  # the stability from which a mood counts as a stable member of its pattern
_WORD_ROWS = 2000
_EXCLUDED_ROWS = 200


def write_mood_report(
    result: MoodResult,
    output_directory: str | Path,
    about: Mapping[str, Any],
    *,
    moods: Sequence[str] | None = None,
    verbatim: bool = False,
) -> int:
    """Write report.html and figures/.

    Parameters
    ----------
    result : MoodResult
        A fit. If it has no patterns, the report says why, and omits the distances and associations.
    output_directory : str or Path
        Where to write.
    about : Mapping
        Facts about the run, for the methods section.
    moods : Sequence[str], optional
        The moods of `usage_by_arousal`.
    verbatim : bool
        Whether to leave CSV cells that look like formulas unguarded.

    Returns
    -------
    int
        The number of guarded CSV cells.
    """
    patterns, table = result.patterns, figures.make_mood_table(result)
    charts = {"affect-circle": figures.affect_circle(result), "top-words": figures.top_words(result)}
    if patterns:
        charts["mood-map"], charts["dendrogram"] = figures.mood_map(result), figures.dendrogram(result)
        charts["usage-by-arousal"] = figures.usage_by_arousal(result, moods)
    pattern_posts = table.groupby("pattern")["posts"].sum()
    excluded_moods = Counter({tag: count for tag, count in result.left_out.items() if tag not in result.rare_tags})
    saved_figures, guarded_count = save_figures(charts, output_directory, verbatim)
    write_page(
        Path(output_directory) / "report.html",
        "moods.html",
        figures=saved_figures,
        about=about,
        settings={name: value for name, value in result.settings.items() if name.capitalize() not in about},
        result=result,
        patterns=[
            pattern | {"posts": pattern_posts[index], "colour": get_pattern_style(index)[0]}
            for index, pattern in enumerate(patterns)
        ],
        moods=table,
        min_stability=MIN_STABILITY,
        max_leaves=figures.MAX_LEAVES,
        max_labels=figures.MAX_LABELS,
        unstable=list(table[table["stability"] < MIN_STABILITY].sort_values("stability", kind="stable")["mood"]),
        strongest=sorted(result.associations(1), key=lambda association: -association.information_gain),
        words=list(zip(result.words[:_WORD_ROWS], result.word_totals, result.word_ratings, strict=False)),
        excluded_moods=excluded_moods.most_common(_EXCLUDED_ROWS),
    )
    return guarded_count
