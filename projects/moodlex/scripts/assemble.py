"""`spacy assemble` for the pipes that the corpus gave: no moods without tags, and no norms in some languages."""

from pathlib import Path

import srsly
from arguments import run_command
from spacy.util import load_config, load_model_from_config

from spacy_moodlex.cli import common
from spacy_moodlex.io.atomic import write_directory_atomically

LEXICON, MOODS = Path("training/lexicon"), Path("training/moods/model")


@common.wrap_command
def assemble(config_path: str) -> None:
    meta = srsly.read_json(LEXICON / "meta.json")
    sources = dict.fromkeys(meta["pipeline"], LEXICON) | ({"moodlex_moods": MOODS} if MOODS.exists() else {})
    config = load_config(config_path, {"nlp.lang": meta["lang"]})
    config["nlp"]["tokenizer"] = load_config(LEXICON / "config.cfg")["nlp"]["tokenizer"]
    config["components"] |= {name: {"source": str(directory)} for name, directory in sources.items()}
    config["nlp"]["pipeline"] = [
        name for name in config["nlp"]["pipeline"] if name in sources or not name.startswith("moodlex_")
    ]
    # With the lexicon's meta, the saved meta.json names the norms and their terms.
    nlp = load_model_from_config(config, meta=meta, auto_fill=True)
    with write_directory_atomically("training/pipeline", command="assemble") as directory:
        nlp.to_disk(directory)
    print(f"Wrote {', '.join(nlp.pipe_names)} to training/pipeline.")


if __name__ == "__main__":
    run_command(assemble)
