"""The task descriptions and written steps that Paper II proposes, tried on a language model."""

from iterbook import verdicts as rule
from iterbook.finding import NOT_REPRODUCED, REPRODUCED, Finding
from iterbook.verdicts import PROPOSALS, Claim
from iterlib import language_model
from iterlib.language_model import Study, prompts
from iterlib.language_model.replies import CORRECT

MODEL = "HuggingFaceTB/SmolLM2-360M"


def gained_and_lost(study: Study, new: str, old: str) -> tuple[int, int]:
    """How many sums are right only under the prompt `new`, and how many only under `old`."""
    outcomes = [
        (after.kind == CORRECT, before.kind == CORRECT)
        for after, before in zip(study.groups[new], study.groups[old], strict=True)
    ]
    return outcomes.count((True, False)), outcomes.count((False, True))


def helps(gained: int, lost: int) -> Finding:
    """Whether a change to a prompt gains more sums than it loses."""
    statistic = "sums gained, as a share of those gained or lost"
    return rule.over_examples(gained, gained + lost, claimed=(0.5, 1), statistic=statistic)


def recorded() -> Study:
    """The book's replies."""
    return language_model.recorded(MODEL, prompts="descriptions")


def _controlled(new: str, old: str) -> Finding:
    """A change that fails says nothing, unless worked examples help the same model to add."""
    study = recorded()
    gained, lost = gained_and_lost(study, new, old)
    sums = len(study.groups[new])
    finding = Finding(
        helps(gained, lost).verdict,
        statistic="gain in the sums that it gets right",
        value=(gained - lost) / sums,
        examples=sums,
        form="+.1%",
    )
    control = helps(*gained_and_lost(study, prompts.EXAMPLES, prompts.CUE))
    if finding.verdict == NOT_REPRODUCED and control.verdict != REPRODUCED:
        reason = "There is no positive control: even worked examples do not clearly help the model."
        return rule.uncontrolled(finding, reason)
    return finding


CLAIMS = [
    Claim(
        PROPOSALS,
        "§5.3",
        "A description of the algorithm helps a small language model to add",
        "proposes that language models “might be applied to analyze the description”",
        "task_descriptions",
        "",
        lambda: _controlled(prompts.DESCRIPTION, prompts.CUE),
        headline=True,
        section="does-any-prompt-help",
    ),
    Claim(
        PROPOSALS,
        "§5.3",
        "Examples that show each column's step help a small language model more than bare answers",
        "proposes “solving by parts and accumulating small steps”",
        "task_descriptions",
        "by-digits",
        lambda: _controlled(prompts.STEPS, prompts.EXAMPLES),
    ),
]
