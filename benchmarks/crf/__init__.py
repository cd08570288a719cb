"""The CRF baselines beside their peers, on the test clips, to which nothing was tuned.

script/bench crf [solver] [supervoxels] [pipeline] [long] runs the parts that are named, or all.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.report import CACHE, Report, real_data

PARTS = ("pipeline", "solver", "supervoxels", "long")
PEERS = CACHE / "crf" / "peers"
# gco is licensed for research only, so it is never a dependency.
PEER_PACKAGES = ("gco-wrapper==3.0.9", "scikit-image==0.26.0", "lazy-loader")


def install_peers() -> None:
    if not (PEERS / "skimage").exists():
        uv = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
        command = [uv, "pip", "install", "--quiet", "--no-deps", "--python", sys.executable]
        subprocess.run([*command, "--target", PEERS, *PEER_PACKAGES], check=True)
    sys.path.append(str(PEERS))


def main() -> int:
    parser = argparse.ArgumentParser(prog="script/bench crf", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--tables", action="store_true", help="print the runs' full tables too")
    given = parser.parse_args()
    if set(given.parts) - set(PARTS):
        parser.error(f"a part is one of {', '.join(PARTS)}")
    real_data()
    install_peers()

    from benchmarks.crf import long_videos, peers, short_videos

    report, parts = Report(), given.parts or PARTS
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        if set(parts) != {"supervoxels"}:
            first = short_videos.first_run(Path(folder))
        if "pipeline" in parts:
            short_videos.measure(first, report, given.tables)
        if "solver" in parts:
            peers.solver(first, report)
        if "supervoxels" in parts:
            peers.supervoxels(report)
        if "long" in parts:
            long_videos.measure(Path(folder), report, given.tables)
    return report.exit_code
