"""`spacy moodlex`. Every spaCy command imports this package, so the commands import their work only when they run."""

from spacy.cli import app as spacy_app
from typer import Typer

from spacy_moodlex.cli import annotate, compare, dynamics, export, moods, targets, train, validate
from spacy_moodlex.cli.windows import PathPreservingGroup

app = Typer(name="moodlex", help="Emotion lexicons, mood patterns and affect scores.", no_args_is_help=True)
for command in (
    train.train,
    moods.moods,
    annotate.annotate,
    compare.compare,
    validate.validate,
    dynamics.dynamics,
    targets.targets,
    export.export,
):
    app.command(no_args_is_help=True)(command)
spacy_app.add_typer(app)
spacy_app.info.cls = PathPreservingGroup
