"""Times biogauge and its peers under the same conditions, and makes each measurement once."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from inputs import Inputs
from peers.clock import worth_repeating

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent


class RaceError(Exception):
    """A timed command failed."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    extrapolated: bool = False
    note: str = ""
    values: dict[str, float] = field(default_factory=dict)
    stdout: str = ""
    stderr: str = ""
    arrays_file: str = ""

    def arrays(self) -> dict[str, np.ndarray]:
        with np.load(self.arrays_file) as arrays:
            return dict(arrays)

    def rows(self) -> list[dict[str, Any]]:
        """The results of a biogauge command run with --format json."""
        return json.loads(self.stdout)["results"]


def build(package: str, work: Path) -> Path:
    """Builds a Go program of this module, given its folder."""
    program = work / "bin" / Path(package).name
    command = ["go", "build", "-trimpath", "-buildvcs=false", "-o", str(program), f"./{package}"]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
    return program


def digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@dataclass
class Track:
    work: Path
    inputs: Inputs
    real_cells: Path
    threads: int
    in_full: Sequence[str]  # the peers to run without sampling
    resume: bool
    _measured: set[Path] = field(default_factory=set)
    _programs: dict[str, Path] = field(default_factory=dict)

    def scratch(self, name: str) -> Path:
        return self._folder("scratch") / name

    def sample(self, peer: str, part: int, whole: int) -> int:
        """How much of the whole a slow peer is timed on."""
        return whole if peer in self.in_full else min(whole, self.inputs.scaled(part))

    def biogauge(
        self,
        arguments: Sequence[str],
        threads: int | None = None,
        keep: Callable[[], dict[str, Any]] | None = None,
    ) -> Measurement:
        """Times the whole process. keep picks the arrays to save from the files that it wrote."""
        threads = threads or self.threads
        program = self._program("cmd/biogauge")
        command = [str(program), *arguments, "--threads", str(threads), "--quiet"]

        def measure(arrays_file: Path) -> Measurement:
            runs = [self._run(command, threads)]
            while worth_repeating([run.seconds for run in runs]):
                runs.append(self._run(command, threads))
            if keep:
                np.savez(arrays_file, **keep())
            return min(runs, key=lambda run: run.seconds)

        return self._once(command, digest(program), measure)

    def library(self, package: str, *arguments: str) -> Measurement:
        """Runs a Go program that times a library call and prints its seconds and values."""
        program = self._program(package)
        command = [str(program), *arguments]
        return self._once(command, digest(program), lambda _: self._self_timed(command))

    def peer(self, function: str, **arguments: object) -> Measurement:
        """Calls a function of the package peers, which times the peer's compute alone."""
        command = [sys.executable, "-m", "peers", function, json.dumps(arguments)]
        module = BENCH / "peers" / f"{function.partition('.')[0]}.py"
        version = digest(BENCH / "requirements.txt", module)
        return self._once(command, version, lambda file: self._self_timed([*command, str(file)]))

    def _once(self, command: list[str], version: str, measure: Callable[[Path], Measurement]) -> Measurement:
        key = hashlib.sha256(json.dumps([command, version, self.threads]).encode()).hexdigest()
        saved = self._folder("measurements") / f"{key[:16]}.json"
        if saved not in self._measured and not (self.resume and saved.exists()):
            print(f"  {' '.join(command)}".replace(f"{self.work}/", ""), file=sys.stderr)
            arrays_file = saved.with_suffix(".npz")
            measurement = replace(measure(arrays_file), arrays_file=str(arrays_file))
            saved.write_text(json.dumps(asdict(measurement)))
            self._measured.add(saved)
        return Measurement(**json.loads(saved.read_text()))

    def _self_timed(self, command: list[str]) -> Measurement:
        process = self._run(command, self.threads)
        return replace(process, **json.loads(process.stdout.splitlines()[-1]))

    def _run(self, command: list[str], threads: int) -> Measurement:
        # An inherited setting could hold either side to slower kernels, or slow a peer's imports.
        unset = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "BIOGAUGE_KERNEL", "PYTHONDONTWRITEBYTECODE")
        environment = {name: value for name, value in os.environ.items() if name not in unset}
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "GOMAXPROCS"):
            environment[name] = str(threads)
        report = self.scratch("stopwatch.json")
        stopwatch = [sys.executable, "-S", "stopwatch.py", str(report), str(threads)]
        done = subprocess.run(
            stopwatch + command, cwd=BENCH, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise RaceError(f"{' '.join(command)} failed:\n{done.stderr}")
        return Measurement(**json.loads(report.read_text()), stdout=done.stdout, stderr=done.stderr)

    def _program(self, package: str) -> Path:
        if package not in self._programs:
            self._programs[package] = build(package, self.work)
        return self._programs[package]

    def _folder(self, name: str) -> Path:
        (self.work / name).mkdir(parents=True, exist_ok=True)
        return self.work / name
