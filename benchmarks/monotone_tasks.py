"""The inputs of the monotone benchmarks."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, ndtr

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Split:
    """Training rows and test rows. The task is binary, ordinal or regression."""

    task: str
    directions: list[int]
    x: Array | pd.DataFrame
    y: Array
    test_x: Array | pd.DataFrame
    test_y: Array


def public_sets(folder: Path) -> Iterator[tuple[str, list[Split]]]:
    """Each set of a folder, smallest first, split by its stored folds."""
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    for name, about in sorted(manifest.items(), key=lambda entry: entry[1]["rows"]):
        table = pd.read_csv(folder / f"{name}.csv")
        x = table[list(about["directions"])].to_numpy(float)
        y = table["target"].to_numpy(float)
        directions = list(about["directions"].values())
        held_out = [(table["fold"] == fold).to_numpy() for fold in np.unique(table["fold"])]
        yield name, [Split(about["task"], directions, x[~t], y[~t], x[t], y[t]) for t in held_out]


def with_gaps(split: Split, share: float) -> Split:
    """The same rows with a share of their cells blanked at random."""
    random = np.random.default_rng(0)
    x, test_x = (
        np.where(random.random(cells.shape) < share, np.nan, cells)
        for cells in (split.x, split.test_x)
    )
    return replace(split, x=x, test_x=test_x)


def many_categories(rows: int, columns: int, levels: int) -> Split:
    """A number from columns of categories, each with a random effect, plus noise of variance 1."""
    random = np.random.default_rng(0)
    codes = random.integers(levels, size=(2 * rows, columns))
    effects = random.standard_normal((levels, columns))
    y = np.take_along_axis(effects, codes, 0).sum(axis=1) + random.standard_normal(len(codes))
    x = pd.DataFrame(codes).add_prefix("x").astype("category")
    return Split("regression", [0] * columns, x[:rows], y[:rows], x[rows:], y[rows:])


def synthetic(rows: int, columns: int, test_rows: int = 20_000) -> Split:
    """Two classes from correlated columns, of which 16 are monotone, 3 free and the rest idle."""
    random = np.random.default_rng(0)
    z = 0.9 * random.standard_normal((rows + test_rows, columns))
    z += 0.436 * random.standard_normal((len(z), 1))
    x = z.copy()
    x[:, 1::4] = np.exp(z[:, 1::4])
    x[:, 2::4] = np.round(2 * z[:, 2::4])
    log_odds = _synthetic_log_odds(z.T, x.T)
    y = (random.random(len(z)) < expit(log_odds)).astype(float)
    is_free = [16 <= j < 20 or (j >= 20 and j % 3 == 2) for j in range(columns)]
    directions = [0 if free else 1 for free in is_free]
    return Split("binary", directions, x[:rows], y[:rows], x[rows:], y[rows:])


def _synthetic_log_odds(z: Array, x: Array) -> Array:
    rank = ndtr(z[:12])
    alone = 0.5 * z[0] + 0.6 * np.sqrt(x[1]) + 0.2 * x[2] + 0.8 * (z[3] > 0.5)
    products = 2 * rank[4] * rank[5] + 3 * rank[0] * rank[10] * rank[11]
    extremes = 0.7 * np.minimum(z[6], z[7]) + 0.6 * np.maximum(z[8], z[9])
    hinge = 0.6 * np.logaddexp(0, z[4] + z[12] + z[13] - 1)
    corner = 1.2 * (z[14] > 0) * (z[15] > -0.5)
    free = 0.5 * (1 + rank[3]) * np.sin(2 * z[16]) + 0.3 * z[17] * np.tanh(z[18])
    score = alone + products + extremes + hinge + corner + free
    return np.asarray(0.8 * (score - np.median(score)))
