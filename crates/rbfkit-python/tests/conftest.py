import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture
def fixtures():
    return ROOT / "fixtures"


@pytest.fixture
def command():
    """Run the rbfkit command, which `cargo xtask test` has built, and return its output."""
    program = os.environ.get("RBFKIT_COMMAND")
    start = [program] if program else ["cargo", "run", "--quiet", "--"]

    def run(*arguments):
        line = [*start, *map(str, arguments)]
        return subprocess.run(line, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.fixture
def credit(fixtures):
    frame = pd.read_csv(fixtures / "german-credit.csv")
    return frame.drop(columns="defaulted"), frame["defaulted"]


@pytest.fixture
def wavy():
    """Data that rises in its first column, but not everywhere."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3))
    return X, X[:, 0] + np.sin(4 * X[:, 0]) - X[:, 1] * X[:, 2] + rng.normal(size=300)
