"""A run that a release stored opens whole, answers its call, and resumes.

`scripts/pin_release.py` made the runs under `tests/released`, with each release's own code.
"""

import runpy
import shutil
from pathlib import Path

import pytest
import torch

import iterlib

RELEASES = Path(__file__).parent / "released"
SCRIPT = runpy.run_path(str(RELEASES / "calls.py"))
CLASSES = {"own": SCRIPT["Line"], "subclass": SCRIPT["Gated"]}
PINNED = [(path.parts[-3], path.name) for path in sorted(RELEASES.glob("*/finished/*"))]
#: Calls that train otherwise today. Their old runs still open, and answer no call.
CHANGED = {"scan", "spaced", "tape"}
UNCHANGED = [(release, name) for release, name in PINNED if name not in CHANGED]


def finished(release, name):
    folders = sorted((RELEASES / release / "finished" / name).iterdir())
    return [iterlib.load(folder, CLASSES.get(name)) for folder in folders]


def call(release, kind, name, out_dir, **settings):
    shutil.copytree(RELEASES / release / kind / name, out_dir, dirs_exist_ok=True)
    outcome = SCRIPT["CALLS"][name](out_dir=out_dir, **settings)
    return outcome if isinstance(outcome, list) else [outcome]


@pytest.mark.parametrize(("release", "name"), PINNED)
def test_a_finished_run_gives_its_stored_answers(release, name):
    for result in finished(release, name):
        answers = result.answers()[:100]
        if result.task.numeric:
            answers = pytest.approx(answers, rel=1e-4)
        assert result.predict(result.task.inputs("test")[:100]) == answers
        assert {"step", "loss"} <= set(result.history().columns)


@pytest.mark.parametrize(("release", "name"), UNCHANGED)
def test_a_finished_run_answers_its_call(release, name, tmp_path, capsys):
    found = call(release, "finished", name, tmp_path, reuse=True)
    assert "Loaded the finished run" in capsys.readouterr().err
    assert [r.info for r in found] == [r.info for r in finished(release, name)]


@pytest.mark.parametrize(("release", "name"), UNCHANGED)
def test_an_unfinished_run_resumes_to_the_released_weights(release, name, tmp_path, capsys):
    resumed = call(release, "unfinished", name, tmp_path, reuse=True)
    assert "from step 3." in capsys.readouterr().err
    for ours, released in zip(resumed, finished(release, name), strict=True):
        weights = {key: ours.weights[key] for key in released.weights}
        # Adam turns a rounding error in a gradient that is almost zero into a step of lr.
        torch.testing.assert_close(weights, released.weights, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("release", ["6a0895e", "5fcac4f"])
@pytest.mark.parametrize("kind", ["finished", "unfinished"])
@pytest.mark.parametrize("name", ["custom", "own"])
def test_a_released_run_is_not_taken_unasked_or_for_other_options(
    release, kind, name, tmp_path, capsys
):
    call(release, kind, name, tmp_path, reuse=True, lr=0.2)
    call(release, kind, name, tmp_path)
    said = capsys.readouterr().err
    assert "Loaded" not in said and "Resuming" not in said
    assert said.count("reuse=True would take it") == 1
