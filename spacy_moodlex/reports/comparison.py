"""The report of `compare`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from spacy_moodlex.analysis.comparison import MIN_RANKED_POSTS, Comparison, Contrast
from spacy_moodlex.analysis.prevalence import MIN_LABEL_COUNT
from spacy_moodlex.analysis.statistics import BUCKET_COUNT, RESAMPLE_COUNT
from spacy_moodlex.analysis.word_shifts import BASELINE
from spacy_moodlex.reports import comparison_figures as figures
from spacy_moodlex.reports.drawing import Chart
from spacy_moodlex.reports.page import save_figures, write_page

_MAX_PANELS = 18  # of emotions or patterns: those with the largest differences
_MAX_SHIFTS = 6  # of emotions, likewise
_MAX_SHIFT_ROWS = 100  # in the table, for each measure
_MAX_EFFECT_ROWS = 1000


def _find_top_contributors(shift: pd.DataFrame) -> list[tuple[str, bool]]:
    """Return the words that add most to a difference, and whether each weighs more in the first group."""
    top = shift[(shift["contribution"] * shift["contribution"].sum() > 0) & (shift["word"] != BASELINE)][:3]
    return list(zip(top["word"], top["weight"] > top["reference_weight"], strict=True))


def _list_settings(comparison: Comparison) -> dict[str, Any]:
    design = comparison.design
    controls = [
        f"{name} ({'linear' if name in design.numeric_controls else 'categorical'})" for name in design.controls
    ]
    settings = {
        "Groups": design.by,
        "Dates": design.time,
        "Period": design.period,
        "Controls": ", ".join(controls) or None,
        "Labels": design.gold,
        "Resampled": f"authors, from the column {design.author}" if design.author else "posts",
        "Resamples": RESAMPLE_COUNT,
        "Buckets": BUCKET_COUNT,
        "Random state": comparison.random_state,
    }
    return {name: value for name, value in settings.items() if value is not None}


def _draw_charts(
    comparison: Comparison, ranked: Mapping[str, list[Contrast]]
) -> tuple[dict[str, Chart], dict[str, pd.DataFrame]]:
    """Return the charts by file name, and the word shifts that they show."""
    charts: dict[str, Chart] = {}
    shifts: dict[str, pd.DataFrame] = {}
    if comparison.design.gold:
        charts["prevalence"] = figures.plot_prevalence(comparison)
    for kind, contrasts in ranked.items():
        shown = {contrast.measure for contrast in contrasts[:_MAX_PANELS]}
        if shown:
            charts[f"{kind}s"] = figures.group_means(
                comparison, [name for name in comparison.measures if name in shown]
            )
    for kind in "rating", "emotion":
        pairs = {contrast.measure: (contrast.group, contrast.reference) for contrast in ranked[kind][:_MAX_SHIFTS]}
        if pairs := {name: pairs[name] for name in comparison.measures if name in pairs}:
            charts[f"{kind}-shifts"] = figures.word_shifts(comparison, pairs)
            shifts |= {measure: comparison.word_shift(measure, *pair) for measure, pair in pairs.items()}
    return charts, shifts


def write_comparison_report(
    comparison: Comparison,
    directory: str | Path,
    about: Mapping[str, Any],
    *,
    contrast: tuple[str, str] | None = None,
    verbatim: bool = False,
) -> int:
    """Write report.html and figures/.

    Parameters
    ----------
    comparison : Comparison
        The result of `compare`.
    directory : str or Path
        The output directory.
    about : Mapping
        Further entries for the table of settings. "Corpus" is also the subtitle.
    contrast : tuple of str, optional
        The two groups whose differences and word shifts are shown. By default, each measure's highest and lowest.
    verbatim : bool
        Do not guard CSV cells that a spreadsheet would run as formulas.

    Returns
    -------
    int
        The number of guarded cells.
    """
    design, sizes, means = comparison.design, comparison.sizes, comparison.means
    contrasts = comparison.find_contrasts(contrast)
    by_size = sorted(contrasts, key=lambda item: -abs(item.difference.value))
    ranked = {
        kind: [item for item in items if comparison.measures[item.measure].kind == kind]
        for kind, items in (("rating", contrasts), ("emotion", by_size), ("pattern", by_size))
    }
    charts, shifts = _draw_charts(comparison, ranked)
    saved, guarded_count = save_figures(charts, directory, verbatim)
    effects = comparison.effects.dropna(subset="estimate") if design.time or design.controls else pd.DataFrame()
    coverage = means[means["measure"].isin(figures.list_measure_names(comparison, "coverage")[:1])]["mean"].dropna()
    write_page(
        Path(directory) / "report.html",
        "comparison.html",
        figures=saved,
        about=about,
        settings=_list_settings(comparison),
        comparison=comparison,
        design=design,
        sizes=sizes,
        means={group: list(rows.itertuples()) for group, rows in means.groupby("group", sort=False)},
        small_groups=list(sizes.index[sizes.min(axis=1) < MIN_RANKED_POSTS]),
        min_posts=MIN_RANKED_POSTS,
        coverage=coverage,
        is_pair_given=bool(contrast),
        contrasts=contrasts,
        headlines=[*ranked["rating"], *ranked["emotion"][:2], *ranked["pattern"][:1]],
        effects=list(effects.itertuples()),
        max_effect_rows=_MAX_EFFECT_ROWS,
        prevalence=list(comparison.prevalence.itertuples()) if design.gold else [],
        min_labels=MIN_LABEL_COUNT,
        contributors={measure: _find_top_contributors(shift) for measure, shift in shifts.items()},
        shifts={measure: shift[:_MAX_SHIFT_ROWS] for measure, shift in shifts.items()},
        titles={name: figures.get_measure_title(comparison, name) for name in comparison.measures},
        colours=figures.get_measure_colours(comparison),
        omitted_counts={f"{kind}s": len(items[_MAX_PANELS:]) for kind, items in ranked.items()},
        max_groups=figures.MAX_LINES if design.is_crossed else figures.MAX_ROWS,
    )
    return guarded_count
