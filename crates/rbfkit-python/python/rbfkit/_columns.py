"""One column of NumPy, pandas or polars, in the form that the native module takes.

Neither data frame library is imported here: whoever holds a frame has imported it already.
"""

import sys
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.float64]
# Numbers, or labels with each row's position among them; -1 is a gap.
Cells: TypeAlias = Numbers | tuple[list[str], NDArray[np.intp]]

NUMERIC_KINDS = "biuf"
TEXT_KINDS = "OUST"


class Column(NamedTuple):
    cells: Cells
    # Whether its type says that it holds categories, and if so whether they have an order.
    categorical: bool = False
    ordered: bool = False


def is_instance(value: object, library: str, class_name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), class_name, ()))


def as_numbers(values: Any) -> Numbers:
    """Return contiguous float64 values, which are the same array if they already are."""
    array = np.ascontiguousarray(values, dtype=np.float64)
    return array if array.flags.aligned else array.copy()


def label(value: object) -> str:
    """Return a value as a CSV file would spell it."""
    if isinstance(value, bytes):
        return value.decode()
    return str(value)


def is_gap(value: object) -> bool:
    """Tell None, NaN and pandas' NA and NaT from real values."""
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    return bool(value != value)


def ordered_categories(values: Any) -> list[Any] | None:
    """Return the categories of an ordered pandas categorical or a polars enum, lowest first."""
    dtype: Any = getattr(values, "dtype", None)
    if is_instance(dtype, "polars", "Enum") or getattr(dtype, "ordered", False):
        return list(dtype.categories)
    return None


def from_numpy(name: str, values: NDArray[Any]) -> Column:
    if values.dtype.kind in NUMERIC_KINDS:
        return Column(as_numbers(values))
    positions: dict[str, int] = {}
    codes = [positions.setdefault(text, len(positions)) for text in _labels(name, values)]
    return Column((list(positions), np.array(codes, dtype=np.intp)))


def from_pandas(name: str, series: Any) -> Column:
    dtype = series.dtype
    if dtype.name == "category":
        cells = [label(value) for value in dtype.categories], series.array.codes.astype(np.intp)
        return Column(cells, categorical=True, ordered=bool(dtype.ordered))
    if dtype.kind in NUMERIC_KINDS:
        if isinstance(dtype, np.dtype):
            return Column(as_numbers(series.to_numpy()))
        return Column(as_numbers(series.to_numpy(np.float64, na_value=np.nan)))
    if dtype.kind not in TEXT_KINDS:
        raise _unusable(name, dtype)
    codes, values = series.array.factorize()
    return Column((_labels(name, values.tolist()), codes.astype(np.intp, copy=False)))


def from_polars(name: str, series: Any) -> Column:
    polars, dtype = sys.modules["polars"], series.dtype
    if dtype.is_numeric() or dtype in (polars.Boolean, polars.Null):
        return Column(as_numbers(series.cast(polars.Float64).to_numpy()))
    if dtype not in (polars.String, polars.Categorical, polars.Enum):
        raise _unusable(name, dtype)
    text = series.cast(polars.String)
    labels = ordered_categories(series) or text.drop_nulls().unique().to_list()
    codes = text.cast(polars.Enum(labels)).to_physical().cast(polars.Int64).fill_null(-1)
    cells = labels, codes.to_numpy().astype(np.intp, copy=False)
    return Column(cells, categorical=dtype != polars.String, ordered=dtype == polars.Enum)


def _labels(name: str, values: Iterable[Any]) -> list[str]:
    labels = []
    for value in values:
        if isinstance(value, (str, bytes, Real, Decimal, np.bool_)):
            labels.append(label(value))
        elif np.ndim(value) == 0 and is_gap(value):
            labels.append("")
        else:
            raise _unusable(name, type(value).__name__)
    return labels


def _unusable(name: str, kind: object) -> TypeError:
    return TypeError(f"column {name!r}: an argument must be a string or a number, not {kind}")
