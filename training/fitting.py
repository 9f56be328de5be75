"""Fits the gateway's linear classifiers. `core.py` and `statements.py` supply the examples."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from gateway.memory.index.classifier import Classifier, Features
from gateway.memory.index.encoder import Floats

FOLDS = 5

Matrix = Floats | sparse.csr_matrix


def matrix(rows: Sequence[Features], width: int) -> sparse.csr_matrix:
    """Returns a row for each example."""
    columns, values = zip(*(feature for row in rows for feature in row), strict=True)
    inputs = sparse.csr_matrix((values, columns, np.cumsum([0, *map(len, rows)])), (len(rows), width))
    inputs.sum_duplicates()
    return inputs


def fit(inputs: Matrix, labels: np.ndarray, weights: np.ndarray, c: float) -> Classifier:
    """Returns a classifier with one logit for two labels, or else one for each. A higher `c` regularises less."""
    model = LogisticRegression(C=c, max_iter=500).fit(inputs, labels, weights)
    return Classifier(model.coef_.T.astype(np.float32), model.intercept_.astype(np.float32))
