"""X, as an array or a data frame, in the form that the native module takes."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from sklearn.utils import check_array

from rbfkit import _columns
from rbfkit._columns import Cells, Column, Numbers

# A matrix of numbers, or named columns.
Features: TypeAlias = Numbers | list[tuple[str, Cells]]


class Table(NamedTuple):
    """X, checked. `names` is None unless X is a frame whose columns all have text for names."""

    values: Numbers | list[Column]
    names: list[str] | None = None

    @property
    def width(self) -> int:
        return len(self.values) if isinstance(self.values, list) else int(self.values.shape[1])

    @property
    def rows(self) -> int:
        if not isinstance(self.values, list):
            return len(self.values)
        cells = self.values[0].cells
        return len(cells[1] if isinstance(cells, tuple) else cells)

    def columns(self, names: Sequence[str]) -> list[tuple[str, Cells]]:
        if isinstance(self.values, list):
            return [(name, column.cells) for name, column in zip(names, self.values, strict=True)]
        return list(zip(names, map(_columns.as_numbers, self.values.T), strict=True))


def default_names(count: int) -> list[str]:
    """Return the names that scikit-learn gives to the columns of an array."""
    return [f"x{position}" for position in range(count)]


def is_plain_matrix(X: Any) -> bool:
    """Tell whether X can go to the native module as it is, without scikit-learn's slow checks."""
    if type(X) is not np.ndarray or X.dtype != np.float64 or X.ndim != 2 or X.size == 0:
        return False
    flags = X.flags
    return flags.aligned and (flags.c_contiguous or flags.f_contiguous)


def matrix(X: Any, name: str = "X") -> Numbers:
    """Return a table of plain numbers as an array that the native module takes."""
    if is_plain_matrix(X):
        plain: Numbers = X
        return plain
    return _columns.as_numbers(check_array(X, dtype=np.float64, input_name=name))


def read(X: Any, only: Sequence[str] = ()) -> Table:
    """Check X. Of a frame that has all the columns in `only`, leave the others unread."""
    if is_plain_matrix(X):
        return Table(X)
    if _columns.is_instance(X, "pandas", "DataFrame"):
        return _read_frame(list(X.items()), _columns.from_pandas, only)
    if _columns.is_instance(X, "polars", "DataFrame"):
        return _read_frame([(it.name, it) for it in X.get_columns()], _columns.from_polars, only)
    return _read_array(X)


def _read_frame(named: list[tuple[Any, Any]], convert: Any, only: Sequence[str]) -> Table:
    if not named or len(named[0][1]) == 0:
        raise ValueError("X has no rows or no columns")
    names = [name for name, _ in named]
    if not all(isinstance(name, str) for name in names):
        return Table([convert(str(name), series) for name, series in named])
    wanted = set(only)
    if wanted and wanted.issubset(names):
        named = [(name, series) for name, series in named if name in wanted]
    return Table([convert(name, series) for name, series in named], [name for name, _ in named])


def _read_array(X: Any) -> Table:
    if isinstance(X, np.ma.MaskedArray) and X.dtype.kind in _columns.NUMERIC_KINDS:
        X = np.ma.filled(X.astype(np.float64), np.nan)
    array = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    if array.dtype.kind in _columns.NUMERIC_KINDS:
        return Table(array if is_plain_matrix(array) else _columns.as_numbers(array))
    names = default_names(array.shape[1])
    return Table([_columns.from_numpy(*named) for named in zip(names, array.T, strict=True)])
