"""Valence, arousal, emotions and mood patterns by group and over time, as a map-reduce over a corpus's blocks."""

import warnings
from collections.abc import Sequence
from functools import partial

lazy from spacy.language import Language

from spacy_moodlex.analysis.aggregation import BlockAggregator, Totals, merge_blocks
from spacy_moodlex.analysis.comparison import Comparison, make_unknown_group_error
from spacy_moodlex.analysis.design import Design
from spacy_moodlex.analysis.planning import resolve_design
from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.batch.inputs import CorpusInput, make_job, resolve_scoring_model
from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.core.validation import check_number, format_names
from spacy_moodlex.io.names import fold_name
from spacy_moodlex.scoring.model import ScoringModel

_MAX_SINGLETON_GROUPS = 30  # a column with more groups, of about one post each, holds ids


def compare(
    corpus: CorpusInput,
    nlp: Language | ScoringModel | None = None,
    *,
    by: str | None = None,
    time: str | None = None,
    control: str | Sequence[str] | None = None,
    gold: str | None = None,
    author: str | bool | None = None,
    text: str | None = None,
    lang: str | None = None,
    period: str | None = None,
    date_format: str | None = None,
    require: Sequence[str] = (),
    random_state: int = 0,
    workers: int | None = 1,
) -> Comparison:
    """Estimate the mean scores of a corpus, of its groups and of its periods, in one streaming pass.

    Parameters
    ----------
    corpus : str, Path or DataFrame
        A file, a directory or a glob of shards, or a table.
    nlp : Language, optional
        The pipeline that scores the posts. By default, the bundled tables.
    by : str, optional
        The column of groups.
    time : str, optional
        The column of dates.
    control : str or list of str, optional
        The columns that `Comparison.effects` adjusts for. A column of numbers with more than 12 distinct values is
        a linear term, and any other is categorical.
    gold : str, optional
        A column with the emotion labels of a random subset of the rows, for `Comparison.prevalence`.
    author : str or False, optional
        The column of authors, by which the intervals are clustered. By default, a column with a name such as "author"
        or "user_id". False treats posts as independent.
    text : str, optional
        The column of posts. By default, the one named "text".
    lang : str, optional
        The language code of every post. Without it or `nlp`, each post is scored in its detected language.
    period : str, optional
        "hour", "day", "week", "month", "quarter", "year" or "decade". By default, chosen from the dates.
    date_format : str, optional
        "day-first", "month-first" or a `strptime` pattern, where the dates are ambiguous.
    require : list of str
        Groups that must occur. This is checked before any post is scored.
    random_state : int
        The bootstrap's seed.
    workers : int or None
        The number of processes, or None for one on each available core.

    Returns
    -------
    Comparison

    References
    ----------
    Angelopoulos, Duchi and Zrnic (2023). PPI++: Efficient prediction-powered inference.
    """
    check_number("`random_state=`", random_state, integer=True, allow_zero=True)
    job = make_job(corpus, text, workers, lang)
    model = resolve_scoring_model(nlp, job)
    requested = Design(job.corpus.text, by, time, gold=gold, period=period, date_format=date_format)
    design = resolve_design(job, requested, author, [control] if isinstance(control, str) else control or [])
    aggregator = BlockAggregator(model, design)
    if require:
        _require_groups(require, aggregator, job)
    shard_sums = job.reduce_shards(aggregator.sum_block, partial(merge_blocks, design), "Scoring", design.columns)
    comparison = Comparison(design, model, Totals(design, shard_sums), random_state)
    _check_groups(comparison)
    for message in _list_warnings(comparison):
        warnings.warn(message, MoodlexWarning, stacklevel=2)
    return comparison


def _require_groups(required: Sequence[str], aggregator: BlockAggregator, job: Job) -> None:
    """Read until every required group has occurred."""
    names: dict[str, str] = {}
    for batch in job.iter_blocks("Finding the groups", aggregator.design.columns):
        role, factor = next(iter(aggregator.read_factors(batch)[0].items()))
        names = factor.names | names
        aggregator.design.check_level_count(role, len(names))
        if not (required := [name for name in required if fold_name(str(name)) not in names]):
            return
    raise make_unknown_group_error(required[0], names.values())


def _check_groups(comparison: Comparison) -> None:
    design, group_count = comparison.design, len(comparison.names)
    if not group_count:
        values = [
            f"a {noun} in the column {name!r}" for noun, name in [("group", design.by), ("date", design.time)] if name
        ]
        raise MoodlexError(f"No post has {' and '.join(values)}; name another column.")
    if group_count == 1 and design.has_effects:
        fix = "`by=` a column that varies" if design.by else "a shorter `period=`, or posts from a longer time"
        raise MoodlexError(f"Every post is in {comparison.names[0]!r}, so there is nothing to compare; pass {fix}.")
    post_count = comparison.sizes["posts"].sum()
    if design.by and group_count > _MAX_SINGLETON_GROUPS and post_count < 1.1 * group_count:
        raise MoodlexError(
            f"The column {design.by!r} has {group_count:,} values in {post_count:,} posts, like an id; "
            "pass `by=` a column of groups."
        )
    if design.gold:
        _ = comparison.prevalence  # raises if there are too few labels


def _list_warnings(comparison: Comparison) -> list[str]:
    design = comparison.design
    missing_values = [
        (comparison.n_ungrouped, f"no group in the column {design.by!r}, and are in no mean"),
        (comparison.n_undated, f"no date in the column {design.time!r}, and are in no mean"),
        (comparison.n_anonymous, "no author, so each is treated as a cluster of one"),
        (comparison.n_uncontrolled, "no value for a control, and are not in the effects"),
    ]
    messages = [f"{count:,} post(s) have {problem}." for count, problem in missing_values if count]
    messages += comparison.language_warnings
    if comparison.sampling_biases:
        messages.append(
            f"The posts labelled in the column {design.gold!r} are not a random sample: they differ from the others in "
            f"{' and '.join(comparison.sampling_biases)}. The prevalence may be biased; label a random sample."
        )
    if design.controls or design.is_crossed:
        estimate_counts = comparison.effects.query("kind != 'group_slope'").groupby("term")["estimate"].count()
        if terms := list(estimate_counts.index[estimate_counts == 0]):
            messages.append(
                f"The effects {format_names(terms, 3)} are empty: their posts have no scores, or the other columns "
                "determine the group or the time."
            )
    return messages
