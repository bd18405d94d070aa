"""y and the sample weights, in the form that the native module takes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from rbfkit import _columns
from rbfkit._columns import Cells, Numbers


class Target(NamedTuple):
    # One name, unless `cells` has a column for each of several numeric targets.
    names: list[str]
    cells: Cells
    # Whether the labels in `cells` are known to come lowest first.
    ordered: bool = False


def numbers(y: Any) -> Target:
    values = _vector(y)
    if values.dtype.kind in "mM":
        raise TypeError(f"y must hold numbers, not {values.dtype}")
    _refuse_gaps(values)
    return Target([_name(y)], _columns.as_numbers(values))


def columns(y: Any) -> Target:
    """Return the target of a y that has a column for each of one or more numbers."""
    table = y if np.ma.isMaskedArray(y) else np.asarray(y)
    cells = np.array([numbers(column).cells for column in table.T])
    if len(cells) == 0:
        raise ValueError("y has no columns")
    names = list(getattr(y, "columns", []))
    if not all(isinstance(name, str) for name in names) or len(set(names)) != len(cells):
        names = [f"y{position}" for position in range(len(cells))]
    return Target(names, cells.T if len(cells) > 1 else cells[0])


def classes(y: Any, order: Sequence[Any] | None) -> tuple[Target, NDArray[Any]]:
    """Return the target and its classes, which are sorted unless they have an order."""
    values = _vector(y)
    _refuse_gaps(values)
    present, codes = _distinct(values)

    order = _columns.ordered_categories(y) if order is None else list(order)
    if order is None:
        if present.dtype.kind == "f" and (present % 1).any():
            raise ValueError("Unknown label type: y is continuous; use a regressor or class_order")
        labels = present
        ordered = len(labels) <= 2 or labels.dtype.kind in _columns.NUMERIC_KINDS
    else:
        positions = {label: position for position, label in enumerate(order)}
        if unlisted := [label for label in present.tolist() if label not in positions]:
            raise ValueError(f"y holds {unlisted[0]!r}, which is not in the class order {order}")
        codes = np.array([positions[label] for label in present.tolist()], dtype=np.intp)[codes]
        same_type = len({isinstance(label, str) for label in order}) == 1
        labels, ordered = np.array(order, dtype=None if same_type else object), True
    return Target([_name(y)], (list(map(_columns.label, labels.tolist())), codes), ordered), labels


def classes_from_labels(labels: list[str]) -> NDArray[Any]:
    """Return a model file's classes as the numbers or booleans they spell, or else as text."""
    for parse in ({"False": False, "True": True}.__getitem__, int, float):
        try:
            values = [parse(label) for label in labels]
        except (KeyError, ValueError):
            continue
        if list(map(str, values)) == labels:
            return np.array(values)
    return np.array(labels, dtype=object)


def weights(sample_weight: Any, rows: int) -> Numbers:
    values = np.asarray(sample_weight, dtype=np.float64)
    if values.ndim == 0:
        return np.full(rows, values)
    if values.shape != (rows,):
        raise ValueError(f"sample_weight has shape {values.shape}, but X has {rows} rows")
    return _columns.as_numbers(values)


def _distinct(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted distinct values, and each row's position among them."""
    if values.dtype.kind != "O":
        present = np.unique(values)
        return present, np.searchsorted(present, values)
    # Hashing objects is many times quicker than sorting them all.
    labels = sorted(set(values))
    positions = {label: position for position, label in enumerate(labels)}
    codes = np.fromiter(map(positions.__getitem__, values), np.intp, len(values))
    return np.array(labels, dtype=object if isinstance(labels[0], str) else None), codes


def _name(y: Any) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "y"


def _vector(y: Any) -> NDArray[Any]:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if np.ma.is_masked(y):
        raise ValueError("y has masked values; leave those rows out")
    values = np.asarray(y)
    if values.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    if len(values) == 0:
        raise ValueError("y has no rows")
    return values


def _refuse_gaps(values: NDArray[Any]) -> None:
    if values.dtype.kind == "f":
        unusable = ~np.isfinite(values)
    elif values.dtype.kind == "O" and any(map(_columns.is_gap, set(values.tolist()))):
        unusable = np.array([_columns.is_gap(value) for value in values])
    else:
        return
    if unusable.any():
        raise ValueError(f"Input y contains NaN or infinity, first in row {unusable.argmax()}")
