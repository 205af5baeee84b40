"""The report of `train`: a lexicon's words, what the fit learned, and its diagnostics."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spacy_moodlex.ealda.diagnostics import list_notices
from spacy_moodlex.ealda.lexicon import Lexicon
from spacy_moodlex.reports import lexicon_figures as figures
from spacy_moodlex.reports.colours import get_emotion_colours
from spacy_moodlex.reports.page import save_figures, write_page

_MIN_AGREEMENT = 0.6  # the overlap of the chains' top words below which an emotion is flagged
_MAX_TABLE_ROWS = 2000
_WORDS_PER_EMOTION = 40
_SUMMARY_WORDS = 10


def _list_emotional_words(lexicon: Lexicon) -> pd.DataFrame:
    """Return the corpus's words that have an emotion, most frequent first."""
    top = lexicon.get_top_emotions()
    words = pd.DataFrame(
        {"word": lexicon.words, "uses": lexicon.counts, "stability": lexicon.stability, "shift": lexicon.shift}
    )
    rows = np.flatnonzero((words["uses"] > 0) & (top < len(lexicon.emotions)))
    words = words.iloc[rows].assign(
        emotion=np.array(lexicon.emotions)[top[rows]], probability=lexicon.probabilities[rows, top[rows]]
    )
    return words.sort_values("uses", ascending=False, kind="stable")


def summarize_lexicon(lexicon: Lexicon) -> list[str]:
    """Return the lines that `train` prints: the size of the fit, and each emotion's known and learned words."""
    report = lexicon.report
    if not report["adapted"]:
        return [f"Read {report['n_posts']:,} posts.", *list_notices(report)]
    status = "converged" if report["converged"] else "not converged"
    lines = [f"Fitted {report['n_posts']:,} posts in {report['n_sweeps']:,} sweeps ({status})."]
    for emotion in lexicon.emotions:
        known, learned = figures.select_top_words(lexicon, emotion, _SUMMARY_WORDS)
        parts = [", ".join(known), f"learned: {', '.join(learned)}" if learned else ""]
        lines.append(f"  {emotion}: {'; '.join(filter(None, parts)) or '(no word is common enough)'}")
    if not any(report["learned_words"].values()):
        lines.append("Probabilities were adjusted, but no single word acquired an emotion beyond chance.")
    return lines + list_notices(report)


def write_lexicon_report(
    lexicon: Lexicon,
    examples: Mapping[str, Sequence[str]],
    output_directory: str | Path,
    about: Mapping[str, Any],
    examples_page: str | Path | None = None,
    *,
    verbatim: bool = False,
) -> int:
    """Write the report of a fitted lexicon.

    Parameters
    ----------
    lexicon : Lexicon
        A fitted lexicon.
    examples : Mapping[str, Sequence[str]]
        Example posts for each emotion.
    output_directory : str or Path
        Where to write report.html and figures/. A model's directory gets packaged, so these never contain a post.
    about : Mapping
        Facts of the run, for the methods section.
    examples_page : str or Path, optional
        Where to write a copy of the report that includes the `examples`.
    verbatim : bool
        Whether to leave CSV cells that look like formulas unguarded.

    Returns
    -------
    int
        The number of CSV cells that were guarded.
    """
    charts = {"emotion-words": figures.emotion_words(lexicon), "convergence": figures.convergence(lexicon)}
    saved, guarded = save_figures(charts, output_directory, verbatim)
    fit = lexicon.report
    words = _list_emotional_words(lexicon)
    content = {
        "figures": saved,
        "about": about,
        "settings": {**fit["settings"], "random_state": fit["random_state"]},
        "fit": fit,
        "notices": list_notices(fit),
        "is_adapted": fit.get("adapted", True),
        "n_entries": len(lexicon.entries),
        "colours": get_emotion_colours(lexicon.emotions),
        "leading": {
            emotion: figures.select_top_words(lexicon, emotion, _WORDS_PER_EMOTION) for emotion in lexicon.emotions
        },
        "unstable_emotions": [
            emotion for emotion, overlap in fit["chain_agreement"].items() if overlap < _MIN_AGREEMENT
        ],
        "words": words[:_MAX_TABLE_ROWS].to_dict("records"),
        "n_emotional_words": len(words),
        "unsupervised_emotions": [
            emotion
            for emotion, seeds in fit["seeds"].items()
            if not (seeds["found"] or fit["tagged_posts"].get(emotion))
        ],
        "min_agreement": _MIN_AGREEMENT,
    }
    write_page(
        Path(output_directory) / "report.html",
        "lexicon.html",
        examples={},
        has_examples_page=bool(examples_page),
        **content,
    )
    if examples_page:
        write_page(examples_page, "lexicon.html", examples=examples, has_examples_page=False, **content)
    return guarded
