"""RBF networks that use what you already know, as scikit-learn estimators."""

from rbfkit._load import load
from rbfkit._monotone import MonotoneClassifier, MonotoneRegressor
from rbfkit._native import VERSION, DataWarning, QpResult, nnls, solve_qp

__version__ = VERSION
__all__ = [
    "DataWarning",
    "MonotoneClassifier",
    "MonotoneRegressor",
    "QpResult",
    "load",
    "nnls",
    "solve_qp",
]
