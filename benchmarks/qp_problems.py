"""The quadratic programs that the benchmarks solve."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

Array = NDArray[np.float64]

# Of the objective, relative, and of the constraints, absolute.
ACCURACY = 1e-6


@dataclass(frozen=True)
class Problem:
    p: Array
    q: Array
    a: Array
    row_lower: Array
    row_upper: Array
    lower: Array
    upper: Array
    constant: float = 0

    def value(self, x: Array) -> float:
        return float(x @ self.p @ x / 2 + self.q @ x + self.constant)

    def is_solved_by(self, x: Array | None, optimum: float) -> bool:
        if x is None:
            return False
        rows = self.a @ x
        excess = np.r_[self.row_lower - rows, rows - self.row_upper, self.lower - x, x - self.upper]
        error = abs(self.value(x) - optimum) / max(1, abs(optimum))
        return bool(error <= ACCURACY and excess.max() <= ACCURACY)


def random_problem(variables: int, rows: int, seed: int) -> Problem:
    """P has condition number 100. Without rows, the variables are bounded below by zero."""
    random = np.random.default_rng(seed)
    basis = np.linalg.qr(random.normal(size=(variables, variables)))[0]
    root = basis * np.logspace(0, 1, variables)
    p = root @ root.T
    return Problem(
        p=p,
        q=-p @ random.normal(size=variables),
        a=random.normal(size=(rows, variables)) / np.sqrt(variables),
        row_lower=np.full(rows, -np.inf),
        row_upper=random.uniform(0.1, 1.1, rows),
        lower=np.full(variables, -np.inf if rows else 0.0),
        upper=np.full(variables, np.inf),
    )


def read_problems(folder: Path) -> Iterator[tuple[str, Problem, float]]:
    """The name, data and optimal objective of each JSON file."""
    for path in sorted(folder.glob("*.json")):
        file = json.loads(path.read_text())
        problem = Problem(
            p=_matrix(file["P"], file["n"], file["n"]),
            q=np.array(file["q"], dtype=float),
            a=_matrix(file["A"], file["m"], file["n"]),
            row_lower=_limits(file["l"], -np.inf),
            row_upper=_limits(file["u"], np.inf),
            lower=_limits(file["lb"], -np.inf),
            upper=_limits(file["ub"], np.inf),
            constant=file["r"],
        )
        yield path.stem, problem, file["objective"]


def _matrix(triplets: dict[str, Any], rows: int, columns: int) -> Array:
    entries = (triplets["values"], (triplets["rows"], triplets["cols"]))
    return np.array(scipy.sparse.coo_array(entries, shape=(rows, columns)).toarray(), dtype=float)


def _limits(values: list[float | None], absent: float) -> Array:
    return np.array([absent if value is None else value for value in values], dtype=float)
