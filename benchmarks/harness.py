"""What every benchmark shares: timing in turn, peak memory, and tables."""

import contextlib
import math
import multiprocessing
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil
from tabulate import tabulate

FIXTURES = Path(__file__).parent.parent / "fixtures"
# Often enough to catch a peak, and seldom enough to take no time from the work.
MEMORY_POLL_SECONDS = 0.005
# OpenMP threads spin for a while after their work, which would slow whoever runs next.
SETTLE_SECONDS = 0.02


@dataclass(frozen=True)
class Setup:
    """What the command line chose."""

    programs: Path
    data: Path | None
    threads: int | None

    def thread_counts(self, *usual: int) -> tuple[int, ...]:
        return (self.threads,) if self.threads else usual

    def folder(self, name: str) -> Path:
        """A folder of data sets: the one under --data if there is one, or else the fixtures'."""
        if self.data and (self.data / name).is_dir():
            return self.data / name
        return FIXTURES / name


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def time_in_turn(
    contenders: Mapping[str, Callable[[], object]], rounds: int = 3, calls: int = 1
) -> dict[str, float]:
    """Each contender's least seconds per call. Taking turns gives all the same machine."""
    best = dict.fromkeys(contenders, math.inf)
    for _ in range(rounds):
        for name, work in contenders.items():
            time.sleep(SETTLE_SECONDS)
            start = time.perf_counter()
            for _ in range(calls):
                work()
            best[name] = min(best[name], (time.perf_counter() - start) / calls)
    return best


# Loads its inputs, and returns the work to measure and a function that scores the work's result.
Trial = Callable[[], tuple[Callable[[], Any], Callable[[Any], float]]]


def run_apart(trial: Trial) -> tuple[Cost, float]:
    """Runs a picklable trial in a new process. The memory is what its work adds at the peak."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_serve, args=(trial, theirs))
    child.start()
    theirs.close()
    resting = ours.recv()
    peak = _peak_megabytes(child.pid, lambda: ours.poll(MEMORY_POLL_SECONDS))
    seconds, score = ours.recv(), ours.recv()
    child.join()
    return Cost(seconds, max(peak - resting, 0)), score


def _serve(trial: Trial, parent: Connection) -> None:
    work, score = trial()
    parent.send(psutil.Process().memory_info().rss / 1e6)
    start = time.perf_counter()
    result = work()
    parent.send(time.perf_counter() - start)
    parent.send(score(result))


def run_command(command: Sequence[str | Path]) -> Cost:
    """The time and peak memory of a whole process."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:

        def has_ended() -> bool:
            time.sleep(MEMORY_POLL_SECONDS)
            return child.poll() is not None

        peak = _peak_megabytes(child.pid, has_ended)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Cost(time.perf_counter() - start, peak)


def _peak_megabytes(pid: int | None, has_ended: Callable[[], bool]) -> float:
    peak = 0.0
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        while not has_ended():
            peak = max(peak, process.memory_info().rss / 1e6)
    return peak


def print_table(title: str, rows: Iterable[Mapping[str, object]]) -> None:
    """Prints Markdown, ready for docs/benchmarks.md."""
    table = tabulate(list(rows), headers="keys", tablefmt="github", disable_numparse=True)
    print(f"\n{title}\n\n{table}", flush=True)


def figure(value: float, digits: int = 3) -> str:
    """Rounds to significant digits, without an exponent and without dropping whole ones."""
    whole_digits = math.floor(math.log10(abs(value))) + 1 if value else 1
    return f"{value:,.{max(digits - whole_digits, 0)}f}"


def times(ratio: float) -> str:
    return f"{figure(ratio, 2)}x"
