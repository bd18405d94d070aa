"""The estimators behave as scikit-learn's own do."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbfkit import MonotoneClassifier, MonotoneRegressor


def expected_failures(estimator):
    failures = {
        "check_sample_weight_equivalence_on_dense_data": (
            "weights are relative by default; as counts they equal repeats, but in single precision"
        )
    }
    if isinstance(estimator, MonotoneClassifier):
        failures["check_classifiers_classes"] = (
            "three words have no order, and the alphabet's is refused rather than assumed"
        )
        failures["check_classifiers_train"] = (
            "of three classes predict gives the median, which is monotone, and not the likeliest"
        )
    return failures


@parametrize_with_checks(
    [MonotoneClassifier(), MonotoneRegressor()], expected_failed_checks=expected_failures
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_counts_equal_repeated_rows(wavy):
    X, y = wavy
    counts = np.arange(len(X)) % 4
    model = MonotoneRegressor(max_rounds=0, weights_are_counts=True)
    repeated = clone(model).fit(X.repeat(counts, axis=0), y.repeat(counts)).predict(X)
    assert np.allclose(model.fit(X, y, sample_weight=counts).predict(X), repeated, atol=1e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_predict_is_the_median_of_predict_proba(wavy, classes):
    X, y = wavy
    model = MonotoneClassifier().fit(X, np.digitize(y, [0, 1][: classes - 1]))
    below_half = model.predict_proba(X).cumsum(axis=1) < 0.5
    assert np.array_equal(model.predict(X), below_half.sum(axis=1))


def test_grid_search_finds_the_true_direction_through_a_pipeline(wavy):
    pipeline = make_pipeline(StandardScaler(), MonotoneRegressor())
    grid = {"monotoneregressor__monotonic_cst": [[-1, 0, 0], [1, 0, 0]]}
    search = GridSearchCV(pipeline, grid, n_jobs=2).fit(*wavy)
    assert search.best_params_ == {"monotoneregressor__monotonic_cst": [1, 0, 0]}


def test_a_pickle_predicts_the_same_and_a_clone_fits_the_same(credit):
    X, y = credit
    model = MonotoneClassifier({"duration": 1}).fit(X, y)
    for copy in pickle.loads(pickle.dumps(model)), clone(model).fit(X, y):
        assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))
        assert copy.guarantees_ == ["P(defaulted = yes) never falls as duration rises"]


def test_a_failed_fit_leaves_the_last_model(wavy):
    X, y = wavy
    model = MonotoneClassifier().fit(X, y > 0)
    before = model.predict(X)
    with pytest.raises(ValueError, match="only one class"):
        model.fit(X[:, :2], np.ones(len(X)))
    assert np.array_equal(model.predict(X), before)
