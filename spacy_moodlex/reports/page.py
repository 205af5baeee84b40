"""A report as one offline HTML file, with its figures and their numbers in a directory beside it."""

import base64
import math
import platform
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
lazy import pandas as pd
lazy import pyarrow as pa

from spacy_moodlex.io.atomic import write_file_atomically
from spacy_moodlex.reports.colours import make_tint
lazy from spacy_moodlex.io.output import write_table
lazy from spacy_moodlex.reports.drawing import Chart

_PACKAGES = ("spacy-moodlex", "spacy", "numpy", "scipy", "scikit-learn", "numba", "matplotlib")
_MISSING = "–"


def _format_number(value: float | None, format_spec: str = ".2f") -> str:
    return _MISSING if value is None or math.isnan(value) else format(value, format_spec).replace("-", "−")


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _format_quoted(words: list[str], max_count: int = 3) -> str:
    quoted = [f"“{word}”" for word in words]
    if len(words) > max_count + 1:
        quoted[max_count:] = [f"{len(words) - max_count:,} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


@cache
def load_templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("spacy_moodlex.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=_format_number, counted=_format_count, quoted=_format_quoted, tint=make_tint)
    return environment


def save_figures(charts: Mapping[str, Chart], directory: str | Path, verbatim: bool) -> tuple[dict[str, Any], int]:
    """Save each chart as SVG, PNG and CSV. Return the templates' `figures`, and the number of guarded cells."""
    figures, guarded_count = {}, 0
    (Path(directory) / "figures").mkdir(parents=True, exist_ok=True)
    for name, chart in charts.items():
        path, svg = Path(directory) / "figures" / name, chart.to_svg().encode()
        with write_file_atomically(path.with_suffix(".svg")) as temporary:
            temporary.write_bytes(svg)
        with write_file_atomically(path.with_suffix(".png")) as temporary:
            chart.savefig(temporary, format="png", pil_kwargs={"compress_level": 3})
        guarded_count += write_frame(path.with_suffix(".csv"), chart.numbers, verbatim)
        figures[name] = {"name": name, "svg": base64.b64encode(svg).decode(), "inches": chart.get_figwidth()}
    return figures, guarded_count


def write_frame(path: Path, frame: pd.DataFrame, verbatim: bool) -> int:
    """Write a DataFrame as a table, and return the number of cells guarded against formula injection."""
    return write_table(
        path, {name: pa.array(cells, from_pandas=True) for name, cells in frame.items()}, verbatim=verbatim
    )


def write_page(path: str | Path, template: str, **content: Any) -> None:
    """Render a template with `content` and the library versions, and write it atomically."""
    versions = {"Python": platform.python_version(), **{package: version(package) for package in _PACKAGES}}
    html = load_templates().get_template(template).render(versions=versions, **content)
    with write_file_atomically(path) as temporary:
        temporary.write_text(html, encoding="utf-8", errors="replace")
