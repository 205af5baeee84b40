"""The report of `validate`: metrics, calibration, errors, and a paragraph for a methods section."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spacy_moodlex.analysis.validation import Validation
from spacy_moodlex.reports.colours import get_emotion_colours
from spacy_moodlex.reports.page import save_figures, write_page
from spacy_moodlex.reports.validation_figures import METRIC_TITLES, plot_calibration, plot_metrics

_MAX_ERRORS_PER_KIND = 25  # for each emotion and direction
_MAX_WORDS = 100


def summarize_validation(result: Validation) -> list[str]:
    """Return the findings as sentences: each system's mean metrics, and whether tuning helped."""
    details, summary = result.details, result.summary.set_index("system")
    measures = list(result.metrics["emotion"].unique())
    metrics = ("correlation", "auc") if details["kind"] == "ratings" else ("auc", "f1")

    def format_metrics(system: str, sign: str = "") -> str:
        return ", ".join(
            "{} {:{sign}.2f} (95% CI {:{sign}.2f} to {:{sign}.2f})".format(
                METRIC_TITLES[name], *summary.loc[system, [name, f"{name}_low", f"{name}_high"]], sign=sign
            )
            for name in metrics
        )

    gains = [METRIC_TITLES[name] for name in metrics if summary.loc["difference", f"{name}_low"] > 0]
    losses = [METRIC_TITLES[name] for name in metrics if summary.loc["difference", f"{name}_high"] < 0]
    effects = [f"{verb} {' and '.join(names)}" for verb, names in (("raised", gains), ("lowered", losses)) if names]
    subject = measures[0] if len(measures) == 1 else f"{len(measures)} emotions, averaged"
    return [
        f"Evaluated {details['n_texts']:,} labelled texts, for {subject}.",
        f"Current model: {format_metrics('current')}.",
        f"Tuned model, cross-validated: {format_metrics('tuned')}.",
        f"Tuning {', but '.join(effects) or 'made no difference'} beyond chance: {format_metrics('difference', '+')}.",
    ]


def write_validation_report(
    result: Validation, output_directory: str | Path, about: Mapping[str, Any], *, verbatim: bool = False
) -> int:
    """Write the report of a validation. It quotes the misclassified texts.

    Parameters
    ----------
    result : Validation
        The result of `validate`.
    output_directory : str or Path
        Where to write report.html and figures/.
    about : Mapping
        Facts of the run, for the methods section.
    verbatim : bool
        Whether to leave CSV cells that look like formulas unguarded.

    Returns
    -------
    int
        The number of CSV cells that were guarded.
    """
    charts = {"metrics": plot_metrics(result), "calibration": plot_calibration(result)}
    figures, guarded_count = save_figures(charts, output_directory, verbatim)
    measures = list(result.metrics["emotion"].unique())
    ranks = result.errors.groupby(["emotion", "error"]).cumcount().sort_values(kind="stable")  # interleaves the kinds
    write_page(
        Path(output_directory) / "report.html",
        "validation.html",
        figures=figures,
        about=about,
        settings=result.details,
        details=result.details,
        findings=summarize_validation(result),
        measures=measures,
        colours=get_emotion_colours(sorted({*measures, *result.changes["emotion"]})),
        metric_titles=METRIC_TITLES,
        metrics=result.metrics.sort_values("emotion", kind="stable").to_dict("records"),
        summary=result.summary.set_index("system").to_dict("index"),
        n_errors=len(result.errors),
        errors=result.errors.loc[ranks.index[ranks < _MAX_ERRORS_PER_KIND]].to_dict("records"),
        words=result.words[:_MAX_WORDS].to_dict("records"),
        changes=result.changes[:_MAX_WORDS].to_dict("records"),
    )
    return guarded_count
