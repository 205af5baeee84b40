"""The main language of a corpus, and the restriction of a corpus to one language."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.data.loader import list_languages
from spacy_moodlex.io import arrays
from spacy_moodlex.io.corpus import Corpus
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.detection import find_main_language, format_language_counts, load_detector


class LanguageSelection(NamedTuple):
    """A job over the rows in `language`."""

    job: Job
    language: str
    excluded_counts: Counter[str]


@dataclass(frozen=True)
class _MonolingualCorpus(Corpus):
    """A corpus without the rows that are clearly in another language than `language`."""

    language: str = ""

    def iter_batches(self, columns: Sequence[str] | None = None, **options: Any) -> Iterator[pa.RecordBatch]:
        names, detector = list(dict.fromkeys(self.columns if columns is None else columns)), load_detector()
        for batch in super().iter_batches([*names, self.text], **options):
            languages = detector.detect_languages(TextBatch.from_arrow(batch[self.text]), self.language)
            yield batch.select(names).filter(arrays.from_numpy(languages == detector.languages.index(self.language)))


def iter_text_batches(job: Job) -> Iterator[TextBatch]:
    """Yield the corpus's texts in this process."""
    return (TextBatch.from_arrow(batch[0]) for batch in job.corpus.iter_batches([job.corpus.text]) if len(batch))


def select_language_rows(job: Job) -> LanguageSelection:
    """Restrict a job to the rows in `job.language` or, without one, in the language of most rows.

    Every row is kept if `job.language` has no bundled tables, because the detector may not know that language.
    """
    if job.language and job.language not in list_languages():
        return LanguageSelection(job, job.language, Counter())
    language = job.language or find_main_language(iter_text_batches(job))
    counts = _count_languages(job, language)
    if not job.language and counts[language] < max(counts.values()):  # the first rows were not typical
        language = max(sorted(counts), key=counts.__getitem__)
        counts = _count_languages(job, language)
    if not counts.pop(language, 0):
        raise MoodlexError(
            f"No row of {job.corpus.name} is in {language!r} (found {format_language_counts(counts)}); correct `lang=`."
        )
    if counts:
        job = replace(job, corpus=_MonolingualCorpus(**vars(job.corpus), language=language))
    return LanguageSelection(job, language, counts)


def _count_languages(job: Job, default: str) -> Counter[str]:
    return sum(job.map(partial(_count_block_languages, default), "Detecting languages", [job.corpus.text]), Counter())


def _count_block_languages(default: str, batch: pa.RecordBatch) -> Counter[str]:
    detector = load_detector()
    return detector.count_languages(detector.detect_languages(TextBatch.from_arrow(batch[0]), default))
