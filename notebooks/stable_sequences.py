# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Sequences that do not drift
#
# Paper I's cell computes the $n$th term of a sequence by adding one *increment* at each step, and
# drifts on [log-Fibonacci](fibonacci.ipynb) and [log-factorial](factorial.ipynb). This learner of
# ours fits a short formula to the increments. From the same thirty or so terms, can it stay
# accurate for thousands of steps?

# %% tags=["parameters"]
train_max: int = 0  # the largest training n; 0 takes the paper's, which differs by task
test_max: int = 0  # the largest n of the paper's test; 0 likewise
steps: int = 10000  # the largest n of the longer test, if that is past test_max
prune: bool = True  # choose a few terms; False fits the whole basis at once
logarithm: bool = True  # keep the terms with a logarithm in the basis
seed: int = 0  # names the runs; the fit draws no random numbers
retrain: bool = False  # this page trains its first part either way
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("stable_sequences", globals())
if not 1 <= steps <= 100_000:
    raise ValueError(f"steps must be from 1 to 100,000; got {steps:,}.")

# %% [markdown]
# ## This run
#
# **This learner is not a neural network.** It is a regression, so it has no loss curve. Like the
# paper's cell, it adds one increment at each step. The increment is a sum of *terms*, each a power
# of $n$ times a power of $\log n$:
#
# $$s_n = s_{n-1} + \sum_j c_j\, n^{p_j} (\log n)^{m_j}.$$
#
# Many sets of terms fit thirty numbers well, and most are wildly wrong far away. So the learner
# fits each set on three stretches of the training data, and keeps a small set whose distant
# forecast is steadiest. Each step truly adds about 0.4812 for log-Fibonacci, and $\log n$ for
# log-factorial.

# %% tags=["show-input"]
import iterlib

ranges = dict(train_max=train_max, test_max=test_max)
basis = dict(prune=prune, logarithm=logarithm)
results = {}
for name in ("fibonacci", "factorial"):
    task = iterlib.task(name, **{key: value for key, value in ranges.items() if value})
    results[name] = iterlib.run(task, "stable", seed=seed, out_dir=out_dir, **basis)
    print(results[name].rule(), end="\n\n")

# %% tags=["show-input"]
import numpy as np
import pandas as pd

first = 1 + max(result.options["train_max"] for result in results.values())
last = max(steps, *(result.options["test_max"] for result in results.values()))
far = np.unique(np.geomspace(first, last, 40).round().astype(int)).tolist()


def far_errors(run):
    """The size of a run's relative error at each n of `far`."""
    truths = np.array([run.task.solve(n) for n in far], float)
    return abs(np.array(run.predict(far), float) / truths - 1)


errors = pd.DataFrame({name: far_errors(result) for name, result in results.items()}, index=far)

# %%
changed = ", ".join(f"`{name}`" for name in (*ranges, *basis) if name in page.changed)
page.answer(f"""
    {f"**This run departs from the recorded ones** in {changed}." if changed else ""} Out to
    n = {last:,}, the formula's relative error is at most **{errors["fibonacci"].max():.1g}** on
    log-Fibonacci, and **{errors["factorial"].max():.1g}** on log-factorial. Its list of terms
    {"includes" if logarithm else "lacks"} log n, the true increment of log-factorial.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, axes = plt.subplots(figsize=(7.5, 2.8))
sns.lineplot(errors.clip(lower=1e-16), ax=axes)
axes.set(xscale="log", yscale="log", xlabel="input n", ylabel="size of the relative error")
plt.show()

# %%
page.caption(
    figure,
    "lengths",
    caption=f"""**This run's formulas, run on to n = {last:,}.** Errors below 1e-16, the limit of
    double precision, are drawn at that limit.""",
    alt="The size of the relative error against n, with both axes logarithmic.",
)

# %% [markdown]
# ### What is given, and what is learned?
#
# The learner is given the running sum, the step number, and by default a list of terms that
# includes $\log n$, which is log-factorial's increment. **It picks that term, and does not invent
# it.** It can learn only sequences whose increments are made of powers and logarithms of $n$, or
# come ever closer to them. Paper II warns that when so much is given, it is the developer who
# solves the task and not the model (§2.5).

# %% [markdown]
# ## Over many seeds
#
# The parameters above do not change these recorded runs. The model `sparse_regression` gets the
# same increments and the same list, and adds one term at a time by *forward selection*, a textbook
# method. We did not tune it.

# %%
from iterbook.exact import stable

FAR = 10_000


def far_error(run):
    return abs(run.predict([FAR])[0] / run.task.solve(FAR) - 1)


ours = {name: far_error(each.runs()[0]) for name, each in stable.SEQUENCES.items()}
textbook = max(far_error(each.runs()[0]) for each in stable.SPARSE_REGRESSIONS.values())
page.answer(f"""
    At n = {FAR:,}, the fitted formula's relative error is **{ours["fibonacci"]:.1g}** on
    log-Fibonacci, and **{ours["factorial"]:.1g}** on log-factorial. The formula is built from a
    list of terms that we supply, and that includes log n. Given the same list, a textbook method
    has errors of at most {textbook:.1g}, so the credit goes to the list, and to picking few terms.
""")

# %% [markdown]
# ### What does the fit need?
#
# We fit the whole list at once, in place of choosing a few terms. Then we take the logarithms out
# of the list. Each fit takes a moment, so it is made here, and those that fail say so.

# %%
rows = []
for label, option in {"the choice of a few terms": "prune", "the logarithm": "logarithm"}.items():
    fits = [iterlib.run(name, "stable", **{option: False}) for name in results]
    rows.append([label, *(f"{far_error(fit):.0e}" for fit in fits)])
caption = f"The relative error at n = {FAR:,}."
page.table(["taken away", "log-Fibonacci", "log-factorial"], rows, caption)

# %% [markdown]
# On log-Fibonacci, [repeating the last increment](fibonacci.ipynb) is at least as good.
# A formula comes with no proof. Its coefficients are fitted, and where the true increments only
# approach it, it is close but not exact. [The manual](../book/manual/stable.md) lists the other
# limits, and the earlier work.
