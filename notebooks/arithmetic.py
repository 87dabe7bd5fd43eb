# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Subtracting, multiplying and dividing
#
# Two of Paper II's three networks [learn to add](addition.ipynb) numbers from 500 to 1500, and fail
# on numbers outside that *training range*. The paper names the other three operations as tasks to
# try next (§3.4 and §4.1). Can a small network learn them, and does it stay right outside its
# training range?

# %% tags=["parameters"]
operations: list = []  # addition, subtraction, multiplication or division; none means all
base: int = 10  # the base of the numerals, from 2 to 36
permuted: bool = False  # shuffle which symbol stands for which digit
terms: int = 2  # terms in a sum
train_range: list = [500, 1500]  # the range of a training term, without its upper end
test_range: list = [0, 2500]  # the range of a test term; one term lies outside train_range
train_size: int = 40000  # training examples
val_size: int = 5000  # validation examples, inside the training range
test_size: int = 50000  # test examples, beyond it
models: list = ["stable"]  # the models of the first part; also transformer, seq2seq and mlp
epochs: int = 0  # epochs of the three string models; 0 takes the presets
retrain: bool = False  # train this page's runs here, in place of reading recorded ones
seed: int = 0  # the seed of the runs in the first part
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("arithmetic", globals())

# %%
from iterbook.suite import pages
from iterlib.support.options import parse
from iterlib.support.tables import percent

FOUR = ("addition", "subtraction", "multiplication", "division")
pages.check_models(page)
chosen = parse("operations", operations or FOUR, tuple[str, ...], choices=FOUR)
if terms != 2 and "addition" not in chosen:
    raise ValueError("terms applies to addition alone, and operations leaves that out.")

# %% [markdown]
# ## This run
#
# An input such as `958-1274=` is a string, and its answer `-316` is another. The digits are only
# symbols: nothing tells a model that 7 comes after 6. For division, the ranges are those of the
# number that is divided, and the divisor is under 100.
#
# The paper also suggests other bases, sums of several numbers, and digits whose symbols are
# shuffled. Each is a parameter.

# %% tags=["show-input"]
import matplotlib.pyplot as plt

import iterlib

numerals = dict(base=base, permuted=permuted, train_range=train_range, test_range=test_range)
sizes = dict(train_size=train_size, val_size=val_size, test_size=test_size)
tasks = {}
for name in operations or ["addition", "subtraction", "multiplication", "division"]:
    more = {"terms": terms} if name == "addition" else {}
    tasks[name] = iterlib.task(name, **numerals, **sizes, **more)

figure, panels = plt.subplots(1, len(tasks), figsize=(7.5, 1.7), squeeze=False)
for axes, (name, task) in zip(panels.flat, tasks.items(), strict=True):
    others = [58] * (terms - 1 if name == "addition" else 1)
    iterlib.picture(task, task.question(1274, *others), axes)
    axes.set_title(name)
plt.show()

# %%
page.caption(
    figure,
    "examples",
    caption="""**One example of each operation.** A model reads it on one line, and must write the
    blue part. In a division, R comes before the remainder.""",
    alt="Each operation written out in columns, with its answer below a rule.",
)

# %% [markdown]
# `stable` is our [column learner](stable_addition.ipynb). It reads the numbers column by column,
# and remembers only a few bits. That is enough for a sum, and for a difference that is never
# negative. It is not enough for a product, a quotient, or this page's subtraction, whose sign is
# known only after the last column. The page reads recorded runs, unless `retrain` is true.

# %% tags=["show-input"]
runs = []
for task in tasks.values():
    for model in models:
        options = {"epochs": epochs} if epochs and model != "stable" else {}
        if retrain:
            runs.append(iterlib.run(task, model, seed=seed, out_dir=out_dir, **options))
        else:
            runs += iterlib.recorded(task, model, seed=seed, **options)
iterlib.table(runs)[["task", "model", "val_exact_match", "test_exact_match"]]

# %%
sentences = [pages.departure(page, runs), "Outside the training range, the best score is"]
for name in tasks:
    best = max(pages.scores([run for run in runs if run.task_name == name], "test"))
    sentences.append(f"**{percent(best)}** on {name},")
page.answer(" ".join(sentences).removesuffix(",") + ".")

# %% tags=["show-input"]
import pandas as pd
import seaborn as sns

history = pd.concat(run.history().assign(task=run.task_name, model=run.model) for run in runs)
if len(history):  # the column learner's recorded runs keep no loss
    figure, axes = plt.subplots()
    sns.lineplot(history, x="step", y="loss", hue="task", style="model", ax=axes)
    axes.set(xlabel="training step", xscale="log", yscale="log")
    plt.show()

# %%
if len(history):
    pages.caption_loss(page, figure, runs)

# %% [markdown]
# ## Over many seeds
#
# The parameters above do not change these recorded runs.
#
# At the small size of our presets, none of Paper II's three networks learned to subtract, multiply
# or divide in 4 to 40 epochs, or six minutes of one core at most, so those runs are left out. On
# addition they have the paper's size. There the Transformer is scored without its [padding
# masks](addition.ipynb), as in the authors' code, which lowers its score inside the range.

# %%
found = pages.recorded(*FOUR)
shares = []
for name in FOUR:
    seeds = [run for run in found if (run.task_name, run.model) == (name, "stable")]
    shares.append(f"**{percent(pages.median(seeds, 'test'))}** on {name}")
page.answer(f"""
    Outside the training range, the median seed of our column learner gets {", ".join(shares)}. In
    the table, `train_length` marks runs that train on terms of up to that many digits, and are
    tested on longer ones. With `negative=False`, no difference is below zero.
""")
pages.score_table(page, found, "inside the range", "outside it")
