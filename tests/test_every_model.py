"""Properties of every model, on every task that it claims to suit, at a tiny size."""

import pytest
import torch
from torch import nn

import iterlib
from iterlib import models, tasks
from iterlib.support import options
from iterlib.support.values import plain
from iterlib.tasks import mathematics

BY_LENGTH = {"train_length": 9, "test_length": 12}, {"test_length": 21}
SEQUENCE = {"train_max": 12, "test_max": 15}, {"test_max": 40}
ONE_EACH = {"train_size": 1, "val_size": 1, "test_size": 1}
SUDOKU = {"train_givens": [78], "test_givens": [77], **ONE_EACH}, {"test_givens": [74]}
WORLDS = {"train_sizes": [4], "test_sizes": [5]}, {"test_sizes": [7]}
SUMS = {}, {"test_range": (0, 10**6)}
#: For each task: the options that make it small, and those that then change only its test split.
NAMED = {
    "gcd": ({"train_max": 12, "test_max": 16, "min_gcd": 2}, {"test_max": 24, "min_gcd": 1}),
    "fibonacci": SEQUENCE,
    "factorial": SEQUENCE,
    **dict.fromkeys(["addition", "subtraction", "multiplication", "division"], SUMS),
    "addition by length": ({"train_length": 4, "test_length": 6}, {"test_length": 15}),
    "sudoku": SUDOKU,
    "visual_sudoku": SUDOKU,
    "grid_world": WORLDS,
    "grid_world_3d": WORLDS,
    "gscan": ({}, {"test_size": 4}),
    "arc": (ONE_EACH, {"test_size": 2}),
    **dict.fromkeys([*tasks.SUITES["chomsky"], "operation_chain"], BY_LENGTH),
    "mathematics": ({}, {"test_size": 4}),
    # These three have no option for the test split alone.
    "operation_table": ({"modulus": 5}, {}),
    "scan": ({}, {}),
    "double_addition": ({}, {}),
}
ONE_OF_EACH_KIND = [
    *["gcd", "factorial", "addition", "addition by length"],
    *["duplicate", "mathematics", "grid_world", "arc"],
]

WORDS = ["", "a", "ab", "bba", "abab", "baa", "bb"]
NEAR_WORDS, FAR_WORDS = ["ababab"], ["ab" * 9, "abc", "b a"]
#: For each kind of task of a user's: what makes it from test inputs, and two lists of those.
USERS = {
    "strings": (
        lambda test: iterlib.custom(lambda x: x[::-1] + "b", WORDS, test),
        NEAR_WORDS,
        FAR_WORDS,
    ),
    "counts": (
        lambda test: iterlib.custom(lambda x: x.count("a"), WORDS, test, val=["aaaaa"]),
        NEAR_WORDS,
        FAR_WORDS,
    ),
    "pairs": (
        lambda test: iterlib.pairs({x: x + "s" for x in WORDS}, {x: x + "z" for x in test}),
        NEAR_WORDS,
        FAR_WORDS,
    ),
    "integers": (lambda test: iterlib.custom(lambda n: n * n, range(1, 7), test), [7], [98]),
    "numerals": (lambda test: iterlib.custom("{:b}".format, range(1, 7), test), [7], [9999]),
    "rows": (
        lambda test: iterlib.custom(sum, [(1, 2), (2, 2), (3, 1)], test, steps=lambda x: x[0]),
        [(2, 3)],
        [(30, 1), (1, 2, 3)],
    ),
    "lists of pairs": (
        lambda test: iterlib.custom(
            lambda x: [a ^ b for a, b in x], [[[0, 1]], [[1, 1], [0, 0]], [[1, 0], [1, 1]]], test
        ),
        [[[0, 0]]],
        [[[2, 1]] * 12],
    ),
}

#: Each task and each model takes those of these options that it has.
TASK_SIZES = {"train_size": 8, "val_size": 2, "test_size": 2}
MODEL_SIZES = {
    **{"steps": 2, "epochs": 1, "width": 4, "depth": 1, "context_size": 2, "scratchpad_size": 2},
    **{"heads": 2, "feedforward": 2, "modules": 2, "samples": 1, "batch_size": 8, "attempts": 1},
    **{"designs": ["write"], "retries": 0, "restarts": 1, "finalists": 1, "max_terms": 2},
    **{"families": ["loop"], "budget": 0.01, "max_steps": 100},
}
GRID = {"tmax": 2, "window": 1, "eval_tmax": 2}


class Own(nn.Module):
    """A user's model, whose size comes from the task's vocabulary where there is one."""

    def __init__(self, task):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(len(task.vocabulary) if task.symbolic else 1))

    def loss(self, inputs, answers):
        self.answer = answers[0]
        return (self.weight - len(str(inputs))).square().mean()

    def predict(self, inputs):
        return [self.answer] * len(inputs)


def make_task(name, folder, *, far):
    """A small task. With `far`, its test inputs are longer, larger or of new symbols."""
    if name in USERS:
        make, near_inputs, far_inputs = USERS[name]
        return make(far_inputs if far else near_inputs)

    small, further = NAMED[name]
    name = name.removesuffix(" by length")
    settings = {**sizes_for(tasks.find(name), TASK_SIZES), **small, **(further if far else {})}
    if name == "mathematics":
        settings["path"] = write_questions(folder / "questions")
    task = iterlib.task(name, **settings)
    if name in ("scan", "double_addition"):  # no option makes these small
        for split in ("train", "val", "test"):
            task._examples[split] = task.examples(split)[:6]
    return task


def write_questions(folder):
    names = mathematics.file_names("add_or_sub")
    for power, name in enumerate([*names["train"], *names["val"], *names["test"]]):
        terms = [(10**power, 1000**n) for n in range(4)]
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(f"Add {a} and {b}.\n{a + b}\n" for a, b in terms))
    return folder


def sizes_for(cls, sizes):
    return {name: value for name, value in sizes.items() if name in options.fields(cls)}


def suited(task):
    names = dict.fromkeys(cls.name for cls in models.every_model() if cls.suits(task))
    return [*names, Own, iterlib.IterativeCell] if "cell" in names else [*names, Own]


def tiny_run(task, model, **settings):
    settings |= sizes_for(models.find(model, task).options_class, MODEL_SIZES)
    return iterlib.run(task, model, seed=100, **settings, **(GRID if model == "grid" else {}))


def test_every_task_is_tried():
    assert tasks.TASKS.keys() <= NAMED.keys()


@pytest.mark.parametrize("name", [*NAMED, *USERS])
def test_every_model_trains_is_stored_loads_and_scores(name, tmp_path, capsys):
    task = make_task(name, tmp_path, far=name in USERS)
    for model in suited(task):
        result = tiny_run(task, model, out_dir=tmp_path)
        assert "raised an error" not in capsys.readouterr().err, model

        # A task that was cut down here cannot be made again from its stored options.
        given = task if name in ("scan", "double_addition") else None
        again = iterlib.load(result.path, None if isinstance(model, str) else model, task=given)
        scores = iterlib.evaluate(again.task, again.predict, "test")
        assert scores["test"] == result.metrics["test"], model
        assert {"step", "loss"} <= set(again.history()), model


@pytest.mark.parametrize("name", [*(name for name in NAMED if NAMED[name][1]), *USERS])
def test_the_test_split_changes_no_training_example_and_no_symbol(name, tmp_path):
    near, far = (make_task(name, tmp_path, far=far) for far in (False, True))
    assert plain(near.examples("test")) != plain(far.examples("test"))
    assert plain(near.known_examples()) == plain(far.known_examples())
    assert suited(near) == suited(far)
    assert not near.symbolic or near.symbols == far.symbols


@pytest.mark.parametrize("name", [*ONE_OF_EACH_KIND, *USERS])
def test_the_test_split_changes_no_weight(name, tmp_path):
    near, far = (make_task(name, tmp_path, far=far) for far in (False, True))
    for model in suited(near):
        weights, other = (tiny_run(task, model).weights for task in (near, far))
        # On ARC, each test task gets a cell of its own as well.
        assert weights.keys() == other.keys() or name == "arc", model
        for key in weights:
            torch.testing.assert_close(
                weights[key], other[key], atol=0, rtol=0, equal_nan=True, msg=f"{model}: {key}"
            )


def test_no_model_takes_a_task_with_no_training_examples(tmp_path):
    task = iterlib.task("mathematics", path=write_questions(tmp_path), train_size=0)
    for model in suited(task):
        with pytest.raises(ValueError, match="'mathematics' has no training examples"):
            tiny_run(task, model)
