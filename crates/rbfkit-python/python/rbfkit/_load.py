"""A model file as a fitted estimator."""

import os
from typing import Any, TypeAlias

from rbfkit import _features, _native, _targets
from rbfkit._monotone import MonotoneClassifier, MonotoneRegressor
from rbfkit._network import RbfClassifier, RbfRegressor

Loaded: TypeAlias = MonotoneClassifier | MonotoneRegressor | RbfClassifier | RbfRegressor


def load(path: str | os.PathLike[str]) -> Loaded:
    """Read a model file, written by an estimator's `save` or by `rbfkit fit`.

    The estimator is fitted, and has the file's constraints, levels and class order as parameters.
    """
    model = _native.Model.load(path)
    parameters: dict[str, Any] = {
        "categorical_features": model.categorical or None,
        "levels": dict(model.levels) or None,
    }
    is_monotone = model.basis is None
    if is_monotone:
        parameters["monotonic_cst"] = dict(model.directions) or None
    estimator: Loaded
    if model.classes:
        classes = _targets.classes_from_labels(model.classes)
        if is_monotone:
            estimator = MonotoneClassifier(class_order=classes.tolist(), **parameters)
        else:
            estimator = RbfClassifier(**parameters)
        estimator.classes_ = classes
    else:
        estimator = MonotoneRegressor(**parameters) if is_monotone else RbfRegressor(**parameters)
    names = model.names
    estimator._keep(model, names, named=names != _features.default_names(len(names)))
    return estimator
