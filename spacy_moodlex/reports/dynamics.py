"""The reports of `dynamics`: the arcs of texts, and the dynamics of authors."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from spacy_moodlex.analysis import dynamics_series
from spacy_moodlex.analysis.dynamics_arcs import MIN_WINDOW_WORDS, Arcs
from spacy_moodlex.analysis.dynamics_authors import MIN_RELIABILITY_AUTHORS, AuthorDynamics
from spacy_moodlex.reports import dynamics_figures as figures
from spacy_moodlex.reports.page import save_figures, write_page

MIN_RELIABILITY = 0.7  # from which the report says that a statistic distinguishes authors

_TABLE_ROWS = 300
_MIN_AVERAGED_TEXTS = 5


def format_duration(duration: pd.Timedelta) -> str:
    """Format a duration in the largest unit of which it has at least one, such as "5.2 hours"."""
    units = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
    unit = next(unit for unit, seconds in units.items() if duration.total_seconds() >= seconds)
    count = round(duration.total_seconds() / units[unit], 1)
    return f"{count:g} {unit}{'' if count == 1 else 's'}"


def write_arc_report(result: Arcs, output_directory: Path, about: Mapping[str, Any], *, verbatim: bool = False) -> int:
    """Write report.html and figures/ for the arcs of texts, and return the number of guarded CSV cells."""
    texts = result.texts.nlargest(_TABLE_ROWS, "word_count")
    charts = {"arcs": figures.plot_arcs(result), "scores": figures.plot_text_scores(result)}
    if len(result.texts) >= _MIN_AVERAGED_TEXTS:
        charts["mean-arc"] = figures.plot_mean_arc(result)
    saved_figures, guarded_count = save_figures(charts, output_directory, verbatim)
    peaks = texts[["text_id"]].merge(result.peaks)  # the longest texts first
    is_first_score = result.peaks["score"] == result.scores[0]
    write_page(
        Path(output_directory) / "report.html",
        "arcs.html",
        figures=saved_figures,
        about=about,
        settings={"Window": result.window},
        result=result,
        score=result.scores[0],
        texts=texts.to_dict("records"),
        peaks=peaks[:_TABLE_ROWS].to_dict("records"),
        varying_count=result.peaks[is_first_score & result.peaks["is_significant"]]["text_id"].nunique(),
        max_panels=figures.MAX_PANELS,
        min_window_words=MIN_WINDOW_WORDS,
    )
    return guarded_count


def write_author_report(
    result: AuthorDynamics, output_directory: Path, about: Mapping[str, Any], *, verbatim: bool = False
) -> int:
    """Write report.html and figures/ for the dynamics of authors, and return the number of guarded CSV cells."""
    score = result.scores[0]
    charts = {"timelines": figures.plot_timelines(result), "authors": figures.plot_author_statistics(result)}
    saved_figures, guarded_count = save_figures(charts, output_directory, verbatim)
    reliability = result.reliability.set_index(["score", "statistic"])["reliability"]
    authors = result.authors.rename(columns=lambda column: column.removeprefix(f"{score}_"))
    write_page(
        Path(output_directory) / "report.html",
        "authors.html",
        figures=saved_figures,
        about=about,
        settings={"Reference gap": format_duration(result.gap)},
        result=result,
        score=score,
        gap=format_duration(result.gap),
        labels=figures.STATISTIC_LABELS,
        authors=authors[:_TABLE_ROWS].to_dict("records"),
        counts=authors[list(figures.STATISTIC_LABELS)].count().to_dict(),
        reliability=reliability.to_dict(),
        min_reliability=MIN_RELIABILITY,
        min_reliability_authors=MIN_RELIABILITY_AUTHORS,
        limits=dynamics_series,
    )
    return guarded_count
