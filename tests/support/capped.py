"""As a program: read oversized inputs from a folder, each under a cap on memory and CPU time.

Prints each one's outcome as a line of JSON. The system ends the process if one takes too long.
"""

import json
import resource
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import orjson
import psutil

from annotator_app.core.errors import UserError
from annotator_app.core.labels import checks, reshaping, wire
from annotator_app.core.taxonomy import Taxonomy
from annotator_app.core.video import probe
from tests.support import formats

SPARE_BYTES, CPU_SECONDS = 250 * 10**6, 5
VIDEO = SimpleNamespace(width=160, height=120, frame_count=10)


def _from_json(parse):
    return lambda path: parse(orjson.loads(path.read_bytes()))


READERS = {
    "video": probe,
    "import": formats.read,
    "labels": _from_json(lambda data: checks.check_labelling(wire.read_labelling(data), VIDEO)),
    "trace": _from_json(reshaping.trace_mask),
    "blend": _from_json(reshaping.blend_pairs),
    "taxonomy": _from_json(Taxonomy.from_json),
}


def outcome(path):
    caps = {
        resource.RLIMIT_AS: psutil.Process().memory_info().vms + SPARE_BYTES,
        resource.RLIMIT_CPU: int(time.process_time()) + CPU_SECONDS,
    }
    for kind, cap in caps.items():
        resource.setrlimit(kind, (cap, resource.getrlimit(kind)[1]))
    try:
        READERS[path.parent.name](path)
    except UserError as error:
        return str(error)
    except Exception as error:
        return f"crashed: {error!r}"
    return "accepted"


if __name__ == "__main__":
    import av  # noqa: F401  Libraries are loaded before the cap, as in a running server.
    import cv2  # noqa: F401
    import h5py  # noqa: F401

    folder = Path(sys.argv[1])
    for file in sorted(folder.glob("*/*")):
        print(json.dumps([str(file.relative_to(folder)), outcome(file)]), flush=True)
