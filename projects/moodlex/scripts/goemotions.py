"""Write GoEmotions as one file, with its labels by name. Its train and dev splits are both for training."""

from pathlib import Path

import srsly
from arguments import get_arguments

from spacy_moodlex.io.corpus import open_corpus

if __name__ == "__main__":
    directory, output = map(Path, get_arguments())
    names = (directory / "emotions.txt").read_text("utf-8").split()
    posts = (
        {"text": row["text"], "label": [names[int(number)] for number in row["labels"].split(",")], "split": split}
        for file, split in [("train.tsv", "train"), ("dev.tsv", "train"), ("test.tsv", "test")]
        for batch in open_corpus(directory / file, header="text,labels,id", quoted=False).iter_batches()
        for row in batch.to_pylist()
    )
    srsly.write_jsonl(output, posts)
