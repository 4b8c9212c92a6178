"""Today's build against the last release. Each race is one line of one table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from inputs import TOOLS
from outcome import Outcome
from track import LAST_RELEASE, Measurement, Track

from races.neighbours import search
from races.scores import JSON

CAPTION = (
    "## Against the last release\n\n"
    f"The release is commit {LAST_RELEASE}. The builds take up to three turns, and the fastest of each counts."
)
MOST_TURNS, ENOUGH_SECONDS = 3, 120
KEY = ["subject", "versus", "group", "metric"]
# A sum may be taken in another order. Every other difference is a disagreement.
ROUNDING = 1e-6


def line(
    work: str,
    ours: Measurement,
    theirs: Measurement,
    floor: float,
    most_bytes: float = 0,
    *,
    agreed: bool,
    finding: str,
) -> Outcome:
    outcome = Outcome(["Work", "Today", "The release", "Ratio", "Answers"], caption=CAPTION)
    outcome.duel(work, ours, "", theirs, outcome.check(work, agreed, finding), floor, most_bytes)
    return outcome


def also_on_avx2(race: Callable[[Track], Outcome], track: Track) -> Outcome:
    """Gains differ with and without VNNI, so a CPU that has it runs both builds again on the older kernels."""
    outcome = race(track)
    if track.kernel() == "avx512vnni":
        older, ratio = race(replace(track, flags=["--kernel=avx2"])), outcome.columns.index("Ratio")
        outcome.columns.insert(ratio + 1, "On `avx2`")
        outcome.rows[0].insert(ratio + 1, older.rows[0][ratio])
        outcome.disagreements += older.disagreements
    return outcome


def in_turns(run: Callable[..., Measurement]) -> list[Measurement]:
    """The fastest run of today's build and of the release. They take turns, since a machine's speed drifts."""
    turns: list[list[Measurement]] = []
    while (
        len(turns) < MOST_TURNS
        and sum(ours.seconds + theirs.seconds for ours, theirs in turns) < ENOUGH_SECONDS
    ):
        turns.append([run(release=release, turn=len(turns)) for release in (False, True)])
    return [min(runs, key=lambda measured: measured.seconds) for runs in zip(*turns, strict=True)]


def both(track: Track, arguments: list[str]) -> list[Measurement]:
    return in_turns(partial(track.biogauge, [*arguments, *JSON]))


def paired(ours: Measurement, theirs: Measurement) -> pd.DataFrame:
    """Each row of the release, with today's beside it.

    `gap` is 0 where neither defines the value, and infinite where only one does or today's row is absent.
    """
    today, then = (
        pd.DataFrame(run.rows(), columns=[*KEY, "value", "low", "high"])
        .astype({"value": float, "low": float, "high": float})
        .astype(dict.fromkeys(KEY, object))
        .fillna(dict.fromkeys(KEY, ""))
        for run in (ours, theirs)
    )
    rows = today.merge(then, "right", on=KEY, suffixes=("", "_then"), indicator="source", validate="1:1")
    undefined = rows.value.isna() & rows.value_then.isna() & (rows.source == "both")
    return rows.assign(gap=(rows.value - rows.value_then).abs().fillna(np.inf).mask(undefined, 0))


def within(gaps: pd.Series) -> str:
    return f"within {gaps.max():.1g}" if gaps.max() else "equal"


def same_values(work: str, arguments: list[str], floor: float, track: Track, lean: bool = False) -> Outcome:
    """A command whose values must be the release's. If lean, it may also take no more memory."""
    ours, theirs = both(track, arguments)
    gaps = paired(ours, theirs).gap
    most_bytes = theirs.peak_bytes if lean else 0
    return line(work, ours, theirs, floor, most_bytes, agreed=gaps.max() <= ROUNDING, finding=within(gaps))


def methods(track: Track) -> Outcome:
    cells = track.inputs.methods(20_000, 12)
    arguments = cells.compare(f"--report={track.scratch('methods.html')}")
    return same_values(f"`score --report`, 12 embeddings of {cells}", arguments, 4, track)


def score(shape: str, count: int, floor: float, track: Track) -> Outcome:
    cells = track.inputs.cells(shape, count)
    return same_values(f"Default `score`, {cells}", cells.score(), floor, track, lean=floor > 1)


def sweep(track: Track) -> Outcome:
    cells = track.inputs.cells("atlas", 200_000)
    return same_values(f"`clusters --sweep`, {cells}", cells.sweep(), 2, track)


def silhouette(track: Track) -> Outcome:
    cells = track.inputs.cells("atlas", 300_000)
    return same_values(f"`silhouette_label`, {cells}", cells.score("--metrics=silhouette_label"), 1, track)


def knn(shape: str, count: int, floor: float, track: Track) -> Outcome:
    cells = track.inputs.cells(shape, count)
    ours, theirs = in_turns(partial(search, track, cells))
    same = all(np.array_equal(array, theirs.arrays()[name]) for name, array in ours.arrays().items())
    finding = "equal" if same else "other neighbours or distances"
    return line(f"`knn -k 90`, {cells}", ours, theirs, floor, agreed=same, finding=finding)


def bootstrap(missing: float, floor: float, track: Track) -> Outcome:
    count = track.inputs.scaled(100_000)
    table = [str(track.inputs.classified(count, missing)), "--tools", ",".join(TOOLS)]
    ours, theirs = both(
        track, ["accuracy", *table, "--truth=truth", "--damaging=1", "--benign=0", "--bootstrap=1000"]
    )
    rows = paired(ours, theirs)
    # The builds may draw other resamples. Two such ends differ with a standard deviation of 3% of the width.
    given = rows[rows.high_then > rows.low_then]
    moved = np.maximum((given.low - given.low_then).abs(), (given.high - given.high_then).abs())
    share = (moved / (given.high_then - given.low_then)).max(skipna=False)
    work = f"`accuracy --bootstrap 1000`, {len(TOOLS)} tools x {count:,}" + (
        f", {missing:.0%} missing" if missing else ""
    )
    finding = f"{within(rows.gap)}; intervals within {share:.0%} of their width"
    return line(work, ours, theirs, floor, agreed=rows.gap.max() <= 1e-9 and share <= 0.2, finding=finding)


def kendall(track: Track) -> Outcome:
    count = track.inputs.scaled(1_000_000)
    table = [str(track.inputs.predictors(count)), "--tools", ",".join(TOOLS)]
    work = f"`agree`, Kendall, {len(TOOLS)} tools x {count:,}"
    return same_values(work, ["agree", *table, "--metrics=kendall_tau_b"], 1, track)
