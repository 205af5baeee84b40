"""The style, label escaping and panel helpers that all figures share."""

import io
import math
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
lazy import textalloc

from spacy_moodlex.reports.colours import FAINT, INK, MUTED

WIDTH = 7.0  # inches: the full width of a journal's page
ROW = 0.16  # inches for one line of labels
_FONT = "DejaVu Sans"  # comes with matplotlib
_FALLBACK_FONTS = (  # for the scripts that it lacks, as Linux, macOS and Windows have them
    *("Noto Sans CJK JP", "Hiragino Sans", "PingFang SC", "Microsoft YaHei", "Malgun Gothic"),
    *("Noto Sans Devanagari", "Kohinoor Devanagari", "Nirmala UI"),
)
_BIDI_ISOLATE = "\N{LEFT-TO-RIGHT MARK}\N{FIRST STRONG ISOLATE}{}\N{POP DIRECTIONAL ISOLATE}"
_STYLE: dict[str, Any] = {
    "font.size": 8,
    "text.color": INK,
    "text.hinting": "no_hinting",  # so that a label is as wide in every format as it was in the layout
    "text.usetex": False,
    "text.parse_math": True,  # so that the escapes of `format_label` are undone
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "figure.labelsize": 8,
    "legend.frameon": False,
    "savefig.dpi": 200,
    "svg.fonttype": "none",  # words stay text, to be searched, edited and drawn in the reader's fonts
    "svg.hashsalt": "moodlex",
    "pdf.fonttype": 42,
}


@cache
def _find_fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [_FONT, *(font for font in _FALLBACK_FONTS if font in installed), "sans-serif"]


@contextmanager
def _set_style() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE | {"font.family": _find_fonts()}), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from|Matplotlib currently does not support")
        yield


class Chart(Figure):
    """A Figure that displays as SVG in a notebook, and holds the plotted data in `numbers`."""

    def __init__(self, numbers: pd.DataFrame, height: float, width: float = WIDTH) -> None:
        super().__init__(figsize=(width, height), layout="constrained")
        FigureCanvasAgg(self)
        self.numbers = numbers

    def finalize_layout(self) -> None:
        """Compute the layout once, so that saving does not recompute it or move the axes under positioned labels."""
        if engine := self.get_layout_engine():
            engine.execute(self)
            self.set_layout_engine(None)

    def draw(self, renderer: Any) -> None:
        with _set_style():
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _set_style():
            super().savefig(*args, **kwargs)

    def to_svg(self) -> str:
        svg = io.StringIO()
        self.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        return svg.getvalue()

    def _repr_svg_(self) -> str:
        return self.to_svg()


def apply_style[**Arguments](draw: Callable[Arguments, Chart]) -> Callable[Arguments, Chart]:
    """Decorate a figure function, so that it draws in the package's style and leaves `rcParams` unchanged."""

    @wraps(draw)
    def draw_chart(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Chart:
        with _set_style():
            chart = draw(*args, **kwargs)
            chart.finalize_layout()
        return chart

    return draw_chart


@cache
def _escape_character(character: str) -> str:
    kind = unicodedata.category(character)
    if kind.startswith("C"):  # XML cannot hold most control characters
        return " " if character.isspace() else ""
    if kind == "So" and not font_manager.get_font(font_manager.findfont(_FONT)).get_char_index(ord(character)):
        return f"[{unicodedata.name(character).lower()}]"  # matplotlib cannot draw colour emoji
    return character


def format_label(text: str, limit: int = 24) -> str:
    """Escape a user's text for matplotlib, and truncate it to `limit` characters."""
    text = "".join(map(_escape_character, text))
    text = (text if len(text) <= limit else text[: limit - 1] + "…").replace("$", r"\$")
    # Isolate right-to-left text in a left-to-right line, so that "A − B" keeps its order in every format.
    is_right_to_left = any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
    return _BIDI_ISOLATE.format(text) if is_right_to_left else text


def count_panel_rows(count: int, columns: int) -> int:
    return math.ceil(count / columns)


def add_panels(chart: Chart, count: int, columns: int) -> list[Axes]:
    grid = chart.add_gridspec(count_panel_rows(count, columns), min(count, columns))
    return [chart.add_subplot(grid[index]) for index in range(count)]


def label_rows(ax: Axes, names: Sequence[str], n_rows: int | None = None, colours: Sequence[str] = ()) -> None:
    """Label the rows 0, 1, 2... from the top down, with Text artists, which draw several times faster than ticks."""
    ax.set(yticks=[], ylim=((n_rows or len(names)) - 0.4, -0.6))
    transform = ax.get_yaxis_text1_transform(3)[0]
    for row, name in enumerate(names):
        ax.text(
            0, row, name, transform=transform, ha="right", va="center", size=7.5, c=colours[row] if colours else INK
        )


def draw_bars(ax: Axes, names: Sequence[str], values: Any, colours: Any, n_rows: int | None = None) -> None:
    ax.barh(np.arange(len(values)), values, 0.72, color=colours, linewidth=0)
    ax.xaxis.set_major_locator(MaxNLocator(3))
    label_rows(ax, names, n_rows)


def draw_placeholder(ax: Axes, reason: str) -> None:
    ax.set(xticks=[], yticks=[])
    ax.text(0.5, 0.5, reason, transform=ax.transAxes, ha="center", va="center", color=MUTED)


def allocate_labels(
    ax: Axes, points: np.ndarray, names: Sequence[str], colours: list[str], sizes: list[float], weights: list[str]
) -> None:
    """Position each name near its point without overlaps, in order of priority. This finalizes the layout."""
    ax.figure.finalize_layout()  # type: ignore[union-attr]
    ax.set_autoscale_on(False)
    x, y = points.T
    textalloc.allocate(
        ax,
        x,
        y,
        [format_label(name, 18) for name in names],
        x_scatter=x,
        y_scatter=y,
        scatter_sizes=np.full(len(x), 4.0),  # type: ignore[arg-type]
        textsize=sizes,
        fontweight=weights,
        textcolor=colours,
        linecolor=colours,
        linewidth=0.4,
        plot_kwargs={"alpha": 0.65},
        margin=0.002,
        min_distance=0.011,
        max_distance=0.3,
        nbr_candidates=1500,
        va="bottom",
    )
