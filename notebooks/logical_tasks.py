# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Logical tasks, from sums to Sudoku
#
# Networks [fail to add](addition.ipynb) numbers unlike those that they trained on. Paper II argues
# (§3) that addition is one of a class of *logical tasks*, whose answers follow from a few exact
# rules. It lists examples, and leaves building them to later work. We built them. Which can a small
# network learn, and which does it still get right on larger or harder inputs?

# %% tags=["parameters"]
tasks: list = []  # the tasks of the first part; none means all
models: list = ["transformer", "seq2seq", "mlp", "grid", "stable"]  # its models
examples: int = 0  # examples in each split of a task that draws them; 0 takes the defaults
epochs: int = 0  # epochs of the three string models; 0 takes the presets
steps: int = 0  # training steps of grid; 0 takes the preset
retrain: bool = False  # train this page's runs here, in place of reading recorded ones
seed: int = 0  # the seed of the runs in the first part
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("logical_tasks", globals())

# %%
import matplotlib.pyplot as plt

import iterlib
from iterbook.suite import pages

pages.check_models(page)


# For each panel: the task, and the input to draw. None takes the first test input.
three_arc_tasks = iterlib.task("arc", test_size=3)
gallery = [
    (iterlib.task("addition"), "1274+958="),
    (iterlib.task("subtraction"), "958-1274="),
    (iterlib.task("multiplication"), "1274*958="),
    (iterlib.task("division"), "1274/58="),
    (iterlib.task("operation_table", modulus=7), "5 o 6 ="),
    (iterlib.task("sudoku", test_size=1, test_givens=32), None),
    (iterlib.task("visual_sudoku", test_size=1, test_givens=32), None),
    (iterlib.task("scan"), "jump twice after walk left"),
    (iterlib.task("grid_world", test_size=1), None),
    (three_arc_tasks, three_arc_tasks.inputs("test")[-1]),
]
figure, panels = plt.subplot_mosaic(
    [
        ["addition"] * 3 + ["subtraction"] * 3 + ["multiplication"] * 3 + ["division"] * 3,
        ["operation_table"] * 4 + ["sudoku"] * 4 + ["visual_sudoku"] * 4,
        ["scan"] * 4 + ["grid_world"] * 3 + ["arc"] * 5,
    ],
    height_ratios=[1.1, 2.2, 1.7],
    figsize=(7.5, 7),
)
figure.set_layout_engine("constrained", hspace=0.08, wspace=0.06)
for task, x in gallery:
    axes = panels[task.name]
    try:
        iterlib.picture(task, x, axes)
    except ImportError:
        axes.set_axis_off()
        axes.text(0.5, 0.5, "needs scikit-learn", ha="center")
    axes.set(title=task.name.replace("_", " "), anchor="N")
page.figure(
    figure,
    "gallery",
    caption="""**Ten of the tasks, each with a right answer in blue.**""",
    alt="""Ten panels: four written sums, an operation table, a Sudoku in print and in handwriting,
    a command with its actions, a path through a grid world, and pairs of coloured grids.""",
)

# %% [markdown]
# A logical task is written in discrete symbols, has finitely many rules, and has an algorithm that
# uses them (§3.1, Table 1). The learner must find all three. Models see only the answers, except
# in the grid worlds, where ours is shown the best move everywhere. No algorithm is known for ARC's
# real puzzles.
#
# Each kind of task has its own page: [arithmetic](arithmetic.ipynb), [operation
# tables](operation_table.ipynb), [Sudoku](sudoku.ipynb), [SCAN and gSCAN](scan.ipynb), [grid
# worlds](grid_world.ipynb) and [ARC](arc.ipynb). Of the Mathematics Dataset, only [the
# arithmetic](mathematics_dataset.ipynb) is here.
#
# ## This run
#
# The tasks share one interface, so one loop serves them. The page reads recorded runs, unless
# `retrain` is true; to train them all would take many hours.

# %% tags=["show-input"]
import iterlib

strings = ["transformer", "seq2seq", "mlp"]
small = strings if retrain else []  # the recorded runs leave out those that did not learn
suite = {
    "addition": [*strings, "stable"],
    "subtraction": [*small, "stable"],
    "multiplication": [*small, "stable"],
    "division": [*small, "stable"],
    "operation_table": small or ["transformer"],
    "sudoku": [*small, "grid"],
    "visual_sudoku": ["grid"],
    "scan": small or ["seq2seq"],
    "grid_world": [*small, "grid"],
    "grid_world_3d": [*small, "grid"],
    "arc": ["grid"],
}
if not set(tasks) <= set(suite):
    raise ValueError(f"tasks must be among {', '.join(suite)}; got {tasks}.")
runs = []
for task in tasks or suite:
    for model in [name for name in suite[task] if name in models]:
        options = {}
        if examples and task not in ("operation_table", "scan"):
            options |= {"train_size": examples, "val_size": examples, "test_size": examples}
        if epochs and model in strings:
            options["epochs"] = epochs
        if steps and model == "grid":
            options["steps"] = steps
        if retrain:
            runs.append(iterlib.run(task, model, seed=seed, out_dir=out_dir, **options))
        else:
            runs += iterlib.recorded(task, model, seed=seed, **options)
if not runs:
    raise ValueError("No chosen model suits a chosen task, or none is recorded: see retrain.")
scores = iterlib.table(runs).groupby("task", sort=False)[["val_exact_match", "test_exact_match"]]
scores.max()

# %%
learned = (scores.max() >= 0.9).sum()
page.answer(f"""
    {pages.departure(page, runs)} Some model gets at least 90% of the validation answers right on
    **{learned["val_exact_match"]} of {scores.ngroups}** tasks, and 90% of the test answers on
    **{learned["test_exact_match"]}**. SCAN is tested here on commands like its training ones.
""")

# %% [markdown]
# ## Over many seeds
#
# One table gives the recorded models on these tasks. The parameters above do not change it. [The
# length benchmark](length_benchmark.ipynb) has a table of its own.
#
# Paper II's Transformer, seq2seq model and MLP read a task as a plain string. On addition they have
# the paper's size, and are shown whatever they score. Elsewhere they and our LSTM are small, and
# had ten minutes of one core at most. Where the median seed did not reach 90% inside the range in
# that time, we leave the model out. Our own learners are shown even where they fail. [The grid
# model](sudoku.ipynb) is told which cells are neighbours, and [the column
# learner](stable_addition.ipynb) reads digits in columns. [The automaton](automaton.ipynb) reads
# plain strings, but its setting was chosen on addition and on most of the benchmark. [The glimpse
# model](scan.ipynb) is built for gSCAN, and its test here is the random split.

# %%
from iterbook.suite.experiments import SHOWN
from iterlib.support.tables import percent

shown = {experiment.task for experiment in SHOWN} - set(iterlib.tasks.SUITES["chomsky"])
names = [name for name in iterlib.tasks.TASKS if name in shown]
found = pages.by_task_and_model(pages.recorded(*names))
rows = [
    (task, model, pages.median(seeds, "val"), pages.median(seeds, "test"), len(seeds))
    for task, by_model in found.items()
    for model, seeds in by_model.items()
]
counts = []
for model, name in pages.NAMES.items():
    passed = [test >= 0.9 for _, one, _, test, _ in rows if one == model]
    counts.append(f"{name} in **{sum(passed)} of {len(passed)}**")
page.answer(f"""
    We count each model's rows in which the median seed gets 90% of the test right. That holds for
    {", ".join(counts)}. The models meet different tasks, so these counts do not rank them.
""")
page.table(
    ["task", "model", "inside the range", "test", "seeds"],
    [
        [task, pages.NAMES[model], percent(val), percent(test), seeds]
        for task, model, val, test, seeds in rows
    ],
    "Answers that are exactly right, as medians over the recorded seeds. A model with no row "
    "cannot take the task, was not tried, or was left out as above. A task with a train_length "
    "trains up to that length, and is tested up to ten times as far.",
)
