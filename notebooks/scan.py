# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # SCAN: following new commands
#
# Someone who understands *walk twice* and *jump* also understands *jump twice*. Does a network?
# SCAN (Lake and Baroni, 2018) tests that with a tiny language, in which each command stands for a
# sequence of actions. Paper II lists it among its [logical tasks](logical_tasks.ipynb) (§3.4).

# %% tags=["parameters"]
splits: list = []  # simple, length, jump or turn_left; none means all
command: str = "jump around left after walk twice"  # the command in the picture
models: list = ["seq2seq"]  # the models of the first part; transformer and mlp need retrain
epochs: int = 0  # epochs of the three string models; 0 takes the presets
retrain: bool = False  # train this page's runs here, in place of reading recorded ones
seed: int = 0  # the seed of the runs in the first part
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("scan", globals())

# %%
from iterbook.suite import pages

pages.check_models(page)

# %% [markdown]
# ## This run
#
# A *split* divides the commands into a training set and a test set. In the `simple` split the test
# commands are like the training ones. Each of the other three keeps one kind of command out of
# training.

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

import iterlib

splits = splits or ["simple", "length", "jump", "turn_left"]
tasks = [iterlib.task("scan", split=split) for split in splits]

by_length = iterlib.task("scan", split="length")
lengths = pd.DataFrame(
    {"set": part, "actions in the answer": by_length.difficulty(x)}
    for part in ("train", "test")
    for x in by_length.inputs(part)
)
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 2.8), width_ratios=[2, 3])
iterlib.picture(by_length, command, left)
sns.histplot(lengths, x="actions in the answer", hue="set", discrete=True, ax=right)
right.set(ylabel="number of commands", title="the length split")
plt.show()

# %%
page.caption(
    figure,
    "commands",
    caption=f"""**A command, and the lengths of SCAN's answers.** Right: all {len(lengths):,}
    commands. The length split trains on the short ones, and tests on the long ones.""",
    alt="A command above its actions, and a histogram whose long tail is the length split's test.",
)

# %% [markdown]
# The model is a small version of the seq2seq model of [the addition page](addition.ipynb), and not
# Lake and Baroni's. SCAN has no validation set, so we hold some training commands out, and keep the
# epoch that does best on them. The page reads recorded runs, unless `retrain` is true.

# %% tags=["show-input"]
options = {"epochs": epochs} if epochs else {}
runs = []
for task in tasks:
    for model in models:
        if retrain:
            runs.append(iterlib.run(task, model, seed=seed, out_dir=out_dir, **options))
        else:
            runs += iterlib.recorded(task, model, seed=seed, **options)
iterlib.report(runs)

# %%
sentences = [pages.departure(page, runs)]
for split in splits:
    on_split = [run for run in runs if run.options["split"] == split]
    sentences.append(pages.best_run(on_split, "its validation commands", f"the `{split}` test"))
page.answer(" ".join(sentences))

# %% tags=["show-input"]
history = pd.concat(
    run.history().assign(model=run.model, split=run.options["split"]) for run in runs
)
figure, axes = plt.subplots(figsize=(7.5, 2.6))
sns.lineplot(history, x="step", y="loss", hue="split", style="model", ax=axes)
axes.set(xlabel="training step", xscale="log", yscale="log")
plt.show()

# %%
pages.caption_loss(page, figure, runs)

# %% [markdown]
# ## Over many seeds
#
# The parameters above do not change these recorded runs. Our small Transformer and MLP did not
# learn the training commands in 4 and 20 epochs, so they are left out.

# %%
from iterlib.support.tables import percent

HELD_OUT = {
    "simple": "commands chosen at random",
    "length": "commands with more actions than any in training",
    "jump": "commands with “jump”, which training shows only on its own",
    "turn_left": "commands with “turn left”, held out in the same way",
}
sentences = ["It depends on which commands are kept out of training."]
for split, commands in HELD_OUT.items():
    score = pages.median(iterlib.recorded("scan", "seq2seq", split=split), "test")
    sentences.append(f"On {commands}, the seq2seq model gets **{percent(score)}** right.")
page.answer(f"{' '.join(sentences)} Each score is a median over the recorded runs.")
pages.score_table(page, pages.recorded("scan"), "validation commands", "test commands")

# %% [markdown]
# Lake and Baroni's best models get 99.8% on `simple`, 20.8% on `length`, 1.2% on `jump` and 90.3%
# on `turn_left`. Our `simple` split holds out a random fifth of the commands, but not the same
# fifth as theirs; [`path=` and `train_path=`](../book/manual/tasks.md#scan) read the published
# files. In `jump` and `turn_left`, the bare command is repeated until it is a tenth of the training
# set, as in those files. Our tests check the language and the `length` and `jump` splits against
# their checksums, and `turn_left` against its published size.

# %% [markdown]
# ## gSCAN: commands in a world
#
# In SCAN, a word always stands for the same actions. In gSCAN (Ruis et al., 2020), a command is
# given to an agent on a grid of 6 × 6 cells, and its meaning depends on what lies there. The *big
# circle* is the largest circle in sight. The agent walks onto it, and then pushes or pulls it as
# far as it will go. An object of size 3 or 4 is heavy, and takes two pushes for each cell. An
# adverb changes the manner: *hesitantly* waits after each move, and *cautiously* looks both ways
# before it.

# %% tags=["show-input"]
gscan = iterlib.task("gscan")
world = "6x6 r2 c1 r0 c0 red circle 1 r1 c4 green square 4 r3 c3 blue circle 3"
figure, panels = plt.subplots(1, 2, figsize=(7.5, 3))
iterlib.picture(gscan, f"push a big circle | {world}", panels[0])
iterlib.picture(gscan, f"walk to a small circle hesitantly | {world}", panels[1])
plt.show()

# %%
page.caption(
    figure,
    "gscan",
    caption="""**Two commands in one world.** The black triangle is the agent, which starts facing
    east. Its path and its actions are blue.""",
    alt="Two grids with two circles and a square. In each, a path leads to one of the circles.",
)

# %% [markdown]
# Our baseline, [the glimpse model](../book/manual/tasks.md#gscan), is built for this task. Like the
# authors' network, it is given the world as a grid, and learns from the actions alone. The command
# decides which objects it attends to, and an LSTM writes the actions from what lies around those.
# One trained model takes every test below.

# %%
from iterlib.support.tables import median_and_range

PUBLISHED = {
    "random": ("examples chosen at random", "97.69%"),
    "yellow_squares": ("a target square that is called yellow", "54.96%"),
    "red_squares": ("a red square as the target", "23.51%"),
    "new_direction": ("a target to the south-west", "0.00%"),
    "relativity": ("a circle of size 2 that is called small", "35.02%"),
    "class_inference": ("pushing a square of size 3", "92.52%"),
    "new_adverb": ("“cautiously”, but for one example", "0.00%"),
    "adverb_to_verb": ("pulling “while spinning”", "22.70%"),
    "length": ("answers of over 15 actions, on a larger grid", "2.10%"),
}
seeds = pages.recorded("gscan")
ours = pd.DataFrame(
    [run.arrays["split_exact_match"] for run in seeds], columns=seeds[0].arrays["split_name"]
)
medians = ours.median()
minutes = max(run.info["seconds"] for run in seeds) / 60
page.answer(f"""
    After at most {minutes:.0f} minutes of one core, the glimpse model gets
    **{percent(medians["random"])}** of gSCAN's random test right. It gets
    {percent(medians["red_squares"])} where the target is a red square, which it never was in
    training, and **{percent(medians["new_direction"])}** where it lies in a new direction.
""")
page.table(
    ["split", "what training leaves out", "our model", "their baseline"],
    [
        [split, left_out, median_and_range(list(ours[split])) if split in ours else "–", theirs]
        for split, (left_out, theirs) in PUBLISHED.items()
    ],
    f"Answers that are exactly right on the splits A to I of Ruis et al. (2020). Ours are the "
    f"median and range of {page.describe(seeds)}. Theirs are as published. The length split needs "
    "a model of its own, which we have not trained for long enough.",
)

# %% [markdown]
# The two columns do not rank the networks. We train on 50,000 examples from our own generator, and
# they on 367,933 from theirs. Our model also has more of the task built in: it looks at objects
# alone, and sees the grid from where they stand. A small Transformer that read the world as text
# did not learn the task in nine minutes.
