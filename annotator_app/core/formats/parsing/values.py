"""Numbers, flags, points, names and sizes. A `ValueError` is for a `Place` to locate."""

import math
import re
from typing import Any

import numpy as np

from annotator_app.core.errors import InputError

MAX_NUMBER = 1e9


def number(value: Any) -> float:
    try:
        result = float(value)
    except (TypeError, ValueError):
        result = math.nan
    if not abs(result) <= MAX_NUMBER:
        raise ValueError(f"expected a number, found {str(value)[:40]!r}")
    return result


def whole(value: Any) -> int:
    result = number(value)
    if not result.is_integer():
        raise ValueError(f"expected a whole number, found {value!r}")
    return int(result)


def flag(value: Any) -> bool:
    if value is None or isinstance(value, bool):
        return bool(value)
    text = str(value).strip().lower()
    if text in ("1", "true", "yes", "1.0"):
        return True
    if text in ("0", "false", "no", "0.0", "", "none"):
        return False
    raise ValueError(f"expected 0 or 1, found {str(value)[:40]!r}")


def points(values: Any) -> np.ndarray:
    """An (n, 2) array from pairs, or from a flat x, y, x, y list."""
    try:
        array = np.asarray(values, dtype=float).reshape(-1, 2)
    except (TypeError, ValueError) as error:
        raise ValueError("points must be pairs of numbers") from error
    if not (np.abs(array) <= MAX_NUMBER).all():
        raise ValueError("points must be pairs of numbers")
    return array


def last_part(path: Any) -> str:
    """The file name in a path or address from any system."""
    return str(path or "").replace("\\", "/").rstrip("/").rpartition("/")[2]


def number_in(name: str) -> int | None:
    """The last number in a file's stem: frame_00012 gives 12."""
    digits = re.findall(r"[0-9]+", name)
    return int(digits[-1]) if digits and len(digits[-1].lstrip("0")) < 10 else None


def read_size(width: Any, height: Any) -> tuple[float, float] | None:
    """A picture's size, unless it is missing, empty or zero."""
    size = number(width or 0), number(height or 0)
    return size if min(size) >= 1 else None


def parse_size(text: str) -> tuple[int, int]:
    """A size as a person types it: 720x480."""
    if not (
        size := re.fullmatch(r"([1-9]\d{0,5})\s*[x×*,]\s*([1-9]\d{0,5})", text.strip().lower())
    ):
        raise InputError(f"A size is written like 720x480, not “{text}”.")
    return int(size[1]), int(size[2])
