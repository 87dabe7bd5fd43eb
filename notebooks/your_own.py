# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Bring your own task and model
#
# What does it take to test your own idea as this book tests the papers'? This page is a small study
# from end to end. It reads examples from a file, trains a new network and two of ours, lists their
# mistakes, and writes a table and a figure for a paper.
#
# The task is *parity*: does a string of bits hold an odd number of ones? The models train on short
# strings, and we ask whether they stay right on long ones.

# %% tags=["parameters"]
train_length: int = 8  # the longest training string
test_length: int = 60  # the longest test string
steps: int = 400  # the most training steps of each model
lr: float = 0.01  # the recurrent networks' first learning rate
seed: int = 0  # the first of the three seeds to train
retrain: bool = False  # this page trains its runs either way
out_dir: str = "runs"  # where the file, the runs, the table and the figures go

# %%
from iterbook.page import Page

page = Page("your_own", globals())
if not 3 <= train_length < test_length <= 500:
    raise ValueError("The lengths must satisfy 3 ≤ train_length < test_length ≤ 500.")

# %% [markdown]
# ## This run
#
# ### 1. Read the examples
#
# You would bring your own file. This cell makes one, with a column of inputs and one of answers.

# %% tags=["show-input"]
import random
from pathlib import Path

import pandas as pd

rng = random.Random(0)
lengths = [*range(1, train_length + 1)] * 200 + [*range(test_length, train_length, -4)] * 30
strings = dict.fromkeys("".join(rng.choices("01", k=length)) for length in lengths)
examples = pd.DataFrame({"bits": bits, "odd": bits.count("1") % 2} for bits in strings)

folder = Path(out_dir) / "your_own"
folder.mkdir(parents=True, exist_ok=True)
examples.to_csv(folder / "parity.csv", index=False)

# %% [markdown]
# `iterlib.pairs` makes a task of the file. The cells stay text, so `0011` keeps its zeros. Strings
# of up to `train_length` bits are for training, and longer ones are the test. A few short ones are
# held out for *validation*, which tells how training is going without a look at the test.

# %% tags=["show-input"]
import iterlib

task = iterlib.pairs(folder / "parity.csv", train_length=train_length, name="odd ones")
task.examples("val")[:4]

# %% [markdown]
# ### 2. Write the model
#
# A model is a torch module with three methods.
#
# - `__init__` receives the task. Any other keyword, such as `width` here, becomes an option that
#   you can pass to `run` or `sweep`.
# - `predict` receives a list of inputs, and returns an answer for each.
# - `loss` receives a batch of inputs with their right answers, and returns the loss to minimise.
#
# Inputs and answers arrive as plain values, which here are strings. `task.vocabulary` turns
# strings into rows of token ids, padded to one length, and back again.

# %% tags=["show-input"]
import torch
from torch import nn


class Reader(nn.Module):
    """Reads a string with a GRU, and answers with one symbol."""

    def __init__(self, task, width=16):
        super().__init__()
        self.vocabulary = task.vocabulary
        self.embed = nn.Embedding(len(self.vocabulary), width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.output = nn.Linear(width, len(self.vocabulary))

    def forward(self, inputs):
        """The logits of each input's answer, with the shape (inputs, tokens)."""
        ids = self.vocabulary.encode(inputs)
        lengths = (ids != self.vocabulary.pad).sum(dim=1)
        states, _ = self.gru(self.embed(ids))
        return self.output(states[torch.arange(len(inputs)), lengths - 1])

    def predict(self, inputs):
        return self.vocabulary.decode(self(inputs).argmax(dim=1, keepdim=True))

    def loss(self, inputs, answers):
        targets = self.vocabulary.encode(answers)[:, 0]
        return nn.functional.cross_entropy(self(inputs), targets)


# %% [markdown]
# ### 3. Train it beside two of ours
#
# One loop trains your model and our LSTM, so the same options give them the same treatment. Here
# the learning rate falls along a cosine, the gradient is clipped, and the strings grow to their
# full length over the first half of the steps. Paper II's Transformer has options of its own, and
# we make it small. `sweep` trains each *seed* of the random numbers.

# %% tags=["show-input"]
seeds = range(seed, seed + 3)
shared = dict(steps=steps, lr=lr, lr_schedule="cosine", clip=1.0, curriculum=0.5, patience=10)
shared |= dict(width=16, batch_size=32, weight_decay=0.0)
epochs = max(1, steps * 32 // len(task.examples("train")))
small = dict(epochs=epochs, lr=0.003, batch_size=32, width=16, feedforward=32, depth=1, heads=2)

mine = iterlib.sweep(task, Reader, seeds, out_dir=out_dir, **shared)
lstm = iterlib.sweep(task, "lstm", seeds, out_dir=out_dir, **shared)
transformer = iterlib.sweep(task, "transformer", seeds, out_dir=out_dir, **small)
runs = mine + lstm + transformer

# %%
from iterlib.support.tables import median_and_range


def score(seeds, split):
    return median_and_range([run.metrics[split]["exact_match"] for run in seeds])


page.answer(f"""
    Trained on strings of up to {train_length} bits, the new network gets **{score(mine, "test")}**
    of the longer strings right, which have up to {test_length} bits. Our LSTM gets
    {score(lstm, "test")}, and the small Transformer {score(transformer, "test")}. On new short
    strings the Transformer gets {score(transformer, "val")}. Each figure is the median and the
    range over {page.describe(runs)}, and guessing would get half.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

curves = pd.concat(run.history().assign(model=run.model, seed=run.seed) for run in runs)
curves = curves.reset_index(drop=True)

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 2.6))
lines = dict(x="step", hue="model", units="seed", estimator=None)
sns.lineplot(curves, y="loss", ax=left, **lines)
sns.lineplot(curves, y="val", ax=right, legend=False, **lines)
right.set(ylabel="share right in validation", ylim=(-0.04, 1.04))
plt.show()

# %%
page.caption(
    figure,
    "loss",
    caption=f"""**The training loss and the validation score**, with a line for each model and each
    of {page.describe(runs)}. Our two models also learn to write the end of the answer, which is
    easy and lowers their loss. The two recurrent networks are validated every 250 steps, and their
    lines may hide each other.""",
    alt="The loss and the validation score against the training step, for the three models.",
)

# %% [markdown]
# ### 4. Add a rival that was made elsewhere
#
# `iterlib.evaluate` scores any function from a list of inputs to a list of answers. That could be
# a language model, a solver, or a network from another framework. Here it is a made-up rival that
# reads only as many bits as the longest training string has. In the report, *exact match* is the
# share of answers that are right.


# %% tags=["show-input"]
def shortsighted(inputs):
    return [bits[:train_length].count("1") % 2 for bits in inputs]


scores = [*runs, iterlib.evaluate(task, shortsighted)]
iterlib.report(scores)

# %% [markdown]
# ### 5. List the mistakes
#
# `iterlib.predictions` gives a row for each test example of each run. Here are each model's
# shortest mistakes.

# %% tags=["show-input"]
frame = iterlib.predictions(scores)
mistakes = frame[~frame["correct"]].sort_values("difficulty", kind="stable")
mistakes.groupby("model").head(2)[["model", "input", "truth", "answer"]]

# %% [markdown]
# ### 6. Write the table and the figure
#
# The report gives its numbers as a data frame, and pandas writes that as LaTeX or CSV. `plot` draws
# in your own axes. Journals ask for TrueType fonts, which matplotlib calls type 42.

# %% tags=["show-input"]
table = iterlib.report(scores).to_frame()
table = table.query("split == 'test'")[["model", "seeds", "exact match (median)"]]
table.to_latex(folder / "table.tex", escape=True, index=False, float_format="%.4f")
print((folder / "table.tex").read_text())

# %% tags=["show-input"]
plt.rc("pdf", fonttype=42)
figure, axes = plt.subplots()
iterlib.plot(scores, axes=axes)
axes.set(xlabel="bits in the string")
axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
figure.savefig(folder / "figure.pdf", bbox_inches="tight")
plt.show()

# %%
page.caption(
    figure,
    "by-length",
    caption=f"""**Parity, by the length of the string.** A line is the median over
    {page.describe(runs)}, and its band is their range. Dashed lines are the few held-out strings of
    the training lengths, and solid lines are longer strings. Lines may hide each other at 100%.
    Guessing gets 50%.""",
    alt="Exact match against the length of the string, for the three models and for the rival.",
)

# %% [markdown]
# ### 7. Open a run again
#
# Each run is stored under `out_dir`. Its code is not, so you pass the class to open it. iterlib
# cannot tell whether you have edited the class since, so calling `sweep` again trains anew and
# keeps the old runs. With `reuse=True`, it loads them on your word.

# %% tags=["show-input"]
again = iterlib.load(mine[0].path, model=Reader)
again.predict(["1011", "1" * 100])

# %% [markdown]
# ### 8. Bring your own training loop
#
# A module that has `fit` in place of `loss` trains itself, from the lists of training and
# validation examples. It is then scored and stored like any other. This one trains the same network
# on whole batches, and adds one length at a time.


# %% tags=["show-input"]
class WholeBatch(nn.Module):
    def __init__(self, task):
        super().__init__()
        self.reader = Reader(task)

    def predict(self, inputs):
        return self.reader.predict(inputs)

    def fit(self, train, val):
        optimizer = torch.optim.Adam(self.parameters(), lr=0.02)
        for longest in sorted({len(bits) for bits, _ in train}):
            short = [(bits, odd) for bits, odd in train if len(bits) <= longest]
            inputs, answers = zip(*short, strict=True)
            for _ in range(50):
                optimizer.zero_grad()
                self.reader.loss(inputs, answers).backward()
                optimizer.step()


iterlib.run(task, WholeBatch, seed=seed, out_dir=out_dir)

# %% [markdown]
# ### 9. Put it on the length benchmark
#
# [The length benchmark](length_benchmark.ipynb) has fifteen tasks, which train on inputs of up to
# 40 symbols and test on inputs of 41 to 500. `Reader` writes only one symbol, so we choose two
# tasks with one-symbol answers. For a model that writes whole strings, leave out `tasks=`.
#
# The report sets your model beside our recorded ones, which trained for longer and were tuned on
# some of these tasks. Parity on up to 40 bits is harder to learn than on 8, so for a real
# comparison, raise `steps` and use three seeds or more.

# %% tags=["show-input"]
tasks = ["even_pairs", "parity"]
iterlib.report(iterlib.benchmark(Reader, tasks=tasks, seeds=[seed], out_dir=out_dir, **shared))

# %% [markdown]
# ## Next
#
# The manual has the details of [your own task](../book/manual/tasks.md), [your own
# model](../book/manual/own-models.md) and [the scores](../book/manual/scores.md). It also shows how
# to [spread a sweep over several machines](../book/manual/long-runs.md).
