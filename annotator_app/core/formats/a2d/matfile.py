"""One annotated frame as a MATLAB 7.3 file: HDF5 behind a 512-byte header, every axis reversed."""

import io
import time
from string import ascii_lowercase
from typing import Any

import numpy as np

from annotator_app.core.formats.parsing import whole
from annotator_app.core.geometry import Mask, mask_bounds
from annotator_app.core.geometry.masks import MAX_MASK_PIXELS
from annotator_app.core.taxonomy import A2D, NONE, Pair

HEADER_BYTES = 512
PALETTE = np.zeros((256, 3), np.uint8)
PALETTE[list(A2D.by_id)] = [pair.rgb for pair in A2D.pairs]


def encode(instances: list[tuple[Pair, Mask]]) -> tuple[bytes, np.ndarray]:
    """The file, and its colour picture. Masks stay whole; in `reS_id` the last one wins."""
    import h5py

    ids = np.zeros(instances[0][1].shape, np.uint8)
    for pair, mask in instances:
        ids[mask] = pair.id
    colours = PALETTE.take(ids, axis=0)
    masks = np.stack([mask.T for _, mask in instances]).view(np.uint8)
    buffer = io.BytesIO()
    with h5py.File(buffer, "w", userblock_size=HEADER_BYTES, libver="earliest") as mat:
        names = _write_names(mat, [pair for pair, _ in instances])
        _write(mat, "class", np.array([names], dtype=h5py.ref_dtype), "cell")
        _write(mat, "id", np.array([[pair.id for pair, _ in instances]], float), "double")
        _write(mat, "reBBox", np.array([mask_bounds(mask) for _, mask in instances]).T, "double")
        _write(mat, "reMask", masks[0] if len(masks) == 1 else masks, "logical", picture=True)
        _write(mat, "reS_id", ids.T, "uint8", picture=True)
        _write(mat, "reS_col", colours.T, "uint8", picture=True)
    title = (
        f"MATLAB 7.3 MAT-file, Platform: GLNXA64, Created on: {time.asctime()} HDF5 schema 1.00 ."
    )
    header = title.encode().ljust(116) + bytes(8) + b"\x00\x02IM"
    return header.ljust(HEADER_BYTES, b"\0") + buffer.getvalue()[HEADER_BYTES:], colours


def _write(group: Any, name: str, data: np.ndarray, kind: str, picture: bool = False) -> Any:
    chunks = (1,) * (data.ndim - 2) + data.shape[-2:]
    packing = {"compression": "gzip", "compression_opts": 3, "chunks": chunks} if picture else {}
    dataset = group.create_dataset(name, data=data, **packing)
    dataset.attrs["MATLAB_class"] = np.bytes_(kind)
    if decoding := {"logical": 1, "char": 2}.get(kind):
        dataset.attrs["MATLAB_int_decode"] = np.int32(decoding)
    return dataset


def _write_names(mat: Any, pairs: list[Pair]) -> list[Any]:
    """A cell array's members live in the group #refs#. The action `none` is left unsaid."""
    group = mat.create_group("#refs#")
    group.attrs["H5PATH"] = np.bytes_("/#refs#")
    _write(group, "a", np.zeros(2, np.uint64), "canonical empty").attrs["MATLAB_empty"] = np.uint8(
        1
    )
    references = []
    for index, pair in enumerate(pairs, start=1):
        text = pair.actor if pair.action == NONE else pair.name
        key = ascii_lowercase[index % 26] + (str(index // 26) if index >= 26 else "")
        dataset = _write(group, key, np.array([[ord(c)] for c in text], np.uint16), "char")
        dataset.attrs["H5PATH"] = np.bytes_(dataset.name)
        references.append(dataset.ref)
    return references


def decode(content: bytes) -> list[tuple[Pair, Mask]]:
    """Each instance's pair and (height, width) mask. `id` is trusted, and the names are not."""
    import h5py

    try:
        with h5py.File(io.BytesIO(content), "r") as mat:
            ids, masks = (_read(mat, name) for name in ("id", "reMask"))
    except (OSError, RuntimeError) as error:
        raise ValueError("not a complete MATLAB 7.3 file") from error
    if masks.ndim not in (2, 3) or ids.size != (len(masks) if masks.ndim == 3 else 1):
        raise ValueError(f"reMask has the shape {masks.shape}, but id lists {ids.size} instances")
    planes = masks.reshape(ids.size, *masks.shape[-2:])
    return [(pair_of(n), plane.T != 0) for n, plane in zip(ids.ravel(), planes, strict=True)]


def _read(mat: Any, name: str) -> np.ndarray:
    """An array that is stored in the file itself: HDF5 can also point at other files."""
    import h5py

    if not isinstance(mat.get(name, getlink=True), h5py.HardLink):
        raise ValueError(f"the variable {name} is missing")
    dataset = mat[name]
    if dataset.external or dataset.is_virtual or dataset.dtype.kind not in "biuf":
        raise ValueError(f"the variable {name} is not a plain array of numbers")
    if dataset.nbytes > 4 * MAX_MASK_PIXELS:
        raise ValueError(f"the variable {name} is over {MAX_MASK_PIXELS >> 18} MB")
    return dataset[()]


def pair_of(value: Any) -> Pair:
    if (pair := A2D.by_id.get(whole(value))) is None:
        raise ValueError(f"{whole(value)} is not the id of a valid A2D pair")
    return pair
