"""Scores from end to end: evaluate, and then report, table, predictions, plot and stored."""

import copy
import io
import json
import math
import pickle
import random
import statistics
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
import torch
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

import iterlib

TINY = {"steps": 1, "width": 4}
SHORT = {"train_length": 3, "test_length": 6, "train_size": 10, "val_size": 4, "test_size": 12}
WORDS = iterlib.custom(str.upper, ["a", "b"], ["ab", "ba", "abb"], name="upper")


def each(function):
    return lambda inputs: [function(x) for x in inputs]


def rows_of(report, split="test"):
    rows = [dict(zip(report.header, row, strict=True)) for row in report.rows]
    return [row for row in rows if row["split"] == split]


def legend_of(figure):
    legend = figure.axes[0].get_legend() or figure.legends[0]
    return [text.get_text() for text in legend.get_texts()]


@pytest.fixture(scope="module")
def run():
    return iterlib.run("fibonacci", "cell", **TINY)


def test_scores_know_what_they_are_of_and_are_still_a_dict():
    scores = iterlib.evaluate(WORDS, each(str.upper), name="mine", seed=3)
    assert (scores.task, scores.name, scores.seed) == (WORDS, "mine", 3)
    assert list(scores) == ["train", "test"]
    plain = json.loads(json.dumps(scores))
    assert scores == plain
    assert iterlib.report({"mine": plain}) == iterlib.report(scores)
    for other in (copy.deepcopy(scores), pickle.loads(pickle.dumps(scores))):
        assert (other, other.name, other.answers()) == (scores, "mine", ["AB", "BA", "ABB"])


def test_scores_mix_with_runs(run):
    mixed = [iterlib.evaluate("fibonacci", each(float), name="line", seed=4), run]
    assert [row["model"] for row in rows_of(iterlib.report(mixed))] == ["line", "cell"]
    assert iterlib.table(mixed)[["task", "model", "seed"]].to_numpy().tolist() == [
        ["fibonacci", "line", 4],
        ["fibonacci", "cell", 0],
    ]
    answers = iterlib.predictions(mixed).groupby("model")["answer"].agg(list)
    assert (answers["line"], answers["cell"]) == (list(run.task.inputs("test")), run.answers())
    assert legend_of(iterlib.plot(mixed)) == legend_of(iterlib.plot(mixed, x="seed"))


def test_a_seed_counts_once(run):
    again = iterlib.run("fibonacci", "cell", **TINY)
    assert iterlib.report([run, run, again]) == iterlib.report(run)
    assert len(iterlib.table([run, again])) == 1
    assert len(iterlib.predictions([run, again])) == len(run.answers())

    def seeds(*scores):
        return [(row["model"], row["seeds"]) for row in rows_of(iterlib.report(scores))]

    first, second = (iterlib.evaluate(WORDS, each(str.upper)) for _ in range(2))
    assert seeds(first, first, second) == [("predict", "2")]
    right, wrong = (iterlib.evaluate(WORDS, each(f), seed=0) for f in (str.upper, str.lower))
    assert seeds(right, wrong, right) == [("predict", "1"), ("predict (2)", "1")]


@pytest.mark.parametrize(
    ("tasks", "titles"),
    [
        (["gcd", "fibonacci"], ["gcd", "fibonacci"]),
        ([iterlib.custom(f, [1], [4]) for f in (math.sqrt, math.exp)], ["custom", "custom (2)"]),
        (
            [iterlib.task("fibonacci", test_max=most) for most in (40, 50)],
            ["fibonacci, test_max=40", "fibonacci, test_max=50"],
        ),
    ],
)
def test_scores_on_two_tasks_stay_apart(tasks, titles):
    scores = [iterlib.evaluate(task, each(lambda x: 1.0), "test") for task in tasks]
    rows = rows_of(iterlib.report(scores))
    assert [(row["task"], row["seeds"]) for row in rows] == [(title, "1") for title in titles]
    one_axes = iterlib.plot(scores, axes=Figure().subplots())
    assert legend_of(one_axes) == [f"predict on {title}" for title in titles]


def test_integer_answers_are_also_scored_after_rounding():
    task = iterlib.custom(lambda n: 3 * n, [1], [1, 2, 3, 4])
    scores = iterlib.evaluate(task, lambda _: [2.6, 6.0, 9.6, None], "test")
    assert (scores["test"]["exact_match"], scores["test"]["rounded_match"]) == (0.25, 0.5)
    assert rows_of(iterlib.report(scores))[0]["right after rounding"] == "50.0%"
    assert list(iterlib.predictions(scores)["correct"]) == [True, True, False, False]


@pytest.mark.parametrize(
    ("kind", "label"), [(int, "right after rounding"), (float, "mean distance")]
)
def test_truths_of_zero_count_in_the_default_metric(kind, label):
    task = iterlib.custom(lambda n: kind(n % 2), range(4), range(4, 8))
    scores = iterlib.evaluate(task, each(lambda n: 1.0), seed=0)
    for figure in (iterlib.plot(scores), iterlib.plot(scores, x="seed")):
        assert figure.axes[0].get_ylabel().endswith(label)
        assert set(figure.axes[0].lines[-1].get_ydata()) == {0.5}
    (row,) = rows_of(iterlib.report(scores))
    assert (row["undefined"], row["mean distance"]) == ("2", "0.5")
    chosen = iterlib.plot(scores, x="seed", y="test_abs_p90")
    assert "without the truths of 0" in chosen.axes[0].get_ylabel()


def test_nearly_all_is_never_shown_as_all(run):
    nearly = copy.deepcopy(run)
    nearly.metrics["test"] = {"count": 4000, "exact_match": 0.9995, "token_accuracy": 0.0001}
    listing = type(iterlib.sweep("fibonacci", "cell", [0], **TINY))([nearly])
    for shown in (nearly, listing, iterlib.report(nearly)):
        assert "<td>99.95%</td><td>0.01%</td>" in shown._repr_html_()


def test_the_report_as_a_frame_agrees_with_the_predictions():
    rng = random.Random(0)
    task = iterlib.task("reverse", **SHORT)
    names = ["_a & b", "100% $mine$"]

    def sloppy(inputs):
        return [rng.choice([x[::-1], x[::-1], x, None]) for x in inputs]

    scores = [
        iterlib.evaluate(task, sloppy, "test", name=n, seed=s) for n in names for s in range(4)
    ]
    shares = iterlib.predictions(scores).groupby(["model", "seed"])["correct"].mean()
    report = iterlib.report(scores)
    frame = report.to_frame()
    assert "median" in report.caption
    assert frame[["model", "seeds"]].to_numpy().tolist() == [[name, 4] for name in names]
    for statistic, function in {"median": statistics.median, "min": min, "max": max}.items():
        expected = [function(shares[name]) for name in names]
        assert list(frame[f"exact match ({statistic})"]) == pytest.approx(expected)
    assert r"100\% \$mine\$" in frame.to_latex(escape=True)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(frame.to_csv(index=False))), frame)


def test_a_benchmarks_report_takes_scores_and_gives_a_frame():
    task = iterlib.task("parity", **SHORT)
    solvers = [task.solve, lambda x: task.solve(x) if len(x) <= 4 else None, lambda x: None]
    scores = [iterlib.evaluate(task, each(f), name="mine", seed=s) for s, f in enumerate(solvers)]
    (row,) = iterlib.report(scores).to_frame().to_dict("records")
    assert (row["task"], row["model"], row["seeds"]) == ("parity", "mine", 3)
    assert (row["inside (median)"], row["tokens (best seed)"]) == (1, 1)
    assert row["beyond (median)"] == pytest.approx(1 / 3)


def test_a_model_trained_on_shorter_inputs_shares_a_row_and_is_marked():
    full, short = (iterlib.task("parity", train_up_to=n) for n in (None, 10))
    scores = {"full": iterlib.evaluate(full, each(full.solve), ["val", "test"])}
    scores["short"] = iterlib.evaluate(short, each(short.solve), ["val", "test"])
    report = iterlib.report(scores)
    (row,) = report.rows
    assert row[:7] == ["parity", *["100.0%"] * 3, *["100.0%†"] * 3]
    assert "on lengths up to 10" in report.caption


def test_predictions_has_a_row_an_example_and_the_options_that_differ():
    runs = iterlib.sweep("fibonacci", "cell", [0], over={"beta": [2, 6]}, test_max=33, **TINY)
    frame = iterlib.predictions(runs)
    columns = "task model seed split input truth answer correct difficulty error beta"
    assert list(frame) == columns.split()
    assert list(frame["error"]) == pytest.approx(list(frame["answer"] / frame["truth"] - 1))
    assert frame.groupby("beta")["answer"].agg(list).tolist() == [run.answers() for run in runs]
    assert set(iterlib.predictions(runs, "train")["input"]) == set(runs[0].task.inputs("train"))
    assert list(iterlib.predictions([])) == columns.split()[:-1]
    assert iterlib.table([]).empty


def test_predictions_keeps_long_integers_and_renames_a_taken_option():
    task = iterlib.custom(math.factorial, [1], [20, 200])
    frame = iterlib.predictions(
        iterlib.evaluate(task, lambda _: [math.factorial(20) + 1, None], "test")
    )
    assert list(frame["truth"]) == [math.factorial(20), math.factorial(200)]
    assert list(frame["answer"]) == [math.factorial(20) + 1, None]
    splits = ["simple", "length"]
    scores = [iterlib.evaluate(iterlib.task("scan", split=s), list, "test") for s in splits]
    frame = iterlib.predictions(scores)
    assert (set(frame["split"]), set(frame["option_split"])) == ({"test"}, set(splits))


def test_a_recorded_run_with_no_answers_is_refused_by_name():
    with pytest.raises(ValueError, match="lstm on parity, seed 0"):
        iterlib.predictions(iterlib.recorded("parity", "lstm"))


def test_stored_gives_the_newest_run_of_a_call_and_seed(tmp_path, capsys):
    made = [iterlib.run("fibonacci", "cell", out_dir=tmp_path, force=True, **TINY) for _ in "abc"]
    capsys.readouterr()
    assert [run.path for run in iterlib.stored(tmp_path)] == [made[-1].path]
    assert "Passed over 2 older runs" in capsys.readouterr().err


def test_stored_reads_a_list_option_as_one_value(tmp_path):
    sizes = {"train_max": 2, "test_max": 3}
    schedules = [[1, 2, 3], [1, 1, 1], [2, 2, 3]]
    tasks = [iterlib.task("fibonacci", schedule=schedule, **sizes) for schedule in schedules]
    paths = [iterlib.run(task, "cell", out_dir=tmp_path, **TINY).path for task in tasks]
    for task, schedule, path in zip(tasks, schedules, paths, strict=True):
        assert [run.path for run in iterlib.stored(tmp_path, task=task)] == [path]
        assert [run.path for run in iterlib.stored(tmp_path, schedule=schedule)] == [path]
    assert len(iterlib.stored(tmp_path, schedule=schedules[:2])) == 2


@pytest.mark.parametrize("name", ["_mine", r"$\cost$", "$5 or $6"])
def test_a_name_is_drawn_as_it_is_written(name):
    tasks = [WORDS, iterlib.custom(float, [1], [2], name=name)]
    scores = [iterlib.evaluate(task, list, name=name, seed=0) for task in tasks]
    figures = [iterlib.plot(scores), *map(iterlib.plot, scores), iterlib.plot(scores[0], x="model")]
    for figure in figures[:3]:
        assert any(text.replace(r"\$", "$").startswith(name) for text in legend_of(figure))
    for figure in figures:
        figure.draw_without_rendering()


def test_a_plot_into_axes_stays_inside_them():
    figure = Figure(figsize=(8, 3), layout="constrained")
    ours, other = figure.subplots(1, 2)
    before = matplotlib.rcParams.copy()
    assert iterlib.plot(iterlib.evaluate(WORDS, list), axes=ours) is figure
    figure.draw_without_rendering()
    corners = ours.get_legend().get_window_extent().corners()
    assert all(ours.bbox.contains(*corner) for corner in corners)
    assert (figure.axes, figure.legends, other.has_data()) == ([ours, other], [], False)
    assert matplotlib.rcParams.copy() == before


def test_a_figure_saves_with_real_text():
    figure = iterlib.plot(iterlib.evaluate(WORDS, list))
    alone, paged = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 3, "pdf.compression": 0}):
        figure.savefig(alone, format="pdf")
        with PdfPages(paged) as pages:
            pages.savefig(figure)
        assert matplotlib.rcParams["pdf.fonttype"] == 3
    assert b"/FontFile2" in alone.getvalue() and b"/Type3" not in alone.getvalue()
    # Type 3 fonts with the two-byte codes of TrueType would be garbled.
    assert b"(\x00" in alone.getvalue() and b"(\x00" not in paged.getvalue()


class Bag(torch.nn.Module):
    """Answers with one symbol, from the sum of the input's embeddings."""

    def __init__(self, task):
        super().__init__()
        self.vocabulary = task.vocabulary
        self.bag = torch.nn.EmbeddingBag(len(task.vocabulary), len(task.vocabulary), mode="sum")

    def loss(self, inputs, answers):
        logits = self.bag(self.vocabulary.encode(inputs))
        return torch.nn.functional.cross_entropy(logits, self.vocabulary.encode(answers)[:, 0])

    def predict(self, inputs):
        logits = self.bag(self.vocabulary.encode(inputs))
        return self.vocabulary.decode(logits.argmax(dim=1, keepdim=True))


def test_a_study_from_a_csv_file_to_a_table_and_a_figure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    strings = [f"{n:0{width}b}" for width in range(1, 6) for n in range(2**width)]
    Path("pairs.csv").write_text(
        "bits,odd\n" + "".join(f"{x},{x.count('1') % 2}\n" for x in strings)
    )

    task = iterlib.pairs("pairs.csv", train_length=4)
    shared = {"steps": 4, "lr_schedule": "cosine", "clip": 1.0, "curriculum": 0.5}
    runs = iterlib.sweep(task, Bag, range(3), **shared)
    runs += iterlib.sweep(task, "lstm", range(3), width=4, **shared)
    runs += iterlib.sweep(task, "seq2seq", range(3), width=4, epochs=1)
    frame = iterlib.predictions(runs)
    mistakes = frame[~frame.correct]
    iterlib.report(runs).to_frame().to_latex("table.tex", escape=True)
    iterlib.plot(runs).savefig("figure.pdf")

    assert set(frame["input"]) == set(strings[-32:])
    assert len(mistakes) == sum(32 * (1 - run.metrics["test"]["exact_match"]) for run in runs) > 0
    for model in ("Bag", "lstm", "seq2seq"):
        assert f"pairs & {model} & test & 3 & 32 &" in Path("table.tex").read_text()
    assert b"/FontFile2" in Path("figure.pdf").read_bytes()
