"""Races biogauge against other tools, checks that the answers agree, and writes the tables."""

import argparse
import json
import platform
import re
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from options import absolute, inputs_of, shared_parser
from outcome import Outcome
from publish import publish, table
from races import kernels, neighbours, pairs, reading, scores
from track import ROOT, RaceError, Track

RACES: dict[str, Callable[[Track], Outcome]] = {
    "kernels": kernels.peak_shares,
    "knn": neighbours.exact,
    "approximate": neighbours.approximate,
    "avx2": neighbours.avx2,
    "k15": neighbours.fifteen,
    "real": neighbours.real_sets,
    "growth": neighbours.growth,
    "threads": neighbours.threads,
    "silhouette": scores.silhouette,
    "lisi": scores.lisi,
    "survey": scores.survey,
    "scib": scores.scib,
    "score": scores.default,
    "shards": scores.shards,
    "contingency": pairs.contingency,
    "ranks": pairs.ranks,
    "widths": pairs.widths,
    "agree": pairs.agree,
    "reading": reading.stores,
}
SAMPLED_PEERS = ("flat", "ivf", "hnsw", "scikit-learn", "benchmarker", "scipy")
PACKAGES = "faiss-cpu pynndescent scikit-learn scipy scib-metrics harmonypy fastlisi h5py zarr"


def parse_options() -> argparse.Namespace:
    parser = shared_parser(__doc__)
    parser.add_argument("races", nargs="*", help=f"any of {', '.join(RACES)} (default: all)")
    parser.add_argument("--real-cells", type=absolute, required=True, help="the folder of the real sets")
    parser.add_argument(
        "--in-full", action="append", default=[], choices=SAMPLED_PEERS, help="do not extrapolate this peer"
    )
    parser.add_argument("--resume", action="store_true", help="keep the measurements of unchanged programs")
    parser.add_argument("--render", action="store_true", help="only write the tables of the saved results")
    options = parser.parse_args()
    for name in options.races:
        if name not in RACES:
            parser.error(f"no race is named {name}; the races are {', '.join(RACES)}")
    return options


def conditions(threads: int) -> str:
    cpu = platform.machine()
    if sys.platform == "linux" and (
        model := re.search("model name.*: (.*)", Path("/proc/cpuinfo").read_text())
    ):
        cpu = model[1]
    peers = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    return f"{cpu}, {platform.system()}, {threads} threads. Peers: {peers}."


def run(name: str, track: Track, results: Path) -> list[str]:
    """Runs one race, saves its outcome, and returns what went wrong."""
    print(f"{name}:", file=sys.stderr)
    start = time.monotonic()
    try:
        outcome = RACES[name](track)
    except RaceError as error:
        print(error, file=sys.stderr)
        return [f"{name} did not finish"]
    if not outcome.rows:
        print("  skipped: this machine lacks its data, cores or kernel", file=sys.stderr)
        return []
    outcome.conditions = conditions(track.threads)
    (results / f"{name}.json").write_text(json.dumps(asdict(outcome), indent=1))
    print(f"\n{table(outcome.columns, outcome.rows)}\n({time.monotonic() - start:.0f} s)\n", flush=True)
    return outcome.disagreements


def main() -> None:
    options = parse_options()
    # A trial at another scale must not reach the manual.
    trial = options.scale != 1
    results = options.work / (f"results-{options.scale}" if trial else "results")
    page = (results if trial else ROOT / "docs") / "performance.md"
    results.mkdir(parents=True, exist_ok=True)
    track = Track(
        options.work, inputs_of(options), options.real_cells, options.threads, options.in_full, options.resume
    )
    names = [] if options.render else options.races or RACES
    faults = [fault for name in names for fault in run(name, track, results)]
    saved = [file for name in RACES if (file := results / f"{name}.json").exists()]
    publish({file.stem: Outcome(**json.loads(file.read_text())) for file in saved}, page)
    print(f"Wrote {page}")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
