"""Fits run on their own threads, beside Python's, and stop when asked."""

import multiprocessing
import signal
import sys
import threading

import numpy as np
import pytest

from rbfkit import MonotoneRegressor


def large_task(rows):
    X = np.random.default_rng(0).normal(size=(rows, 20))
    return X, np.sin(3 * X[:, 0] * X[:, 1]) + X[:, 2]


def fit_and_predict(n_jobs):
    X, y = large_task(20_000)
    return MonotoneRegressor(max_rounds=2, n_jobs=n_jobs).fit(X, y).predict(X)


def test_the_model_does_not_depend_on_the_threads():
    assert np.array_equal(fit_and_predict(1), fit_and_predict(2))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_gets_threads_of_its_own():
    expected = fit_and_predict(2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(fit_and_predict, [2]).get(timeout=120), expected)


def test_another_thread_can_run_during_a_fit_and_interrupt_it():
    """Unless the fit releases the GIL, no signal is sent; unless it looks for one, it returns."""
    X, y = large_task(400_000)
    native_call, outcomes = threading.Event(), []

    def watch(frame, event, function):
        if event.startswith("c_") and function.__name__ == "fit_monotone":
            outcomes.append(event)
            native_call.set()

    def interrupt():
        native_call.wait()
        signal.raise_signal(signal.SIGINT)

    # A background job inherits an ignored SIGINT, and Python then installs no handler.
    usual_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    # Python must not hand the GIL over of its own accord.
    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    threading.Thread(target=interrupt, daemon=True).start()
    sys.setprofile(watch)
    try:
        with pytest.raises(KeyboardInterrupt):
            MonotoneRegressor(n_jobs=1).fit(X, y)
    finally:
        sys.setprofile(None)
        sys.setswitchinterval(usual_interval)
        signal.signal(signal.SIGINT, usual_handler)
    assert outcomes == ["c_call", "c_exception"]
