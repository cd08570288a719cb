"""The house style for figures that go into papers. It loads matplotlib, so import it late."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure

#: Okabe and Ito's colours, which stay distinct under colour blindness and in grey print.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#555555")

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": matplotlib.cycler(color=PALETTE),
    "legend.frameon": False,
    "text.parse_math": False,  # a name with two dollar signs is still a name
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "praxino",  # the same figure gives the same bytes
    "savefig.dpi": 200,
}
_NO_DATE: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_drawing = threading.RLock()


@contextmanager
def house_style() -> Iterator[None]:
    """Draw inside this. matplotlib's settings are global, so one thread draws at a time."""
    with _drawing, matplotlib.rc_context(_STYLE):
        yield


def new_figure(width: float = 6.5, height: float = 4.0) -> Figure:
    """An empty figure, sized in inches, that belongs to no window."""
    return Figure(figsize=(width, height), layout="constrained")


def figure_bytes(figure: Figure, file_format: str) -> bytes:
    """The figure as an `svg`, `pdf` or `png` file."""
    out = io.BytesIO()
    with house_style():
        figure.savefig(out, format=file_format, metadata=_NO_DATE[file_format])
    return out.getvalue()
