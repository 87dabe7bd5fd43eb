# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does it help a language model to be told how to add?
#
# Paper II (§5.3) proposes to give a model a *task description*, since a rule in words covers
# numbers of every length. It also proposes written steps. We give one small language model the same
# sums under six prompts, and train nothing.

# %% tags=["parameters"]
model: str = "HuggingFaceTB/SmolLM2-360M"  # a causal model's name on Hugging Face, or its folder
replies: str = ""  # in place of model, the folder of a finished study
retrain: bool = False  # ask the model anew, in place of drawing the recorded replies
digits: list = [1, 2, 3, 4, 6, 8]  # the lengths of the terms
sums: int = 30  # sums of each length
batch_size: int = 64  # prompts in a batch
precision: str = None  # float32, bfloat16 or float16; None draws any, and asks in float32
device: str = None  # cpu or cuda; None draws either, and asks on the cpu
seed: int = 0  # seed of the sums
out_dir: str = "runs"  # where new replies and the figures go

# %%
from iterbook.page import Page

page = Page("task_descriptions", globals())

# %%
from iterbook import finding
from iterbook.paper2 import pages
from iterbook.remedies import descriptions
from iterbook.remedies.pages import verdicts
from iterlib.language_model import prompts
from iterlib.language_model.replies import CORRECT, NON_NUMERICAL

pages.refuse_settings_with_replies(page)

# %% [markdown]
# ## This run
#
# The page reads recorded replies, and with `-p retrain True` it asks the model anew. The *answer
# cue* adds "Answer:" to the paper's question. The other prompts put before that a paragraph on how
# to add, four worked examples, or both. In the last, the examples show a step for each column.

# %% tags=["show-input"]
from iterlib import language_model

settings = dict(digits=digits, sums=sums, seed=seed)
settings |= dict(batch_size=batch_size, precision=precision, device=device)
settings = {name: value for name, value in settings.items() if value is not None}
if replies:
    study = language_model.load(replies)
elif retrain:
    study = language_model.ask(model, prompts="descriptions", out_dir=out_dir, **settings)
else:
    study = language_model.recorded(model, prompts="descriptions", **settings)

# %%
if study.prompts != "descriptions":
    raise ValueError("These replies are to the paper's question; language_model.ipynb draws them.")
whose = pages.whose(page, [study])
right = {name: sum(r.kind == CORRECT for r in asked) for name, asked in study.groups.items()}
page.answer(f"""
    Of {len(study.groups[prompts.CUE]):,} sums, {pages.short_name(study)} gets
    **{right[prompts.DESCRIPTION]:,}** right with a description of the algorithm, and
    {right[prompts.CUE]:,} without. After four solved examples it gets {right[prompts.EXAMPLES]:,},
    and **{right[prompts.STEPS]:,}** if those also show each column's working.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

frame = pd.DataFrame(
    {"prompt": reply.group, "digits": reply.digits, "class": reply.kind} for reply in study.replies
)
frame["correct"] = frame["class"] == "correct"

figure, axes = plt.subplots()
curves = dict(hue="prompt", style="prompt", markers=True, errorbar=None)
sns.lineplot(frame, x="digits", y="correct", ax=axes, **curves)
axes.axvspan(0.5, 4.5, color="grey", alpha=0.15, linewidth=0)  # the lengths of the examples
axes.set(xlabel="digits in each term", ylabel="exact match", xticks=study.settings["digits"])
sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1))
plt.show()

# %%
page.caption(
    figure,
    "by-digits",
    caption=f"""**The share of sums that are right under each prompt.** A point rests on
    {study.settings["sums"]:,} sums. The lengths of the examples are shaded. {whose}""",
    alt="Exact match against the number of digits, with a curve for each prompt.",
)

# %% [markdown]
# ### Does any prompt help?
#
# A sum is *gained* if it is right only after a change to the prompt, and *lost* if only before. A
# change *helps* if the gained sums clearly outnumber the lost ones, by a 95% interval.

# %%
CHANGES = {
    "the answer cue": (prompts.CUE, prompts.BARE),
    "the examples": (prompts.EXAMPLES, prompts.CUE),
    "the description": (prompts.DESCRIPTION, prompts.CUE),
    "the description, to the examples": (prompts.DESCRIPTION_AND_EXAMPLES, prompts.EXAMPLES),
    "steps, to the examples": (prompts.STEPS, prompts.EXAMPLES),
}
EFFECTS = {finding.REPRODUCED: "helps", finding.NOT_REPRODUCED: "hurts"}
rows = []
for label, change in CHANGES.items():
    counts = descriptions.gained_and_lost(study, *change)
    rows.append([label, *counts, EFFECTS.get(descriptions.helps(*counts).verdict, "unclear")])
page.table(["what is added", "gained", "lost", "effect"], rows)

asked = zip(study.groups[prompts.CUE], study.groups[prompts.BARE], strict=True)
before = [old.kind for new, old in asked if new.kind == CORRECT and old.kind != CORRECT]
page.say(f"""
    Of the {len(before)} sums that the cue gains, {before.count(NON_NUMERICAL)} had got no number at
    all. To make a model answer is not to make it add better. So we take the examples as the
    *positive control*, which would show that a prompt can teach this model something.
""")

# %% [markdown]
# ## Our hypotheses
#
# These rest on the recorded replies. A change that hurts this model is still "inconclusive",
# unless the positive control shows that some prompt can help it.

# %%
verdicts(page)

# %% [markdown]
# ## Limits
#
# - The model is small, and was not tuned to follow instructions. The paper's proposal is about
#   large ones, so a failure here does not refute it. Ours fails on long numbers under every prompt.
# - We chose the wording on twelve other sums, and the model followed no layout of the steps
#   reliably. [The manual](../book/manual/remedies.md#task-descriptions) shows the prompts, and how
#   we read a reply.
# - The cue asks for the answer at once, so the description leaves no room to work in columns.
