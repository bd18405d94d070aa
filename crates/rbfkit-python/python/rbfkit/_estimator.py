"""What every estimator shares: reading X, keeping the native model, and the model file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from rbfkit import _columns, _features, _native, _targets
from rbfkit._columns import Cells, Numbers
from rbfkit._features import Features, Table
from rbfkit._targets import Target

MAX_SEED = 2**63 - 1
CORES = os.cpu_count() or 1


class Examples(NamedTuple):
    """Everything that a fit learns from; `Examples` in `src/data.rs` reads these fields."""

    features: Features
    names: list[str]
    categorical: list[str]
    levels: list[tuple[str, list[str]]]
    target_names: list[str]
    target: Cells
    ordered: bool
    weights: Numbers | None
    weights_are_counts: bool


class Estimator(BaseEstimator):
    """A fitted estimator holds a native model, and the names of the columns it was fitted to."""

    categorical_features: Iterable[str | int] | None
    levels: Mapping[Any, Sequence[Any]] | None
    weights_are_counts: bool
    random_state: int | np.random.RandomState | None
    n_jobs: int | None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, which `rbfkit.load` and the `rbfkit` command both read."""
        self._fitted().save(path)

    @property
    def n_units_(self) -> int:
        """The number of units in the network."""
        return self._fitted().unit_count

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fitted(self) -> _native.Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first")
        return self._model

    def _keep(self, model: _native.Model, names: list[str], named: bool) -> None:
        """Become fitted. Nothing is set before this, so a failed fit changes nothing."""
        self._model, self._names, self._inputs = model, names, model.names
        self.n_features_in_ = len(names)
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)

    def _examples(
        self, table: Table, names: list[str], target: Target, weights: Any, directed: list[str]
    ) -> Examples:
        """Gather what the parameters and the columns' own types say of the data."""
        rows = len(target.cells[1] if isinstance(target.cells, tuple) else target.cells)
        if rows != table.rows:
            raise ValueError(f"X has {table.rows} rows, but y has {rows}")
        categorical = column_names("categorical_features", self.categorical_features, names)
        if not isinstance(self.levels, Mapping | None):
            raise ValueError("levels must be a dict from a column to the list of its levels")
        listed = column_names("levels", self.levels, names)
        orders = [list(map(_columns.label, order)) for order in (self.levels or {}).values()]
        levels = list(zip(listed, orders, strict=True))
        if isinstance(table.values, list):
            declared = {*categorical, *listed}
            for name, (cells, is_categorical, is_ordered) in zip(names, table.values, strict=True):
                if is_ordered and isinstance(cells, tuple) and name not in declared:
                    levels.append((name, cells[0]))
                elif is_categorical and name not in declared and name not in directed:
                    categorical.append(name)

        values = table.values
        target_names = target.names
        while not set(names).isdisjoint(target_names):
            target_names = [f"{name}_" for name in target_names]
        if weights is None and self.weights_are_counts:
            weights = 1.0
        return Examples(
            table.columns(names) if isinstance(values, list) or categorical or levels else values,
            names,
            categorical,
            levels,
            target_names,
            target.cells,
            target.ordered,
            None if weights is None else _targets.weights(weights, rows),
            bool(self.weights_are_counts),
        )

    def _predict(self, X: Any, probabilities: bool = False) -> Any:
        model = self._fitted()
        predict = model.probabilities if probabilities else model.predict
        return predict(self._features(X), self._threads())

    def _features(self, X: Any) -> Features:
        """Match columns by name if both X and the training data have names, else by position."""
        if _features.is_plain_matrix(X) and X.shape[1] == len(self._inputs) == len(self._names):
            matrix: Numbers = X
            return matrix
        named = hasattr(self, "feature_names_in_")
        table = _features.read(X, only=self._inputs if named else ())
        if named and table.names is not None:
            return table.columns(table.names)
        if table.width != len(self._names):
            raise ValueError(
                f"X has {table.width} features, but {type(self).__name__} is expecting "
                f"{len(self._names)} features as input"
            )
        if isinstance(table.values, list) or len(self._inputs) < len(self._names):
            return table.columns(self._names)
        return table.values

    def _threads(self) -> int:
        return threads(self.n_jobs)

    def _seed(self) -> int:
        return seed(self.random_state)


def threads(n_jobs: int | None) -> int:
    """Return the size of the thread pool, where 0 stands for the default."""
    if n_jobs is None or n_jobs == -1:
        return 0
    if not isinstance(n_jobs, (int, np.integer)) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}")
    return min(n_jobs, CORES) if n_jobs > 0 else max(CORES + 1 + n_jobs, 1)


def seed(random_state: int | np.random.RandomState | None) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(MAX_SEED, dtype=np.int64))
    return whole_number("random_state", 0 if random_state is None else random_state)


def whole_number(parameter: str, value: object) -> int:
    if not isinstance(value, (int, np.integer)) or not 0 <= int(value) <= MAX_SEED:
        raise ValueError(f"{parameter} must be a whole number of 0 or more, not {value!r}")
    return int(value)


def column_names(parameter: str, columns: Iterable[Any] | None, names: list[str]) -> list[str]:
    """Return the names of columns given by name, by position, or as a mask of booleans."""
    if columns is None:
        return []
    columns = [columns] if isinstance(columns, str) else list(columns)
    if len(columns) == len(names) and all(isinstance(it, (bool, np.bool_)) for it in columns):
        return [name for name, chosen in zip(names, columns, strict=True) if chosen]
    known = set(names)
    for column in columns:
        if isinstance(column, str) and column not in known:
            similar = "".join(
                f"; did you mean {it!r}?" for it in get_close_matches(column, names, 1)
            )
            raise ValueError(f"{parameter}: there is no column {column!r}{similar}")
        if not isinstance(column, str) and (
            isinstance(column, bool) or column not in range(len(names))
        ):
            raise ValueError(f"{parameter}: {column!r} is not one of the {len(names)} columns")
    return [column if isinstance(column, str) else names[int(column)] for column in columns]
