import errno
import os
import subprocess
import sys

import pytest

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io import open_corpus, write_directory_atomically, write_file_atomically

FAILURES = [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), MoodlexError)]


def write_directory(path, name="a", command="train", **options):
    with write_directory_atomically(path, command=command, **options) as temporary:
        (temporary / name).write_text("old")


def write_file(path, content="old", command="annotate", **options):
    with write_file_atomically(path, command=command, **options) as temporary:
        temporary.write_text(content)


def run_killed_script(script, directory):
    script = f"import os, pathlib\nfrom spacy_moodlex.io.atomic import *\n{script}"
    assert subprocess.run([sys.executable, "-c", script], cwd=directory).returncode == 9


@pytest.mark.parametrize(("failure", "expected"), FAILURES)
def test_a_failure_leaves_the_previous_output(tmp_path, save, failure, expected):
    with pytest.raises(expected), write_file_atomically(save("file", "old")) as temporary:
        temporary.write_text("new")
        raise failure
    write_directory(tmp_path / "out")
    with pytest.raises(expected), write_directory_atomically(tmp_path / "out", command="train") as temporary:
        (temporary / "a").write_text("new")
        raise failure
    assert (tmp_path / "file").read_text() == (tmp_path / "out/a").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["file", "out"]


def test_a_kill_between_the_renames_is_undone(tmp_path):
    write_directory(tmp_path / "out")
    script = """
pathlib.Path.rename = lambda *paths: (os.rename(*paths), os._exit(9))
with write_directory_atomically("out", command="train"):
    pass
"""
    run_killed_script(script, tmp_path)
    with write_directory_atomically(tmp_path / "out", command="train"):
        assert (tmp_path / "out/a").read_text() == "old"


def test_a_later_run_removes_the_temporary_files_of_a_killed_run_only(tmp_path, save):
    script = """
with write_directory_atomically("out", command="train") as directory, write_file_atomically("a.csv"):
    (directory / "a").touch()
    os._exit(9)
"""
    run_killed_script(script, tmp_path)
    assert list(tmp_path.glob(".partial-*-out")) and list(tmp_path.glob(".partial-*-a.csv"))
    save(".partial-notes", "mine")
    with write_file_atomically(tmp_path / "running") as temporary:
        temporary.write_text("new")
        write_directory(tmp_path / "out")
    assert sorted(os.listdir(tmp_path)) == [".partial-notes", "out", "running"]
    assert (tmp_path / "running").read_text() == "new"


def test_permissions_are_the_default_or_the_previous_ones(tmp_path, save):
    with write_file_atomically(tmp_path / "new"):
        write_directory(tmp_path / "out")
    reference = save("reference/file", "")
    assert (tmp_path / "new").stat().st_mode == reference.stat().st_mode
    assert (tmp_path / "out").stat().st_mode == reference.parent.stat().st_mode
    reference.chmod(0o600)
    with write_file_atomically(reference):
        pass
    assert reference.stat().st_mode & 0o777 == 0o600


def test_inputs_are_never_overwritten(tmp_path):
    write_directory(tmp_path / "out")
    source = tmp_path / "out/a"
    (tmp_path / "link").symlink_to(source)
    for target, input_path in ((source, source), (tmp_path / "link", source), (source, source.parent)):
        with pytest.raises(MoodlexError, match="input"):
            write_file(target, command=None, inputs=[None, input_path])
    with pytest.raises(MoodlexError, match="input"):
        write_directory(tmp_path / "out", inputs=[source])


@pytest.mark.parametrize(
    ("corpus", "write", "rejected", "accepted"),
    [
        ("shards", write_file, "shards/scored.csv", "scored.csv"),
        ("shards", write_directory, "shards/new/report", "shards-report"),
        ("shards/*.csv", write_file, "shards/scored.csv", "shards/scored.parquet"),
        ("shards/part-*", write_file, "shards/part-all.csv", "shards/scored.csv"),
        ("shards/**/*.csv", write_directory, "shards/report", "report"),
    ],
)
def test_an_output_inside_the_corpus_is_rejected(tmp_path, save, corpus, write, rejected, accepted):
    save("shards/part-1.csv", "text\na\n")
    inputs = open_corpus(tmp_path / corpus).inputs
    with pytest.raises(MoodlexError, match="inside the input"):
        write(tmp_path / rejected, inputs=inputs)
    assert os.listdir(tmp_path / "shards") == ["part-1.csv"]
    write(tmp_path / accepted, inputs=inputs)


def test_a_command_replaces_only_its_unedited_directory(tmp_path, save):
    output = tmp_path / "out"
    write_directory(output)
    write_directory(output, "b")
    assert not (output / "a").exists()
    with pytest.raises(MoodlexError, match="output of `train`"):
        write_directory(output, command="compare")
    with pytest.raises(MoodlexError, match=r"edited.*'notes'"), write_directory_atomically(output, command="train"):
        save("out/notes", "mine")
    (output / "notes").unlink()
    save("out/b", "new")
    with pytest.raises(MoodlexError, match=r"edited.*'b'"):
        write_directory(output)
    with pytest.raises(MoodlexError, match="no record"):
        write_directory(save("user/a", "new").parent)
    assert (output / "b").read_text() == (tmp_path / "user/a").read_text() == "new"


def test_a_command_replaces_only_its_unedited_file(save):
    output = save("scored.csv", "")
    write_file(output)
    write_file(output, "new")
    with pytest.raises(MoodlexError, match="output of `annotate`"):
        write_file(output, command="export")
    output.write_text("now")
    with pytest.raises(MoodlexError, match="edited"):
        write_file(output)
    with pytest.raises(MoodlexError, match="no record"):
        write_file(user_file := save("posts.csv", "now"))
    assert output.read_text() == user_file.read_text() == "now"
