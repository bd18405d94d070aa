"""Quadratic programs and non-negative least squares, against the peers' wheels on one thread.

Every solver is called from Python with arrays already in its own layout, and with its default
settings. A time covers set-up and solve, and counts only if the answer is right.
"""

import math
import statistics
import timeit
from collections.abc import Callable, Mapping
from functools import partial

import daqp
import numpy as np
import piqp
import quadprog
import scipy.optimize
from threadpoolctl import threadpool_limits

import rbfkit
from benchmarks.harness import Setup, figure, print_table, time_in_turn, times
from benchmarks.qp_problems import Array, Problem, random_problem, read_problems

# Returns the minimiser, or None if the solver does not claim to have found one.
Call = Callable[[], Array | None]

RANDOM_SIZES = [(10, 20), (50, 100), (50, 500), (200, 400), (200, 2000), (500, 1000), (500, 5000)]
BOUNDED_SIZES = [(200, 0), (500, 0)]
# Rows, columns and right-hand sides.
NNLS_SIZES = [(3000, 100, 1), (20000, 300, 1), (20000, 300, 8)]
PROBLEMS_PER_SIZE = 3
# Quick calls are repeated for this long, so that the clock's own cost does not show.
BATCH_SECONDS = 0.005
# DAQP's name for an infinite limit, and its flag for an equality.
DAQP_INFINITY = 1e30
DAQP_EQUALITY = 5


def with_rbfkit(problem: Problem) -> Call:
    p, q = problem.p, problem.q
    a = problem.a if len(problem.a) else None
    limits = (problem.row_lower, problem.row_upper, problem.lower, problem.upper)
    row_lower, row_upper, lower, upper = (
        side if np.isfinite(side).any() else None for side in limits
    )

    def call() -> Array | None:
        result = rbfkit.solve_qp(p, q, a, row_lower, row_upper, lower, upper)
        return result.x if result.status == "solved" else None

    return call


def with_daqp(problem: Problem) -> Call:
    p, q, a, lower, upper = problem.p, problem.q, problem.a, problem.row_lower, problem.row_upper
    if np.isfinite([problem.lower, problem.upper]).any():
        lower, upper = np.r_[problem.lower, lower], np.r_[problem.upper, upper]
    sense = np.where(lower == upper, DAQP_EQUALITY, 0).astype(np.intc)
    lower, upper = np.maximum(lower, -DAQP_INFINITY), np.minimum(upper, DAQP_INFINITY)

    def call() -> Array | None:
        x, _, flag, _ = daqp.solve(p, q, a, upper, lower, sense)
        return x if flag == 1 else None

    return call


def with_quadprog(problem: Problem) -> Call:
    """For the random problems only, which have upper limits on rows and lower ones on variables."""
    bounded = np.isfinite(problem.lower)
    normals = np.vstack([-problem.a, np.eye(len(problem.q))[bounded]]).T
    limits = np.r_[-problem.row_upper, problem.lower[bounded]]
    p, pull = problem.p, -problem.q
    return lambda: quadprog.solve_qp(p, pull, normals, limits)[0]


def with_piqp(problem: Problem) -> Call:
    equal = problem.row_lower == problem.row_upper
    p, a, g = (np.asfortranarray(m) for m in (problem.p, problem.a[equal], problem.a[~equal]))
    limits = (problem.row_lower[~equal], problem.row_upper[~equal], problem.lower, problem.upper)
    arguments = (p, problem.q, a, problem.row_upper[equal], g, *limits)

    def call() -> Array | None:
        solver = piqp.DenseSolver()
        solver.setup(*arguments)
        return np.array(solver.result.x) if solver.solve() == piqp.PIQP_SOLVED else None

    return call


def race(calls: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Seconds per call, in batches sized by the first contender."""
    once = min(timeit.repeat(next(iter(calls.values())), number=1, repeat=3))
    return time_in_turn(calls, calls=math.ceil(BATCH_SECONDS / once))


def timing_row(races: list[dict[str, float]]) -> dict[str, str]:
    """Each contender's geometric mean, and our lead over the fastest peer."""
    means = {name: statistics.geometric_mean(run[name] for run in races) for name in races[0]}
    lead = min(seconds for name, seconds in means.items() if name != "rbfkit") / means["rbfkit"]
    return {**{name: figure(1e3 * mean) for name, mean in means.items()}, "lead": times(lead)}


def random_problems(_: Setup) -> None:
    solvers = {
        "rbfkit": with_rbfkit,
        "DAQP": with_daqp,
        "quadprog": with_quadprog,
        "PIQP": with_piqp,
    }
    rows = []
    for variables, constraints in RANDOM_SIZES + BOUNDED_SIZES:
        races = []
        for seed in range(PROBLEMS_PER_SIZE):
            problem = random_problem(variables, constraints, seed)
            calls = {name: prepare(problem) for name, prepare in solvers.items()}
            reference = calls["DAQP"]()
            if reference is None or not problem.is_solved_by(
                calls["rbfkit"](), problem.value(reference)
            ):
                raise RuntimeError(f"rbfkit and DAQP disagree at {variables} x {constraints}")
            races.append(race(calls))
        size = f"{variables} x {constraints}" if constraints else f"{variables}, bounds only"
        rows.append({"variables x rows": size, **timing_row(races)})
    print_table("Random dense problems, in ms", rows)


def collections(setup: Setup) -> None:
    folders = sorted(path for path in setup.folder("qp").glob("*") if path.is_dir())
    if not folders:
        print("This benchmark needs --data DIR, with problems in DIR/qp/COLLECTION/*.json.")
        return
    solvers = {"rbfkit": with_rbfkit, "DAQP": with_daqp, "PIQP": with_piqp}
    for folder in folders:
        races: dict[str, dict[str, float]] = {}
        failures: dict[str, list[str]] = {name: [] for name in solvers}
        for title, problem, optimum in read_problems(folder):
            calls = {name: prepare(problem) for name, prepare in solvers.items()}
            for name, call in calls.items():
                if not problem.is_solved_by(call(), optimum):
                    failures[name].append(title)
            races[title] = race(calls)
        print_collection(folder.name, races, failures)


def print_collection(
    collection: str, races: dict[str, dict[str, float]], failures: dict[str, list[str]]
) -> None:
    failed = set().union(*failures.values())
    common = [run for title, run in races.items() if title not in failed]
    means = timing_row(common)
    rows = [
        {
            "solver": name,
            "solved": f"{len(races) - len(missed)} of {len(races)}",
            "geometric mean, ms": means[name],
            "faster than rbfkit on": sum(run[name] < run["rbfkit"] for run in common),
            "missed": ", ".join(missed),
        }
        for name, missed in failures.items()
    ]
    print_table(f"{collection}; times are over the {len(common)} that all solve", rows)


def scipy_nnls(a: Array, b: Array) -> Array:
    return np.array([scipy.optimize.nnls(a, column)[0] for column in b.reshape(len(b), -1).T]).T


def least_squares(_: Setup) -> None:
    rows = []
    for height, width, sides in NNLS_SIZES:
        for name, share in [("half", 0.5), ("a tenth", 0.1)]:
            random = np.random.default_rng(0)
            a = random.normal(size=(height, width))
            # Clearly negative coefficients, so that their columns stay out of the solution.
            signs = np.where(random.random((width, sides)) < share, 1, -1)
            b = a @ (signs * random.random((width, sides))) + random.normal(size=(height, sides))
            b = b.squeeze()
            found = rbfkit.nnls(a, b)[0].reshape(width, sides)
            np.testing.assert_allclose(found, scipy_nnls(a, b), atol=1e-9)
            run = race({"rbfkit": partial(rbfkit.nnls, a, b), "SciPy": partial(scipy_nnls, a, b)})
            size = {"A": f"{height} x {width}", "right-hand sides": str(sides), "positive": name}
            rows.append({**size, **timing_row([run])})
    print_table("Non-negative least squares, in ms", rows)


def on_one_thread(benchmark: Callable[[Setup], None], setup: Setup) -> None:
    with threadpool_limits(1):
        benchmark(setup)


BENCHMARKS: dict[str, Callable[[Setup], None]] = {
    "qp-random": partial(on_one_thread, random_problems),
    "qp-collections": partial(on_one_thread, collections),
    "qp-nnls": partial(on_one_thread, least_squares),
}
