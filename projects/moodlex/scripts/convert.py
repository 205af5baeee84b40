"""Split a corpus, and write each part as two DocBins: with emotions in `cats`, and with mood tags.

They stay apart because a name can be both: in GoEmotions, the emotion "anger" covers the tags "anger" and "annoyance".
"""

import glob
import hashlib
import json
import os
import shlex
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from arguments import get_arguments, run_command
from spacy.tokens import DocBin

from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.batch.languages import select_language_rows
from spacy_moodlex.cli import common
from spacy_moodlex.core import limits
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io.atomic import write_directory_atomically
from spacy_moodlex.io.authors import find_author_column
from spacy_moodlex.io.corpus import Corpus
from spacy_moodlex.io.names import MISSING, fold_name, make_column_key, parse_number
from spacy_moodlex.io.seeds import read_seeds
from spacy_moodlex.io.tags import read_tags
from spacy_moodlex.pipeline.blank import make_blank_pipeline

AUTO = "auto"
NEUTRAL = "neutral"  # the tag of a post that has no emotion
LABEL_NAMES = ("mood", "moods", "currentmood", "emotion", "emotions", "label", "labels", "cats")
HELD_OUT_NAMES = ("dev", "test", "val", "valid", "validation")


class Post(NamedTuple):
    text: str
    tags: list[str]
    ratings: dict[str, float]
    held_out: bool
    metadata: dict[str, str]  # the author and the security level, which the privacy rules of `train` need


@common.wrap_corpus_command
def convert(
    job: Job,
    label: str = AUTO,
    valence: str = AUTO,
    arousal: str = AUTO,
    dominance: str = AUTO,
    author: str = AUTO,
    split: str = "",
    held_out: float = 0.2,
    emotions: str = "",
    seeds: str = "",
    norms: str = "",
    tree: str = "",
    cues: str = "",
) -> None:
    if not 0 <= held_out < 1:
        raise MoodlexError(
            f"Cannot hold out {held_out:g} of the posts; give --vars.held_out a share from 0 to under 1."
        )
    paths = {"emotions": emotions, "seeds": seeds, "norms": norms, "tree": tree, "cues": cues}
    tables = {role: resolve_path(path) for role, path in paths.items() if path}
    requested = {
        "label": label,
        "split": split,
        "valence": valence,
        "arousal": arousal,
        "dominance": dominance,
        "author": author,
    }
    columns = {role: column for role, name in requested.items() if (column := find_column(job.corpus, role, name))}
    if job.corpus.security_column:
        columns["security"] = job.corpus.security_column
    job, lang, _ = selection = select_language_rows(job)
    posts = list(read_posts(job.corpus, columns, held_out))
    if all(post.held_out for post in posts):
        raise MoodlexError(f"{job.corpus.name} leaves no post to train on. Give more posts, or hold out fewer.")
    tags = Counter(tag for post in posts for tag in post.tags)
    groups = group_tags_by_emotion(tags, tables.get("emotions"), tables.get("seeds"))

    tokenizer = make_blank_pipeline(lang).tokenizer
    bins = {
        (kind, part): DocBin(["ORTH"], store_user_data=True)
        for kind in ("emotions", "moods")
        for part in ("train", "dev")
    }
    for post in posts:
        doc, part = tokenizer(post.text), "dev" if post.held_out else "train"
        doc.user_data |= post.metadata
        doc.cats = dict.fromkeys(post.tags, 1.0)
        bins["moods", part].add(doc)
        # A fit would take the ratings for tags.
        doc.cats = get_gold_emotions(post.tags, groups) | (post.ratings if post.held_out else {})
        bins["emotions", part].add(doc)
    trained = {tag for post in posts if not post.held_out for tag in post.tags}
    tagged = {"moods": bool(trained), "emotions": any(tag_set & trained for tag_set in groups.values())}
    with write_directory_atomically(
        "corpus", command="convert", inputs=[*job.corpus.inputs, *tables.values()]
    ) as directory:
        for (kind, part), docs in bins.items():
            (directory / kind).mkdir(exist_ok=True)
            docs.to_disk(directory / kind / f"{part}.spacy")
        checksums = [hashlib.sha256(path.read_bytes()).hexdigest() for path in map(Path, tables.values())]
        (directory / "inputs.json").write_text(json.dumps({"tagged": tagged, "tables": tables, "checksums": checksums}))

    for line in common.describe_language_selection(selection):
        print(line)
    print(f"Wrote {len(bins['moods', 'train']):,} posts to train on, and held out {len(bins['moods', 'dev']):,}.")
    for role, column in columns.items():
        print(f"  {role}: the column {column!r}")
    if unmapped := [tag for tag, _ in tags.most_common() if not get_gold_emotions([tag], groups)]:
        print(
            f"These tags stand for no emotion, and count as moods only (see --vars.emotions): {format_names(unmapped)}."
        )


def resolve_path(path: str) -> str:
    """spaCy runs this in the project's directory, but a relative path may as well start from the shell's."""
    base_directories = dict.fromkeys([Path.cwd(), Path(os.environ.get("PWD", "")).resolve()])
    candidates = dict.fromkeys(str(base / Path(path).expanduser()) for base in base_directories)
    matches = [
        candidate for candidate in candidates if os.path.exists(candidate) or glob.glob(candidate, recursive=True)
    ]
    if not matches:
        sys.exit(f"Error: There is no {' and no '.join(candidates)}. Check the path.")
    if len(matches) > 1:
        sys.exit(f"Error: {path} could be {' or '.join(matches)}. Give the whole path.")
    return matches[0]


def find_column(corpus: Corpus, role: str, name: str) -> str | None:
    if name != AUTO:
        try:
            return corpus.resolve_column(name, role) if name else None
        except MoodlexError as error:
            raise MoodlexError(str(error).replace(f"`{role}=`", f"--vars.{role}")) from None
    if role == "author":
        return find_author_column(corpus.columns)
    default_keys = LABEL_NAMES if role == "label" else (role,)
    return next((column for name in default_keys for column in corpus.columns if make_column_key(column) == name), None)


def read_posts(corpus: Corpus, columns: dict[str, str], held_out: float) -> Iterator[Post]:
    for batch in corpus.iter_batches([corpus.text, *columns.values()]):
        tags = read_tags(batch[columns["label"]]).to_lists() if "label" in columns else [[]] * len(batch)
        for row, post_tags in zip(batch.to_pylist(), tags, strict=True):
            text = row[corpus.text] or ""
            cells = {role: str(row[column]) for role, column in columns.items() if row[column] is not None}
            cells.pop("label", None)
            metadata = {role: cells.pop(role) for role in ("author", "security") if role in cells}
            part = fold_name(cells.pop("split", ""))
            # By a hash, so that the copies of a post fall on one side.
            is_held_out = part in HELD_OUT_NAMES if "split" in columns else zlib.crc32(text.encode()) < held_out * 2**32
            ratings = {role: parse_rating(cell, role) for role, cell in cells.items() if fold_name(cell) not in MISSING}
            yield Post(text, post_tags, ratings, is_held_out, metadata)


def parse_rating(cell: str, role: str) -> float:
    value = parse_number(cell)
    if value is None:
        raise MoodlexError(f'The {role} {cell[:40]!r} is not a number. Give --vars.{role} a column of ratings, or "".')
    return value


def group_tags_by_emotion(tags: Counter[str], mapping_path: str | None, seeds_path: str | None) -> dict[str, set[str]]:
    """The emotions are the seeds', or else the mapping's; where no tag belongs to one, each tag is an emotion."""
    mapping = read_seeds(mapping_path) if mapping_path else {}
    names = read_seeds(seeds_path) if seeds_path else mapping
    groups = {
        name: tag_set for name in names if (tag_set := tags.keys() & {name, *map(fold_name, mapping.get(name, ()))})
    }
    if groups or seeds_path:
        return groups
    return {tag: {tag} for tag, _ in tags.most_common(limits.MAX_EMOTIONS) if tag != NEUTRAL}


def get_gold_emotions(tags: list[str], groups: dict[str, set[str]]) -> dict[str, float]:
    """Empty where the tags say nothing of the emotions, so that such a post is not evaluated."""
    cats = {emotion: float(not tag_set.isdisjoint(tags)) for emotion, tag_set in groups.items()}
    return cats if any(cats.values()) or NEUTRAL in tags else {}


if __name__ == "__main__":
    # The layout comes without dashes, because spaCy would take a variable that starts with them for an option.
    corpus, layout, *options = get_arguments()
    run_command(convert, [resolve_path(corpus), *(f"--{option}" for option in shlex.split(layout)), *options])
