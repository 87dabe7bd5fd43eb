"""Short pinned runs of Paper I's tasks and models.

If one fails, results have changed: raise that task's or model's `revision`, so that no old run
answers a new call, and pin the new values under it.
"""

import pytest

import iterlib

#: (task, its revision, model, its revision): the last loss, and the mean test error.
PINNED = {
    ("gcd", 1, "cell", 1): (37.4323, -0.794082),
    ("fibonacci", 1, "cell", 1): (1.61421, -0.234046),
    ("factorial", 1, "cell", 1): (240.83, -0.533374),
    ("factorial", 1, "assisted", 1): (27.3278, -0.076648),
}


@pytest.mark.parametrize(("task", "model"), [key[::2] for key in PINNED])
def test_results_have_not_changed_within_a_revision(task, model):
    result = iterlib.run(task, model, seed=100, steps=5)
    pinned = PINNED[task, result.task.revision, model, result.learner.revision]
    found = result.details["final_loss"], result.metrics["test"]["mean"]
    assert found == pytest.approx(pinned, rel=2e-3)
