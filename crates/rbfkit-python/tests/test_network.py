"""The plain network, the matrix of units and the clustering."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks

import rbfkit
from rbfkit import RbfClassifier, RbfRegressor


@parametrize_with_checks([RbfClassifier(), RbfRegressor(), RbfRegressor(weights_are_counts=True)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_command_and_python_fit_the_same_model(command, fixtures, credit, tmp_path):
    X, y = credit
    path, data = tmp_path / "model.json", fixtures / "german-credit.csv"
    command("fit", "network", data, "--target=defaulted", "--max-units=50", "--out", path)
    loaded, own = rbfkit.load(path), RbfClassifier(max_units=50).fit(X, y)
    assert isinstance(loaded, RbfClassifier)
    assert (loaded.basis_, loaded.n_units_) == (own.basis_, 50)
    for copy in loaded, pickle.loads(pickle.dumps(own)):
        assert np.array_equal(copy.predict_proba(X), own.predict_proba(X))


def test_several_targets_keep_their_names_in_the_model_file(command, wavy, tmp_path):
    X = pd.DataFrame(wavy[0], columns=list("abc"))
    Y = pd.DataFrame({"sum": X.a + X.b, "product": 1e6 * X.a * X.c})
    model = RbfRegressor(max_units=60).fit(X, Y)
    assert model.score(X, Y) > 0.99
    model.save(tmp_path / "model.json")
    X.to_csv(tmp_path / "rows.csv", index=False)
    output = command("predict", tmp_path / "model.json", tmp_path / "rows.csv")
    predictions = pd.read_csv(io.StringIO(output))
    assert list(predictions) == ["prediction_sum", "prediction_product"]
    assert np.allclose(predictions, rbfkit.load(tmp_path / "model.json").predict(X))


def test_the_gaussian_matrix_is_scikit_learns(wavy):
    X, _ = wavy
    ours = rbfkit.rbf_matrix(np.asfortranarray(X), X[:7].tolist(), 2)
    assert np.allclose(ours, rbf_kernel(X, X[:7], gamma=0.25), rtol=1e-12, atol=0)
    out = np.empty_like(ours)
    assert rbfkit.rbf_matrix(X, X[:7], 2, out=out) is out and np.array_equal(out, ours)


def test_kmeans_ends_where_scikit_learn_does_from_the_same_start(wavy):
    X, y = wavy
    ours = rbfkit.kmeans(X, 6, init=X[:6], sample_weight=abs(y))
    theirs = KMeans(6, init=X[:6], tol=0).fit(X, sample_weight=abs(y))
    assert ours.converged and np.array_equal(ours.labels, theirs.labels_)
    assert np.allclose(ours.centres, theirs.cluster_centers_)
    assert ours.inertia == pytest.approx(theirs.inertia_)


def test_fuzzy_centres_are_the_means_of_their_memberships(wavy):
    X, _ = wavy
    found = rbfkit.fuzzy_cmeans(X, 3, fuzziness=1.5, tol=1e-9, max_iter=2000)
    pulls = found.memberships**1.5
    assert found.converged and np.allclose(found.memberships.sum(axis=1), 1)
    assert np.allclose(found.centres, pulls.T @ X / pulls.sum(axis=0)[:, None])
    assert rbfkit.rbf_matrix(X, found.centres, found.widths).shape == (300, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: RbfRegressor(centres="random").fit(X, y), "centres must be one of"),
        (lambda X, y: RbfRegressor(max_units=10**6).fit(X, y), "max_units: must be at most"),
        (lambda X, y: RbfRegressor().fit(X, np.c_[y, y * np.nan]), "y contains NaN"),
        (lambda X, y: rbfkit.kmeans(X, 0), "clusters: must be at least 1"),
        (lambda X, y: rbfkit.kmeans(X * np.nan, 2), "row 0, column 0: NaN"),
        (lambda X, y: rbfkit.fuzzy_cmeans(X, 2, init=X[:3]), "expected 2 starting centres"),
        (lambda X, y: rbfkit.rbf_matrix(X, X[:2], [1, 2, 3]), "expected 2 widths"),
        (lambda X, y: rbfkit.rbf_matrix(X, X[:2], out=np.empty((2, 300)).T), "out must be"),
        (lambda X, y: rbfkit.rbf_matrix(X, X[:3].copy(), out=X), "must not share memory"),
        (lambda X, y: rbfkit.rbf_matrix(X, X[:2], basis="cubic"), "basis must be one of"),
    ],
)
def test_bad_arguments_are_named(wavy, call, message):
    with pytest.raises(ValueError, match=message):
        call(*wavy)
