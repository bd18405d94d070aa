"""The monotone network beside gradient boosting, with default settings and the same constraints."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import log_loss, mean_absolute_error, root_mean_squared_error
from threadpoolctl import threadpool_limits

import rbfkit
from benchmarks.harness import (
    Setup,
    figure,
    print_table,
    run_apart,
    run_command,
    time_in_turn,
    times,
)
from benchmarks.monotone_tasks import (
    Array,
    Split,
    many_categories,
    public_sets,
    synthetic,
    with_gaps,
)

OURS, RIVAL = "rbfkit", "LightGBM"
TOOLS = (OURS, RIVAL, "XGBoost", "HistGradientBoosting")
LARGE_SHAPES = ((100_000, 20), (1_000_000, 20), (20_000, 1000))
# Enough rows that the cost of a call no longer shows.
BATCH_ROWS = 20_000


def fit(tool: str, split: Split, threads: int) -> Any:
    """The peers have no ordered classes, so they regress on the class number."""
    signs, binary = split.directions, split.task == "binary"
    model: Any
    if tool == OURS:
        ours = rbfkit.MonotoneRegressor if split.task == "regression" else rbfkit.MonotoneClassifier
        model = ours(monotonic_cst=signs, n_jobs=threads)
    elif tool == RIVAL:
        light = lightgbm.LGBMClassifier if binary else lightgbm.LGBMRegressor
        model = light(monotone_constraints=signs, n_jobs=threads, verbose=-1)
    elif tool == "XGBoost":
        extreme = xgboost.XGBClassifier if binary else xgboost.XGBRegressor
        model = extreme(monotone_constraints=tuple(signs), n_jobs=threads)
    else:
        hist = HistGradientBoostingClassifier if binary else HistGradientBoostingRegressor
        model = hist(monotonic_cst=signs, random_state=0)
    return model.fit(split.x, split.y)


def predict(model: Any, task: str, x: Array) -> Any:
    return model.predict_proba(x) if task == "binary" else model.predict(x)


def error(split: Split, model: Any) -> float:
    """Log-loss for two classes, the class's mean absolute error for more, and otherwise RMSE."""
    predicted = predict(model, split.task, split.test_x)
    if split.task == "binary":
        return float(log_loss(split.test_y, predicted[:, 1]))
    if split.task == "ordinal":
        classes = np.clip(np.round(predicted), split.y.min(), split.y.max())
        return float(mean_absolute_error(split.test_y, classes))
    return float(root_mean_squared_error(split.test_y, predicted))


def accuracy(setup: Setup) -> None:
    rows, ratios = [], []
    for name, splits in public_sets(setup.folder("monotone")):
        with threadpool_limits(1):
            errors = {tool: mean(error(s, fit(tool, s, 1)) for s in splits) for tool in TOOLS}
        ratios.append([errors[OURS] / errors[tool] for tool in TOOLS])
        figures = {tool: figure(errors[tool], 4) for tool in TOOLS}
        rows.append({"Set": name, "Task": splits[0].task, **figures})
    medians = {tool: figure(median(r[i] for r in ratios)) for i, tool in enumerate(TOOLS)}
    print_table("Test error, mean of the folds", [*rows, {"Set": "Median of ours ÷", **medians}])


def public_fits(setup: Setup) -> None:
    sets = [(name, splits[0]) for name, splits in public_sets(setup.folder("monotone"))]
    for threads in setup.thread_counts(1, 2):
        rows, ratios = [], []
        for name, split in sets:
            with threadpool_limits(threads):
                seconds = time_in_turn({t: partial(fit, t, split, threads) for t in TOOLS}, 5)
            ratios.append({tool: seconds[tool] / seconds[OURS] for tool in TOOLS[1:]})
            shape = "{:,} by {}".format(*split.x.shape)
            leads = {tool: times(ratio) for tool, ratio in ratios[-1].items()}
            rows.append({"Set": name, "Shape": shape, "ms": figure(1e3 * seconds[OURS]), **leads})
        means = {tool: times(geometric_mean(r[tool] for r in ratios)) for tool in TOOLS[1:]}
        rows.append({"Set": "Geometric mean", **means})
        print_table(f"Our time to fit, and the peers' as a multiple; threads: {threads}", rows)


def large_trial(
    tool: str, shape: tuple[int, int], threads: int
) -> tuple[Callable[[], Any], Callable[[Any], float]]:
    split = synthetic(*shape)
    threadpool_limits(threads)
    return partial(fit, tool, split, threads), partial(error, split)


def large_fits(setup: Setup) -> None:
    for threads in setup.thread_counts(1, 2):
        rows = []
        for shape in LARGE_SHAPES:
            results = {t: run_apart(partial(large_trial, t, shape, threads)) for t in TOOLS}
            for tool, (cost, loss) in results.items():
                rows.append(
                    {
                        "Shape": "{:,} by {:,}".format(*shape),
                        "Tool": tool,
                        "Seconds": figure(cost.seconds),
                        "÷ ours": times(cost.seconds / results[OURS][0].seconds),
                        "Extra MB": figure(cost.megabytes, 2),
                        "Log-loss": figure(loss, 4),
                    }
                )
        print_table(f"Fits of the synthetic task; threads: {threads}", rows)


def predictions(setup: Setup) -> None:
    sets = [(name, splits[0]) for name, splits in public_sets(setup.folder("monotone"))]
    sets += [("synthetic", synthetic(100_000, 20)), ("synthetic, wide", synthetic(5000, 1000))]
    for threads in setup.thread_counts(1, 2):
        rows = []
        for name, split in sets:
            batch = np.resize(split.test_x, (BATCH_ROWS, split.x.shape[1]))
            ours, rival = fit(OURS, split, threads), fit(RIVAL, split, threads).booster_
            calls = {
                OURS: partial(predict, ours, split.task),
                RIVAL: partial(rival.predict, num_threads=threads),
            }
            many = time_in_turn({tool: partial(call, batch) for tool, call in calls.items()})
            one = time_in_turn({t: partial(c, batch[:1]) for t, c in calls.items()}, calls=500)
            rows.append(
                {
                    "Set": name,
                    "Batch, ns a row": figure(1e9 * many[OURS] / BATCH_ROWS, 2),
                    "LightGBM, batch": times(many[RIVAL] / many[OURS]),
                    "One row, µs": figure(1e6 * one[OURS], 2),
                    "LightGBM, one row": times(one[RIVAL] / one[OURS]),
                }
            )
        print_table(f"Predictions from Python, beside Booster.predict; threads: {threads}", rows)


def hard_cases(setup: Setup) -> None:
    *_, (name, largest) = public_sets(setup.folder("monotone"))
    cases = {
        f"{name} with 15% gaps": with_gaps(largest[0], 0.15),
        "50,000 by 1, of 1,000 categories": many_categories(50_000, 1, 1000),
        "50,000 by 3, of 1,000 categories": many_categories(50_000, 3, 1000),
        "synthetic, 300 by 3,000": synthetic(300, 3000, test_rows=2000),
    }
    rows = []
    for case, split in cases.items():
        fits = {tool: partial(fit, tool, split, 1) for tool in (OURS, RIVAL)}
        seconds = time_in_turn(fits, rounds=1)
        rows.append(
            {
                "Case": case,
                "Our error": figure(error(split, fits[OURS]()), 4),
                "LightGBM's": figure(error(split, fits[RIVAL]()), 4),
                "Our seconds": figure(seconds[OURS], 2),
                "LightGBM": times(seconds[RIVAL] / seconds[OURS]),
            }
        )
    print_table("Where the design is at its weakest; threads: 1", rows)


def whole_command(setup: Setup) -> None:
    split = synthetic(1_000_000, 20)
    names = [f"x{column}" for column in range(split.x.shape[1])]
    increasing = ",".join(name for name, sign in zip(names, split.directions, strict=True) if sign)
    peer_script = Path(__file__).with_name("monotone_peer_command.py")
    with tempfile.TemporaryDirectory() as folder:
        data, out = Path(folder, "data.csv"), Path(folder, "model")
        table = pd.DataFrame(split.x.round(6), columns=names).assign(target=split.y.astype(int))
        table.to_csv(data, index=False)
        rows = []
        for threads in map(str, setup.thread_counts(1, 2)):
            flags = ["--target", "target", "--increasing", increasing, "--threads", threads]
            program = setup.programs / "rbfkit"
            ours = run_command([program, "fit", "monotone", data, *flags, "--out", out])
            theirs = run_command([sys.executable, peer_script, data, increasing, threads, out])
            rows.append(
                {
                    "Threads": threads,
                    "Seconds": figure(ours.seconds),
                    "pandas and LightGBM": times(theirs.seconds / ours.seconds),
                    "Peak MB": figure(ours.megabytes),
                    "Their peak MB": figure(theirs.megabytes),
                }
            )
    print_table("From a CSV file of a million rows to a saved model", rows)


BENCHMARKS = {
    "monotone-accuracy": accuracy,
    "monotone-fit-public": public_fits,
    "monotone-fit-large": large_fits,
    "monotone-predict": predictions,
    "monotone-hard": hard_cases,
    "monotone-command": whole_command,
}
