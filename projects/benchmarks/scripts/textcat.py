"""What the feature layer does for the small textcat of configs/textcat.cfg, trained on few examples."""

import random
from pathlib import Path

import numpy as np
from common import Table, build_pipeline, compute_distributions, compute_macro_auc, main
from corpora import EKMAN, EKMAN_OF_MOOD, Data, make_indicators
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, load_config, load_model_from_config, minibatch

CONFIG = Path(__file__).parents[3] / "configs/textcat.cfg"
PIPE = "textcat_multilabel"
N_EXAMPLES, N_DEV, N_SEEDS, N_EPOCHS, BATCH = 1000, 500, 3, 10, 16

Tagged = list[tuple[str, list[str]]]


def load_goemotions(data: Data, split: str) -> Tagged:
    return list(zip(*data.load_goemotions(split), strict=True))


def load_empathetic(data: Data, split: str) -> Tagged:
    pairs = zip(*data.load_empathetic("fit" if split == "train" else split), strict=True)
    return [(text, [EKMAN_OF_MOOD[mood]]) for text, mood in pairs if mood in EKMAN_OF_MOOD]


CORPORA = {
    "GoEmotions (the bundled lexicon was trained on its train split)": load_goemotions,
    "Empathetic (which the lexicon never saw)": load_empathetic,
}


def build_classifier(features: bool) -> Language:
    config = load_config(CONFIG)
    if not features:
        tok2vec = config["components"][PIPE]["model"]["tok2vec"]
        tok2vec["embed"] = tok2vec["embed"]["embed"]
        config["nlp"]["pipeline"] = [PIPE]
    return load_model_from_config(config, auto_fill=True)


def train_and_evaluate(features: bool, seed: int, train: Tagged, dev: Tagged, test: Tagged) -> float:
    """Return the test AUC after the epoch with the best dev AUC. `seed` selects the examples too."""
    fix_random_seed(seed)
    nlp, shuffler = build_classifier(features), random.Random(seed)
    textcat, train = nlp.get_pipe(PIPE), shuffler.sample(train, N_EXAMPLES)
    train_docs, dev_docs, test_docs = (
        list(nlp.pipe((text for text, _ in part), disable=[PIPE])) for part in (train, dev, test)
    )
    examples = [
        Example.from_dict(doc, {"cats": {name: float(name in tags) for name in EKMAN}})
        for doc, (_, tags) in zip(train_docs, train, strict=True)
    ]
    optimizer = nlp.initialize(lambda: examples)

    def score_docs(docs: list[Doc], part: Tagged) -> float:
        return compute_macro_auc(
            make_indicators([tags for _, tags in part], list(textcat.labels)), textcat.predict(docs)
        )

    epochs = []
    for _ in range(N_EPOCHS):
        shuffler.shuffle(examples)
        for batch in minibatch(examples, BATCH):
            textcat.update(batch, drop=nlp.config["training"]["dropout"], sgd=optimizer)
        epochs.append((score_docs(dev_docs, dev), textcat.model.to_bytes()))
    textcat.model.from_bytes(max(epochs)[1])
    return score_docs(test_docs, test)


def measure_textcat(data: Data) -> Table:
    """Macro AUC over Ekman's emotions after training on 1,000 examples: the mean and the range of three seeds."""
    table: dict[str, dict[str, str]] = {}
    for corpus, read in CORPORA.items():
        train, dev, test = read(data, "train"), read(data, "dev")[:N_DEV], read(data, "test")
        for name, features in ("Textcat", False), ("Textcat with the features", True):
            scores = [train_and_evaluate(features, seed, train, dev, test) for seed in range(N_SEEDS)]
            table.setdefault(name, {})[corpus] = f"{np.mean(scores):.1f} ({min(scores):.1f}–{max(scores):.1f})"
        texts, tags = zip(*test, strict=True)
        lexicon_auc = compute_macro_auc(
            make_indicators(list(tags)), compute_distributions(build_pipeline("moodlex_ealda"), texts)
        )
        table.setdefault("The bundled lexicon alone", {})[corpus] = f"{lexicon_auc:.1f}"
    return table


if __name__ == "__main__":
    main(measure_textcat)
