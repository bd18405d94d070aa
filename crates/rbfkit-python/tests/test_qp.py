"""solve_qp and nnls."""

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse

from rbfkit import nnls, solve_qp


def test_a_projection_gives_its_point_objective_and_multipliers():
    result = solve_qp(2 * np.eye(2), [-2, -5], [[1, 1]], u=[2], lb=[0, 0])
    assert result.status == "solved"
    assert result.x == pytest.approx([0.25, 1.75])
    assert result.objective == pytest.approx(-6.125)
    assert result.row_multipliers == pytest.approx([1.5])
    assert list(result.bound_multipliers) == [0, 0]
    assert max(result.residuals) < 1e-12
    assert "solved" in repr(result)


@pytest.mark.parametrize(
    "layout",
    [np.asarray, np.asfortranarray, scipy.sparse.csc_array, lambda m: np.repeat(m, 2, 1)[:, ::2]],
)
def test_a_linear_program_matches_scipy_in_every_layout(layout):
    random = np.random.default_rng(0)
    a, q, ones = random.normal(size=(40, 6)), random.normal(size=6), np.ones(40)
    expected = scipy.optimize.linprog(q, a, ones, bounds=(None, None))
    assert solve_qp(layout(np.zeros((6, 6))), q, layout(a), u=ones).x == pytest.approx(expected.x)


def test_a_problem_without_a_solution_comes_with_its_proof():
    infeasible = solve_qp(np.eye(2), [0, 0], [[1, 1]], l=[3], ub=[1, 1])
    rows, bounds = infeasible.contradiction
    assert (infeasible.status, infeasible.objective, infeasible.ray) == ("infeasible", np.inf, None)
    assert rows[0] < 0
    assert bounds == pytest.approx([-rows[0], -rows[0]])

    unbounded = solve_qp([[1, 0], [0, 0]], [0, 1])
    assert unbounded.status == "unbounded"
    assert list(np.sign(unbounded.ray)) == [0, -1]


def test_a_solve_can_be_stopped_and_resumed():
    problem = (np.eye(3), [-3, -2, -1], np.eye(3), None, np.zeros(3))
    stopped = solve_qp(*problem, iteration_limit=1)
    resumed = solve_qp(*problem, warm_start=stopped)
    assert (stopped.status, resumed.status, resumed.iterations) == ("iteration_limit", "solved", 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve_qp(np.eye(2), [0, np.nan]), r"q\[1\] is NaN"),
        (lambda: solve_qp(np.eye(2), [0, 0, 0]), "expected 3 rows"),
        (lambda: solve_qp(-np.eye(2), [0, 0]), "not positive semidefinite"),
        (lambda: solve_qp([1, 1], [0, 0]), "P must be a matrix"),
        (lambda: solve_qp(np.eye(2), [0, 0], lb=0), "lb must be a vector"),
        (lambda: solve_qp(np.eye(2), [0, 1j]), "q is not an array of real numbers"),
        (lambda: nnls([[1, np.inf]], [1]), r"A\[0, 1\] is inf"),
        (lambda: nnls(np.eye(2), [1, 2, 3]), "expected 2 rows in b"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_place(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("shape", [(200, 30), (30, 40), (1, 1)])
def test_nnls_matches_scipy(shape):
    random = np.random.default_rng(0)
    a, b = random.normal(size=shape), random.normal(size=(shape[0], 3))
    many, norms = nnls(a, b)
    for column in range(3):
        expected, expected_norm = scipy.optimize.nnls(a, b[:, column])
        x, norm = nnls(a, b[:, column])
        assert isinstance(norm, float)
        assert x == pytest.approx(expected)
        assert many[:, column] == pytest.approx(expected)
        assert [norm, norms[column]] == pytest.approx([expected_norm, expected_norm])
