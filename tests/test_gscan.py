"""gSCAN's solver, splits and reader."""

import hashlib
import json
import random
from collections import Counter

import pytest

import iterlib
from iterbook.suite import glimpse
from iterlib.tasks import gscan_generator
from iterlib.tasks.gscan import GScan
from iterlib.tasks.readers.gscan import SPLITS

FEW = {"train_size": 200, "val_size": 20, "test_size": 100}
SPELT = {"L": "L_turn", "R": "R_turn", "w": "walk", "p": "push", "q": "pull", "s": "stay"}
WORLD = "6x6 r2 c2 r0 c0 red circle 2 r1 c3 blue circle 3 r3 c3 green square 1 r5 c4 red square 4"


def gscan(**settings):
    return iterlib.task("gscan", **{**FEW, **settings})


@pytest.mark.parametrize(
    ("command", "actions"),
    [
        ("walk to a small circle", "LLwwRww"),
        ("walk to a red circle while zigzagging", "LLwRwLwRw"),
        ("walk to a big square while zigzagging", "wRwLwRww"),
        ("push a small green square hesitantly", "wsRwspsps"),
        ("pull a green square", "wRwq"),  # the blue circle stops it
        ("push a big circle cautiously", "LRRLw LLRRLw LRRLp LRRLp"),  # heavy, and one cell to go
        ("pull a blue circle while spinning", "LLLLw LLLLLw LLLLq LLLLq"),
        ("push a red square", "wwRwww"),  # already at the wall
    ],
)
def test_answers_worked_out_from_the_rules(command, actions):
    wanted = " ".join(SPELT[letter] for letter in actions.replace(" ", ""))
    assert GScan().solve(f"{command} | {WORLD}") == wanted


def test_the_answers_are_those_of_the_authors_code():
    """The checksum is of the actions that `LauraRuis/groundedSCAN` gives for these 900 inputs."""
    answers = [y for split in SPLITS for _, y in gscan(split=split).examples("test")]
    assert hashlib.sha256("\n".join(answers).encode()).hexdigest()[:16] == "4cca783437f177f1"


def test_the_splits_have_about_their_published_shares():
    """The sizes are those of A to H. The first counts the training and validation sets too."""
    sizes = [390_931, 18_718, 37_436, 88_642, 16_808, 11_460, 112_880, 38_582]
    rng = random.Random(0)
    drawn = (gscan_generator.bare_situation(rng, 6, adverbs=True) for _ in range(20_000))
    splits = (gscan_generator.held_out_by(situation) or ["random"] for situation in drawn)
    counts = Counter(found[0] for found in splits if len(found) == 1)
    for split, size in zip(SPLITS, sizes, strict=False):
        assert counts[split] / counts.total() == pytest.approx(size / sum(sizes), rel=0.2)


def test_one_training_set_serves_the_splits_and_holds_none_of_their_commands():
    train = gscan(train_size=1000, shots=3).inputs("train")
    assert gscan(train_size=1000, shots=3, split="relativity", test_size=5).inputs("train") == train
    commands = [x.split(" | ")[0] for x in train]
    assert sum("cautiously" in command for command in commands) == 3
    for words in (["yellow", "square"], ["red", "square"], ["pull", "spinning"]):
        assert not any(all(word in command for word in words) for command in commands)
    assert any("red square" in x for x in train)  # as a distractor


def test_no_random_test_example_repeats_a_training_command_with_its_target_and_answer():
    made = gscan(train_size=3000, test_size=1000)
    train, test = (
        {(x.split("|")[0], made.situation(x).target(), y) for x, y in made.examples(split)}
        for split in ("train", "test")
    )
    assert not train & test


def test_the_length_split_tests_beyond_15_actions():
    made = gscan(split="length")
    assert max(len(y.split()) for _, y in made.known_examples()) == 15
    assert min(len(y.split()) for _, y in made.examples("test")) == 16


def test_a_trace_names_the_target_and_the_moves_and_fits_the_vocabulary():
    made = gscan(split="length")
    x = f"pull a green square | {WORLD}"
    assert made.trace(x) == ["r3 c3 green square 1", "east south pull", "walk R_turn walk pull"]
    texts = [*made.trace(x), *made.inputs("test"), *gscan().inputs("train")]
    assert made.vocabulary.decode(made.vocabulary.encode(texts)) == texts


def test_the_picture_follows_the_agent():
    (axes,) = iterlib.picture("gscan", f"pull a green square | {WORLD}").axes
    path = max(axes.lines, key=lambda line: len(line.get_xdata()))
    assert path.get_xydata().tolist() == [[2, 2], [3, 2], [3, 3], [3, 2]]


def test_the_baseline_sees_the_grid_the_objects_and_the_agent_around_each_object():
    x = "push a circle | 3x3 r1 c1 r0 c1 red circle 1 r0 c2 red square 1"
    situations = [GScan().situation(one) for one in (x, f"pull a green square | {WORLD}")]
    grid, objects, agent = glimpse.surroundings(situations, reach=1)[0, 0].view(3, 3, 3).tolist()
    assert grid == [[0, 0, 0], [1, 1, 1], [1, 1, 1]]
    assert objects == [[0, 0, 0], [0, 1, 1], [0, 0, 0]]
    assert agent == [[0, 0, 0], [0, 0, 0], [0, 1, 0]]


def test_the_baseline_fits_a_few_examples_and_answers_each_as_it_would_alone(monkeypatch):
    monkeypatch.setattr(glimpse, "BATCH_SIZE", 8)
    made = gscan(train_size=20, val_size=0, test_size=1)
    short = sorted(made.examples("train"), key=lambda pair: len(pair[1]))[:3]
    made._examples["train"] = short
    result = iterlib.run(made, "glimpse", steps=200, width=32)
    assert [result.predict([x])[0] for x, _ in short] == [y for _, y in short]
    assert result.metrics["train"]["exact_match"] == 1


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (f"jump to a circle | {WORLD}", "is no command"),
        ("push a circle", "is no world"),
        ("push a circle | 6x6 r0 c0 r1 c1 red circle 5", "is no world"),
        ("push a circle | 13x13 r0 c0 r1 c1 red circle 1", "12x12 at most"),
        ("push a circle | 6x6 r0 c0 r1 c6 red circle 1", "r1 c6 is off the 6x6 grid"),
        ("push a circle | 6x6 r1 c1 r1 c1 red circle 1", "r1 c1 is taken twice"),
        (f"push a circle | {WORLD}", "2 fit it"),
        (f"push a small cylinder | {WORLD}", "0 fit it"),
        (7, "must be a string"),
    ],
)
def test_a_bad_input_is_refused_with_its_cause(x, cause):
    with pytest.raises(ValueError, match=cause):
        GScan().solve(x)


def record(command, actions, row):
    """An example in the authors' form: a circle in some row of the agent's column."""
    circle = {"shape": "circle", "color": "red", "size": "1"}
    situation = {
        "agent_position": {"row": "0", "column": "2"},
        "agent_direction": 0,
        "placed_objects": {"0": {"position": {"row": str(row), "column": "2"}, "object": circle}},
    }
    return {"command": command, "situation": situation, "target_commands": actions}


def dataset():
    examples = {
        "train": [record("walk,to,a,circle", "turn right,walk", 1)],
        "visual": [record("push,a,red,circle,while zigzagging", "turn right,walk,walk,push", 2)],
    }
    return json.dumps({"grid_size": 4, "examples": examples}, indent=4)


def test_a_run_on_the_authors_file_opens_after_the_file_is_gone(tmp_path):
    path = tmp_path / "dataset.txt"
    path.write_text(dataset())
    made = iterlib.task("gscan", path=path, split="red_squares")
    iterlib.run(made, "lstm", steps=1, out_dir=tmp_path / "runs")
    path.unlink()
    (result,) = iterlib.stored(tmp_path / "runs")
    x = "push a red circle while zigzagging | 4x4 r0 c2 r2 c2 red circle 1"
    assert result.task.examples("test") == [(x, "R_turn walk walk push")]
    assert result.task.inputs("train") == ["walk to a circle | 4x4 r0 c2 r1 c2 red circle 1"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("walk,push", "walk", "example 1 of visual: The actions of .* are R_turn walk walk push"),
        ('"visual"', '"test"', "no example of the split red_squares. It has: random"),
        ('"agent_direction": 0', '"agent_direction": 1', "facing east"),
        ('"placed_objects"', '"objects"', "lacks 'placed_objects'"),
        ('"grid_size": 4,', '"grid_size": 4', "line 3"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, old, new, cause):
    path = tmp_path / "dataset.txt"
    path.write_text(dataset().replace(old, new))
    with pytest.raises(ValueError, match=cause):
        iterlib.task("gscan", path=path, split="red_squares")
