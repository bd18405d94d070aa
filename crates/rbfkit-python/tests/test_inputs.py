"""Arrays and frames of every kind mean the same."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

from rbfkit import DataWarning, MonotoneClassifier, MonotoneRegressor


def test_every_container_of_numbers_gives_the_same_model(wavy):
    X, y = wavy
    X = X.round(1).astype(np.float32).astype(np.float64)
    X[::7, 1] = np.nan
    expected = MonotoneRegressor([1, 0, 0]).fit(X, y).predict(X)
    for same in [
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
        X.astype(np.float32),
        X.astype(">f8"),
        X.astype(object),
        X.tolist(),
        np.ma.masked_equal(np.nan_to_num(X, nan=99), 99),
        pd.DataFrame(X),
        pd.DataFrame(X, columns=list("abc")).convert_dtypes(),
        pl.DataFrame(X).fill_nan(None),
    ]:
        model = MonotoneRegressor([1, 0, 0]).fit(same, y)
        assert np.array_equal(model.predict(same), expected)
        assert np.array_equal(model.predict(X), expected)


def test_every_container_of_text_gives_the_same_model(credit, fixtures):
    X, y = credit
    expected = MonotoneClassifier().fit(X, y).predict_proba(X)
    text = X.select_dtypes(exclude="number").columns
    polars = pl.read_csv(fixtures / "german-credit.csv").drop("defaulted")
    for same in [
        X.astype(dict.fromkeys(text, "category")),
        X.astype(dict.fromkeys(text, "string")),
        X.astype(object),
        X.to_numpy(),
        polars,
        polars.cast({pl.String: pl.Categorical}),
    ]:
        assert np.array_equal(MonotoneClassifier().fit(same, y).predict_proba(same), expected)


@pytest.mark.parametrize("order", "CF")
def test_a_float64_array_is_not_copied(order):
    X = np.asarray(np.random.default_rng(0).normal(size=(5000, 50)), order=order)
    tracemalloc.start()
    MonotoneRegressor(max_rounds=0).fit(X, X[:, 0]).predict(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes / 4


def test_columns_go_by_name(credit):
    X, y = credit
    model = MonotoneClassifier().fit(X, y)
    shuffled = X[X.columns[::-1]].assign(day=pd.Timestamp("2024-01-01"))
    assert np.array_equal(model.predict_proba(shuffled), model.predict_proba(X))
    with pytest.raises(ValueError, match='missing: "age"'):
        model.predict(X.drop(columns="age"))


def test_numbers_can_be_categories():
    codes = np.tile([[30.0], [10.0], [20.0]], (20, 1))
    model = MonotoneRegressor(categorical_features=[0]).fit(codes, np.tile([0, 0, 9], 20))
    with pytest.warns(DataWarning, match='not seen, such as "21"'):
        seen, unseen = model.predict(np.array([[20.0], [21.0]]))
    assert seen > 8 and unseen < 5


def test_an_id_column_is_set_aside_with_a_warning(credit, tmp_path):
    X, y = credit
    named = X.assign(name=[f"secret {row}" for row in range(len(X))])
    with pytest.warns(DataWarning, match='"name" was set aside') as warnings:
        model = MonotoneClassifier().fit(named, y)
    assert warnings[0].filename == __file__
    assert np.array_equal(model.predict(named.to_numpy()), model.predict(X))
    model.save(tmp_path / "model.json")
    assert "secret" not in (tmp_path / "model.json").read_text()


@pytest.mark.parametrize(
    ("column", "error", "message"),
    [
        ([1, np.inf, 3], ValueError, 'row 1, column "a": the value is infinite'),
        ([1, 2, "three"], ValueError, 'row 2, column "a": "three" is not a number'),
        (pd.date_range("2024", periods=3), TypeError, "column 'a'.* not datetime64"),
    ],
)
def test_bad_cells_are_named(column, error, message):
    with pytest.raises(error, match=message):
        MonotoneRegressor().fit(pd.DataFrame({"a": column}), [1, 2, 3])


@pytest.mark.parametrize("y", [[0, 1, np.nan], ["a", "b", None], pd.array(["a", "b", None])])
def test_a_gap_in_y_is_an_error(y):
    with pytest.raises(ValueError, match="first in row 2"):
        MonotoneClassifier().fit([[1], [2], [3]], y)
