"""Estimators whose predictions never fall, or never rise, as chosen columns rise."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin

from rbfkit import _features, _native, _targets
from rbfkit._estimator import Estimator, column_names, whole_number
from rbfkit._targets import Target

Constraints: TypeAlias = Mapping[Any, int] | Sequence[int] | NDArray[Any] | None


class _Monotone(Estimator):
    def __init__(
        self,
        monotonic_cst: Constraints = None,
        *,
        categorical_features: Iterable[str | int] | None = None,
        levels: Mapping[Any, Sequence[Any]] | None = None,
        max_rounds: int = _native.DEFAULT_MAX_ROUNDS,
        weights_are_counts: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.monotonic_cst = monotonic_cst
        self.categorical_features = categorical_features
        self.levels = levels
        self.max_rounds = max_rounds
        self.weights_are_counts = weights_are_counts
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def guarantees_(self) -> list[str]:
        """What holds for any input, with one sentence for each constrained column."""
        return self._fitted().guarantees

    @property
    def flattened_(self) -> list[str]:
        """The constrained columns that have no effect, as the data shows none that way."""
        return self._fitted().flattened

    def _fit(self, table: _features.Table, target: Target, sample_weight: Any) -> None:
        names = table.names or _features.default_names(table.width)
        increasing, decreasing = self._directions(names)
        model = _native.fit_monotone(
            self._examples(table, names, target, sample_weight, increasing + decreasing),
            increasing,
            decreasing,
            whole_number("max_rounds", self.max_rounds),
            self._seed(),
            self._threads(),
        )
        self._keep(model, names, named=table.names is not None)

    def _directions(self, names: list[str]) -> tuple[list[str], list[str]]:
        """Return the increasing columns and the decreasing ones."""
        constraints: Any = self.monotonic_cst
        if constraints is None:
            return [], []
        if hasattr(constraints, "keys"):
            by_name = dict(constraints)
            columns, signs = column_names("monotonic_cst", by_name, names), list(by_name.values())
        else:
            columns, signs = names, np.ravel(constraints).tolist()
            if len(signs) != len(names):
                raise ValueError(
                    f"monotonic_cst has {len(signs)} entries, but X has {len(names)} columns"
                )
        pairs = list(zip(columns, signs, strict=True))
        for column, sign in pairs:
            if sign not in (-1, 0, 1):
                raise ValueError(f"monotonic_cst must be -1, 0 or 1, but {column!r} has {sign!r}")
        return [it for it, sign in pairs if sign == 1], [it for it, sign in pairs if sign == -1]


class MonotoneRegressor(RegressorMixin, _Monotone):
    """An RBF network whose prediction is monotone in chosen columns, for every input.

    It needs no tuning or scaling, and takes gaps and text. Outside the range of the training
    data its predictions level off.

    Parameters
    ----------
    monotonic_cst : list of int, or dict by column name or position, optional
        1 if the prediction must never fall as the column rises, -1 if it must never rise, and 0
        if it is free.
    categorical_features : list of names or positions, optional
        Columns of categories that look like numbers. Text and categorical types need no mention.
    levels : dict from a column to a list of its levels, optional
        The order of a text column, lowest first, so that it can be constrained. Ordered pandas
        categoricals and polars enums need no mention.
    max_rounds : int
        The most rounds in which interactions are grown. With 0 the model is additive.
    weights_are_counts : bool, default False
        Whether a `sample_weight` of 3 means three observed rows. By default only the ratios of
        weights matter, so uneven weights cannot make the model overfit.
    random_state : int, default 0
        Seeds the samples that large fits draw. The model does not depend on `n_jobs`.
    n_jobs : int, optional
        The number of threads. By default it is RAYON_NUM_THREADS, or one per core.

    Attributes
    ----------
    guarantees_ : list of str
    flattened_ : list of str
    n_units_ : int
    n_features_in_ : int
    feature_names_in_ : array of str
        Set if X is a data frame, whose columns are then matched by name.
    """

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> "MonotoneRegressor":
        """Fit to an array or a pandas or polars frame. A row of weight 0 is left out."""
        self._fit(_features.read(X), _targets.numbers(y), sample_weight)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Return a number for each row."""
        predictions: NDArray[np.float64] = self._predict(X)
        return predictions


class MonotoneClassifier(ClassifierMixin, _Monotone):
    """An RBF network whose class probabilities are monotone in chosen columns, for every input.

    With two classes, the constraints speak of the probability of `classes_[1]`. Three or more
    classes must have an order, and the constraints then speak of the predicted class and of the
    probability of reaching each class.

    Parameters
    ----------
    class_order : list, optional
        The classes from lowest to highest. Numbers, ordered pandas categoricals and polars enums
        need none, and two other labels are sorted.

    The other parameters are those of `MonotoneRegressor`.

    Attributes
    ----------
    classes_ : array
        The classes from lowest to highest, which is the order of `predict_proba`'s columns.

    The other attributes are those of `MonotoneRegressor`.
    """

    def __init__(
        self,
        monotonic_cst: Constraints = None,
        *,
        class_order: Sequence[Any] | None = None,
        categorical_features: Iterable[str | int] | None = None,
        levels: Mapping[Any, Sequence[Any]] | None = None,
        max_rounds: int = _native.DEFAULT_MAX_ROUNDS,
        weights_are_counts: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            monotonic_cst,
            categorical_features=categorical_features,
            levels=levels,
            max_rounds=max_rounds,
            weights_are_counts=weights_are_counts,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.class_order = class_order

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> "MonotoneClassifier":
        """Fit to an array or a pandas or polars frame. A row of weight 0 is left out."""
        table = _features.read(X)
        target, classes = _targets.classes(y, self.class_order)
        self._fit(table, target, sample_weight)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's median class, which is monotone where the likeliest class is not."""
        positions: NDArray[np.intp] = self._predict(X)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the probability of each of `classes_`, for each row."""
        probabilities: NDArray[np.float64] = self._predict(X, probabilities=True)
        return probabilities
