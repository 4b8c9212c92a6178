"""What a race finds: a table, its targets, and any answers that differed."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from track import Measurement

DUEL_COLUMNS = ["Work", "biogauge", "Peer", "Peer's compute", "Ratio", "Target", "Answers"]


def figure(value: float) -> str:
    """Three significant digits, or the whole number."""
    decimals = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{max(decimals, 0)}f}"


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB"


def cost(measurement: Measurement) -> str:
    mark = " (extrapolated)" if measurement.extrapolated else ""
    return f"{figure(measurement.seconds)} s{mark}, {megabytes(measurement.peak_bytes)}"


@dataclass
class Outcome:
    columns: list[str] = field(default_factory=DUEL_COLUMNS.copy)
    rows: list[list[str]] = field(default_factory=list)
    targets: list[list[str]] = field(default_factory=list)  # work, target, measured, met
    disagreements: list[str] = field(default_factory=list)
    curves: dict[str, list[list[float]]] = field(default_factory=dict)  # cells, seconds, peak bytes
    conditions: str = ""

    def duel(
        self, work: str, ours: Measurement, peer: str, theirs: Measurement, answers: str, floor: float = 0
    ) -> None:
        """Adds a row under DUEL_COLUMNS. floor is the least ratio that meets the target."""
        ratio = theirs.seconds / ours.seconds
        target = ""
        if floor:
            mark = " (extrapolated)" if theirs.extrapolated else ""
            target = self.at_least(f"{work}, against {peer}{mark}", ratio, floor)
        name = f"{peer} ({theirs.note})" if theirs.note else peer
        self.rows.append([work, cost(ours), name, cost(theirs), f"{figure(ratio)}x", target, answers])

    def at_least(self, work: str, value: float, floor: float, unit: str = "x") -> str:
        return self._target(work, f"at least {floor:,g}{unit}", figure(value) + unit, value >= floor)

    def at_most(self, work: str, value: float, ceiling: float, unit: str = "x") -> str:
        return self._target(work, f"at most {ceiling:,g}{unit}", figure(value) + unit, value <= ceiling)

    def check(self, work: str, agreed: bool, finding: str) -> str:
        """Records whether two answers agree, and returns the text for the table."""
        if agreed:
            return finding
        self.disagreements.append(f"{work}: {finding}")
        return f"**DISAGREE**: {finding}"

    def compare(self, work: str, ours: ArrayLike, theirs: ArrayLike, tolerance: float) -> str:
        gap = float(np.max(np.abs(np.subtract(ours, theirs))))
        return self.check(work, gap <= tolerance, f"differ by at most {gap:.1g}" if gap else "equal")

    def _target(self, work: str, target: str, measured: str, met: bool) -> str:
        self.targets.append([work, target, measured, "yes" if met else "**no**"])
        return f"{target}: {'met' if met else '**not met**'}"
