"""Each kernel as a share of the instruction peak, which the benchmarks measure in the same run."""

import re
import subprocess

from outcome import Outcome, figure
from track import ROOT, RaceError, Track

# The float32 neighbour tile for AVX-512, at 50 dimensions.
HEADLINE = re.compile(r"Neighbour.*/avx512/.*\b50$")


def peak_shares(track: Track) -> Outcome:
    duration = "200ms" if track.inputs.scale >= 1 else "1x"
    command = [
        "go",
        "test",
        "-run=^$",
        "-bench=Tile",
        "-cpu=1",
        f"-benchtime={duration}",
        "./internal/kernels",
    ]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RaceError(done.stdout + done.stderr)
    outcome = Outcome(["Kernel", "Share of the instruction peak", "Target"])
    for name, share in re.findall(r"^Benchmark(\S+).*\s([\d.]+) %peak", done.stdout, re.MULTILINE):
        target = ""
        if HEADLINE.search(name):
            target = outcome.at_least(f"`{name}`, share of the instruction peak", float(share), 75, "%")
        outcome.rows.append([f"`{name}`", f"{figure(float(share))}%", target])
    return outcome
