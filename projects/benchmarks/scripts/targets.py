"""The accuracy of target scores, the subjects that are discovered, and the speed of `targets`."""

import resource
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import Table, build_pipeline, main, run_command
from corpora import Data
from sklearn.metrics import roc_auc_score

from spacy_moodlex import score_targets

MIN_LIFT, MIN_POSTS = 2, 20  # a subject covers a reason that is so much more common, in so many posts that mention it
NAMES = "United, @united\nSouthwest, @SouthwestAir\nflight, flights\nbag, bags, luggage\ncustomer service\n"


def read_tweets(data: Data) -> pd.DataFrame:
    return pd.read_csv(data.directory / "airline/tweets.csv.gz")


def measure_polarity(data: Data, split: str) -> Table:
    """Positive against negative targets: AUC, and the order of such pairs in one text. "dev" is the tuning half."""
    targets = pd.read_csv(data.directory / "targets/targets.csv.gz").query("polarity != 0")
    targets = targets[targets["text"].map(lambda text: zlib.crc32(text.encode()) % 2 == (split == "test"))]
    nlp, table = build_pipeline("moodlex_anew", "moodlex_ealda"), {}
    for domain, rows in targets.groupby("domain"):
        ranges = zip(nlp.pipe(rows["text"]), rows["start"], rows["end"], strict=True)
        spans = [doc.char_span(start, end, alignment_mode="expand") for doc, start, end in ranges]
        target, whole = np.nan_to_num([(span._.target_valence, span.doc._.valence) for span in spans], nan=5).T
        rows = rows.assign(score=target)
        pairs = rows.query("polarity > 0").merge(rows.query("polarity < 0"), on="text")
        table[domain] = {
            "AUC, `target_valence`": 100 * roc_auc_score(rows["polarity"] > 0, target),
            "AUC, whole text": 100 * roc_auc_score(rows["polarity"] > 0, whole),
            "Pairs": len(pairs),
            "Pairs in order": np.sign(pairs["score_x"] - pairs["score_y"]).mean() / 2 + 0.5,
        }
    return table


def measure_subjects(data: Data, split: str) -> Table:
    """For each labelled reason of an airline complaint, the discovered subject that makes it most likely."""
    tweets = read_tweets(data)
    complaints = tweets.dropna(subset="reason")
    indicators = pd.get_dummies(complaints["reason"]).drop(columns="Can't Tell")
    aliases = score_targets(tweets[["text"]]).aliases.groupby("target")["alias"]
    masks = {
        name: complaints["text"].str.contains(rf"\b(?:{'|'.join(group)})\b", case=False) for name, group in aliases
    }
    counts = pd.DataFrame({name: indicators[mask].sum() for name, mask in masks.items()})
    shares = counts / [mask.sum() for mask in masks.values()]
    table = {}
    for reason, base_rate in indicators.mean().items():
        subject = (shares.loc[reason] * (counts.loc[reason] >= MIN_POSTS)).idxmax()
        table[reason] = {
            "Subject": subject,
            "% of all complaints": 100 * base_rate,
            "% of those with the subject": 100 * shares.loc[reason, subject],
            "Covered": "yes"
            if shares.loc[reason, subject] >= MIN_LIFT * base_rate and counts.loc[reason, subject] >= MIN_POSTS
            else "no",
        }
    return table


def measure_speed(data: Data, split: str) -> Table:
    """CPU seconds on one worker, for posts that join the halves of two airline tweets."""
    words, rng, table = read_tweets(data)["text"].str.split(), np.random.default_rng(0), {}
    heads, tails = (words.map(lambda items, part=part: " ".join(np.array_split(items, 2)[part])) for part in (0, 1))
    for size in 50_000, 500_000:
        with TemporaryDirectory() as directory:
            corpus, names = Path(directory, "posts.csv"), Path(directory, "names.txt")
            texts = rng.choice(heads, size) + " " + rng.choice(tails, size)
            pd.DataFrame({"text": texts}).to_csv(corpus, index=False)
            names.write_text(NAMES)
            commands = {
                "`annotate`": ["annotate", corpus, f"{directory}/scored.csv"],
                "`targets --targets`": ["targets", corpus, f"{directory}/named", "--targets", names],
                "`train`": ["train", corpus, f"{directory}/model"],
                "`targets`": ["targets", corpus, f"{directory}/subjects"],
            }
            for name, arguments in commands.items():
                start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                run_command(*arguments, "--workers", 1)
                seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
                table.setdefault(name, {})[f"{size:,} posts"] = seconds
    return table


if __name__ == "__main__":
    main(measure_polarity, measure_subjects, measure_speed, splits=True)
