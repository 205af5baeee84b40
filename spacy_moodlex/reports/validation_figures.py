"""Figures of a validation."""

import numpy as np

from spacy_moodlex.analysis.validation import Validation
from spacy_moodlex.reports.colours import FAINT, HIGH, MUTED
from spacy_moodlex.reports.drawing import (
    ROW,
    Chart,
    add_panels,
    apply_style,
    count_panel_rows,
    format_label,
    label_rows,
)

METRIC_TITLES = {
    "auc": "AUC",
    "f1": "F1",
    "precision": "precision",
    "recall": "recall",
    "correlation": "r",
    "calibration_error": "calibration error",
}

_STYLES = {
    "current": {"color": MUTED, "marker": "o", "label": "current model"},
    "tuned": {"color": HIGH, "marker": "s", "label": "tuned, cross-validated"},
}


@apply_style
def plot_metrics(result: Validation) -> Chart:
    """Plot each emotion's AUC, F1 and correlation with 95% intervals, for both systems.

    Parameters
    ----------
    result : Validation
        The result of `validate`.

    Returns
    -------
    Chart
        A matplotlib Figure with a panel for each metric.
    """
    measures = result.metrics["emotion"].unique()
    chart = Chart(result.metrics, 1.1 + 2 * ROW * len(measures))
    panels = add_panels(chart, 3, 3)
    for ax, name, title in zip(panels, ("auc", "f1", "correlation"), ("AUC", "F1", "Correlation (r)"), strict=True):
        for offset, (system, style) in zip((-0.16, 0.16), _STYLES.items(), strict=True):
            rows, positions = result.metrics[result.metrics["system"] == system], np.arange(len(measures)) + offset
            ax.hlines(positions, rows[f"{name}_low"], rows[f"{name}_high"], color=style["color"], lw=1.2)
            ax.plot(rows[name], positions, ls="none", ms=3.5, **style)  # type: ignore[arg-type]
        label_rows(ax, [format_label(measure) for measure in measures] if ax is panels[0] else [], len(measures))
        ax.set_title(title)
        ax.set_xlim(right=min(ax.get_xlim()[1], 1.01))
        ax.locator_params(axis="x", nbins=4)
        ax.grid(axis="x")
    chart.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return chart


@apply_style
def plot_calibration(result: Validation) -> Chart:
    """Plot the mean label against the mean score, in bins of texts with similar scores.

    Parameters
    ----------
    result : Validation
        The result of `validate`.

    Returns
    -------
    Chart
        A matplotlib Figure with a panel for each emotion.
    """
    tables = result.calibration.groupby("emotion", sort=False)
    n_columns = min(len(tables), 3 if len(tables) <= 9 else 4)
    chart = Chart(result.calibration, 0.7 + 2 * count_panel_rows(len(tables), n_columns), min(1.6 + 1.8 * n_columns, 7))
    panels = add_panels(chart, len(tables), n_columns)
    for ax, (measure, table) in zip(panels, tables, strict=True):
        ax.axline((0, 0), slope=1, color=FAINT, lw=1)
        for system, style in _STYLES.items():
            ax.plot("score", "label", data=table[table["system"] == system], ms=3.5, lw=1, **style)  # type: ignore[arg-type]
        limits = -0.03, 1.1 * table[["score", "label"]].to_numpy().max()
        ax.set(title=format_label(str(measure)), xlim=limits, ylim=limits)
    chart.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    chart.supxlabel("Mean score")
    chart.supylabel("Mean rating, scaled to 0–1" if result.details["kind"] == "ratings" else "Share labelled positive")
    return chart
