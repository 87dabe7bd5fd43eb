# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # ARC: a new rule from a few examples
#
# Each puzzle in the Abstraction and Reasoning Corpus, or ARC (Chollet, 2019), has a rule of its
# own. It shows a few *demonstrations*, each a coloured grid and what the rule makes of it. The
# solver must then apply the rule to a new grid. Can a small network find the rule from the
# demonstrations alone? Paper II lists ARC among its [logical tasks](logical_tasks.ipynb) (§3.4).

# %% tags=["parameters"]
path: str = ""  # a folder or a file of ARC's JSON, in place of the generated test tasks
sample: int = 0  # read only this many of the tasks; 0 reads all
models: list = ["grid"]  # the models of the first part
steps: int = 0  # training steps of grid; 0 takes the preset
retrain: bool = False  # train this page's runs here, in place of reading recorded ones
seed: int = 0  # the seed of the runs in the first part
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("arc", globals())

# %%
from iterbook.suite import pages

pages.check_models(page)

# %% [markdown]
# ## This run
#
# An answer must match the true grid in its size and in every cell. A solver may make three
# attempts, as in the original corpus; `trials=2` scores as the ARC Prize does. We score each test
# grid by itself, where Chollet counts a puzzle as solved only when all its test grids are.
#
# By default the puzzles are our own, made from a few simple rules, and tested on larger grids than
# they demonstrate. They are far easier than ARC's, and **a score on them says nothing about a score
# on ARC**. To use [the real ones](../book/manual/tasks.md#test-on-a-published-file), from François
# Chollet's `ARC-AGI` repository, pass `-p path FOLDER -p sample 20 -p retrain True`.

# %% tags=["show-input"]
import matplotlib.pyplot as plt

import iterlib

task = iterlib.task("arc", path=path, sample=sample or None)

figure = plt.figure(figsize=(7.5, 7))
for position, x in enumerate(task.inputs("test")[:8], 1):
    iterlib.picture(task, x, figure.add_subplot(4, 2, position))
plt.show()

# %%
from iterlib.tasks.arc_rules import RULES

title = "The first puzzles in the files" if path else f"Our rules, row by row: {', '.join(RULES)}"
page.caption(
    figure,
    "tasks",
    caption=f"""**{title}.**
    Each arrow leads from a grid to what the rule makes of it. A model sees the first pairs and the
    last upper grid. It must produce the grid that is outlined in blue.""",
    alt="Rows of small coloured grids, each above the grid that the task's rule makes of it.",
)

# %% [markdown]
# `grid` is the repeated network of [the Sudoku page](sudoku.ipynb). We train a fresh one on each
# puzzle's demonstrations, and it makes one attempt. Its loss below is the mean over the puzzles.
# **It is given** the eight neighbours of each cell, and a canvas with as much extra room as any
# demonstration needed. It knows nothing of objects, counting or symmetry. A few small grids are
# easy to memorise, so it may fit the demonstrations and still get the test grid wrong. The page
# reads recorded runs, unless `retrain` is true.

# %% tags=["show-input"]
options = {"steps": steps} if steps else {}
runs = []
for model in models:
    if retrain:
        runs.append(iterlib.run(task, model, seed=seed, out_dir=out_dir, **options))
    else:
        runs += iterlib.recorded(task, model, seed=seed, **options)
iterlib.report(runs)

# %%
inside = "new grids of the demonstrations' size"
beyond = "the test grids in the files" if path else "the larger grids"
page.answer(f"{pages.departure(page, runs)} {pages.best_run(runs, inside, beyond)}")

# %% tags=["show-input"]
import pandas as pd
import seaborn as sns

history = pd.concat(run.history().assign(model=run.model) for run in runs)
figure, axes = plt.subplots(figsize=(7.5, 2.6))
sns.lineplot(history, x="step", y="loss", hue="model", marker=".", mew=0, ax=axes)
axes.set(xlabel="training step", xscale="log", yscale="log")
plt.show()

# %%
pages.caption_loss(page, figure, runs)

# %% [markdown]
# ## Over many seeds
#
# The parameters above do not change these recorded runs.

# %%
import numpy as np

grids = pages.recorded("arc")
public = [run.arrays for run in grids if "public_name" in run.arrays]
on_real_puzzles = ""
if public:
    right = ", ".join(str(arrays["public_right"][0]) for arrays in public)
    on_real_puzzles = f"""Those are our own easy puzzles. On {public[0]["public_name"][0]}, which
    are real ones, the seeds get **{right}** of {public[0]["public_count"][0]} test grids right."""
page.answer(f"{pages.median_run(grids, inside, 'the larger grids')} {on_real_puzzles}")
pages.score_table(page, grids, "the demonstrations' size", "larger grids")

frame = iterlib.predictions(grids)
frame["rule"] = np.resize(list(RULES), len(frame))  # the puzzles take the rules in turn
by_rule = frame.groupby("rule", sort=False)["correct"].agg(["sum", "size"])
page.table(
    ["rule", "grids right", "grids tried"],
    by_rule.itertuples(),
    f"The larger test grids of each rule, added up over {page.describe(grids)}.",
)
