# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Sudoku: from easy puzzles to hard ones
#
# A Sudoku with fewer *givens*, the digits that are printed at the start, tends to need a longer
# chain of deductions. Can a network that trains on easy puzzles solve harder ones, if it may run
# for longer? Paper II lists Sudoku among its [logical tasks](logical_tasks.ipynb) (§3.4), along
# with *visual Sudoku*, whose givens are handwritten.

# %% tags=["parameters"]
path: str = ""  # a file of puzzles, to try the trained models on
visual: bool = True  # do visual Sudoku too, which needs scikit-learn or mnist
mnist: str = ""  # a folder of MNIST's files, in place of scikit-learn's digits
train_givens: list = [36, 37, 38, 39, 40]  # the numbers of givens in training
test_givens: list = [24, 26, 28, 30, 32, 34]  # the numbers of givens in the test
train_size: int = 10000  # training puzzles
val_size: int = 500  # validation puzzles, with as many givens as in training
test_size: int = 600  # test puzzles
models: list = ["grid"]  # the models of the first part; also transformer, seq2seq and mlp
epochs: int = 0  # epochs of the three string models; 0 takes the presets
steps: int = 0  # training steps of grid; 0 takes the preset
retrain: bool = False  # train this page's runs here, in place of reading recorded ones
seed: int = 0  # the seed of the runs in the first part
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("sudoku", globals())

# %%
from importlib.util import find_spec

from iterbook.suite import pages

pages.check_models(page)
if mnist and not visual:
    raise ValueError("mnist gives the images of visual Sudoku, and visual is False.")
if visual and not (mnist or find_spec("sklearn")):
    page.say("Visual Sudoku is left out of the first part. It needs `pip install scikit-learn`.")
    visual = False

# %% [markdown]
# ## This run
#
# Fill the board with the digits 1 to 9, so that no row, column or 3 × 3 box holds a digit twice.
# (The paper's 0 to 9 is a slip.) One wrong cell makes an answer wrong. We fill a board at random,
# and then blank cells while a backtracking solver finds only one solution. In visual Sudoku, the
# handwriting of the test never appears in training.

# %% tags=["show-input"]
import matplotlib.pyplot as plt

import iterlib

givens = dict(train_givens=train_givens, test_givens=test_givens)
sizes = dict(train_size=train_size, val_size=val_size, test_size=test_size)
kinds = {"sudoku": {}, "visual_sudoku": {"mnist": mnist}} if visual else {"sudoku": {}}
tasks = [iterlib.task(name, **givens, **sizes, **more) for name, more in kinds.items()]

figure, panels = plt.subplots(1, len(kinds), figsize=(7.5, 3.2), squeeze=False)
for axes, (name, more) in zip(panels.flat, kinds.items(), strict=True):
    one_puzzle = iterlib.task(name, test_size=1, test_givens=max(test_givens), **more)
    iterlib.picture(one_puzzle, axes=axes)
plt.show()

# %%
page.caption(
    figure,
    "boards",
    caption=f"""**A puzzle with {max(test_givens)} givens.** The blue digits solve it.""",
    alt="A solved Sudoku, with its givens in print, and in handwriting where that is shown.",
)

# %% [markdown]
# The `grid` model is ours, after Bansal et al. (2022). Each cell of the board holds a vector. One
# small network updates all the vectors, again and again, and sees the puzzle afresh each time. **It
# is given** which cells share a row, a column or a box. **It must learn** that their digits differ.
# In visual Sudoku it must also learn to read. The answer includes the givens, so training does tell
# it which digit each image shows. The page reads recorded runs, unless `retrain` is true.

# %% tags=["show-input"]
runs = []
for task in tasks:
    for model in models:
        if task.name == "visual_sudoku" and model != "grid":
            continue
        length = {"steps": steps} if model == "grid" else {"epochs": epochs}
        options = {name: value for name, value in length.items() if value}
        if retrain:
            runs.append(iterlib.run(task, model, seed=seed, out_dir=out_dir, **options))
        else:
            runs += iterlib.recorded(task, model, seed=seed, **options)
iterlib.report(runs)

# %%
from IPython.display import display

printed = [run for run in runs if run.task_name == "sudoku"]
inside = f"new printed puzzles with {min(train_givens)} to {max(train_givens)} givens"
beyond = f"those with {min(test_givens)} to {max(test_givens)}"
page.answer(f"{pages.departure(page, runs)} {pages.best_run(printed, inside, beyond)}")
if path:
    yours = iterlib.task("sudoku", path=path)
    solvers = {"the solver": lambda puzzles: list(map(yours.solve, puzzles))}
    solvers |= {run.model: run.predict for run in printed if run.has_weights}
    on_yours = {name: iterlib.evaluate(yours, solve, "test") for name, solve in solvers.items()}
    page.say("These are the scores on your file, for the runs that have weights.")
    display(iterlib.report(on_yours))

# %% tags=["show-input"]
import pandas as pd
import seaborn as sns

history = pd.concat(run.history().assign(run=f"{run.model} on {run.task_name}") for run in runs)
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3))
sns.lineplot(history, x="step", y="loss", hue="run", ax=left)
left.set(xlabel="training step", xscale="log", yscale="log")
iterlib.plot([run for run in runs if run.task_name == "sudoku"], axes=right)
right.set(xlabel="givens in the puzzle (fewer is harder)")
plt.show()

# %%
page.caption(
    figure,
    "sudoku-by-givens",
    caption=f"**The training loss, and the printed puzzles solved**, in {page.describe(runs)}.",
    alt="The training loss, and the share of solved puzzles against the number of givens.",
)

# %% [markdown]
# ## Over many seeds
#
# The parameters above do not change these recorded runs. Given the 81 characters alone, our small
# Transformer, seq2seq model and MLP did not learn the task in 1 to 6 epochs, or under a minute of
# one core, so they are left out.

# %%
found = pages.recorded("sudoku", "visual_sudoku")
grids = pages.by_task_and_model(found)["sudoku"]["grid"]
hard = [int(run.arrays["public_right"][-1]) for run in grids if "public_right" in run.arrays]
published = (
    f"Of the 95 published hard puzzles below, no seed solves over {max(hard)}." if hard else ""
)
page.answer(f"{pages.median_run(grids, 'new easy printed puzzles', 'our harder ones')} {published}")
pages.score_table(page, found, "easy puzzles", "harder puzzles")

# %% [markdown]
# In training, `grid` runs for a random number of repeats without learning, and then learns from the
# next few. So it must learn to improve any board, and to keep a right one. That lets us run it for
# longer on a harder puzzle.

# %%
from iterlib.analysis.plots import style

figure, axes = style.figure(height=3)
settings = grids[0].options
style.shade_training(axes, settings["window"], settings["tmax"], "repeats used in training")
for split, label, colour in (("val", "easy", style.BLUE), ("test", "harder", style.RED)):
    curves = [100 * run.arrays[f"{split}_by_iterations"] for run in grids]
    style.band(axes, grids[0].arrays["iterations"], curves, colour, f"{label} puzzles")
axes.axvline(settings["eval_tmax"], color=style.BLACK, ls=":", label="where we score it")
axes.set_xscale("log", base=2)
axes.xaxis.set_major_formatter("{x:g}")
axes.set(xlabel="repeats of the network", ylabel="answers right (%)")
figure.legend(loc="outside upper center", ncols=2)
page.figure(
    figure,
    "by-iterations",
    caption=f"""**The effect of running for longer, on printed puzzles.** A line is the median of
    {page.describe(grids)}, and its band is their range.""",
    alt="The share of right answers against the repeats, for easy puzzles and for harder ones.",
)

# %% [markdown]
# We also scored these runs on two files from Peter Norvig's `pytudes`, which do not ship with the
# package. `top95.txt` was collected to be hard. To try [a file of your
# own](../book/manual/tasks.md#test-on-a-published-file), pass `-p path FILE`.

# %%
right = {}
for run in found:
    columns = (run.arrays.get(f"public_{key}", []) for key in ("name", "count", "right"))
    for name, count, number in zip(*columns, strict=True):
        right.setdefault((run.task_name, name, count), []).append(str(number))
page.table(
    ["task", "public set", "puzzles", "number right, in each seed"],
    [[*key, ", ".join(numbers)] for key, numbers in right.items()],
    f"Our grid model on public puzzles, in {page.describe(found)}.",
)
