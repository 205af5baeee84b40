"""Unpack the downloaded archives into the assets directory."""

import sys
import tarfile
import zipfile
import zlib
from pathlib import Path

import pandas as pd

_TEST_EVERY = 5


def unpack_semeval(directory: Path) -> None:
    with tarfile.open(directory / "archive.tar.gz") as archive:
        for member in archive:
            if Path(member.name).name.startswith("affectivetext_") and (file := archive.extractfile(member)):
                (directory / Path(member.name).name).write_bytes(file.read())


def unpack_warriner(directory: Path) -> None:
    with zipfile.ZipFile(directory / "archive.zip") as archive:
        name = next(name for name in archive.namelist() if name.endswith(".csv"))
        (directory / "BRM-emot-submit.csv").write_bytes(archive.read(name))


def unpack_empathetic(directory: Path) -> None:
    """Write each distinct situation once, split by a hash of its text."""
    moods: dict[str, str] = {}
    with tarfile.open(directory / "archive.tar.gz") as archive:
        for member in archive:
            if member.name.endswith(".csv") and (file := archive.extractfile(member)):
                for line in file.read().decode().splitlines()[1:]:
                    mood, text = line.split(",")[2:4]
                    moods.setdefault(text.replace("_comma_", ",").strip(), mood)
    table = pd.DataFrame(moods.items(), columns=["text", "mood"]).sample(frac=1, random_state=0)
    is_test = table.text.map(lambda text: zlib.crc32(text.encode()) % _TEST_EVERY == 0)
    table[is_test].to_csv(directory / "test.csv", index=False)
    table[~is_test].to_csv(directory / "train.csv", index=False)


if __name__ == "__main__":
    for unpack, name in (
        (unpack_semeval, "semeval2007"),
        (unpack_warriner, "warriner"),
        (unpack_empathetic, "empathetic"),
    ):
        unpack(Path(sys.argv[1]) / name)
