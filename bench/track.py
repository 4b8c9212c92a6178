"""Times biogauge and its peers under the same conditions, and makes each measurement once."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from inputs import Inputs
from peers.clock import worth_repeating

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
LAST_RELEASE = "6f99d30"


class RaceError(Exception):
    """A timed command failed."""


class InputsReady(Exception):
    """Ends a race that is run only for its inputs. So a race asks for them all before it times anything."""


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

    def overall(self) -> dict[str, Any]:
        """The value of each metric, where those results have one subject."""
        return {row["metric"]: row["value"] for row in self.rows() if "group" not in row}


def go_build(module: Path, package: str, program: Path, *flags: str) -> Path:
    command = ["go", "build", "-trimpath", "-buildvcs=false", *flags, "-o", str(program), f"./{package}"]
    subprocess.run(command, cwd=module, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
    return program


def build(package: str, work: Path) -> Path:
    """Builds a Go program of this module, given its folder."""
    return go_build(ROOT, package, work / "bin" / Path(package).name)


def build_release(work: Path) -> Path:
    """Builds the last release as its users got it."""
    program = work / "bin" / f"biogauge-{LAST_RELEASE}"
    if program.exists():
        return program
    archive = subprocess.run(["git", "archive", LAST_RELEASE], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        raise RaceError(
            f"This copy lacks commit {LAST_RELEASE}: fetch it, or name its binary with --release."
        )
    with tempfile.TemporaryDirectory() as source:
        subprocess.run(["tar", "-xf", "-", "-C", source], input=archive.stdout, check=True)
        return go_build(Path(source), "cmd/biogauge", program, "-pgo=auto")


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
    release: Path | None = None  # a ready binary of the last release
    inputs_only: bool = False
    flags: Sequence[str] = ()  # added to every biogauge command
    projector: Path | None = None  # the script that projects a run onto more cores
    _measured: set[Path] = field(default_factory=set)
    _programs: dict[str, Path] = field(default_factory=dict)

    def scratch(self, name: str) -> Path:
        return self._folder("scratch") / name

    def sample(self, peer: str, part: int, whole: int) -> int:
        """How much of the whole a slow peer is timed on."""
        return whole if peer in self.in_full else min(whole, self.inputs.scaled(part))

    def begin_timing(self) -> None:
        if self.inputs_only:
            raise InputsReady

    def kernel(self) -> str:
        """The kernel that biogauge chooses on this CPU."""
        lines = self._run([str(self._program("cmd/biogauge")), "version"], 1).stdout.splitlines()
        return next(line.removeprefix("kernel: ") for line in lines if line.startswith("kernel: "))

    def biogauge(
        self,
        arguments: Sequence[str],
        threads: int | None = None,
        keep: Callable[[], dict[str, Any]] | None = None,
        *,
        release: bool = False,
        turn: int = 0,
    ) -> Measurement:
        """Times today's build, or the last release, as `process` does."""
        self.begin_timing()
        threads = threads or self.threads
        program = (self.release or build_release(self.work)) if release else self._program("cmd/biogauge")
        command = [str(program), *arguments, *self.flags, "--threads", str(threads), "--quiet"]
        return self.process(command, threads, keep, turn=turn)

    def process(
        self,
        command: list[str],
        threads: int,
        keep: Callable[[], dict[str, Any]] | None = None,
        shorten: Callable[[str], str] = str,
        turn: int = 0,
    ) -> Measurement:
        """Times a whole process, once for each turn.

        keep picks the arrays to save from the files that it wrote, and shorten the text from what it printed.
        """

        def measure(arrays_file: Path) -> Measurement:
            fastest = self._fastest(command, threads)
            if keep:
                np.savez(arrays_file, **keep())
            return replace(fastest, stdout=shorten(fastest.stdout))

        return self._once(command, f"{digest(Path(command[0]))} {turn}", measure)

    def projected(self, arguments: Sequence[str], cores: int) -> Measurement:
        """Runs today's build under the projector, as if the machine had so many cores."""
        self.begin_timing()
        program = self._program("cmd/biogauge")
        command = [sys.executable, str(self.projector), str(cores), str(program), *arguments]
        command += ["--threads", str(cores), "--quiet"]
        return self._once(command, digest(program), lambda _: self._fastest(command, self.threads))

    def library(self, package: str, *arguments: str) -> Measurement:
        """Runs a Go program that times a library call and prints its seconds and values."""
        self.begin_timing()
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
        self.begin_timing()
        key = hashlib.sha256(json.dumps([command, version, self.threads]).encode()).hexdigest()
        saved = self._folder("measurements") / f"{key[:16]}.json"
        if saved not in self._measured and not (self.resume and saved.exists()):
            print(f"  {' '.join(command)}".replace(f"{self.work}/", ""), file=sys.stderr)
            arrays_file = saved.with_suffix(".npz")
            measurement = replace(measure(arrays_file), arrays_file=str(arrays_file))
            saved.write_text(json.dumps(asdict(measurement)))
            self._measured.add(saved)
        return Measurement(**json.loads(saved.read_text()))

    def _fastest(self, command: list[str], threads: int) -> Measurement:
        runs = [self._run(command, threads)]
        while worth_repeating([run.seconds for run in runs]):
            runs.append(self._run(command, threads))
        return min(runs, key=lambda run: run.seconds)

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
        # A pipe would make this process, which reads it, compete for the cores.
        with tempfile.TemporaryFile("w+", dir=report.parent) as output:
            done = subprocess.run(
                stopwatch + command,
                cwd=BENCH,
                env=environment,
                stdout=output,
                stderr=subprocess.PIPE,
                text=True,
                check=False,
            )
            if done.returncode:
                raise RaceError(f"{' '.join(command)} failed:\n{done.stderr}")
            output.seek(0)
            return Measurement(**json.loads(report.read_text()), stdout=output.read(), stderr=done.stderr)

    def _program(self, package: str) -> Path:
        if package not in self._programs:
            self._programs[package] = build(package, self.work)
        return self._programs[package]

    def _folder(self, name: str) -> Path:
        (self.work / name).mkdir(parents=True, exist_ok=True)
        return self.work / name
