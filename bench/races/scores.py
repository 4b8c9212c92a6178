"""Races of the score command."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from inputs import Cells
from outcome import Outcome, figure, megabytes
from track import Measurement, Track

from races.neighbours import flat, real_cells

SHARDS = 8
BENCHMARKER_CELLS = 20_000

# The Benchmarker searches approximately, so its neighbour metrics get more room than the others.
# Its k-means, from one start, depends on the seed too much to be held to any value.
SCIB_TOLERANCES = {
    "isolated_labels": 1e-4,
    "silhouette_label": 1e-4,
    "bras": 1e-4,
    "pcr_comparison": 1e-3,
    "clisi": 0.005,
    "ilisi": 0.005,
    "graph_connectivity": 0.005,
    "kbet_label": 0.05,
}


def score(track: Track, cells: Cells, *flags: str) -> Measurement:
    return track.biogauge(cells.score(*flags, "--format", "json", "--timings"))


def per_cell(track: Track, arguments: list[str]) -> np.ndarray:
    """Each cell's value of the one metric that the command line asks for, from a run of its own."""
    file = track.scratch("cells.tsv")

    def values() -> dict[str, np.ndarray]:
        return {"cells": pd.read_csv(file, sep="\t").iloc[:, -1].to_numpy()}

    return track.biogauge([*arguments, "--per-cell", str(file)], keep=values).arrays()["cells"]


def silhouette(track: Track) -> Outcome:
    outcome = Outcome()
    for shape, floor in (("atlas", 60), ("latent", 0)):
        cells = track.inputs.cells(shape, 100_000)
        work, arguments = f"silhouette, {cells}", cells.score("--metrics", "silhouette_median")
        queries = track.sample("scikit-learn", 5_000, cells.count)
        theirs = track.peer("scores.silhouette", file=cells.npy, obs=cells.obs, queries=queries)
        answers = outcome.compare(work, per_cell(track, arguments)[:queries], theirs.arrays()["cells"], 1e-4)
        outcome.duel(work, track.biogauge(arguments), "scikit-learn", theirs, f"cells {answers}", floor)
    return outcome


def lisi(track: Track) -> Outcome:
    """The peers take all cells or none, in nearly quadratic time, so this race is on few cells."""
    outcome = Outcome()
    for cells in [*real_cells(track)[-1:], track.inputs.cells("atlas", 20_000)]:
        work = f"LISI, {cells}"
        arguments = ["score", cells.npy, "--obs", cells.obs, "--batch", cells.batch, "--metrics=lisi_batch"]
        arguments += ["--lisi-k=91", "--perplexity=30"]  # the peers take 90 cells besides the cell itself
        for package in ("harmonypy", "fastlisi"):
            files = {"file": cells.npy, "obs": cells.obs, "batch": cells.batch}
            theirs = track.peer("scores.lisi", package=package, threads=track.threads, **files)
            answers = outcome.compare(work, per_cell(track, arguments), theirs.arrays()["cells"], 1e-3)
            outcome.duel(work, track.biogauge(arguments), package, theirs, f"cells {answers}")
    return outcome


def survey(track: Track) -> Outcome:
    outcome = Outcome()
    for count, floor, most_megabytes in ((100_000, 0, 500), (1_000_000, 10, 2_000)):
        cells = track.inputs.cells("atlas", count)
        work, ours = f"`score --metrics survey`, {cells}", score(track, cells, "--metrics", "survey")
        outcome.duel(work, ours, "faiss flat's search alone", flat(track, cells), "", floor)
        outcome.at_most(f"{work}, peak memory", ours.peak_bytes / 1e6, most_megabytes, " MB")
    return outcome


def scib(track: Track) -> Outcome:
    outcome, cells = Outcome(), track.inputs.cells("atlas", 100_000)
    fewer = cells if "benchmarker" in track.in_full else track.inputs.cells("atlas", BENCHMARKER_CELLS)
    theirs = track.peer("scores.benchmarker", file=fewer.h5ad, threads=track.threads)
    ours = score(track, fewer, "--metrics", "scib")
    values = {row["metric"]: row["value"] for row in ours.rows()}
    answers = "; ".join(
        f"`{name}`: {outcome.compare(name, values[name], theirs.values[name], tolerance)}"
        for name, tolerance in SCIB_TOLERANCES.items()
    )
    floor = 35 if fewer == cells else 0
    outcome.duel(
        f"`score --metrics scib`, {fewer}", ours, "scib-metrics' Benchmarker", theirs, answers, floor
    )
    if fewer != cells:
        ours = score(track, cells, "--metrics", "scib")
        scaled = scaled_benchmarker(theirs, fewer.count, cells.count)
        outcome.duel(f"`score --metrics scib`, {cells}", ours, "scib-metrics' Benchmarker", scaled, "", 35)
    return outcome


def scaled_benchmarker(timed: Measurement, fewer: int, cells: int) -> Measurement:
    """Favours the peer: compiling is counted once, and the rest, though partly quadratic, grows linearly."""
    compiling = min(timed.values["compiling"], timed.seconds)  # nested steps are counted twice
    seconds = compiling + (timed.seconds - compiling) * cells / fewer
    return replace(timed, seconds=seconds, extrapolated=True, note=f"scaled linearly from {fewer:,} cells")


def default(track: Track) -> Outcome:
    outcome, cells = Outcome(["Stage", "Seconds", "Share"]), track.inputs.cells("atlas", 1_000_000)
    work, ours, theirs = f"default `score`, {cells}", score(track, cells), flat(track, cells)
    stages = [
        (name, float(time)) for name, time in re.findall(r"^(.+)\t([\d.]+)$", ours.stderr, re.MULTILINE)
    ]
    stages.append((f"**The whole process**, {cells}, in {megabytes(ours.peak_bytes)}", ours.seconds))
    outcome.rows = [[name, figure(seconds), f"{seconds / ours.seconds:.0%}"] for name, seconds in stages]
    peer = "faiss flat's search alone" + (" (extrapolated)" if theirs.extrapolated else "")
    outcome.rows.append([peer, figure(theirs.seconds), ""])
    outcome.at_least(f"{work}, against {peer}", theirs.seconds / ours.seconds, 5)
    outcome.at_most(f"{work}, peak memory", ours.peak_bytes / 1e6, 3_000, " MB")
    return outcome


def shards(track: Track) -> Outcome:
    outcome = Outcome(["Run", "Seconds", "CPU seconds", "Peak memory", "Partial file"])
    cells = track.inputs.cells("atlas", 1_000_000)
    work, single = f"`score --metrics survey`, {cells}", score(track, cells, "--metrics", "survey")

    def add(name: str, run: Measurement, size: str = "") -> None:
        times = [figure(run.seconds), figure(run.cpu_seconds)]
        outcome.rows.append([name, *times, megabytes(run.peak_bytes), size])

    add(f"{work}, in one run", single)
    parts = [track.scratch(f"{cells.prefix.name}.{shard}.part") for shard in range(1, SHARDS + 1)]
    cpu_seconds = 0.0
    for shard, part in enumerate(parts, 1):
        run = track.biogauge(cells.score("--metrics=survey", f"--shard={shard}/{SHARDS}", f"--output={part}"))
        add(f"shard {shard}/{SHARDS}", run, megabytes(part.stat().st_size))
        cpu_seconds += run.cpu_seconds
    merged = track.biogauge(["merge", *map(str, parts), "--format", "json"])
    same = merged.rows() == single.rows()
    add("merge: " + outcome.check(work, same, "the same results" if same else "other results"), merged)
    ratio = cpu_seconds / single.cpu_seconds
    # A single run uses each pair for both its cells, which two shards cannot.
    outcome.at_most(f"{work}, CPU time of {SHARDS} shards against one run", ratio, 2.5)
    return outcome
