"""The tape: its update, its optimiser, its model, and its recorded multipliers."""

import itertools
import random

import numpy as np
import pytest
import torch

import iterlib
from iterbook.exact import tape
from iterlib.models import muon, tape_training
from iterlib.models.tape import Tape
from iterlib.models.tape_cell import TapeCell
from iterlib.models.tape_training import Disturbance, clip_each_example
from iterlib.models.trainer import Trainer
from iterlib.support import loop

SMALL = {"train_length": 8, "test_length": 16, "train_size": 300, "val_size": 20, "test_size": 24}
TINY = {"width": 6, "hidden": 8, "steps": 6, "attempts": 3, **SMALL}


def test_an_update_is_its_equations_at_every_place():
    torch.manual_seed(100)
    cell = TapeCell(5, width=7, hidden=4)
    before = torch.randn(6, 1, 7)
    rows = [torch.zeros(7), *before[:, 0], torch.zeros(7)]
    for place, after in enumerate(cell.update(before)[:, 0]):
        left, own, right = rows[place : place + 3]
        hidden = (cell.look.weight @ torch.cat([left, own, right]) + cell.look.bias).clamp(min=0)
        gate, candidate = (cell.propose.weight @ hidden + cell.propose.bias).clamp(-1, 1).split(7)
        kept = 0.8 * (gate + 1) / 2
        drifted = torch.cat([left[:2], own[2:5], right[5:]])
        torch.testing.assert_close(after, kept * drifted + (1 - kept) * candidate)


def test_a_disturbance_changes_the_tape_unless_its_strength_is_zero():
    generator = torch.Generator().manual_seed(100)
    before = torch.randn(4, 3, 6, generator=generator)
    assert torch.equal(Disturbance(0, 3, 6, generator)(before), before)
    assert (Disturbance(1, 3, 6, generator)(before) != before).all()


def test_only_an_example_with_a_large_gradient_is_clipped():
    gradient = torch.zeros(2, 3, 2)  # the second example has none
    gradient[:, 0] = 0.01
    gradient[:, 2] = 100
    expected = gradient.clone()
    expected[:, 2] = tape_training.MAX_TAPE_GRADIENT / (2 * 3) / 2
    torch.testing.assert_close(clip_each_example(gradient), expected)


def test_muon_keeps_the_singular_vectors_and_levels_the_values():
    matrix = torch.randn(12, 5, generator=torch.Generator().manual_seed(100))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    values = left.T @ muon.orthogonalised(matrix) @ right.T
    torch.testing.assert_close(values, values.diag().diag(), atol=1e-4, rtol=0)
    assert ((values.diag() > 0.6) & (values.diag() < 1.25)).all()


def test_it_learns_a_rule_that_needs_its_neighbours():
    rng = random.Random(100)

    def words(lengths):
        return sorted({"".join(rng.choices("abc", k=n)) for n in lengths})

    def largest_so_far(x):
        return "".join(itertools.accumulate(x, max))

    task = iterlib.custom(largest_so_far, words([*range(2, 7)] * 30), words([7] * 10))
    result = iterlib.run(task, "tape", 100, steps=400)
    assert result.details["wrong"] == 0
    assert len(result.details["screenings"]) < result.options["attempts"]
    assert result.metrics["test"]["exact_match"] >= 0.9
    assert result.arrays["disturbance"][0] == 0 < result.arrays["disturbance"][-1]


def test_a_poor_attempt_is_dropped_and_the_best_is_kept(monkeypatch):
    screenings = iter([200, 201, 150, 150, 100])
    endings = iter([(9, 9), (7, 3), (5, 5), (4, 6)])  # snapped, and not
    finished = []

    def mistakes(self, cell, examples):
        if sum(alike.shape[2] for alike in examples) < SMALL["train_size"]:
            return {True: next(screenings), False: 0}
        finished.append(cell.read.weight.detach().clone())
        return dict(zip((True, False), next(endings), strict=True))

    monkeypatch.setattr(Tape, "_mistakes", mistakes)
    result = iterlib.run("reverse", "tape", 100, **TINY | {"attempts": 5})
    assert len(finished) == 4
    assert (result.details["wrong"], result.details["snapped"]) == (3, False)
    assert torch.equal(result.weights["read.weight"], finished[1])


@pytest.mark.parametrize("missing", ["read.weight", "snapped"])
def test_incomplete_weights_are_refused(missing):
    result = iterlib.run("reverse", "tape", 100, **TINY)
    weights = {name: value for name, value in result.weights.items() if name != missing}
    with pytest.raises(RuntimeError, match=f"Missing key.*{missing}"):
        result.learner.module(weights)


def test_the_tape_has_room_for_the_answers_and_a_trajectory_shows_all_of_it():
    result = iterlib.run("duplicate", "tape", 100, **TINY)
    assert [one.shape for one in result.trajectory(["0110", "1"])] == [(17, 8, 6), (5, 2, 6)]
    with pytest.raises(ValueError, match="they need room=2"):
        iterlib.run("duplicate", "tape", room=1, **TINY)
    with pytest.raises(ValueError, match="may have 4,096 places; an input needs 4,098"):
        result.predict(["0" * 2049])
    with pytest.raises(ValueError, match="over 2 GB"):
        result.trajectory(["0" * 2000] * 4)
    with pytest.raises(ValueError, match="longest training tape has 400 places"):
        iterlib.run("reverse", "tape", train_length=400, train_size=800, test_size=1)


def test_it_says_when_a_test_answer_cannot_fit(capsys):
    task = iterlib.custom(lambda x: x * len(x), ["a", "ab", "ba"], ["aba"])
    assert iterlib.run(task, "tape", steps=1).options["room"] == 2
    assert "room=3 holds all" in capsys.readouterr().err


@pytest.mark.parametrize("updates_made", [2, 4, 7, 9])
def test_a_resumed_run_ends_as_an_unbroken_one(updates_made, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tape_training, "ADAPTATION", -1.0)  # disturbed from the first step
    whole = iterlib.run("reverse", "tape", 100, **TINY)
    update = Trainer.update
    made = itertools.count()

    def stopping(self, step):
        if next(made) == updates_made:
            raise KeyboardInterrupt
        return update(self, step)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "INTERVAL", 0)
        patch.setattr(Trainer, "update", stopping)
        iterlib.run("reverse", "tape", 100, out_dir=tmp_path, **TINY)
    assert list(tmp_path.glob("*/checkpoint*"))
    resumed = iterlib.run("reverse", "tape", 100, out_dir=tmp_path, **TINY)
    torch.testing.assert_close(resumed.weights, whole.weights, atol=0, rtol=0)
    assert "Resuming" in capsys.readouterr().err
    assert resumed.details == whole.details
    np.testing.assert_array_equal(resumed.arrays["disturbance"], whole.arrays["disturbance"])


def test_the_recorded_seeds_multiply_long_numbers():
    runs = tape.MULTIPLICATION.runs()
    assert [run.seed for run in runs] == [0, 1, 2]
    for run in runs:
        assert run.metrics["test"]["exact_match"] == 1
        inputs = random.Random(100).sample(run.task.inputs("test"), 12)
        products = [int(a[::-1], 2) * int(b[::-1], 2) for a, b in (x.split("*") for x in inputs)]
        truths = [f"{product:b}"[::-1] for product in products]
        assert run.predict(inputs) == truths


def test_a_snapped_tape_holds_only_bits():
    run = next(run for run in tape.MULTIPLICATION.runs() if run.details["snapped"])
    (tapes,) = run.trajectory(["001*01101"])
    assert set(np.unique(tapes[1:])) == {-1, 1}
