"""Accuracy and cost of language detection. Its thresholds were chosen on the "dev" rows."""

import time
import timeit
import zlib

import numpy as np
import pandas as pd
from common import Table, main
from corpora import Data

from spacy_moodlex.data import list_languages
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.detection import find_main_language, load_detector

MIN_WORDS = 8  # in Chinese, Japanese and Thai, two characters count as a word


def load_xed_lines(data: Data, split: str) -> pd.DataFrame:
    """Return half of XED's distinct lines of MIN_WORDS or more, with their languages."""
    paths = sorted((data.directory / "xed").glob("*.csv.gz"))
    lines = pd.concat(pd.read_csv(path, usecols=["text", "language"], na_filter=False) for path in paths)
    lines["language"] = lines["language"].str.removeprefix("ze_").str[:2]
    lines = lines.drop_duplicates()
    lines = lines[[zlib.crc32(text.encode()) % 2 == (split == "test") for text in lines["text"]]]
    is_unspaced = lines["language"].isin(["zh", "ja", "th"])
    return lines[np.where(is_unspaced, lines["text"].str.len() // 2, lines["text"].str.split().str.len()) >= MIN_WORDS]


def detect_codes(texts: list[str]) -> np.ndarray:
    """Return each text's language, as `annotate` detects it in a file of these texts."""
    detector, batch = load_detector(), TextBatch.from_texts(texts)
    return np.array(detector.languages)[detector.detect_languages(batch, find_main_language([batch]))]


def measure_accuracy(data: Data, split: str) -> Table:
    """Language detection, in per cent of rows."""
    lines = load_xed_lines(data, split)
    codes, is_supported = detect_codes(lines["text"].tolist()), lines["language"].isin(list_languages()).to_numpy()
    is_correct = (lines["language"] == codes)[is_supported]
    by_language = is_correct.groupby(lines["language"][is_supported].to_numpy()).mean()
    rates = {
        "XED, supported languages: correct": is_correct,
        f"The same, in the worst language ({by_language.idxmin()})": is_correct[
            lines["language"][is_supported].to_numpy() == by_language.idxmin()
        ],
        "XED, unsupported languages: left unscored": ~np.isin(codes[~is_supported], list_languages()),
        "GoEmotions: taken for another language": detect_codes(data.load_goemotions(split)[0]) != "en",
    }
    return {name: {"per cent": 100 * float(np.mean(flags)), "rows": len(flags)} for name, flags in rates.items()}


def measure_cost(data: Data, split: str) -> Table:
    """The CPU time of language detection."""
    batch, start = TextBatch.from_texts(data.load_goemotions("train")[0]), time.process_time()
    detector = load_detector.__wrapped__()
    load_seconds = time.process_time() - start
    seconds = min(timeit.repeat(lambda: detector.detect_languages(batch, "en"), timer=time.process_time, number=1))
    return {"GoEmotions": {"µs a comment": 1e6 * seconds / len(batch), "ms to load the table": 1e3 * load_seconds}}


if __name__ == "__main__":
    main(measure_accuracy, measure_cost, splits=True)
