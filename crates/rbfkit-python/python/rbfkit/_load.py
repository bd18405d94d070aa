"""A model file as a fitted estimator."""

import os
from typing import Any

from rbfkit import _features, _native, _targets
from rbfkit._monotone import MonotoneClassifier, MonotoneRegressor


def load(path: str | os.PathLike[str]) -> MonotoneClassifier | MonotoneRegressor:
    """Read a model file, written by an estimator's `save` or by `rbfkit fit`.

    The estimator is fitted, and has the file's constraints, levels and class order as parameters.
    """
    model = _native.Model.load(path)
    parameters: dict[str, Any] = {
        "monotonic_cst": dict(model.directions) or None,
        "categorical_features": model.categorical or None,
        "levels": dict(model.levels) or None,
    }
    estimator: MonotoneClassifier | MonotoneRegressor
    if model.classes:
        classes = _targets.classes_from_labels(model.classes)
        estimator = MonotoneClassifier(class_order=classes.tolist(), **parameters)
        estimator.classes_ = classes
    else:
        estimator = MonotoneRegressor(**parameters)
    names = model.names
    estimator._keep(model, names, named=names != _features.default_names(len(names)))
    return estimator
