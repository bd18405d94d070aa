"""RBF networks that use what you already know, as scikit-learn estimators."""

from rbfkit._cluster import Clusters, FuzzyClusters, fuzzy_cmeans, kmeans
from rbfkit._load import load
from rbfkit._monotone import MonotoneClassifier, MonotoneRegressor
from rbfkit._native import VERSION, DataWarning, QpResult, nnls, solve_qp
from rbfkit._network import RbfClassifier, RbfRegressor, rbf_matrix

__version__ = VERSION
__all__ = [
    "Clusters",
    "DataWarning",
    "FuzzyClusters",
    "MonotoneClassifier",
    "MonotoneRegressor",
    "QpResult",
    "RbfClassifier",
    "RbfRegressor",
    "fuzzy_cmeans",
    "kmeans",
    "load",
    "nnls",
    "rbf_matrix",
    "solve_qp",
]
