"""The command and the package give the same numbers, and read each other's files."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone

import rbfkit
from rbfkit import MonotoneClassifier, MonotoneRegressor

SAFETY = ["low", "med", "high"]
CASES = {
    "german-credit.csv": (
        "--target defaulted --increasing duration",
        MonotoneClassifier({"duration": 1}),
    ),
    "hepatitis.csv": (
        "--target outcome --positive died --decreasing albumin",
        MonotoneClassifier({"albumin": -1}, class_order=["lived", "died"]),
    ),
    "adult.csv": (
        "--target age --increasing capital_gain",
        MonotoneRegressor({" capital_gain": 1}),
    ),
    "car.csv": (
        "--target acceptability --order unacc,acc,good,vgood "
        "--levels safety=low,med,high --increasing safety",
        MonotoneClassifier(
            {"safety": 1}, levels={"safety": SAFETY}, class_order=["unacc", "acc", "good", "vgood"]
        ),
    ),
}


@pytest.mark.filterwarnings("ignore::rbfkit.DataWarning")
@pytest.mark.parametrize("name", CASES)
def test_both_ways_give_the_same_numbers(name, fixtures, command, tmp_path):
    flags, estimator = CASES[name]
    X = pd.read_csv(fixtures / name)
    y = X.pop(flags.split()[1])
    theirs, ours = tmp_path / "command.json", tmp_path / "python.json"
    command("fit", "monotone", fixtures / name, *flags.split(), "--no-validation", "--out", theirs)
    clone(estimator).fit(X, y).save(ours)

    output = command("predict", ours, fixtures / name)
    assert output == command("predict", theirs, fixtures / name)
    predictions = pl.read_csv(io.StringIO(output))
    loaded = rbfkit.load(theirs)
    assert np.array_equal(loaded.predict(X), predictions.drop_in_place("prediction"))
    if isinstance(loaded, MonotoneClassifier):
        assert predictions.columns == [f"p_{label}" for label in loaded.classes_]
        assert np.array_equal(loaded.predict_proba(X), predictions)
        assert np.array_equal(clone(loaded).fit(X, y).predict_proba(X), predictions)


@pytest.mark.parametrize("labels", [[False, True], [-1, 1], [0.0, 1.0], ["01", "02"]])
def test_a_model_of_an_array_keeps_the_type_of_its_labels(wavy, labels, tmp_path):
    X, y = wavy
    MonotoneClassifier().fit(X, np.where(y > 0, *labels)).save(tmp_path / "model.json")
    loaded = rbfkit.load(tmp_path / "model.json")
    assert list(map(repr, loaded.classes_.tolist())) == list(map(repr, labels))
    assert not hasattr(loaded, "feature_names_in_")


def test_bad_files_raise_ordinary_exceptions(wavy, tmp_path):
    path = tmp_path / "model.json"
    with pytest.raises(FileNotFoundError):
        rbfkit.load(path)
    MonotoneRegressor([1, 0, 0]).fit(*wavy).save(path)
    path.write_text(path.read_text().replace('"increasing"', '"decreasing"'))
    with pytest.raises(ValueError, match="the model file is damaged"):
        rbfkit.load(path)
