"""The guarantee, and the parameters that state it."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from rbfkit import MonotoneClassifier, MonotoneRegressor

SWEEP = np.concatenate([[-1e300], np.linspace(-4, 4, 200), [1e300]])
GRADES = ["low", "medium", "high"]


def graded(y):
    return np.array(GRADES)[np.digitize(y, [-1, 1])]


@pytest.mark.parametrize("sign", [1, -1])
def test_nothing_reverses_on_data_that_contradicts_the_constraint(wavy, sign):
    X, y = wavy
    regressor = MonotoneRegressor([sign, 0, 0]).fit(X, y)
    classifier = MonotoneClassifier({0: sign}).fit(X, np.digitize(y, [-1, 1]))
    for row in [*X[:10], [0, np.nan, 1]]:
        rows = np.tile(row, (len(SWEEP), 1))
        rows[:, 0] = sign * SWEEP
        at_least = classifier.predict_proba(rows)[:, ::-1].cumsum(axis=1)
        for values in regressor.predict(rows), classifier.predict(rows), at_least:
            assert (np.diff(values, axis=0) >= 0).all()
        assert regressor.predict(rows[7:8]) == regressor.predict(rows)[7]


def test_a_constraint_against_the_data_is_reported_as_flat():
    X = pd.DataFrame({"up": np.arange(100.0)})
    assert MonotoneRegressor({"up": -1}).fit(X, X["up"]).flattened_ == ["up"]
    assert MonotoneRegressor({"up": 1}).fit(X, X["up"]).flattened_ == []


def test_every_way_to_order_classes_gives_the_same_model(wavy):
    X, y = wavy
    expected = MonotoneClassifier([1, 0, 0]).fit(X, 10 * np.digitize(y, [-1, 1])).predict_proba(X)
    for order, labels in [
        (GRADES, graded(y)),
        (None, pd.Series(pd.Categorical(graded(y), GRADES, ordered=True))),
        (None, pl.Series(graded(y), dtype=pl.Enum(GRADES))),
    ]:
        for inputs in X, pd.DataFrame(X):
            model = MonotoneClassifier([1, 0, 0], class_order=order).fit(inputs, labels)
            assert model.classes_.tolist() == GRADES
            assert np.array_equal(model.predict_proba(inputs), expected)


def test_three_words_without_an_order_are_refused(wavy):
    X, y = wavy
    for inputs in X, pd.DataFrame(X):
        for labels in graded(y), np.array(["1", "2", "10"])[np.digitize(y, [-1, 1])]:
            with pytest.raises(ValueError, match=r"order of the classes .* class_order"):
                MonotoneClassifier([1, 0, 0]).fit(inputs, labels)
    with pytest.raises(ValueError, match="'medium', which is not in the class order"):
        MonotoneClassifier(class_order=["low", "high"]).fit(X, graded(y))


@pytest.mark.parametrize("labels", [["01", "1"], ["NA", "na"], ["", " "], [False, True], [-1, 1]])
def test_labels_come_back_as_they_were_given(labels):
    X, y = pd.DataFrame({"y": [0, 1] * 10}), np.array(labels * 10)
    predicted = MonotoneClassifier({"y": 1}).fit(X, y).predict(X)
    assert predicted.dtype == y.dtype
    assert np.array_equal(predicted, y)


def test_text_can_be_constrained_once_it_has_levels(wavy):
    _, y = wavy
    text = pd.DataFrame({"grade": graded(y)})
    with pytest.raises(ValueError, match=r"order is not known.* in levels"):
        MonotoneRegressor({"grade": 1}).fit(text, y)
    for X, levels in [
        (text, {"grade": GRADES}),
        (text.astype(pd.CategoricalDtype(GRADES, ordered=True)), None),
        (pl.DataFrame({"grade": graded(y)}, schema={"grade": pl.Enum(GRADES)}), None),
    ]:
        model = MonotoneRegressor({"grade": 1}, levels=levels).fit(X, y)
        assert model.guarantees_ == ["predicted y never falls as grade rises (low < medium < high)"]
        assert (np.diff(model.predict(pd.DataFrame({"grade": GRADES}))) > 1).all()


@pytest.mark.parametrize("as_frame", [False, True])
def test_weight_zero_is_removal(wavy, as_frame):
    X, y = wavy
    X = pd.DataFrame(X) if as_frame else X
    weighted = MonotoneRegressor().fit(X, y, sample_weight=1e6 * (np.arange(300) < 200))
    assert np.array_equal(weighted.predict(X), MonotoneRegressor().fit(X[:200], y[:200]).predict(X))
    with pytest.raises(ValueError, match=r"row 0.* weight"):
        MonotoneRegressor().fit(X, y, sample_weight=-np.ones(300))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"monotonic_cst": {"incmoe": 0}}, "no column 'incmoe'; did you mean 'income'"),
        ({"monotonic_cst": {"income": 2}}, "must be -1, 0 or 1"),
        ({"monotonic_cst": {"income": 1, 0: -1}}, "both increasing and decreasing"),
        ({"monotonic_cst": [1]}, "1 entries, but X has 2 columns"),
        ({"monotonic_cst": [1, 0], "categorical_features": [0]}, "cannot be both"),
        ({"categorical_features": [2]}, "2 is not one of the 2 columns"),
        ({"levels": ["income"]}, "levels must be a dict"),
        ({"max_rounds": -1}, "max_rounds"),
        ({"random_state": 0.5}, "random_state"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_parameters_are_value_errors(parameters, message):
    X = pd.DataFrame({"income": [1, 2, 3], "age": [4, 5, 6]})
    with pytest.raises(ValueError, match=message):
        MonotoneRegressor(**parameters).fit(X, [1, 2, 3])
