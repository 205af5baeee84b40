"""Run `spacy moodlex train` or `moods` on the DocBins, with the tables that convert.py found."""

import srsly
from arguments import run_command

from spacy_moodlex.cli import app, common
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.atomic import write_directory_atomically

TABLES = {"train": ["seeds", "norms", "cues"], "moods": ["tree", "norms", "cues"]}


@common.wrap_command
def fit(
    command: str, lang: str = "", preset: str = "", random_state: str = "", scale: str = "", guided: str = "false"
) -> None:
    inputs = srsly.read_json("corpus/inputs.json")
    settings = {"lang": lang, "preset": preset, "random-state": random_state, "scale": scale}
    settings |= {role: inputs["tables"].get(role) for role in TABLES[command]}
    options = [f"--{name}={value}" for name, value in settings.items() if value]
    if guided.lower() not in ("true", "false"):
        raise MoodlexError(f"--vars.guided is {guided!r}; use true or false.")
    if guided.lower() == "true":
        if not inputs["tagged"]["emotions"]:
            raise MoodlexError("No post has a tag to guide the lexicon; check --vars.label and --vars.emotions.")
        options.append("--label=cats")
    if command == "train":
        app(["train", "corpus/emotions/train.spacy", "training/lexicon", *options])
    elif inputs["tagged"]["moods"]:
        app(["moods", "corpus/moods/train.spacy", "training/moods", "--label=cats", *options])
    else:
        with write_directory_atomically(
            "training/moods", command="moods"
        ):  # so that an earlier corpus's moods are not packaged
            print("The corpus has no tags, so the pipeline gets no moods. To name their column, use --vars.label.")


if __name__ == "__main__":
    run_command(fit)
