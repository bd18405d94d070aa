"""The plain network, its kernels and its clustering, beside scikit-learn and scikit-fuzzy."""

import json
import time
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean, mean
from typing import Any

import numpy as np
import pandas as pd
import skfuzzy
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import make_friedman1
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

import rbfkit
from benchmarks.harness import Setup, figure, print_table, run_apart, time_in_turn, times

Array = NDArray[Any]
# The steps that a call takes, our call and the peer's.
Race = tuple[int, Callable[[], object], Callable[[], object]]

ROWS, COLUMNS, UNITS, CLUSTERS = 100_000, 16, 256, 64
# Too few for either k-means to converge, so both do the same iterations from the same start.
KMEANS_ITERATIONS = (30, 150)
FUZZY_ITERATIONS = 20
TEST_ROWS = 20_000
GROWING_ROWS, GROWING_COLUMNS = (100_000, 1_000_000), 20
# The ridges that the network tries.
RIDGES = np.logspace(-4, 3, 15)


def error(task: str, truth: Array, predicted: Array) -> float:
    """The share of wrong classes, or the RMSE over the target's standard deviation."""
    if task == "classification":
        return float(np.mean(truth != predicted))
    return float(np.sqrt(1 - r2_score(truth, predicted)))


def tuned_svm(task: str, columns: int) -> Any:
    grid = {"C": [0.1, 1, 10, 100], "gamma": np.array([0.1, 0.3, 1, 3, 10]) / columns}
    if task == "classification":
        search = GridSearchCV(SVC(), grid, cv=StratifiedKFold(3, shuffle=True, random_state=0))
    else:
        search = GridSearchCV(SVR(), grid, cv=KFold(3, shuffle=True, random_state=0))
        search = TransformedTargetRegressor(search, transformer=StandardScaler())
    return make_pipeline(StandardScaler(), search)


def cross_validate(model: Any, task: str, table: pd.DataFrame) -> tuple[float, float]:
    """The mean error over the stored folds, and the processor seconds of a fold."""
    x = table.iloc[:, : table.columns.get_loc("fold")].to_numpy(float)
    y, folds = table["target"].to_numpy(), table["fold"].to_numpy()
    start = time.process_time()
    errors = [
        error(task, y[test], model.fit(x[~test], y[~test]).predict(x[test]))
        for test in (folds == fold for fold in np.unique(folds))
    ]
    return mean(errors), (time.process_time() - start) / len(errors)


def accuracy(setup: Setup) -> None:
    folder = setup.folder("labels")
    manifest = json.loads((folder / "manifest.json").read_text())
    for task, ours in ("classification", rbfkit.RbfClassifier), ("regression", rbfkit.RbfRegressor):
        names = [name for name, about in manifest.items() if about["task"] == task]
        tables = {name: pd.read_csv(folder / f"{name}.csv") for name in names}
        results = {}
        for name, table in tables.items():
            if "fold" in table:
                models = ours(n_jobs=1), tuned_svm(task, table.columns.get_loc("fold"))
                with threadpool_limits(1):
                    own, peer = (cross_validate(model, task, table) for model in models)
                results[name] = own[0], peer[0], peer[1] / own[1]
        own_errors, peer_errors, ratios = zip(*results.values(), strict=True)
        results["Mean"] = mean(own_errors), mean(peer_errors), geometric_mean(ratios)
        rows = [
            {"Set": name, "rbfkit": f"{a:.4f}", "SVM": f"{b:.4f}", "SVM's time ÷ ours": times(c)}
            for name, (a, b, c) in results.items()
        ]
        print_table(f"Error in {task}, beside a grid-searched SVM", rows)


def races(threads: int) -> dict[str, Race]:
    x = np.random.default_rng(0).normal(size=(ROWS, COLUMNS))
    centres, start = x[:UNITS], x[:CLUSTERS]
    gaussian = partial(rbfkit.rbf_matrix, x, centres, COLUMNS**0.5, n_jobs=threads)
    peer = partial(rbf_kernel, x, centres)
    out = np.ones((ROWS, UNITS))
    jobs: dict[str, Race] = {
        "Gaussian matrix": (1, gaussian, peer),
        "Gaussian matrix, ours into a used array": (1, partial(gaussian, out=out), peer),
    }
    for steps in KMEANS_ITERATIONS:
        jobs[f"k-means iteration, mean of the first {steps}"] = (
            steps,
            partial(rbfkit.kmeans, x, CLUSTERS, init=start, max_iter=steps, n_jobs=threads),
            partial(KMeans(CLUSTERS, init=start, max_iter=steps, tol=0).fit, x),
        )
    steps = FUZZY_ITERATIONS
    fuzzy = partial(rbfkit.fuzzy_cmeans, x, CLUSTERS, init=start, n_jobs=threads)
    jobs[f"Fuzzy c-means iteration, mean of {steps}"] = (
        steps,
        partial(fuzzy, tol=0, max_iter=steps),
        partial(skfuzzy.cmeans, x.T, CLUSTERS, 2, 0, steps, seed=0),
    )
    return jobs


def kernels(setup: Setup) -> None:
    for threads in setup.thread_counts(1):
        rows = []
        for name, (steps, ours, peer) in races(threads).items():
            with threadpool_limits(threads):
                seconds = time_in_turn({"rbfkit": ours, "Peer": peer})
            costs = {f"{who}, ms": figure(1e3 * cost / steps) for who, cost in seconds.items()}
            rows.append({"Job": name, **costs, "Ratio": times(seconds["Peer"] / seconds["rbfkit"])})
        print_table(f"{ROWS:,} rows by {COLUMNS} columns; threads: {threads}", rows)


def friedman(rows: int, columns: int) -> tuple[Array, Array, Callable[[Any], float]]:
    """Friedman's first task with noise, and a model's error against the noiseless function."""
    x, y = make_friedman1(rows, columns, noise=1, random_state=0)
    test, truth = make_friedman1(TEST_ROWS, columns, random_state=1)
    return x, y, lambda model: error("regression", truth, model.predict(test))


def against_nystroem(setup: Setup) -> None:
    x, y, score = friedman(ROWS, COLUMNS)
    for threads in setup.thread_counts(1):
        features = Nystroem(n_components=UNITS, random_state=0)
        models = {
            "rbfkit": rbfkit.RbfRegressor(max_units=UNITS, n_jobs=threads),
            "Nystroem and RidgeCV": make_pipeline(StandardScaler(), features, RidgeCV(RIDGES)),
        }
        with threadpool_limits(threads):
            seconds = time_in_turn({name: partial(it.fit, x, y) for name, it in models.items()})
        rows = [
            {
                "Tool": name,
                "Seconds": figure(seconds[name]),
                "÷ ours": times(seconds[name] / seconds["rbfkit"]),
                "Relative error": figure(score(model)),
            }
            for name, model in models.items()
        ]
        print_table(f"{UNITS} units on {ROWS:,} by {COLUMNS}; threads: {threads}", rows)


def growing_trial(rows: int, threads: int) -> tuple[Callable[[], Any], Callable[[Any], float]]:
    x, y, score = friedman(rows, GROWING_COLUMNS)
    return partial(rbfkit.RbfRegressor(n_jobs=threads).fit, x, y), score


def growth(setup: Setup) -> None:
    for threads in setup.thread_counts(2):
        table = []
        for rows in GROWING_ROWS:
            cost, relative_error = run_apart(partial(growing_trial, rows, threads))
            table.append(
                {
                    "Rows": f"{rows:,}",
                    "Seconds": figure(cost.seconds),
                    "Input MB": figure(rows * GROWING_COLUMNS * 8 / 1e6),
                    "Extra MB": figure(cost.megabytes, 2),
                    "Relative error": figure(relative_error),
                }
            )
        print_table(f"Default fits of {GROWING_COLUMNS} columns; threads: {threads}", table)


BENCHMARKS = {
    "network-accuracy": accuracy,
    "network-kernels": kernels,
    "network-nystroem": against_nystroem,
    "network-growth": growth,
}
