# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # An exact GCD, found by search
#
# [Paper I's cell](gcd.ipynb) only estimates the greatest common divisor (GCD), and has to be told
# how many steps to take. This learner of ours searches through small programs instead. From the
# same pairs and answers, can it find a loop that is exact, and that stops by itself?

# %% tags=["parameters"]
train_max: int = 50  # the search trains on every pair of numbers up to this
test_max: int = 300  # it is tested on the other pairs up to this
min_gcd: int = 21  # the smallest GCD of a test pair
budget: float = 250.0  # millions of program steps that the search may run
steps: int = 5000000  # the step limit, after which a program gives no answer
seed: int = 0  # names the run; the search draws no random numbers
retrain: bool = False  # this page trains its first part either way
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("stable_gcd", globals())

# %% [markdown]
# ## This run
#
# **This learner is not a neural network**, so it has no loss curve. It keeps a shortest program
# that gives every training answer. A program has two integer *registers*. At each step, a linear
# test such as $a \ge b$ picks one of two linear updates such as $a \leftarrow a - b$, until a
# simple condition fails. [The
# playground](../book/playground.md#a-program-for-the-greatest-common-divisor) runs the result.

# %% tags=["show-input"]
import iterlib

task = iterlib.task("gcd", train_max=train_max, test_max=test_max, min_gcd=min_gcd)
result = iterlib.run(task, "stable", seed=seed, out_dir=out_dir, budget=budget, max_steps=steps)
rule = result.rule()
print(rule)

# %%
from iterbook.exact import stable
from iterlib.support.tables import median_and_range, percent


def score(run):
    return run.metrics["test"]["exact_match"]


runs = stable.GCD.runs()
changed = ", ".join(f"`{name}`" for name in page.changed if name not in ("seed", "retrain"))
if result.details["family"] is None:
    outcome = "finds **no program** that fits the training pairs. Its best attempt, with no loop,"
else:
    outcome = f"""finds a program that fits the training pairs, and that is
    **{"proved" if rule.prove() else "not proved"}** to give the GCD of every pair, given enough
    steps. Within its step limit it"""
page.answer(f"""
    {f"**This run departs from the recorded ones** in {changed}." if changed else ""} Among
    {result.details["programs_tried"]:,} programs, the search {outcome} gets
    **{percent(score(result))}** of the test pairs right. On our version of Paper I's test, the
    recorded runs get {median_and_range(map(score, runs))}.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

cell = iterlib.recorded("gcd", "cell")[0]
frame = iterlib.predictions({"Paper I's cell": cell, "this run": result})
frame["larger"] = frame["input"].map(max)

figure, axes = plt.subplots()
dots = dict(s=6, linewidth=0, palette=["C1", "C0"], rasterized=True)
sns.scatterplot(frame, x="larger", y="error", hue="label", ax=axes, **dots)
axes.axvspan(1, train_max, color="grey", alpha=0.15, linewidth=0, label="this run's training range")
axes.set(xlabel="the larger number of the pair", ylabel="relative error: (answer − truth) / truth")
axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, markerscale=2)
plt.show()

# %%
page.caption(
    figure,
    "figure-3",
    caption=f"""**The error of Paper I's cell, and of this run's program** (after Paper I, Figure
    3). There is a dot for each test pair that gets an answer. The cell is
    {page.describe([cell])}, at our tuned settings and on our test pairs.""",
    alt="The relative error of the cell and of our program, against the larger term of the pair.",
)

# %% [markdown]
# ### The proof
#
# The proof checks that no step changes the GCD of the registers, that the loop stops, and that its
# answer is then that GCD. It covers only programs whose registers never go negative.

# %% tags=["show-input"]
print(rule.prove())

# %% [markdown]
# ### What is given, and what is learned?
#
# The learner is given a great deal: exact integer registers, a loop with one test, small
# coefficients, and a preference for short programs. What it finds is the test, the updates, the
# answer, and when to stop. Paper II warns that when so much is given, it is the developer who
# solves the task and not the model (§2.5).

# %% [markdown]
# ## Over many seeds
#
# The parameters above do not change these recorded runs. Is it the search that succeeds, or what we
# gave it? The model `soft_registers` writes the same kind of program as a small recurrent network,
# fits it by gradient descent from many starts, and rounds the weights of the best. It is told to
# use two branches, which the search has to find out.

# %%
import math
import random


def exact_seeds(group):
    return f"{sum(score(run) == 1 for run in group)} of {len(group)}"


descents = stable.SOFT_REGISTERS.runs()
rng = random.Random(0)
large = [(rng.randint(1, 10**6), rng.randint(1, 10**6)) for _ in range(1000)]
right = sum(math.gcd(*pair) == gcd for pair, gcd in zip(large, runs[0].predict(large), strict=True))
page.answer(f"""
    The search finds a short program that gets {median_and_range(map(score, runs))} of our
    test pairs right, and {right:,} of {len(large):,} random pairs up to a million. It is
    **{"proved" if runs[0].rule().prove() else "not proved"}** to give the GCD of every pair, given
    enough steps. Most of the credit goes to the form of program that we let it try. When we fit
    programs of that form by gradient descent, {exact_seeds(descents)} training runs also get all
    the test pairs right.
""")
groups = {
    "our search, which draws no random numbers": runs[:1],
    "gradient descent on the same programs": descents,
    "the same random starts, rounded with no training": stable.RANDOM_REGISTERS.runs(),
}
page.table(
    ["model", "test pairs right, median seed", "seeds that get every test pair"],
    [[name, median_and_range(map(score, of)), exact_seeds(of)] for name, of in groups.items()],
    f"The last two rows are {page.describe(descents)}.",
)

# %% [markdown]
# ### Less data, or other programs
#
# Each row is a recorded search with one change.

# %%
rows = []
for label, experiment in stable.SEARCHES.items():
    run = experiment.runs()[0]
    proved = "proved" if run.rule().prove() else "not proved"
    counts = [f"{run.metrics['train']['count']:,}", f"{run.details['programs_tried']:,}"]
    rows.append([label, *counts, percent(score(run)), proved if run.details["family"] else "none"])
page.table(["change", "training pairs", "programs tried", "test pairs right", "program"], rows)

# %% [markdown]
# ### What it cannot do
#
# The recorded program is Euclid's algorithm by repeated subtraction. It cannot divide, so it takes
# a million steps on the pair (10⁶, 1), and at its step limit it gives no answer. Nor can it form a
# product, so it finds no rule for the least common multiple. [The manual](../book/manual/stable.md)
# lists the other limits, and the earlier work.
