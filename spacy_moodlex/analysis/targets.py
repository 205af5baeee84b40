"""The emotions around each target of a corpus: names that the user lists, or subjects that are discovered."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
lazy from spacy.language import Language

from spacy_moodlex.analysis.measures import Measure
from spacy_moodlex.analysis.planning import resolve_author_column
from spacy_moodlex.analysis.statistics import bootstrap_means
from spacy_moodlex.analysis.sums import Label, SumTable
from spacy_moodlex.analysis.target_sums import Example, TargetAggregator, list_target_measures, merge_examples
from spacy_moodlex.batch.inputs import CorpusInput, make_job, resolve_scoring_model
from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.core.limits import DEFAULT_SUBJECT_COUNT, MAX_GROUPS
from spacy_moodlex.core.validation import check_number, format_names
from spacy_moodlex.io.corpus import Corpus
from spacy_moodlex.io.targets import read_targets
from spacy_moodlex.scoring.model import ScoringModel
from spacy_moodlex.text.mentions import MentionFinder, fold_alias
lazy from spacy_moodlex.analysis.subjects import discover_subjects

type TargetSource = str | PathLike[str] | Mapping[str, Iterable[str] | str | None] | Iterable[str]

_MIN_WRAP_WIDTH = 45  # characters


@dataclass(frozen=True, eq=False)
class TargetScores:
    """The result of `score_targets`.

    Attributes
    ----------
    targets : pandas.DataFrame
        A row for each target, most mentioned first: `target`, `mentions`, each score's mean with the bounds of its 95%
        interval (`valence`, `valence_low`, `valence_high`, and so on), and `aliases`. A subject has a `topic`.
    aliases : pandas.DataFrame
        The `mentions` of each `target` by `alias`.
    examples : pandas.DataFrame
        Each target's passages with the lowest and the highest valence: `target`, the post's `row` from 0, the text
        `before` the `mention` and `after` it, and the scores.
    overall : pandas.Series
        The mean of each score over all mentions.
    measures : dict
        The kind and the label of each score.
    post_count : int
        The number of posts in the corpus.
    author : str or None
        The column by which the intervals are clustered.
    """

    targets: pd.DataFrame
    aliases: pd.DataFrame
    examples: pd.DataFrame
    overall: pd.Series
    measures: dict[str, Measure]
    post_count: int
    author: str | None


def score_targets(
    corpus: CorpusInput,
    nlp: Language | ScoringModel | None = None,
    *,
    targets: TargetSource | None = None,
    match_case: bool = False,
    max_subjects: int = DEFAULT_SUBJECT_COUNT,
    author: str | bool | None = None,
    text: str | None = None,
    lang: str | None = None,
    random_state: int = 0,
    workers: int | None = 1,
) -> TargetScores:
    """Score the text around every mention of some targets, or of the corpus's own subjects.

    Parameters
    ----------
    corpus : str, Path or DataFrame
        A file, directory or glob of shards, or a table. A hard-wrapped `.txt` file is one text.
    nlp : Language, optional
        A pipeline with `moodlex_anew`, `moodlex_ealda` or both. By default, the bundled tables.
    targets : Mapping, Iterable, str or Path, optional
        Each target's aliases, a list of names, or a file for `read_targets`. A target's name is an alias too. By
        default, subjects are discovered.
    match_case : bool
        Whether an alias must have the same case. Without it, only a function word such as "Will" or "US" must.
    max_subjects : int
        The number of subjects to discover.
    author : str, bool or None
        The column of authors, by which the intervals are clustered; False for none. By default, detected by its name.
    text : str, optional
        The column of posts. By default, the one named "text".
    lang : str, optional
        The language code of every post.
    random_state : int
        The seed of the discovery and of the bootstrap.
    workers : int or None
        The number of processes, or None for one on each available core.

    Returns
    -------
    TargetScores
    """
    check_number("`random_state=`", random_state, integer=True, allow_zero=True)
    check_number("`max_subjects=`", max_subjects, integer=True)
    job = make_job(corpus, text, workers, lang)
    if isinstance(job.corpus, Corpus) and _is_hard_wrapped(job.corpus):
        job = replace(job, corpus=job.corpus.merge_lines())
    model = resolve_scoring_model(nlp, job)
    if not (measures := list_target_measures(model)):
        raise MoodlexError("The model has neither moodlex_anew nor moodlex_ealda, so it cannot score a target.")
    source, function_words = job.corpus, model.encoder.function_words
    author = resolve_author_column(source, author)
    subjects = [] if targets is not None else discover_subjects(job, model.encoder, max_subjects, random_state)

    def is_case_sensitive(alias: str) -> bool:
        return not subjects and (match_case or (not alias.islower() and alias.lower() in function_words))

    listed_targets = {subject.name: subject.aliases for subject in subjects} if targets is None else targets
    aliases = _list_aliases(listed_targets, is_case_sensitive)
    alias_targets, names = pd.factorize(aliases["target"])
    finder = MentionFinder(list(aliases["alias"]), is_case_sensitive)
    aggregator = TargetAggregator(model, finder, alias_targets, source.text, author, source.security_column)
    columns = list(dict.fromkeys(filter(None, [source.text, author, source.security_column])))
    sums, examples, post_count, aliases["mentions"] = SumTable(), list[Example](), 0, 0
    for block in job.map_indexed(aggregator.sum_block, "Scoring", columns):
        sums.add_sums(block.sums)
        aliases["mentions"] += block.alias_counts
        examples, post_count = merge_examples(examples + block.examples), post_count + block.row_count
    if not subjects:
        _check_occurrences(aliases, source.name)

    table = pd.DataFrame([_estimate_means(sums, [(str(i),)], measures, random_state) for i in range(len(names))])
    table.insert(0, "target", names)
    table["aliases"] = ["; ".join(group) for _, group in aliases.groupby("target", sort=False)["alias"]]
    if subjects:
        table["topic"] = [subject.topic for subject in subjects]
    table = table.sort_values("mentions", ascending=False, kind="stable")
    ranks = dict(zip(table.index, range(len(table)), strict=True))
    rows = [(names[item[0]], *item[2:6], *item.values) for item in sorted(examples, key=lambda item: ranks[item[0]])]
    passages = pd.DataFrame(rows, columns=["target", "row", "before", "mention", "after", *measures])
    overall = pd.Series(_estimate_means(sums, sums.labels, measures, random_state))[list(measures)]
    return TargetScores(table.reset_index(drop=True), aliases, passages, overall, measures, post_count, author)


def _is_hard_wrapped(corpus: Corpus) -> bool:
    """Whether the rows are the lines of prose: nearly equal in length, and mostly ending within a sentence."""
    if corpus.columns != [corpus.text]:
        return False
    lines = next((batch[0][:1000].fill_null("").to_pylist() for batch in corpus.iter_batches() if len(batch)), [""])
    median, width = np.percentile(list(map(len, lines)), [50, 95])
    continues = np.mean([line[-1:].isalpha() and following[:1].islower() for line, following in pairwise([*lines, ""])])
    return bool(_MIN_WRAP_WIDTH <= 0.85 * width <= median and continues > 0.3)


def _list_aliases(targets: TargetSource, is_case_sensitive: Callable[[str], bool]) -> pd.DataFrame:
    """Validate the targets, and return a row for each distinct alias."""
    if isinstance(targets, str | PathLike):
        targets = read_targets(targets)
    elif not isinstance(targets, Mapping):
        if not isinstance(targets, Iterable) or isinstance(targets, pd.DataFrame):
            raise MoodlexError(
                f"Expected a mapping, a list or a path for `targets=`, but got a {type(targets).__name__}."
            )
        targets = dict.fromkeys(targets)
    if not 0 < len(targets) <= MAX_GROUPS:
        raise MoodlexError(f"`targets=` lists {len(targets):,} targets; give from 1 to {MAX_GROUPS:,}.")
    rows: dict[str, tuple[str, str]] = {}
    for name, aliases in targets.items():
        is_collection = isinstance(aliases, Iterable) and not isinstance(aliases, str)
        items: Any = aliases if is_collection else filter(None, [aliases])
        for alias in [name, *items]:
            if not isinstance(alias, str | int) or not str(alias).strip():
                raise MoodlexError(
                    f"The target {name!r} has {alias!r} as its name or an alias; give a word or a phrase."
                )
            alias = str(alias).strip()
            owner, _ = rows.setdefault(fold_alias(alias, is_case_sensitive(alias)), (str(name), alias))
            if owner != str(name):
                raise MoodlexError(
                    f"The targets {owner!r} and {name!r} share the alias {alias!r}; give it to one of them."
                )
    return pd.DataFrame(rows.values(), columns=["target", "alias"])


def _check_occurrences(aliases: pd.DataFrame, corpus_name: str) -> None:
    """Raise MoodlexError if no alias occurs, and warn of each that does not. A name with aliases may be a label."""
    is_missing = aliases["mentions"] == 0
    if is_missing.all():
        raise MoodlexError(
            f"None of the aliases {format_names(aliases['alias'], 10)} occurs in {corpus_name}; "
            "check their spelling, and that `text=` names the right column."
        )
    is_mentioned = aliases.groupby("target")["mentions"].transform("sum") > 0
    if missing := list(aliases["alias"][is_missing & ~(is_mentioned & (aliases["alias"] == aliases["target"]))]):
        message = (
            f"These aliases never occur in {corpus_name}, or only within a longer alias: {format_names(missing, 20)}."
        )
        warnings.warn(message, MoodlexWarning, stacklevel=3)


def _estimate_means(sums: SumTable, labels: Iterable[Label], names: Iterable[str], random_state: int) -> dict[str, Any]:
    """Return the number of mentions of some targets, and each measure's mean and interval."""
    buckets, rows = sums.pool_labels(labels)
    totals, counts = np.hsplit(rows[:, 1:], 2)
    estimate = bootstrap_means(buckets, totals, counts, random_state)
    cells: dict[str, Any] = {"mentions": int(rows[:, 0].sum())}
    for name, mean, low, high in zip(names, estimate.value, *estimate.compute_interval(), strict=True):
        cells |= {name: mean, f"{name}_low": low, f"{name}_high": high}
    return cells
