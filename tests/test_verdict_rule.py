"""The one rule: each kind of claim can pass, fail and be left open."""

import math

import pytest

import iterlib
from iterbook import verdicts as rule
from iterbook.finding import Finding

INF, NAN = math.inf, math.nan


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ([1, 2, 4], "reproduced"),
        ([3, 4, 5], "reproduced"),
        ([3.1, 4, 5], "differs"),
        ([1, 2, 2.9], "differs"),
        ([1, 2, INF], "differs"),
        ([1, 4, NAN], "reproduced"),
        ([1, 4, INF, INF, INF], "differs"),
        ([INF, INF, NAN], "differs"),
        ([1, 4], "inconclusive"),
    ],
)
def test_a_figure_from_one_run_must_lie_within_the_seeds(values, verdict):
    assert rule.single_run(values, 3, statistic="error").verdict == verdict


def test_a_figure_in_words_is_a_range_that_the_seeds_must_meet():
    seeds = ([1, 2, 4], [4.2, 4.4, 4.6], [1, 2, 3], [6, 7, 8])
    findings = [rule.single_run(values, (4, 5), statistic="error") for values in seeds]
    assert [finding.verdict for finding in findings] == ["reproduced"] * 2 + ["differs"] * 2
    assert [finding.gap() for finding in findings[2:]] == ["2 below", "2 above"]


def test_a_figure_that_differs_says_on_which_side_and_by_how_much():
    finding = rule.single_run([0.5, 0.56, 0.6], 0.42, statistic="absolute P90")
    assert (finding.value, finding.spread, finding.seeds) == (0.56, (0.5, 0.6), 3)
    assert finding.ours == (
        "Absolute P90: median 0.56, range 0.5 to 0.6 (3 seeds). "
        "That is 0.14 above the paper's 0.42."
    )
    assert rule.single_run([0.1] * 3, 0.3, statistic="share", form=".0%").gap() == "20 points below"


def test_means_agree_within_two_standard_errors_of_their_difference():
    # Our standard error is 3 and theirs is 4, so that of the difference is 5.
    values = [10 - 27**0.5, 10, 10 + 27**0.5]
    verdicts = [
        rule.mean_of_trials(values, mean, 8, 4, statistic="score").verdict
        for mean in (-0.1, 0.1, 19.9, 20.1)
    ]
    assert verdicts == ["differs", "reproduced", "reproduced", "differs"]
    assert rule.mean_of_trials([10], 10, 8, 4, statistic="score").verdict == "inconclusive"
    assert rule.mean_of_trials([10, 10, INF], 10, 8, 4, statistic="score").verdict == "differs"
    assert rule.mean_of_trials([0, 0, 30], 10, 0, 4, statistic="score").value == 10


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ([1, 1, 0], "reproduced"),
        ([1, 0, 0], "not reproduced"),
        ([1, INF, INF], "not reproduced"),
        ([1, 1, 0, 0], "inconclusive"),
        ([0, 0], "inconclusive"),
        ([1], "inconclusive"),
    ],
)
def test_a_statement_must_hold_in_most_seeds(values, verdict):
    assert rule.statement(values, [v > 0 for v in values], statistic="x").verdict == verdict


@pytest.mark.parametrize(
    ("ratios", "verdict"),
    [
        ([2] * 9 + [0.5], "reproduced"),
        ([2] * 7 + [0.5] * 3, "inconclusive"),
        ([2] + [0.5] * 9, "not reproduced"),
        ([1] * 5, "not reproduced"),
        ([2, 2, NAN], "inconclusive"),
        ([2, 2], "inconclusive"),
    ],
)
def test_an_effect_must_be_told_from_none(ratios, verdict):
    assert rule.effect(ratios, 1, statistic="ratio").verdict == verdict


@pytest.mark.parametrize(
    ("successes", "examples", "verdict"),
    [
        (61, 100, "reproduced"),
        (100, 100, "reproduced"),
        (59, 100, "inconclusive"),
        (39, 100, "not reproduced"),
        (0, 0, "inconclusive"),
    ],
)
def test_a_share_of_examples_is_judged_by_its_interval(successes, examples, verdict):
    assert rule.over_examples(successes, examples, (0.5, 1), statistic="x").verdict == verdict


def test_forty_seeds_judge_by_their_central_95_percent():
    assert rule.single_run(range(39), 0.5, statistic="error").verdict == "reproduced"
    finding = rule.single_run(range(41), 0.5, statistic="error")
    assert (finding.verdict, finding.spread) == ("differs", (1, 39))
    assert "central 95% 1 to 39" in finding.ours


def test_the_figures_of_one_run_are_reproduced_only_if_each_is():
    inside, outside = (rule.single_run([1, 2, 3], value, statistic="x") for value in (2, 5))
    assert rule.together([inside, inside]).verdict == "reproduced"
    finding = rule.together([inside, outside])
    assert finding.verdict == "differs" and "3 below the paper's 5" in finding.ours


@pytest.mark.parametrize(
    ("holds", "held", "verdict"),
    [(True, 25, "reproduced"), (True, 24, "with tuning"), (False, 48, "not reproduced")],
)
def test_a_claim_that_fails_under_most_untuned_settings_needs_tuning(holds, held, verdict):
    finding = rule.under_settings(rule.calculation(1, holds, statistic="x"), held, 48)
    assert (finding.verdict, finding.untuned) == (verdict, (held, 48))


def test_a_sentence_whose_two_readings_disagree_is_inconclusive():
    holds, fails = (rule.calculation(1, truth, statistic="x") for truth in (True, False))
    assert rule.two_readings(fails, fails).verdict == "not reproduced"
    assert rule.two_readings(holds, fails).verdict == "inconclusive"


def test_a_test_with_no_positive_control_is_inconclusive():
    finding = rule.uncontrolled(rule.calculation(0, False, statistic="gain"), "Nothing passes.")
    assert (finding.verdict, finding.ours) == ("inconclusive", "Gain: 0. Nothing passes.")


@pytest.mark.parametrize(("holds", "verdict"), [(True, "supported"), (False, "not supported")])
def test_our_own_hypothesis_is_never_called_reproduced(holds, verdict):
    def test():
        return rule.calculation(1, holds, statistic="x")

    assert rule.Claim(rule.PROPOSALS, "§5", "It helps", "", "", "", test).judge().verdict == verdict


def test_a_finding_has_a_known_verdict():
    with pytest.raises(ValueError, match="verdict is one of"):
        Finding("plausible")
    with pytest.raises(ValueError, match="at least one seed"):
        rule.single_run([], 1, statistic="error")


def test_a_run_that_diverged_has_the_worst_score():
    diverged = iterlib.run("fibonacci", steps=3, width=8, lr=1e6)
    assert diverged.status == "diverged"
    assert rule.metric(diverged, "test", "abs_p90") == INF


def test_a_claim_gives_its_finding_a_passage_and_a_figure():
    def test():
        return rule.by_construction("The gate has no parameter.")

    finding = rule.Claim("I", "§2", "It holds", "", "cell", "gate", test, True).judge()
    assert finding.verdict == "true by construction"
    assert finding.ours == "The gate has no parameter."
    assert (finding.passage, finding.page, finding.figure) == ("§2", "cell", "gate")
    assert finding.tuned_on_test
