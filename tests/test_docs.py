"""Run the documentation's examples, and check its links.

A page's Python blocks run in order, in one namespace and one directory. So do its `spacy moodlex` lines, if the page is
the README or their block names the sample corpus. Other command lines name files or clusters that only the reader
has, so only their arguments are parsed.
"""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from spacy.cli import app
from typer.main import get_command
from typer.testing import CliRunner

from spacy_moodlex.cli import app as moodlex_app

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]


def find_blocks(page):
    """Return the language and the code of each Python or shell block."""
    return re.findall(r"^```(python|sh|bash)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def parse_commands(code):
    """Return the arguments that follow `spacy moodlex` on each line."""
    lines = re.findall(r"^spacy moodlex (.*)$", code.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def find_runnable_blocks(page):
    return [
        (language, code)
        for language, code in find_blocks(page)
        if language == "python" or (parse_commands(code) and (page == README or "sample/" in code))
    ]


def find_links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))


def parametrize_pages(find_items):
    """Parametrize a test over the pages for which `find_items` is not empty."""
    return pytest.mark.parametrize("page", list(filter(find_items, PAGES)), ids=lambda page: page.name)


@pytest.fixture
def working_directory(tmp_path, monkeypatch, sample_path):
    """A directory like the root of a clone, with a small `posts.csv` that stands for the reader's corpus."""
    (tmp_path / "projects").symlink_to(ROOT / "projects")
    posts = pd.read_csv(sample_path).query("mood in ['happy', 'excited', 'sad', 'angry', 'scared']")
    posts.assign(country=(posts.index % 2).map({0: "Ireland", 1: "Kenya"})).to_csv(tmp_path / "posts.csv", index=False)
    monkeypatch.chdir(tmp_path)


@parametrize_pages(find_runnable_blocks)
def test_examples_run(page, working_directory, capsys):
    namespace = {}
    for language, code in find_runnable_blocks(page):
        if language == "python":
            exec(code, namespace)
            printed_lines = capsys.readouterr().out.splitlines()
            for expected_line in re.findall(r"^ *print\(.*\)  # (.*)$", code, re.MULTILINE):
                assert expected_line in printed_lines
        else:
            for arguments in parse_commands(code):
                result = CliRunner().invoke(app, ["moodlex", *arguments])
                assert result.exit_code == 0, result.output


def test_documented_commands_have_valid_arguments():
    commands = get_command(moodlex_app).commands
    documented = [arguments for page in PAGES for _, code in find_blocks(page) for arguments in parse_commands(code)]
    assert {name for name, *_ in documented} == set(commands)
    for name, *arguments in documented:
        commands[name].make_context(name, arguments)


@parametrize_pages(find_links)
def test_links_resolve(page):
    for path, anchor in find_links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)$", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
