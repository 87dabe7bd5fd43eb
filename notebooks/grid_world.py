# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Grid world: planning in larger mazes
#
# An agent in a small maze must fetch a key, unlock a door and reach a goal, in as few actions as
# possible. Does a network that learns to plan in small mazes still plan in larger ones? Paper II
# lists such *grid worlds* among its [logical tasks](logical_tasks.ipynb) (§3.4).

# %% tags=["parameters"]
train_sizes: list = [6]  # sides of the training worlds
test_sizes: list = [7, 8, 10, 14]  # sides of the test worlds
walls: float = 0.15  # chance that a free cell is a wall
height: int = 1  # altitudes that a cell may have; 1 is flat
train_size: int = 10000  # training worlds
val_size: int = 500  # validation worlds, of the training sizes
test_size: int = 600  # test worlds
models: list = ["grid"]  # the models of the first part; also transformer, seq2seq and mlp
epochs: int = 0  # epochs of the three string models; 0 takes the presets
steps: int = 0  # training steps of grid; 0 takes the preset
retrain: bool = False  # train this page's runs here, in place of reading recorded ones
seed: int = 0  # the seed of the runs in the first part
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("grid_world", globals())

# %%
from iterbook.suite import pages

pages.check_models(page)

# %% [markdown]
# ## This run
#
# The rules are those of DoorKey, in the MiniGrid library, where our tests replay the plans. The
# agent can turn left (`L`) or right (`R`), step forward (`F`), pick up the key (`P`), or toggle the
# door (`T`). Breadth-first search gives a shortest plan, and any plan as short is right if it
# reaches the goal. An input lists the maze's rows without the outer wall, so our width of 6 is
# MiniGrid's 8 × 8.

# %% tags=["show-input"]
import matplotlib.pyplot as plt

import iterlib

mazes = dict(train_sizes=train_sizes, test_sizes=test_sizes, walls=walls, height=height)
sizes = dict(train_size=train_size, val_size=val_size, test_size=test_size)
task = iterlib.task("grid_world", **mazes, **sizes)

few = iterlib.task("grid_world", **mazes, train_size=1, val_size=1, test_size=len(test_sizes))
examples = few.examples("train") + few.examples("test")[-3:]
print(*examples[0], sep=" → ")
figure, panels = plt.subplots(1, len(examples), figsize=(7.5, 2.3))
for axes, (x, plan) in zip(panels, examples, strict=True):
    iterlib.picture(task, x, axes)
    axes.set_title(f"{task.difficulty(x)} wide, {len(plan)} actions")
plt.show()

# %%
page.caption(
    figure,
    "worlds",
    caption="""**A maze of a training size (left), and mazes of the test sizes.** The triangle is
    the agent, K is the key, D the door and G the goal. The blue line is a shortest plan.""",
    alt="Square mazes, each with a line from the agent past the key and the door to the goal.",
)

# %% [markdown]
# `grid` is the repeated network of [the Sudoku page](sudoku.ipynb). Here each cell hears from the
# eight around it, so a larger maze needs more repeats. It chooses an action for every situation
# that the agent could be in. Our code then moves the agent. **It is given** the maze as a grid,
# and in training the best actions in every reachable situation. **It must learn** how to find those
# actions from the map. The page reads recorded runs, unless `retrain` is true.

# %% tags=["show-input"]
runs = []
for model in models:
    length = {"steps": steps} if model == "grid" else {"epochs": epochs}
    options = {name: value for name, value in length.items() if value}
    if retrain:
        runs.append(iterlib.run(task, model, seed=seed, out_dir=out_dir, **options))
    else:
        runs += iterlib.recorded(task, model, seed=seed, **options)
iterlib.report(runs)

# %%
MAZES = ("new mazes of a training size", "the mazes of the test sizes")
page.answer(f"{pages.departure(page, runs)} {pages.best_run(runs, *MAZES)}")

# %% tags=["show-input"]
import pandas as pd
import seaborn as sns

history = pd.concat(run.history().assign(model=run.model) for run in runs)
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3))
sns.lineplot(history, x="step", y="loss", hue="model", ax=left)
left.set(xlabel="training step", xscale="log", yscale="log")
iterlib.plot(runs, axes=right)
right.set(xlabel="width of the maze, in cells")
plt.show()

# %%
page.caption(
    figure,
    "by-size",
    caption=f"**The training loss, and the shortest plans found**, in {page.describe(runs)}.",
    alt="The training loss, and the share of right plans against the width of the maze.",
)

# %% [markdown]
# ## Over many seeds
#
# The parameters above do not change these recorded runs. Given the map as one line, and one plan
# for each maze, our small Transformer and seq2seq model did not learn the task in 3 and 8 epochs,
# or under a minute of one core, so they are left out.

# %%
flat = iterlib.recorded("grid_world", "grid")
page.answer(pages.median_run(flat, "new mazes of the training size", "the larger mazes"))
pages.score_table(page, pages.recorded("grid_world"), "training size", "larger mazes")

# %% [markdown]
# ## In three dimensions
#
# Paper II calls Minecraft a grid world in three dimensions, combined with image recognition. The
# task `grid_world_3d` is our version of its logical core. **It has no images**, no digging or
# building, and no overhangs. Each cell stands on 0 to 3 blocks, chosen at random. The agent can
# jump up one block (`J`) and drop any number, so a way down may have no way back. A key or a door
# that is over one block up is out of reach. Our tests check the plans against a second search,
# among solid cubes.
#
# The model is the same, and is also given each cell's blocks. It trains a little longer, at a
# higher learning rate, as we decided after one trial on validation worlds with another seed. To
# train on such worlds here, pass `-p height 4 -p retrain True`.

# %%
from iterlib.support.tables import percent

hilly = pages.recorded("grid_world_3d")
blocks = hilly[0].task
tested = blocks.examples("test")
detours = [len(plan) > len(blocks.solve(x.partition("|")[0])) for x, plan in tested]

figure, panels = plt.subplots(1, 3, figsize=(7.5, 2.9))
for axes, (x, plan) in zip(panels, tested, strict=False):
    iterlib.picture(blocks, x, axes)
    axes.set_title(f"{blocks.difficulty(x)} wide, {len(plan)} actions")
page.figure(
    figure,
    "blocks",
    caption="""**Three test worlds, seen from above.** A small digit counts a cell's blocks, and
    higher floor is darker.""",
    alt="Three mazes whose floor is shaded by its altitude, each with a shortest path.",
)
page.answer(f"""
    Among blocks, the training worlds are {blocks.train_sizes[0]} cells wide, and the test worlds
    {min(blocks.test_sizes)} to {max(blocks.test_sizes)}. The blocks make the shortest plan longer
    in {percent(sum(detours) / len(detours), 0)} of the test worlds.
    {pages.median_run(hilly, "new worlds of the training size", "the larger worlds")}
""")
pages.score_table(page, hilly, "training size", "larger worlds")
