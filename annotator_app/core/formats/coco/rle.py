"""COCO's packed run lengths: five bits a character, each run relative to the last but one."""

from collections.abc import Sequence
from typing import Any

from annotator_app.core.formats.parsing import check_mask_size, whole
from annotator_app.core.geometry import RunLengths

FIRST_CODE, MORE, SIGN, DATA = 48, 0x20, 0x10, 0x1F


def read_mask(segmentation: dict[str, Any]) -> RunLengths:
    height, width = map(whole, segmentation["size"])
    check_mask_size(width, height)
    counts = segmentation["counts"]
    return checked(
        unpack(counts) if isinstance(counts, str) else list(map(whole, counts)), width, height
    )


def checked(counts: Sequence[int], width: int, height: int) -> RunLengths:
    if sum(counts) != width * height or min(counts) < 0:
        raise ValueError(f"the mask's runs do not add up to {width} x {height} pixels")
    return RunLengths(height, width, tuple(counts))


def write_mask(mask: RunLengths) -> dict[str, Any]:
    return {"size": [mask.height, mask.width], "counts": pack(mask.counts)}


def unpack(text: str) -> list[int]:
    counts: list[int] = []
    value = shift = 0
    for character in text:
        group = ord(character) - FIRST_CODE
        value |= (group & DATA) << shift
        shift += 5
        if shift > 40:
            raise ValueError("the mask's runs are not packed as COCO packs them")
        if not group & MORE:
            if group & SIGN:
                value -= 1 << shift
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts


def pack(counts: Sequence[int]) -> str:
    codes = bytearray()
    for index, count in enumerate(counts):
        value, more = count - (counts[index - 2] if index > 2 else 0), True
        while more:
            group, value = value & DATA, value >> 5
            more = value != (-1 if group & SIGN else 0)
            codes.append(FIRST_CODE + group + MORE * more)
    return codes.decode()
