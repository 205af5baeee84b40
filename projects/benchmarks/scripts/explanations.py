"""Whether the contributions of `explain_scores` sum to the scores."""

import json

import numpy as np
import pandas as pd
from common import Table, build_pipeline, main
from corpora import Data
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_moodlex import explain_scores

FIT_COUNT, TEXT_COUNT = 1500, 200
OVERRIDES = {"flight": None, "love": {"surprise": 0.8}, "on hold": {"anger": 0.6}}


def compute_error(part: Doc | Span) -> float:
    """Return the largest difference between an attribute and its baseline plus contributions."""
    explanation = json.loads(json.dumps(explain_scores(part), allow_nan=False))
    errors = [0.0]
    for name, baseline in explanation["baseline"].items():
        attribute = part._.emotions[name] if name in part._.emotions else part._.get(name)
        assert np.isnan(attribute) == (explanation["scores"][name] is None)
        errors.append(abs(baseline + sum(term["contributions"][name] for term in explanation["terms"]) - attribute))
    return float(np.nanmax(errors))


def make_pipelines(data: Data, texts: list[str], labels: list) -> dict[str, Language]:
    names = ["Bundled", "Fitted", "Fitted to labels, with Warriner's norms loaded", "Overridden"]
    pipelines = [build_pipeline("moodlex_anew", "moodlex_ealda") for _ in names]
    pipelines[1].get_pipe("moodlex_ealda").fit(texts, n_chains=1, n_sweeps=30)
    pipelines[2].get_pipe("moodlex_ealda").fit(texts, labels, n_chains=1, n_sweeps=30)
    pipelines[2].get_pipe("moodlex_anew").load_norms(data.directory / "warriner/BRM-emot-submit.csv")
    pipelines[3].get_pipe("moodlex_ealda").override_entries(OVERRIDES)
    return dict(zip(names, pipelines, strict=True))


def measure_additivity(data: Data) -> Table:
    """The largest error of any score's decomposition, over 200 texts and a random Span of each."""
    tweets = pd.read_csv(data.directory / "airline/tweets.csv.gz")
    corpora = {
        "GoEmotions": data.load_goemotions("test"),
        "Empathetic": data.load_empathetic("test"),
        "Airline tweets": (list(tweets["text"]), list(tweets["sentiment"])),
    }
    rng, table = np.random.default_rng(0), {}
    for corpus, (texts, labels) in corpora.items():
        for name, nlp in make_pipelines(data, texts[:FIT_COUNT], labels[:FIT_COUNT]).items():
            docs = list(nlp.pipe(texts[:TEXT_COUNT]))
            spans = [doc[slice(*sorted(rng.integers(len(doc) + 1, size=2).tolist()))] for doc in docs]
            for kind, parts in ("Docs", docs), ("Spans", spans):
                table.setdefault(name, {})[f"{corpus}, {kind}"] = f"{max(map(compute_error, parts)):.0e}"
    return table


if __name__ == "__main__":
    main(measure_additivity)
