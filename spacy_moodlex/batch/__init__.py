"""Work on whole corpora, block by block, on local workers or a Dask cluster."""

lazy from spacy_moodlex.batch.blocks import Job
lazy from spacy_moodlex.batch.inputs import make_job, resolve_scoring_model
lazy from spacy_moodlex.batch.workers import Workers

__all__ = ["Job", "Workers", "make_job", "resolve_scoring_model"]
