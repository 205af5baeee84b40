import errno
import subprocess
import sys

from numba.core.caching import IndexDataCacheFile

from spacy_moodlex.core.jit import kernel


def test_a_full_disk_leaves_no_cache_entry_and_raises_nothing(tmp_path, monkeypatch):
    def raise_disk_full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    def add_one(number):
        return number + 1

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(IndexDataCacheFile, "_save_data", raise_disk_full)
    assert kernel(add_one)(1) == 2
    assert not list(tmp_path.rglob("*.nbi"))
    monkeypatch.undo()
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    assert kernel(add_one)(1) == 2
    assert list(tmp_path.rglob("*.nbi"))


def test_scoring_a_doc_from_cached_kernels_does_not_import_the_compiler():
    script = (
        "import spacy, sys; nlp = spacy.blank('en'); nlp.add_pipe('moodlex_anew'); nlp.add_pipe('moodlex_ealda');"
        "print(nlp('I am so happy!\\nThank you.')._.emotion, 'numba.np.linalg' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)  # fills the disk cache
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["joy", "False"]
