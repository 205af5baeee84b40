"""`spacy evaluate --per-component`, with each pipe's scores from the DocBin that holds its gold values."""

import spacy
import srsly
from spacy.cli.evaluate import handle_scores_per_type
from spacy.training import Corpus
from wasabi import msg

GOLD = {"emotions": ["moodlex_anew", "moodlex_ealda"], "moods": ["moodlex_moods"]}

if __name__ == "__main__":
    nlp, scores = spacy.load("training/pipeline"), {}
    for kind, names in GOLD.items():
        examples = [example for example in Corpus(f"corpus/{kind}/dev.spacy")(nlp) if example.reference.cats]
        by_pipe = nlp.evaluate(examples, per_component=True) if examples else {}
        scores |= {key: value for name in names for key, value in by_pipe.get(name, {}).items() if value is not None}
    handle_scores_per_type(scores, {})
    scores = {key: value for key, value in scores.items() if not key.startswith("cats_")}
    srsly.write_json("metrics/scores.json", scores)
    if scores:
        msg.table({key: f"{value:.3f}" for key, value in scores.items() if isinstance(value, float)}, title="Summary")
    else:
        print("No held-out post has tags or ratings that the pipeline can be scored on.")
