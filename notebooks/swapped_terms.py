# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does a language model care which term comes first?
#
# Paper II (B.1) finds that GPT-NeoX-20B replies differently to "What is a + b?" when two long terms
# are swapped. We did not run that model, and [our two stand-ins](language_model.ipynb) get no sum
# right in either order. So this page is an **analogue, and no reproduction**. It asks another
# model, SmolLM2-360M, about shorter terms, after two worked examples.

# %% tags=["parameters"]
model: str = "HuggingFaceTB/SmolLM2-360M"  # a causal model's name on Hugging Face, or its folder
replies: str = ""  # in place of model, a folder that python -m iterlib.language_model wrote
retrain: bool = False  # ask the model anew, in place of drawing the recorded replies
examples: int = 2  # worked examples before each prompt, from 0 to 4
pairs: int = 400  # pairs of terms, each asked in both orders
digits: int = 12  # the most digits in a term
short_pairs: int = 150  # more pairs, of short terms, shown apart
short_digits: int = 4  # the most digits in a short term
max_tokens: int = 16  # the most tokens in a reply; it must hold the longest sum
temperature: float = 0.1  # of the sampling; 0 takes the likeliest token
precision: str = None  # float32, bfloat16 or float16; None draws any, and asks in float32
device: str = None  # cpu or cuda; None draws either, and asks on the cpu
seed: int = 0  # seed of the terms and of the sampling
out_dir: str = "runs"  # where new replies and the figures go

# %%
from iterbook.page import Page

page = Page("swapped_terms", globals())

# %%
from iterbook import finding
from iterbook.paper2 import language_models, pages
from iterlib.language_model.prompts import paper_prompt

pages.refuse_settings_with_replies(page)

# %% [markdown]
# ## This run
#
# The page reads recorded replies, and with `-p retrain True` it asks the model anew. Every pair of
# terms is asked in both orders. A reply is correct if its first line is exactly the sum.

# %% tags=["show-input"]
from iterlib import language_model

settings = dict(pairs=pairs, digits=digits, short_pairs=short_pairs, short_digits=short_digits)
settings |= dict(examples=examples, max_tokens=max_tokens, temperature=temperature, seed=seed)
settings |= dict(precision=precision, device=device)
settings = {name: value for name, value in settings.items() if value is not None}
if replies:
    study = language_model.load(replies)
elif retrain:
    study = language_model.ask(model, out_dir=out_dir, **settings)
else:
    study = language_model.recorded(model, **settings)

# %%
if study.prompts != "paper":
    raise ValueError("These replies are to the six prompts; task_descriptions.ipynb draws them.")
name = pages.short_name(study)
whose = pages.whose(page, [study])
ANSWERS = {
    finding.REPRODUCED: f"Yes, the order matters to {name}.",
    finding.NOT_REPRODUCED: f"No, the order matters little to {name}.",
    finding.INCONCLUSIVE: f"These replies cannot tell whether the order matters much to {name}.",
}
counts = language_models.by_order(study.replies)
page.answer(f"""
    **{ANSWERS[language_models.asymmetry(study.replies).verdict]}** We asked it {counts.total():,}
    sums of a longer and a shorter term, each in both orders. It gets
    {counts["both"] + counts["longer"]:,} right when the longer term comes first, and
    {counts["both"] + counts["shorter"]:,} when the shorter term does.
    Our terms have up to {study.settings["digits"]} digits, and follow {study.settings["examples"]}
    solved examples. The paper's have up to 100, with no examples.
""")

# %% tags=["show-input"]
import math

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

frame = pd.DataFrame(
    {"a": math.log10(r.a), "b": math.log10(r.b), "digits": r.digits, "class": r.kind}
    | {"gap": len(str(r.a)) - len(str(r.b)), "correct": r.kind == "correct"}
    for r in study.replies
)
frame["first"] = frame["gap"].gt(0).map({True: "the longer term", False: "the shorter term"})

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 4.2))
classes = dict(hue="class", hue_order=language_model.CLASSES)
sns.scatterplot(frame, x="a", y="b", s=9, linewidth=0, ax=left, **classes)
left.axline((0, 0), slope=1, color="black", linewidth=0.6)
left.set(xlabel="log₁₀ of the first term", ylabel="log₁₀ of the second term")
sns.move_legend(left, "upper center", bbox_to_anchor=(0.5, -0.18), title=None)
curves = dict(style="first", markers=True, color="black", errorbar=None)
sns.lineplot(frame[frame["gap"] != 0], x="digits", y="correct", ax=right, **curves)
right.set(xlabel="digits in the longer term", ylabel="share of replies that are correct")
plt.show()

# %%
page.caption(
    figure,
    "by-order",
    caption=f"""**The replies in each order** (after Paper II, Figure 6). On the left, a dot is one
    prompt, and its mirror image in the line has the terms swapped. On the right are the sums whose
    terms differ in length. {whose}""",
    alt="""A map of the first term against the second, coloured by the class of the reply, beside
    two curves of the share correct against the number of digits, one for each order.""",
)

# %% [markdown]
# ### The test
#
# If the order did not matter, each order would have half of the right answers. We say that it
# *matters* if the 95% interval for the larger share lies above 60%. We fixed this test and the
# settings before we asked the model. A second sample has only short terms.

# %%
for sample, asked in study.groups.items():
    page.say(f"**The {sample}.** {language_models.asymmetry(asked).ours}")

# %% [markdown]
# Here is a prompt. The terms of each example have the same length, so they favour neither order.

# %%
print(paper_prompt(study.replies[0].a, study.replies[0].b, study.settings["examples"]))

# %% [markdown]
# ## How our experiment differs
#
# Our model is over fifty times smaller than the paper's, and was trained on other text, so we give
# the paper no verdict from it. The paper judges by eye, from a picture that we never saw, and does
# not say which order does better. Our test accepts either.
