# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exact addition, column by column
#
# Paper II proposes to compute in discrete steps (§5.3), and Paper I asks for a step that stays
# stable when it is repeated (§5). Our *column learner* combines the two. It reads a sum as a child
# does, one column at a time from the right, and is never shown a carry. From Paper II's sums alone,
# can it learn to add numbers of any length?

# %% tags=["parameters"]
base: int = 10  # the base of the numerals, from 2 to 36
permuted: bool = False  # shuffle which symbol stands for which digit
train_range: list = [500, 1500]  # the range of a training term, without its upper end
test_range: list = [0, 2500]  # the range of a test term; one term lies outside train_range
train_size: int = 40000  # training sums
val_size: int = 5000  # validation sums, which are only scored
test_size: int = 50000  # test sums
steps: int = 1000  # the most steps of one attempt
attempts: int = 5  # the most fresh starts; later ones take more state bits
width: int = 64  # hidden units of the network
noise: float = 1.5  # noise on each state bit in training
seed: int = 0  # the seed to train
retrain: bool = False  # this page trains its first part either way
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("stable_addition", globals())

# %% [markdown]
# ## This run
#
# At each step a small network reads one column of digits, and a few bits of *state* that it left
# for itself. It writes one digit of the answer, and the next bits. In training the bits are noisy,
# so the network learns to send a clear 0 or 1. After training we round them, which wipes out any
# small error at every column. [The playground](../book/playground.md#adding-in-columns) shows it.

# %% tags=["show-input"]
import iterlib

numerals = dict(base=base, permuted=permuted, train_range=train_range, test_range=test_range)
sizes = dict(train_size=train_size, val_size=val_size, test_size=test_size)
task = iterlib.task("addition", **numerals, **sizes)

training = dict(steps=steps, attempts=attempts, width=width, noise=noise)
result = iterlib.run(task, "stable", seed=seed, out_dir=out_dir, **training)
rule = result.rule()

# %%
import numpy as np

from iterbook.exact import stable
from iterlib.analysis.plots import style
from iterlib.support.tables import median_and_range, percent


def score(run, split="test"):
    return run.metrics[split]["exact_match"]


runs = stable.ADDITION.runs()
changed = ", ".join(f"`{name}`" for name in result.changed_options)
page.answer(f"""
    {f"**This run departs from the recorded ones** in {changed}." if changed else ""} The network
    gets **{percent(score(result))}** of its test sums right, and
    {percent(stable.lengths(result)["right"][-1])} of {2 * stable.TRIALS} sums of
    {stable.DIGITS[-1]:,} digits. Its rule is **{"proved" if rule.prove() else "not proved"}** right
    for all lengths. On Paper II's test, the recorded runs get {median_and_range(map(score, runs))}.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, axes = plt.subplots(figsize=(7.5, 2.4))
sns.lineplot(result.history(), x="step", y="loss", errorbar=None, ax=axes)
axes.set(xlabel="training step", yscale="log")
plt.show()

# %%
page.caption(
    figure,
    "loss",
    caption=f"**The training loss**, in {page.describe([result])}.",
    alt="The training loss against the training step, on a logarithmic axis.",
)

# %% [markdown]
# ### The rule, and its proof
#
# With rounded bits the network is a finite table. The proof runs that table beside the schoolbook
# algorithm, through every combination of its state and the true carry that an input can reach.

# %% tags=["show-input"]
print(rule)
print(rule.prove())

# %% [markdown]
# ### What is given, and what is learned?
#
# Paper II warns that when much is given, it is the developer who solves the task (§2.5). This
# learner is given far more than the paper's models, and learns only rules that work from right to
# left with a few states.
#
# | given | learned from the examples |
# |---|---|
# | the numbers line up at their right ends | which symbols, such as `+`, only separate them |
# | one network reads the columns from the right | how to pad a short number, and trim the answer |
# | a few bits of state, noisy and then rounded | what digit to write for each column |
# | sine activations, which suit digits that wrap | that there is a carry, and when |

# %% [markdown]
# ## Over many seeds
#
# The parameters above do not change these recorded runs. The fair rival is a gated recurrent unit
# (GRU) with the same columns, sums, width, optimiser and restarts. We chose its setting from five,
# by the test scores of seeds 100 and 101.


# %%
def is_perfect(run):
    """Whether a recorded run is right on its whole test set, and at every length tried."""
    return score(run) == 1 and run.arrays["right"].min() == 1


def is_proved(run):
    return bool(run.arrays["proved"])


def count(test, group):
    """How many runs pass a test: "9 of 10"."""
    return f"{sum(map(test, group))} of {len(group)}"


grus = stable.GRU.runs()
page.answer(f"""
    Of our recorded training runs, **{count(is_perfect, runs)}** get every test sum right, up to
    {stable.DIGITS[-1]:,} digits, and **{count(is_proved, runs)}** learn a rule that we can prove
    right for all lengths. The learner is given a lot, since the digits come lined up in columns.
    But a standard recurrent network on the same columns gets all those sums right in
    {count(is_perfect, grus)} runs.
""")

figure, axes = style.figure(height=3.2)
style.shade_training(axes, 2.8, 4.3, "training lengths")
for group, colour, label in ((runs, style.BLUE, "column learner"), (grus, style.RED, "GRU")):
    style.band(axes, stable.DIGITS, [100 * run.arrays["right"] for run in group], colour, label)
axes.set(xscale="log", xlabel="digits in the longer number")
axes.set(ylim=(-4, 104), ylabel="sums exactly right (%)")
axes.xaxis.set_major_formatter("{x:,g}")
figure.legend(loc="outside lower center", ncols=3)
page.figure(
    figure,
    "lengths",
    caption=f"""**The column learner ({page.describe(runs)}) beside a GRU ({page.describe(grus)}).**
    Each length has {stable.TRIALS} random sums, and {stable.TRIALS} in which a carry runs through
    every column. A line is the median, and its band runs from the worst seed to the best.""",
    alt="The share of right sums against their length, for our learner and for a GRU.",
)
page.say(f"""
    In its median seed, the GRU gets {percent(np.median([score(run) for run in grus]), 2)} of Paper
    II's test sums right. So on those sums, most of the gain over [the paper's
    networks](addition.ipynb) comes from lining up the columns.
""")

# %% [markdown]
# ### What does it need?
#
# We take away the noise and the rounding in turn; without rounding, the state is *continuous*. Then
# we take away training sums. All these runs have only one attempt, and 5,000 sums unless their row
# says otherwise. The GRU here has a third of the learning rate used above, so it is not the best
# that a GRU can do.


# %%
def seeds_table(groups, caption):
    rows = []
    for label, group in groups.items():
        has_table = group[0].options["state"] == "discrete"
        proved = count(is_proved, group) if has_table else "no finite table"
        rows.append([label, median_and_range(map(score, group)), count(is_perfect, group), proved])
    header = ["", "test sums right, median seed", "seeds right at every length tried", "proved"]
    page.table(header, rows, caption)


ablations = {label: experiment.runs() for label, experiment in stable.ABLATIONS.items()}
fewer = {f"{size} training sums": experiment.runs() for size, experiment in stable.FEW.items()}
seeds_table(ablations | fewer, "The recorded runs, each with one thing taken away.")

# %% [markdown]
# Most recorded seeds succeed with neither noise nor rounding, so those do not explain the gap to
# the GRU. We did not test what does. Rounding is what makes the proof possible.

# %% [markdown]
# ### Does it learn other rules?
#
# Nothing in it is specific to decimal addition. But multiplying two long numbers needs a memory
# that grows with their length, so no finite table can do it.

# %%
others = {label: experiment.runs() for label, experiment in stable.RULES.items()}
others[f"the other bases from {min(stable.BASES)} to {max(stable.BASES)}, together"] = [
    run for experiment in stable.BASES.values() for run in experiment.runs()
]
seeds_table(others, "The recorded runs on other rules, each with 5,000 training examples.")
product = stable.MULTIPLICATION.runs()[0]
page.table([f"multiplication, {page.describe([product])}"], [[product.details["report"]]])
