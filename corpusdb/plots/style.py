"""The shared figure style, and rendering to image formats."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from corpusdb.export.destinations import Destination

# Okabe and Ito's palette, which stays distinct with every common colour blindness.
COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"
MARKERS = "osD^vPX*"
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS, marker=list(MARKERS)),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.markersize": 4,
    "savefig.dpi": 160,
    "pdf.fonttype": 42,
    "svg.hashsalt": "corpusdb",
    # Labels contain user text, which must not be parsed as mathtext.
    "text.parse_math": False,
}
_MAX_LABEL_LENGTH = 36
_INVALID_XML_BYTES = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
# Matplotlib's settings are global, and the explorer draws in several threads.
_style_lock = RLock()


@contextmanager
def create_figure(width: float = 7.5, height: float = 4.2) -> Iterator[Figure]:
    """Yield a figure with the style active. Lines cycle markers unless `marker=""` is passed."""
    with _style_lock, matplotlib.rc_context(_STYLE):
        yield Figure(figsize=(width, height), layout="constrained")


def shorten_label(label: str) -> str:
    """Return `label` on one line, truncated to _MAX_LABEL_LENGTH characters."""
    line = " ".join(label.split())
    return line if len(line) <= _MAX_LABEL_LENGTH else line[: _MAX_LABEL_LENGTH - 1] + "…"


def render_figure(figure: Figure, image_format: str, *, keep_text: bool = False) -> bytes:
    """Return `figure` as an image. With `keep_text`, an SVG has text elements, not outlines."""
    buffer = io.BytesIO()
    font_style: dict[Any, Any] = {"svg.fonttype": "none" if keep_text else "path"}
    with _style_lock, matplotlib.rc_context(_STYLE | font_style):
        figure.savefig(buffer, format=image_format)
    content = buffer.getvalue()
    return _INVALID_XML_BYTES.sub(b" ", content) if image_format == "svg" else content


def save_figure(figure: Figure, destination: Destination) -> None:
    destination.write_bytes(render_figure(figure, destination.suffix[1:]))
