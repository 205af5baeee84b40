"""Fit an emotion lexicon to a corpus that workers read."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.privacy import encode_authors
from spacy_moodlex.ealda.inference import THETA, TOP
from spacy_moodlex.ealda.settings import RunOptions
from spacy_moodlex.io.tags import Tags, read_tags
from spacy_moodlex.pipeline.lexicon_trainer import BlockEncoder, LexiconTrainer, SeedSource
from spacy_moodlex.text.batch import TextBatch
lazy from spacy_moodlex.pipeline.ealda import EaldaAnnotator

_MAX_EXAMPLE_LENGTH = 400


def fit_emotions(
    job: Job,
    pipe: EaldaAnnotator,
    label: str | None,
    seeds: SeedSource | None,
    *,
    author: str | None = None,
    general_prior: bool = True,
    random_state: int = 0,
    **settings: Any,
) -> None:
    """Fit `pipe` as `EaldaAnnotator.fit` does. The workers encode the posts, and this process samples them."""
    trainer = LexiconTrainer(pipe, seeds, general_prior, settings)
    trainer.check_supervision(has_labels=bool(label))
    text, tag_blocks = job.corpus.text, []
    encode_batch = partial(_encode_batch, trainer.make_block_encoder(), text, label, author)

    def iter_parts() -> Iterator[EncodedCorpus]:
        for posts, tags in job.map(encode_batch, "Reading", [text, *filter(None, [label, author])]):
            tag_blocks.append(tags)
            yield posts

    posts = EncodedCorpus.concatenate_parts(iter_parts())
    labels = (tags for block in tag_blocks if block for tags in block.to_lists()) if label else None
    with job.make_progress_bar("Sampling", " sweeps") as bar:

        def report_progress(n_completed: int, n_total: int) -> None:
            bar.total = n_total
            bar.update(n_completed - bar.n)

        pipe.lexicon = trainer.fit_posts(posts, labels, RunOptions(random_state, job.workers.count, report_progress))


def _encode_batch(
    encode_block: BlockEncoder, text: str, label: str | None, author: str | None, batch: pa.RecordBatch
) -> tuple[EncodedCorpus, Tags | None]:
    posts = encode_block(TextBatch.from_arrow(batch[text]))
    if author:
        posts = replace(posts, authors=encode_authors(batch[author].to_pylist()))
    return posts, read_tags(batch[label]) if label else None


def select_example_posts(job: Job, pipe: EaldaAnnotator, max_count: int = 5) -> dict[str, list[str]]:
    """Return the short posts with the highest score for each emotion, from the corpus's first block."""
    batches = job.corpus.iter_batches([job.corpus.text], quotable_only=True)
    texts: Any = next((batch[0].to_pylist() for batch in batches if len(batch)), [])
    texts = np.array([text for text in dict.fromkeys(texts) if text and len(text) <= _MAX_EXAMPLE_LENGTH], object)
    summaries = pipe.text_scorer.score_scan(pipe.encoder.scan_texts(texts)).summaries
    examples = {}
    for k, emotion in enumerate(pipe.lexicon.emotions):
        indices = np.flatnonzero(summaries[:, TOP] == k)
        order = np.argsort(-summaries[indices, THETA + k], kind="stable")
        examples[emotion] = texts[indices[order[:max_count]]].tolist()
    return examples
