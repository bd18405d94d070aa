"""k-means and fuzzy c-means."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rbfkit import _features, _native, _targets
from rbfkit._columns import Numbers
from rbfkit._estimator import seed, threads, whole_number


class Clusters(NamedTuple):
    """What `kmeans` found. `inertia` is the weighted sum of squared distances to the centres."""

    centres: Numbers
    labels: NDArray[np.intp]
    inertia: float
    n_iter: int
    converged: bool


class FuzzyClusters(NamedTuple):
    """What `fuzzy_cmeans` found.

    `memberships` has a row for each row of X, which sums to 1. `widths` holds each cluster's root
    mean square distance by membership, as `rbf_matrix` takes it.
    """

    centres: Numbers
    memberships: Numbers
    widths: Numbers
    objective: float
    n_iter: int
    converged: bool


class Search(NamedTuple):
    """What both methods are given; `Search` in `src/cluster.rs` reads these fields."""

    x: Numbers
    weights: Numbers | None
    clusters: int
    start: Numbers | None
    max_iterations: int
    seed: int
    threads: int


def kmeans(
    X: Any,
    n_clusters: int,
    *,
    sample_weight: ArrayLike | None = None,
    init: Any = None,
    max_iter: int = 300,
    random_state: int | np.random.RandomState | None = 0,
    n_jobs: int | None = None,
) -> Clusters:
    """Cluster the rows of X by Lloyd's algorithm, until no row changes cluster.

    It starts from the centres in `init`, or else from greedy k-means++, which gives no more
    centres than there are distinct rows. The result does not depend on `n_jobs`.
    """
    search = _search(X, n_clusters, sample_weight, init, max_iter, random_state, n_jobs)
    return Clusters(*_native.kmeans(search))


def fuzzy_cmeans(
    X: Any,
    n_clusters: int,
    *,
    fuzziness: float = 2.0,
    tol: float = 1e-5,
    sample_weight: ArrayLike | None = None,
    init: Any = None,
    max_iter: int = 300,
    random_state: int | np.random.RandomState | None = 0,
    n_jobs: int | None = None,
) -> FuzzyClusters:
    """Give each row of X a share in every cluster.

    Near a `fuzziness` of 1 this is k-means. With many columns the usual 2 draws all the centres
    together, and less is better. It stops when no centre moves by more than `tol` times the rows'
    typical distance from their centres. The other parameters are those of `kmeans`.
    """
    search = _search(X, n_clusters, sample_weight, init, max_iter, random_state, n_jobs)
    return FuzzyClusters(*_native.fuzzy_cmeans(search, fuzziness, tol))


def _search(
    X: Any,
    n_clusters: int,
    sample_weight: ArrayLike | None,
    init: Any,
    max_iter: int,
    random_state: int | np.random.RandomState | None,
    n_jobs: int | None,
) -> Search:
    x = _features.matrix(X)
    return Search(
        x,
        None if sample_weight is None else _targets.weights(sample_weight, len(x)),
        whole_number("n_clusters", n_clusters),
        None if init is None else _features.matrix(init, "init"),
        whole_number("max_iter", max_iter),
        seed(random_state),
        threads(n_jobs),
    )
