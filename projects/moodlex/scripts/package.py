"""Build the pipeline's wheel with no network, in place of any earlier one."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly
from arguments import run_command
from packaging.version import InvalidVersion, Version
from spacy.cli.package import package

from spacy_moodlex.cli import common
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.atomic import write_directory_atomically
from spacy_moodlex.norms.table import BUNDLED_SOURCE

PIPELINE = Path("training/pipeline")


@common.wrap_command
def build_wheel(name: str, version: str, license: str = "", may_share_norms: str = "false") -> None:
    meta = srsly.read_json(PIPELINE / "meta.json")
    tables = list(meta.get("norms", {}).values())
    for norms in tables:
        if norms["source"] != BUNDLED_SOURCE and may_share_norms.lower() != "true":
            raise MoodlexError(
                f"The wheel would hold ratings from {norms['source']} (terms: {norms['terms']}). If you may pass them "
                "on, add --vars.may_share_norms true; if not, use training/pipeline, or run without --vars.norms."
            )
    try:
        version = str(Version(version))
    except InvalidVersion:
        raise MoodlexError(f"{version!r} is no version; give --vars.version one like 1.0.0.") from None
    meta |= {
        "description": "An emotion lexicon for spacy-moodlex",
        "license": license,
        "sources": [{"name": norms["source"], "license": norms["terms"]} for norms in tables],
        "notes": "\n\n".join(f"Norms: {norms['source']}. Terms: {norms['terms']}." for norms in tables),
    }
    with (
        TemporaryDirectory() as temporary_directory,
        write_directory_atomically("packages", command="package") as directory,
    ):
        meta_path, output = Path(temporary_directory, "meta.json"), Path(temporary_directory)
        srsly.write_json(meta_path, meta)
        # spaCy puts the language in front, and fails to build if the name has it already.
        name = name.removeprefix(f"{meta['lang']}_")
        package(PIPELINE, output, meta_path, name=name, version=version, create_sdist=False, silent=False)
        source = output / f"{meta['lang']}_{name}-{version}"
        command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", str(directory), str(source)]
        built = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if built.returncode:
            sys.exit(built.stdout)
    print(f"Built {next(Path('packages').glob('*.whl')).resolve()}")


if __name__ == "__main__":
    run_command(build_wheel)
