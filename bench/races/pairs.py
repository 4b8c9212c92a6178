"""Races of the comparisons of two columns. Library calls are timed without reading their input."""

import math

from inputs import TOOLS
from outcome import Outcome, figure
from track import Measurement, Track

ROWS = 10_000_000
# Rounding to one decimal leaves about 140 distinct values.
DECIMALS = {"continuous": 15, "heavily tied": 1}


def call(track: Track, name: str, file: str) -> Measurement:
    return track.library("bench/timecall", name, file)


def same_values(outcome: Outcome, work: str, ours: dict[str, float], theirs: Measurement) -> str:
    return outcome.compare(work, [ours[name] for name in theirs.values], list(theirs.values.values()), 1e-9)


def contingency(track: Track) -> Outcome:
    outcome, rows = Outcome(), track.inputs.scaled(ROWS)
    work, file = f"ARI and NMI, {rows:,} labels", str(track.inputs.labelings(rows))
    ours, theirs = call(track, "contingency", file), track.peer("pairs.contingency", file=file)
    outcome.duel(work, ours, "scikit-learn", theirs, same_values(outcome, work, ours.values, theirs), 200)
    return outcome


def ranks(track: Track) -> Outcome:
    outcome, rows = Outcome(), track.inputs.scaled(ROWS)
    for name in ("kendall", "spearman"):
        for kind, decimals in DECIMALS.items():
            work, file = f"{name.title()}, {rows:,} rows, {kind}", str(track.inputs.columns(rows, decimals))
            ours, theirs = call(track, name, file), track.peer("pairs.correlation", file=file, name=name)
            outcome.duel(work, ours, "SciPy", theirs, same_values(outcome, work, ours.values, theirs), 8)
    return outcome


def widths(track: Track) -> Outcome:
    outcome = Outcome(["Work", "Plain Kendall", "Pair counts with tie widths of 5%", "Ratio", "Target"])
    rows = track.inputs.scaled(ROWS)
    for kind, decimals in DECIMALS.items():
        work, file = f"{rows:,} rows, {kind}", str(track.inputs.columns(rows, decimals))
        plain, wide = call(track, "kendall", file).seconds, call(track, "widths", file).seconds
        target = outcome.at_most(f"Tie widths against plain Kendall, {work}", wide / plain, 4)
        outcome.rows.append(
            [work, f"{figure(plain)} s", f"{figure(wide)} s", f"{figure(wide / plain)}x", target]
        )
    return outcome


def agree(track: Track) -> Outcome:
    outcome, rows = Outcome(), track.inputs.scaled(1_000_000)
    file, size = str(track.inputs.predictors(rows)), f"CSV of {len(TOOLS)} tools x {rows:,} rows"
    pairs = track.sample("scipy", len(TOOLS), math.comb(len(TOOLS), 2))
    theirs = track.peer("pairs.kendall_of_tools", file=file, pairs=pairs)
    for metrics, floor in (("kendall_tau_b", 15), ("kendall_tau_b,k_all,k_strong", 0)):
        work = f"`agree --metrics {metrics}`, {size}"
        ours = track.biogauge(
            ["agree", file, "--tools", ",".join(TOOLS), "--metrics", metrics, "--format=json"]
        )
        taus = {
            f"{r['subject']} {r['versus']}": r["value"] for r in ours.rows() if r["metric"] == "kendall_tau_b"
        }
        outcome.duel(work, ours, "SciPy's Kendall", theirs, same_values(outcome, work, taus, theirs), floor)
        outcome.at_most(f"{work}, memory per row and tool", ours.peak_bytes / rows / len(TOOLS), 40, " bytes")
    return outcome
