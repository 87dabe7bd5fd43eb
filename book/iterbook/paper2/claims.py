"""Paper II's claims, one for each sentence of the paper, with their tests.

Where the paper speaks in words, a constant below says how we read the word.
"""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace

from pandas import DataFrame

from iterbook import verdicts as rule
from iterbook.finding import DIFFERS, INCONCLUSIVE, REPRODUCED, Finding
from iterbook.paper2 import mathematics, sums
from iterbook.paper2.addition import NAMES, TABLE_2, exact_match, masked_exact_match, recorded_runs
from iterbook.verdicts import Claim
from iterlib import mathematics_dataset
from iterlib.support.tables import median_and_range, percent

#: Table 2 rests on this many runs.
TRIALS = 10

#: "Mostly" is over this share. A model under it "cannot" do a task.
MOST = 0.5
#: A model generalises "well" if it gets this share right.
WELL = 0.9
#: "Many" errors are this share of the wrong answers.
MANY = 0.1
#: "Nearly 50%" is a share in this range.
NEARLY_HALF = (0.45, 0.5)
#: Right answers are "bounded" by a range that holds this share of them.
BOUNDED = 0.95
#: Two maps of right answers are "almost" the same if they share this much.
SAME_AREA = 0.8


def _scores(model: str, split: str) -> list[float]:
    return [exact_match(result, split) for result in recorded_runs(model)]


def _each_seed(values: Sequence[float], holds: Callable[[float], bool], statistic: str) -> Finding:
    """A statement about a share, of which each seed gives one value."""
    return rule.statement(values, map(holds, values), statistic=statistic, form=".1%")


def _measured(measure: Callable[[DataFrame], float], larger: bool = False) -> list[float]:
    """A measure of each Transformer's test answers."""
    return [measure(sums.read(result)) for result in recorded_runs("transformer", larger)]


def _none_extrapolates() -> Finding:
    best = max(NAMES, key=lambda model: statistics.median(_scores(model, "test")))
    statistic = f"the test score of the best network, the {NAMES[best]}"
    return _each_seed(_scores(best, "test"), lambda score: score < MOST, statistic)


def _transformer_is_worse_inside_and_best_outside() -> Finding:
    inside = _scores("transformer", "val")
    outside = _scores("transformer", "test")
    seq2seq = statistics.median(_scores("seq2seq", "val"))
    others = max(_scores("mlp", "test") + _scores("seq2seq", "test"))
    masked = [masked_exact_match(result, "val") for result in recorded_runs("transformer")]
    return rule.statement(
        outside,
        [val < seq2seq and test > others for val, test in zip(inside, outside, strict=True)],
        statistic=f"test score, against at most {percent(others)} for the others",
        form=".1%",
        note=(
            f"Inside the range its median is {percent(statistics.median(inside))} as the authors' "
            f"code decodes, but {percent(statistics.median(masked))} with the padding mask that "
            "training uses."
        ),
    )


def _right_answers_are_bounded() -> Finding:
    inside = _measured(sums.inside)
    return _each_seed(inside, lambda part: part >= BOUNDED, "right answers that lie in that range")


def _table_2() -> Finding:
    means = [
        rule.mean_of_trials(
            _scores(model, split),
            mean / 100,
            sd / 100,
            TRIALS,
            statistic=f"the {NAMES[model]}'s {'test' if split == 'test' else 'validation'} score",
            form=".2%",
        )
        for model, splits in TABLE_2.items()
        for split, (mean, sd) in splits.items()
    ]
    agreeing = sum(mean.verdict == REPRODUCED for mean in means)
    seeds = ", ".join(f"{len(recorded_runs(model))} ({name})" for model, name in NAMES.items())
    sentences = [
        f"{agreeing} of the {len(means)} means agree within two standard errors.",
        *(mean.ours for mean in means if mean.verdict == DIFFERS),
        f"Our seeds number {seeds}, and fewer seeds make the test more lenient.",
    ]
    return replace(rule.together(means), ours=" ".join(sentences))


def _mlp_fails_and_seq2seq_interpolates() -> Finding:
    mlp = _scores("mlp", "val")
    inside = _scores("seq2seq", "val")
    outside = _scores("seq2seq", "test")
    mlp_fails = statistics.median(mlp) < MOST
    return rule.statement(
        outside,
        [mlp_fails and a >= WELL and b < MOST for a, b in zip(inside, outside, strict=True)],
        statistic="the seq2seq model's test score",
        form=".1%",
        note=(
            f"Inside the range its median is {percent(statistics.median(inside))}, and the MLP's "
            f"is {percent(statistics.median(mlp))}."
        ),
    )


def _many_carry_errors() -> Finding:
    carries = _measured(sums.carries)
    finding = _each_seed(carries, lambda part: part >= MANY, "wrong answers of that kind")
    early = max(_measured(lambda frame: sums.share(frame.kind == sums.EARLY)))
    note = (
        "Carrying need not be the cause: many of them pull the answer into the trained range. The "
        "paper's one run also has answers that end a digit early. Our seeds have at most "
        f"{percent(early)} of those."
    )
    return replace(finding, ours=f"{finding.ours} {note}")


def _area_depends_on_the_seed() -> Finding:
    runs = recorded_runs("transformer")
    if len(runs) == 1:
        return Finding(INCONCLUSIVE, seeds=1, note="One seed has no other to be compared with.")
    return _each_seed(
        sums.overlaps(runs),
        lambda overlap: overlap < SAME_AREA,
        "of the sums that either of two seeds gets right, the share that both do",
    )


def _map_is_symmetric() -> Finding:
    return rule.effect(
        _measured(sums.symmetry),
        none=SAME_AREA,
        statistic="how far its map of right answers matches its mirror image",
        form=".0%",
        note=(
            f"We read “almost” as over {SAME_AREA:.0%}. The rest of the sentence is about "
            "GPT-NeoX-20B, which we did not run."
        ),
    )


def _thousands() -> Finding:
    """The text does not say whether "the total" is all the answers, or those of Figure 8."""
    of_all = _measured(sums.thousands)
    of_drawn = _measured(lambda frame: sums.thousands(sums.commonest(frame)))
    note = (
        f"Of the {sums.COMMONEST} commonest errors alone, it is {median_and_range(of_drawn)}. The "
        "text does not say which total it means."
    )
    first = rule.single_run(of_all, NEARLY_HALF, statistic="share of all answers", form=".1%")
    second = rule.single_run(of_drawn, NEARLY_HALF, statistic="share of those drawn")
    verdict = first.verdict
    if second.verdict == REPRODUCED:
        verdict = REPRODUCED
    elif max(of_all) < NEARLY_HALF[0] and min(of_drawn) > NEARLY_HALF[1]:
        verdict = INCONCLUSIVE
        note += " Neither reading gives 45% to 50%, and the paper's figure lies between them."
    return replace(first, verdict=verdict, ours=f"{first.measurement()} {note}")


def _larger_is_mostly_wrong() -> Finding:
    wrong = _measured(lambda frame: sums.share(~frame.correct), larger=True)
    return _each_seed(wrong, lambda part: part > MOST, "wrong test answers")


NONE_EXTRAPOLATES = Claim(
    "II",
    "§1, §4.3.1",
    "An MLP, a seq2seq model and a Transformer that are trained to add all get most sums wrong "
    "outside their training range",
    "“cannot extrapolate well”",
    "addition",
    "table-2",
    _none_extrapolates,
    headline=True,
)
TRANSFORMER_BEST = Claim(
    "II",
    "§4.3.1",
    "The Transformer adds worse than the seq2seq model inside the training range, but is the best "
    "of the three outside it",
    "“worse than that by Seq2seq …, but gives the best accuracy”",
    "addition",
    "table-2",
    _transformer_is_worse_inside_and_best_outside,
    headline=True,
)
ANSWERS_BOUNDED = Claim(
    "II",
    "§4.3.1, Figure 2",
    "The Transformer gets a sum right only if its answer lies in the range of the answers that it "
    "saw in training",
    "“bounded” by 1000 ≤ c ≤ 3000",
    "addition_answers",
    "figure-2",
    _right_answers_are_bounded,
    headline=True,
)
LANGUAGE_MODEL = Claim(
    "II",
    "§4.3.2, Table 3",
    "The language model GPT-NeoX-20B seldom adds numbers of up to 100 digits correctly",
    "650 of 100,000",
    "language_model",
    "",
    lambda: rule.not_run("This model needs 41 GB, and smaller ones cannot test the claim."),
    headline=True,
    section="verdict",
)
SCORES = Claim(
    "II",
    "§4.3.1, Table 2",
    "The three networks' mean scores, inside and outside the training range",
    "; ".join(
        f"{NAMES[model]} {splits['val'][0]}% and {splits['test'][0]}%"
        for model, splits in TABLE_2.items()
    ),
    "addition",
    "table-2",
    _table_2,
)
OTHERS_RANK = Claim(
    "II",
    "§4.3.1",
    "The MLP fails even inside its training range, and the seq2seq model only outside it",
    "“MLP cannot generalize even in the interpolation regime, while Seq2seq can”",
    "addition",
    "table-2",
    _mlp_fails_and_seq2seq_interpolates,
)
CARRY_ERRORS = Claim(
    "II",
    "§5.1, Figure 4a",
    "Many of the Transformer's wrong sums are off by one in some columns",
    "“many dots”",
    "addition_errors",
    "figure-4a",
    _many_carry_errors,
)
DATASET_RANGE = Claim(
    "II",
    "§5.1, Figure 5",
    "The sums and differences in the Mathematics Dataset have up to 20 digits",
    "“range up to 20 digits”",
    "mathematics_dataset",
    "figure-5",
    lambda: mathematics.dataset_range(mathematics_dataset.recorded()),
)
SEEDS_DIFFER = Claim(
    "II",
    "§5.1, B.2, Figure 7",
    "Which unfamiliar sums the Transformer gets right changes from one training run to the next",
    "“not stable”",
    "addition_seeds",
    "figure-7",
    _area_depends_on_the_seed,
)
SYMMETRIC = Claim(
    "II",
    "B.1",
    "The Transformer does about as well on b + a as on a + b",
    "“almost symmetric”",
    "addition_seeds",
    "",
    _map_is_symmetric,
    section="is-the-map-symmetric",
)
THOUSANDS = Claim(
    "II",
    "B.2, Figure 8",
    "Nearly half of the Transformer's answers are either right or off by exactly 1000",
    "“nearly 50% of the total”, in one trial",
    "addition_errors",
    "",
    _thousands,
    section="verdicts",
)
LARGER_RANGE = Claim(
    "II",
    "B.3, Figure 9",
    "Trained on a wider range of numbers, the Transformer still gets most sums wrong outside it",
    "“mostly gives wrong predictions”",
    "addition_larger",
    "figure-9",
    _larger_is_mostly_wrong,
)

CLAIMS = [
    NONE_EXTRAPOLATES,
    TRANSFORMER_BEST,
    ANSWERS_BOUNDED,
    LANGUAGE_MODEL,
    SCORES,
    OTHERS_RANK,
    CARRY_ERRORS,
    DATASET_RANGE,
    SEEDS_DIFFER,
    SYMMETRIC,
    THOUSANDS,
    LARGER_RANGE,
]
