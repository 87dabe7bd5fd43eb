# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do modules help?
#
# An algorithm uses a few operations again and again. Paper II (§5.3) therefore proposes networks
# that are built of *modules*, with one for each operation. Do such modules take on separate
# operations, and do they help on longer inputs?

# %% tags=["parameters"]
train_length: int = 9  # the most symbols in a training chain, which has two for each operation
test_length: int = 101  # and in a test chain
modules: int = 4  # how many modules the learned controller picks from
steps: int = 2500  # training steps on the chains
seed: int = 0  # the first seed
seeds: int = 5  # how many seeds to draw, or to train
retrain: bool = False  # train the runs of the first part here; about a minute a seed
out_dir: str = "runs"  # where the results and the figures go

# %%
from iterbook.page import Page

page = Page("modules", globals())

# %% [markdown]
# ## This run
#
# The task `operation_chain` mixes addition, subtraction and multiplication, modulo 5. Each sign
# follows its operand, so `24+3*` means (2 + 4) × 3, and the answer is 3.
#
# [The modular network](../book/manual/remedies.md#the-modular-network) follows Kirsch et al.
# (2018), whom the paper cites. At each symbol, a *controller* picks one small recurrent network to
# update the state. It is given final answers alone. This is a recorded run, unless you pass
# `-p retrain True`.

# %% tags=["show-input"]
import iterlib

lengths = dict(train_length=train_length, test_length=test_length)
task = iterlib.task("operation_chain", train_size=4000, val_size=500, **lengths)

if retrain:
    result = iterlib.run(task, "modular", seed=seed, modules=modules, steps=steps, out_dir=out_dir)
else:
    (result,) = iterlib.recorded(task, "modular", seed=seed, modules=modules, steps=steps)

# %%
import numpy as np
import pandas as pd

from iterbook.remedies import pages
from iterbook.remedies.modules import (
    GIVEN,
    LEARNED,
    MASKED,
    PLAIN,
    exact_match,
    purity,
    routing,
)
from iterlib.analysis.plots import scores as plots
from iterlib.analysis.plots import style
from iterlib.support import machine
from iterlib.support.tables import median_and_range, percent

learned = LEARNED.runs()
most_trained = (train_length - 1) // 2
most_tested = (test_length - 1) // 2
page.answer(f"""
    {pages.differences(result, learned[0])} This modular network gets
    {percent(result.metrics["val"]["exact_match"])} of the chains of up to {most_trained} operations
    right, which is its training range. It gets
    **{percent(result.metrics["test"]["exact_match"])}** of the longer ones, of up to {most_tested}.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 2.8), layout="constrained")
sns.lineplot(result.history(), x="step", y="loss", marker="o", errorbar=None, ax=left)
left.set(xlabel="training step", yscale="log")
iterlib.plot(result, axes=right)
plt.show()

# %%
page.caption(
    figure,
    "this-run",
    caption=f"**The loss, and the share of right answers**, in {page.describe([result])}.",
    alt="The loss against the training step, and exact match against the length of a chain.",
)

# %% [markdown]
# We compare it with two networks of about its size. One is a single, wider recurrent network. In
# the other we assign a module to each sign, which is what the controller is meant to discover.

# %%
NETWORKS = {
    "one plain network": PLAIN,
    "modules, learned controller": LEARNED,
    "modules, assigned by us": GIVEN,
}
rows = []
for name, experiment in NETWORKS.items():
    settings = experiment.options | lengths | {"steps": steps}
    if experiment is LEARNED:
        settings["modules"] = modules
    found = page.runs("operation_chain", "modular", page.seeds(), **settings)
    found = [run for run in found if run.seed in page.seeds()]
    inside = median_and_range(exact_match(found, "val"))
    beyond = median_and_range(exact_match(found, "test"))
    rows.append([name, f"{found[0].details['parameters']:,}", inside, beyond])
page.table(
    ["network", "parameters", f"up to {most_trained} operations", f"longer, up to {most_tested}"],
    rows,
    f"The median exact match of {page.describe(found)}, and their range.",
)

# %% [markdown]
# ## Over many seeds
#
# These are recorded runs, and no parameter changes them.

# %%
networks = {name: experiment.runs() for name, experiment in NETWORKS.items()}
plain, learned, given = networks.values()
page.answer(f"""
    Trained on chains of up to 4 operations and tested on 5 to 50, a plain recurrent network gets
    {median_and_range(exact_match(plain, "test"), ".0%")} right. One that learns to pick among
    modules gets **{median_and_range(exact_match(learned, "test"), ".0%")}**, and one whose modules
    we assign gets **{median_and_range(exact_match(given, "test"), ".0%")}**. Each score is the
    median and the range of {len(learned)} seeds.
""")

by_length = pd.DataFrame(
    {"network": name, "operations": row["difficulty"] // 2, "right": row["exact_match"]}
    for name, runs in networks.items()
    for run in runs
    for split in ("val", "test")
    for row in run.metrics[split]["by_difficulty"]
    if row["difficulty"] > 1  # a lone digit has no operation
)
figure, axes = style.figure(height=3.2)
median_with_band = dict(estimator="median", errorbar=("pi", 100), ax=axes)
sns.lineplot(by_length, x="operations", y="right", hue="network", **median_with_band)
style.shade_training(axes, 1, 4)
axes.axhline(1 / 5, color=style.BLACK, linestyle=":", linewidth=1, label="a guess")
axes.set(xscale="log", xlim=(1, 50), xlabel="operations in the chain")
axes.set_xticks([1, 2, 4, 10, 20, 50], ["1", "2", "4", "10", "20", "50"])
plots.percent(axes)
plots.legend(axes)
page.figure(
    figure,
    "lengths",
    caption=f"""**The share of chains that each network gets right**, for
    {page.describe(learned)}. A line is the median, and a band is the range of the seeds. Each test
    length has few chains, so the lines are jagged.""",
    alt="Exact match against the number of operations, for a plain and two modular networks.",
)

# %% [markdown]
# ### Do the modules specialise?
#
# Label each module with the sign that it reads most. The *purity* is the share of signs that go to
# a module with their label. It is 100% when no module reads two kinds of sign, and near 33% when
# the choice ignores the sign.

# %%
chains = learned[0].task.inputs("val")
figure, panels = style.figure(1, len(learned), height=2.2, sharey=True, squeeze=False)
untrained = []
for axes, run in zip(panels[0], learned, strict=True):
    read = routing(chains, run.trajectory(chains))
    shares = 100 * pd.crosstab(read["sign"], read["module"], normalize="index")
    shares = shares.reindex(list("+-*")).rename(index={"-": "−", "*": "×"})
    shares.plot.bar(stacked=True, legend=False, rot=0, width=0.8, ylabel="share, %", ax=axes)
    axes.set_title(f"seed {run.seed}: purity {percent(purity(read), 0)}", fontsize=8.5)

    with machine.seeded(run.seed):
        first_weights = run.learner.network().state_dict()
    untrained.append(purity(routing(chains, run.learner.trajectory(first_weights, chains))))
page.figure(
    figure,
    "routing",
    caption=f"""**Which module reads each sign** of the validation chains, in
    {page.describe(learned)}. A colour is a module. Before any training the median purity is already
    {percent(np.median(untrained), 0)}, since even a random controller sees the sign.""",
    alt="For each seed, a bar for each of three signs, divided among the modules that read it.",
)

# %% [markdown]
# ### Does a plain network reuse its weights?
#
# The paper cites Csordás et al. (2021), who found that networks seldom do. In our small version of
# their test, one network learns to add two-digit numbers that are written either in digits or in
# the letters `a` to `j`. We then train a *mask*, which keeps as few weights as will still add in
# one alphabet. If the weights are shared, the digits' mask may add letters too. A second mask for
# the digits shows how far two masks agree by themselves.

# %%
masked = MASKED.runs()
MASKS = ["all weights", "mask for\ndigits", "second mask\nfor digits", "mask for\nletters"]
sums = pd.DataFrame(
    {"mask": mask, "sums": alphabet, "right": share}
    for run in masked
    for mask, shares in zip(MASKS, run.arrays["mask_scores"], strict=True)
    for alphabet, share in zip(["sums in digits", "sums in letters"], shares, strict=True)
)
figure, axes = style.figure(height=2.9)
columns = dict(x="mask", y="right", hue="sums", ax=axes)
sns.barplot(sums, estimator="median", errorbar=None, saturation=1, **columns)
sns.stripplot(sums, dodge=True, jitter=False, palette=["k", "k"], size=3, legend=False, **columns)
axes.set_xlabel("")
plots.percent(axes)
plots.legend(axes)
again, letters, at_random = np.median([run.arrays["mask_overlap"] for run in masked], axis=0)
kept = np.median([run.arrays["mask_kept"].mean() for run in masked])
page.figure(
    figure,
    "masks",
    caption=f"""**What a plain network can still add under a mask**, on new sums. A bar is the
    median of {page.describe(masked)}, and a dot is one seed. A mask keeps {percent(kept, 0)} of the
    weights. The digits' mask overlaps the second by {percent(again, 0)}, the letters' by
    {percent(letters, 0)}, and a random one by {percent(at_random, 0)}.""",
    alt="Bars of exact match in digits and in letters, with all weights and under three masks.",
)

# %% [markdown]
# ### Our hypotheses

# %%
pages.verdicts(page)

# %% [markdown]
# ## Limits
#
# - The networks are tiny, and there is one task. Kirsch et al. make no claim about extrapolation.
# - A controller could divide the work in a useful way that is not by sign, which purity would miss.
# - Each alphabet has input and output vectors of its own, which the masks do not cover.
# - We chose the sizes on other seeds' validation scores, and set the thresholds of 90% after seeing
#   those seeds.
