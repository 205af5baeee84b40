import pytest

from spacy_moodlex.io import arrays, open_corpus


@pytest.fixture
def save(tmp_path):
    """Write text or bytes, exactly as given, and return the path."""

    def save_file(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save_file


@pytest.fixture(scope="session")
def read_rows():
    """Read a corpus as a list of rows."""

    def read_corpus_rows(path, **options):
        batches = open_corpus(path, **options).iter_batches()
        return [list(row) for batch in batches for row in zip(*map(arrays.to_python, batch.columns), strict=True)]

    return read_corpus_rows
