"""The plain network, which tunes itself, and the matrix of radial units."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags

from rbfkit import _features, _native, _targets
from rbfkit._columns import Numbers
from rbfkit._estimator import Estimator, threads, whole_number


class _Network(Estimator):
    def __init__(
        self,
        *,
        max_units: int = _native.DEFAULT_MAX_UNITS,
        centres: str = "blended",
        categorical_features: Iterable[str | int] | None = None,
        levels: Mapping[Any, Sequence[Any]] | None = None,
        weights_are_counts: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.max_units = max_units
        self.centres = centres
        self.categorical_features = categorical_features
        self.levels = levels
        self.weights_are_counts = weights_are_counts
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def basis_(self) -> str:
        """The shape of unit that leave-one-out error chose."""
        return str(self._fitted().basis)

    def _fit(self, table: _features.Table, target: _targets.Target, sample_weight: Any) -> None:
        names = table.names or _features.default_names(table.width)
        model = _native.fit_network(
            self._examples(table, names, target, sample_weight, directed=[]),
            whole_number("max_units", self.max_units),
            str(self.centres),
            self._seed(),
            self._threads(),
        )
        self._keep(model, names, named=table.names is not None)


class RbfRegressor(RegressorMixin, _Network):
    """An RBF network for one or more numeric targets, which needs no tuning or scaling.

    Leave-one-out error chooses the columns' scales, the basis and the ridge. It takes gaps and
    text, and its time and memory are linear in the rows.

    Parameters
    ----------
    max_units : int, default 1000
        The most units. Time grows with their square.
    centres : {"blended", "rows", "cluster_means"}, default "blended"
        Where the units go: between chosen rows and their neighbours, on the rows, or at the means
        of clusters of five rows or more. With "rows" a saved or pickled model holds those rows.
    categorical_features : list of names or positions, optional
        Columns of categories that look like numbers. Text and categorical types need no mention.
    levels : dict from a column to a list of its levels, optional
        The order of a text column, lowest first, which makes it one column of ranks.
    weights_are_counts : bool, default False
        Whether a `sample_weight` of 3 means three observed rows. By default only ratios matter.
    random_state : int, default 0
        Seeds the choice of centres. The model does not depend on `n_jobs`.
    n_jobs : int, optional
        The number of threads. By default it is RAYON_NUM_THREADS, or one per core.

    Attributes
    ----------
    basis_ : str
    n_units_ : int
    n_features_in_ : int
    feature_names_in_ : array of str
        Set if X is a data frame, whose columns are then matched by name.
    """

    # A y of one column, as opposed to a vector, is answered with a column.
    _as_column = False

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> "RbfRegressor":
        """Fit to an array or a frame. y is a vector, or has a column for each target."""
        table, shape = _features.read(X), np.asarray(y).shape
        target = _targets.columns(y) if len(shape) == 2 else _targets.numbers(y)
        self._fit(table, target, sample_weight)
        self._as_column = shape[1:] == (1,)
        return self

    def predict(self, X: Any) -> Numbers:
        """Return a number for each row, or a row of them, in the shape that y had."""
        predictions: Numbers = self._predict(X)
        return predictions[:, None] if self._as_column else predictions

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class RbfClassifier(ClassifierMixin, _Network):
    """An RBF network for classes, with probabilities calibrated on left-out rows.

    Its parameters and attributes are those of `RbfRegressor`. `classes_` holds the classes in the
    order of `predict_proba`'s columns.
    """

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> "RbfClassifier":
        """Fit to an array or a pandas or polars frame. A row of weight 0 is left out."""
        table, (target, classes) = _features.read(X), _targets.classes(y, order=None)
        self._fit(table, target, sample_weight)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's likeliest class."""
        positions: NDArray[np.intp] = self._predict(X)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> Numbers:
        """Return the probability of each of `classes_`, for each row."""
        probabilities: Numbers = self._predict(X, probabilities=True)
        return probabilities


def rbf_matrix(
    X: Any,
    centres: Any,
    width: ArrayLike = 1.0,
    *,
    basis: str = "gaussian",
    out: Numbers | None = None,
    n_jobs: int | None = None,
) -> Numbers:
    """Return basis(distance / width) for each row of X and each centre.

    `width` is one number, or one for each centre. The Gaussian is exp(-r²), so scikit-learn's
    gamma is 1 / width². The other bases are "exponential", "multiquadric",
    "inverse_multiquadric", "thin_plate", "matern32" and "matern52".

    `out` is a C-contiguous float64 array to write into, which saves the cost of fresh memory.
    """
    x, centres = _features.matrix(X), _features.matrix(centres, "centres")
    widths = np.full(len(centres), width) if np.ndim(width) == 0 else np.ravel(width)
    shape = len(x), len(centres)
    values = np.empty(shape) if out is None else out
    if values.shape != shape or values.dtype != np.float64 or not values.flags.carray:
        raise ValueError(f"out must be a writeable C-contiguous float64 array of shape {shape}")
    if np.may_share_memory(values, x) or np.may_share_memory(values, centres):
        raise ValueError("out must not share memory with X or centres")
    _native.fill_rbf_matrix(x, centres, basis, widths.tolist(), values, threads(n_jobs))
    return values
