"""Writes saved outcomes into the marked regions of a Markdown page, and draws the scaling plot."""

import re
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from outcome import Outcome

PLOT = "scaling.svg"
COLOURS = {"atlas": "#0072b2", "latent": "#d55e00"}


def table(columns: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [columns, ["---"] * len(columns), *rows])


def with_region(page: str, name: str, content: str) -> str:
    """Replaces what stands between a region's marks, or appends the region."""
    start, end = f"<!-- race:{name} -->", f"<!-- /race:{name} -->"
    region = f"{start}\n{content}\n{end}"
    page, found = re.subn(f"{start}.*?{end}", lambda _: region, page, flags=re.DOTALL)
    return page if found else f"{page}\n{region}\n"


def plot(curves: dict[str, list[list[float]]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    time, memory = figure.subplots(1, 2)
    for name, points in curves.items():
        cells, seconds, peak_bytes = zip(*points, strict=True)
        ours, colour = name.startswith("biogauge"), COLOURS[name.rpartition(" ")[2]]
        time.loglog(cells, seconds, "o-" if ours else "s--", color=colour, label=name)
        if ours:
            memory.plot(cells, [count / 1e6 for count in peak_bytes], "o-", color=colour)
    time.set(xlabel="cells", ylabel="seconds", title="Time for 90 neighbours of every cell")
    memory.set(xlabel="cells", ylabel="MB", title="Peak memory of biogauge", xlim=0, ylim=0)
    memory.xaxis.set_major_formatter("{x:,.0f}")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "biogauge"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def publish(outcomes: dict[str, Outcome], path: Path) -> None:
    targets = [target for outcome in outcomes.values() for target in outcome.targets]
    regions = {
        "conditions": "\n\n".join(sorted({outcome.conditions for outcome in outcomes.values()})),
        "targets": table(["Work", "Target", "Measured", "Met"], targets),
    }
    for name, outcome in outcomes.items():
        regions[name] = table(outcome.columns, outcome.rows)
        if outcome.curves:
            plot(outcome.curves, path.with_name(PLOT))
            regions[name] += f"\n\n![Time and memory against the number of cells]({PLOT})"
    page = path.read_text() if path.exists() else "# Performance\n"
    for name, content in regions.items():
        page = with_region(page, name, content)
    path.write_text(page)
