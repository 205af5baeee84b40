"""Evaluate a model on labelled texts, and tune it on them under nested cross-validation."""

import copy
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from spacy.language import Language

from spacy_moodlex.analysis.validation_emotions import EmotionTuner
from spacy_moodlex.analysis.validation_errors import list_errors
from spacy_moodlex.analysis.validation_folds import cross_validate
from spacy_moodlex.analysis.validation_labels import LabelledTexts, parse_gold, read_labelled_texts
from spacy_moodlex.analysis.validation_language import select_pipeline_rows
from spacy_moodlex.analysis.validation_metrics import Predictions, compute_calibration, compute_metrics
from spacy_moodlex.analysis.validation_ratings import RatingTuner
from spacy_moodlex.analysis.validation_tuning import Tuner
from spacy_moodlex.batch.inputs import CorpusInput, make_job
from spacy_moodlex.core.corpus import NEGATED, EncodedCorpus
from spacy_moodlex.core.deduplication import drop_near_duplicates, find_distinct_posts
from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.core.metrics import N_FOLDS
from spacy_moodlex.core.privacy import UNKNOWN_AUTHOR, find_publishable_words
from spacy_moodlex.core.scale import DIMENSIONS
from spacy_moodlex.core.validation import check_number
from spacy_moodlex.io.authors import find_author_column
from spacy_moodlex.io.scales import Scale
from spacy_moodlex.pipeline.anew import AnewAnnotator
from spacy_moodlex.pipeline.ealda import EaldaAnnotator
from spacy_moodlex.text.casing import load_name_rules


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """The result of `validate`. Scores and labels are on a scale from 0 to 1, and intervals are 95%.

    Parameters
    ----------
    metrics : DataFrame
        A row for each `system` ("current" or "tuned") and `emotion`, with `auc`, `f1`, `precision`, `recall`,
        `correlation` and `calibration_error`, each with `_low` and `_high`.
    summary : DataFrame
        The means of those metrics over the emotions, and the "difference" between the systems.
    calibration : DataFrame
        The mean `score` and mean `label` of texts in five bins.
    errors : DataFrame
        The current model's errors, worst first, each with the contributions of its main terms.
    words : DataFrame
        The words that contributed most to those errors, with the number of `errors` of each.
    changes : DataFrame
        The entries that tuning changed most: `word`, `emotion`, `current` and `tuned`, on the table's scale.
    nlp : Language
        A copy of the pipeline, tuned on all the labels.
    details : dict
        The facts for a methods section, such as the kind of labels and the selected `prior_scale`.
    """

    metrics: pd.DataFrame
    summary: pd.DataFrame
    calibration: pd.DataFrame
    errors: pd.DataFrame
    words: pd.DataFrame
    changes: pd.DataFrame
    nlp: Language
    details: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Validation on {self.details['n_texts']:,} texts>"

    def _repr_html_(self) -> str:
        return self.metrics.to_html(index=False, float_format="%.3f", na_rep="")


def validate(
    corpus: CorpusInput,
    nlp: Language | None = None,
    *,
    label: str,
    measure: str | None = None,
    scale: Scale | None = None,
    author: str | bool | None = None,
    text: str | None = None,
    lang: str | None = None,
    random_state: int = 0,
) -> Validation:
    """Measure a model's agreement with labelled texts, before and after tuning it on them.

    Parameters
    ----------
    corpus : str, Path or DataFrame
        The texts and their labels. A row with an empty label is skipped.
    nlp : Language, optional
        A pipeline with moodlex components, which is not modified. By default, the language's bundled tables.
    label : str
        The column of emotion tags ("neutral" or "none" for no emotion), of yes/no values, or of ratings.
    measure : str, optional
        The emotion or dimension that a yes/no or rating column measures. By default, the one in its name.
    scale : str or tuple, optional
        The range of the ratings, such as "1..5", where it is ambiguous.
    author : str or False, optional
        The column of authors, whose texts stay together in cross-validation and resampling. By default, a column with
        such a name; False for none.
    text : str, optional
        The column of texts. By default, the one named "text".
    lang : str, optional
        The language code of every text. Without it, texts that are clearly not in the model's language are skipped.
    random_state : int
        The seed of the folds and the bootstrap.

    Returns
    -------
    Validation
    """
    check_number("random_state", random_state, integer=True, allow_zero=True)
    job = make_job(corpus, text, lang=lang)
    label = job.corpus.resolve_column(label, "label")
    if isinstance(author, str):
        author_column: str | None = job.corpus.resolve_column(author, "author")
    else:
        author_column = None if author is False else find_author_column(job.corpus.columns)
    nlp, rows = select_pipeline_rows(nlp, job.language, read_labelled_texts(job, label, author_column))
    pipes = _map_measures_to_pipes(nlp)
    gold = parse_gold(rows, label, list(pipes), measure, scale)
    pipe = pipes[gold.measures[0]]

    scorer, scan = pipe.text_scorer, pipe.encoder.scan_texts(rows.texts)
    phrases = [word for word in scorer.words if " " in word]
    posts = replace(pipe.encoder.encode_texts(scan, phrases, with_cases=True), authors=rows.authors)
    groups, group_kind = _assign_groups(posts, rows)
    tuner_class = EmotionTuner if isinstance(pipe, EaldaAnnotator) else RatingTuner
    tuner: Tuner[Any] = tuner_class(scorer, scan, gold, _find_tunable_words(pipe, posts))
    folds = np.random.default_rng(random_state).permutation(groups.max() + 1)[groups] % N_FOLDS
    tuned_predictions, tuned_scorer, prior_scale = cross_validate(tuner, folds)

    terms = scorer.score_scan(scan)
    systems = {
        "current": Predictions(tuner.get_scores(terms), tuner.predict_classes(scorer, terms)),
        "tuned": tuned_predictions,
    }
    details = {
        "label": label,
        "kind": gold.kind,
        "n_texts": len(rows.texts),
        "author": author_column,
        "group_kind": group_kind,
        "n_groups": int(groups.max()) + 1,
        "n_folds": N_FOLDS,
        "n_tunable_words": len(tuner.word_rows),
        "prior_scale": prior_scale,
        "random_state": random_state,
    }
    tuned_nlp = copy.deepcopy(nlp)
    tuner.set_table(tuned_nlp.get_pipe(pipe.name), tuned_scorer)
    return Validation(
        *compute_metrics(gold, systems, groups, random_state),
        compute_calibration(gold, systems),
        *list_errors(scorer, terms, rows, gold, systems["current"]),
        tuner.list_changes(tuned_scorer),
        tuned_nlp,
        details,
    )


def _map_measures_to_pipes(nlp: Language) -> dict[str, AnewAnnotator | EaldaAnnotator]:
    """Return the first enabled pipe that gives each emotion and each dimension."""
    pipes: dict[str, AnewAnnotator | EaldaAnnotator] = {}
    if ealda := next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, EaldaAnnotator)), None):
        pipes |= dict.fromkeys(ealda.lexicon.emotions, ealda)
    if anew := next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, AnewAnnotator) and pipe.table), None):
        is_rated = ~np.isnan(anew.norms.ratings).all(axis=0)
        pipes |= {dimension: anew for dimension, flag in zip(DIMENSIONS, is_rated, strict=True) if flag}
    if not pipes:
        raise MoodlexError("The model has no moodlex_ealda or moodlex_anew pipe; give one that `train` wrote.")
    return pipes


def _assign_groups(posts: EncodedCorpus, rows: LabelledTexts) -> tuple[np.ndarray, str]:
    """Number the units of resampling: authors if there are enough, or else distinct texts."""
    codes, kind = posts.compute_fingerprints(), "texts"
    if rows.authors is not None and rows.authors.any():
        author_codes = np.where(rows.authors == UNKNOWN_AUTHOR, codes, -rows.authors.astype(np.int64))
        if (n_authors := len(np.unique(author_codes))) >= N_FOLDS:
            codes, kind = author_codes, "authors"
        else:
            message = f"The texts have only {n_authors} authors, so the results hold for those authors alone."
            warnings.warn(message, MoodlexWarning, stacklevel=3)
    groups = np.unique(codes, return_inverse=True)[1]
    if groups.max() + 1 < N_FOLDS:
        raise MoodlexError(f"Cross-validation needs {N_FOLDS} different texts, and got {groups.max() + 1}; label more.")
    return groups, kind


def _find_tunable_words(pipe: AnewAnnotator | EaldaAnnotator, posts: EncodedCorpus) -> set[str]:
    """The tuned model is saved, so it follows the privacy rules of a fit."""
    function_words, rules = pipe.encoder.function_words, load_name_rules(pipe.lang)
    is_distinct = drop_near_duplicates(posts, find_distinct_posts(posts), function_words)
    terms = np.array(posts.words, object)[find_publishable_words(posts, is_distinct, rules)]
    words = {term for term in terms if not term.startswith(NEGATED)}
    return words.difference(function_words, rules.known_names)
