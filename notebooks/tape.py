# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Long multiplication on a tape
#
# Multiplication needs room to write, and time that grows faster than its input, so [the
# automaton](automaton.ipynb) cannot learn it. The *tape* is Paper I's idea once more: one small
# update, here repeated at every place of a string. It is ours, and is in neither paper. Can it
# learn to multiply from short products alone, and stay right on much longer ones?

# %% tags=["parameters"]
task_name: str = "binary_multiplication"  # or another task of the length benchmark
train_length: int = 12  # the longest training input; the recorded runs have 40
test_length: int = 24  # the longest test input; the recorded runs have 500
steps: int = 1000  # training steps of an attempt; the recorded runs have 4500
attempts: int = 1  # fresh starts, at most; the recorded runs have 24
updates: float = 2.0  # updates for each place of the tape
disturbance: float = 2.0  # the strongest disturbance in training; 0 has none
seed: int = 0  # the seed to train
retrain: bool = False  # this page trains its first part either way
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("tape", globals())

# %% [markdown]
# ## This run
#
# Each symbol of the input starts one *place* of the tape, which holds 24 numbers, its *channels*.
# In an update, a small network looks at a place and its two neighbours. It proposes new values, and
# a gate mixes them with the old ones. The old values shift: a third of the channels move one place
# to the right, and a third to the left. After the last update, each place gives one symbol of the
# answer, and a blank ends it. In our trials, the gates and the shift helped the cell to learn.
# Training then closes the gates, by lowering `most_kept` to 0.

# %%
from iterlib.models.tape_cell import TapeCell

page.source(TapeCell.update)

# %% [markdown]
# The input `001*01101` asks for 4 × 22, with the least significant bit first. This run is far
# shorter than the recorded ones, so that it takes seconds.

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

import iterlib

task = iterlib.task(task_name, train_length=train_length, test_length=test_length, test_size=240)
settings = dict(steps=steps, attempts=attempts, updates=updates, disturbance=disturbance)
result = iterlib.run(task, "tape", seed=seed, out_dir=out_dir, **settings)

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3))
sns.lineplot(result.history(), x="step", y="loss", ax=left)
frame = iterlib.predictions(result, ["val", "test"])
sns.lineplot(frame, x="difficulty", y="correct", errorbar=None, marker="o", ax=right)
right.axvspan(0, train_length, color="grey", alpha=0.15, linewidth=0)
right.set(xlabel="symbols in the input", ylabel="share of whole answers right", ylim=(-0.03, 1.03))
plt.show()

# %%
from iterlib.support.tables import percent


def score(run, split="test"):
    return run.metrics[split]["exact_match"]


page.caption(
    figure,
    "this-run",
    caption="**This run's loss, and its answers by length.** The training range is shaded.",
    alt="A training loss against the step, and the share of right answers against the length.",
)
page.answer(f"""
    This run gets {percent(score(result, "val"))} of its validation answers right, and
    {percent(score(result))} of the longer test answers.
""")

# %% [markdown]
# ## Over many seeds
#
# The parameters above do not change these recorded runs. They train on inputs of up to 40 symbols,
# and are tested on the [length benchmark's](length_benchmark.ipynb) 920 inputs of 41 to 500.

# %%
from iterbook.exact import tape

runs = tape.MULTIPLICATION.runs()
page.answer(tape.headline())
page.table(
    ["seed", "test products right", "attempts", "minutes on one core", "training mistakes"],
    [
        [
            run.seed,
            percent(score(run)),
            len(run.details["screenings"]),
            f"{run.info['seconds'] / 60:.0f}",
            f"{run.details['wrong']:,} of {run.metrics['train']['count']:,}",
        ]
        for run in runs
    ],
)

# %% [markdown]
# ### The algorithm that it found

# %%
multiplier = min(runs, key=lambda run: run.details["wrong"])
(tapes,) = multiplier.trajectory([tape.question(3**25, 7**14)])  # (time, place, channel)

figure, panels = plt.subplots(1, 3, figsize=(8, 4), sharey=True)
for axes, (move, channel) in zip(panels, tape.telling_channels(tapes).items(), strict=True):
    picture = axes.imshow(tapes[:, :, channel], cmap="RdBu", vmin=-1, vmax=1, aspect="auto")
    axes.set(title=f"channel {channel} {move}", xlabel="place")
    axes.grid(False)
panels[0].set(ylabel="update")
figure.colorbar(picture, ax=panels, label="the channel's value")
plt.show()

# %%
page.caption(
    figure,
    "channels",
    caption=f"""**Three channels of {page.describe([multiplier])}, as it multiplies 3²⁵ by 7¹⁴.**
    Time runs down. A front spreads from the `*`, and sends the first factor to the right and the
    second to the left. In the diamond, every bit of one factor meets every bit of the other, at
    the place where their product belongs. The sums stay there, and the upright stripes below are
    the answer. Engineers call such a circuit a systolic multiplier. Of the 24 channels, we show the
    one whose pattern best follows each move.""",
    alt="""Three pictures of place against time. Stripes run to the right in the first, and to the
    left in the second. The third has a diamond of speckle between upright stripes.""",
)

# %% [markdown]
# ### Is it exact?
#
# Random inputs never hold a long row of ones, or a carry that runs their whole length. So we also
# try products that do. The benchmark's factors are positive, so no training example multiplies by
# zero.

# %%
flawed = sum(not run.arrays["structured"].all() for run in runs)
page.say(f"**{flawed} of the {len(runs)} seeds get some of them wrong**, and so are not exact.")
seeds_right = sum(run.arrays["structured"].astype(int) for run in runs)
page.table(
    ["product", *(f"{bits} bits" for bits in tape.BITS)],
    [
        [kind, *(f"{count} of {len(runs)}" for count in row)]
        for kind, row in zip(tape.STRUCTURED, seeds_right, strict=True)
    ],
    "The seeds that get one structured product right, by the size of its longer factor.",
)

# %% [markdown]
# ### Why does it not drift?
#
# On short inputs, a cell can be right with signals that slowly fade, as [Paper I's cell
# does](stability.ipynb). So training *disturbs* the tape after every update, and its loss pushes
# every channel towards −1 or 1. At the end we *snap* the cell, which rounds each channel to one of
# those two after every update, unless that costs it training examples. A snapped tape holds only
# bits, so nothing on it can fade.
#
# **Most attempts get some training examples wrong.** So a run starts afresh until one gets them all
# right. No validation or test example has a part in that choice.

# %%
snapped = sum(run.details["snapped"] for run in runs)
page.say(f"The cell that is kept is snapped in {snapped} of {len(runs)} seeds.")

# %% [markdown]
# ### Two harder tasks
#
# The gates close on a fixed schedule, whether or not the cell has found an algorithm by then.

# %%
rows = []
for name, experiment in tape.SMALLER.items():
    (run,) = experiment.runs()
    trained = f"{run.task.train_length} {run.task.difficulty_name}"
    scores = [percent(score(run, "val")), run.task.test_length, percent(score(run))]
    rows.append([name, trained, *scores])
page.table(
    ["task", "trained up to", "right in range", "tested up to", "right beyond it"],
    rows,
    "Whole answers right. Each row is one attempt of seed 0.",
)

# %% [markdown]
# ### What is given, and what is learned?
#
# The tape is given its neighbourhood and its shifting channels. **It is told how many updates to
# run**, two for each place, and does not learn when to stop. It learns what the symbols mean, and
# the whole algorithm. We chose its setting on binary multiplication, by looking at long products,
# and at structured ones, for seeds from 100 up and another `data_seed`. We had by then seen an
# earlier design, with no snap and one attempt, fall short on the test above. While these runs
# trained, we relaxed the rule for which attempts go on to longer examples. We had seen only their
# training mistakes.
#
# The design descends from the Neural GPU (Kaiser and Sutskever, 2016), in the version of Freivalds
# and Liepins (2017). What we add is a smaller cell, the disturbance and the snap. [The
# manual](../book/manual/tape.md) has the rest of the training, and the limits.
