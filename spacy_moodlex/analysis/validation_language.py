"""The pipeline and the rows of a validation, which is in one language."""

import itertools
import warnings

import pyarrow as pa
from spacy.language import Language

from spacy_moodlex.analysis.validation_labels import LabelledTexts
from spacy_moodlex.batch.inputs import select_scoring_model
from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.data.loader import normalize_language_code
from spacy_moodlex.pipeline.factories import make_bundled_pipeline
from spacy_moodlex.scoring.model import find_texts_in_language
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.detection import find_main_language, format_language_counts, load_detector


def select_pipeline_rows(nlp: Language | None, lang: str | None, rows: LabelledTexts) -> tuple[Language, LabelledTexts]:
    """Return `nlp` or the bundled pipeline of the texts' language, and the rows that it scores."""
    texts = TextBatch.from_texts(rows.texts)
    nlp = nlp or make_bundled_pipeline(normalize_language_code(lang) if lang else find_main_language([texts]))
    model = select_scoring_model(nlp, lang, [])
    if not model.checks_language:
        return nlp, rows
    is_kept, languages = find_texts_in_language(texts, model.encoder.language)
    if counts := load_detector().count_languages(languages[~is_kept]):
        problem = f"not in the model's language, {nlp.lang!r} ({format_language_counts(counts)})"
        if not is_kept.any():
            raise MoodlexError(f"The labelled texts are {problem}; give a model in their language.")
        warnings.warn(f"Skipped {counts.total():,} labelled text(s) that are {problem}.", MoodlexWarning, stacklevel=3)
    return nlp, LabelledTexts(
        rows.row_numbers[is_kept],
        list(itertools.compress(rows.texts, is_kept)),
        rows.labels.filter(pa.array(is_kept)),
        None if rows.authors is None else rows.authors[is_kept],
        rows.is_quotable[is_kept],
    )
