"""The automaton: its loss, its machine, its search, its proof, and its recorded results."""

import dataclasses
import itertools
import random
from types import SimpleNamespace

import pytest
import torch

import iterlib
from iterbook.exact import automaton as experiments
from iterbook.exact import further_tasks, new_rules
from iterlib.analysis.plots.heads import head_paths
from iterlib.engine import plan
from iterlib.models.automaton import restarts, search, stack
from iterlib.models.automaton.data import batch_of
from iterlib.models.automaton.loss import answer_log_probability
from iterlib.models.automaton.machine import Machine
from iterlib.models.automaton.network import HALT, RIGHT_MARK, WAIT, WRITE, Choices
from iterlib.models.automaton.options import SEARCH, AutomatonOptions
from iterlib.models.automaton.proof import prove_addition
from iterlib.models.automaton.rounds import Attempt
from iterlib.models.automaton.search import Search
from iterlib.models.familiar import unfamiliar
from iterlib.support import loop

QUICK = {"steps": 60, "restarts": 4, "finalists": 2, "batch_size": 4, "width": 8, "retries": 0}


def words(lengths, alphabet="ab"):
    return ["".join(w) for n in lengths for w in itertools.product(alphabet, repeat=n)]


@pytest.mark.parametrize("answer", [[], [1], [0, 1], [1, 1, 0]])
@pytest.mark.parametrize("draft_cost", [0, 0.25])
def test_the_loss_is_the_sum_over_every_run_that_writes_the_answer(answer, draft_cost):
    steps, symbols = 5, 2
    generator = torch.Generator().manual_seed(len(answer))
    action, symbol, firm = (
        torch.randn(1, 1, size, steps, generator=generator, dtype=torch.float64)
        for size in (3, symbols, symbols)
    )
    act, sym, sure = action[0, 0].softmax(0), symbol[0, 0].softmax(0), firm[0, 0].sigmoid()

    def total(t, written, confirmed):
        if t == steps:
            return 0.0
        found = act[HALT, t] * (written[:confirmed] == answer)
        found += act[WAIT, t] * total(t + 1, written, confirmed)
        for s in range(symbols):
            longer = [*written, s]
            as_firm = sure[s, t] * total(t + 1, longer, len(longer))
            as_draft = (1 - sure[s, t]) * total(t + 1, longer, confirmed)
            if len(longer) <= len(answer):
                as_draft *= 1 - draft_cost
            found += act[WRITE, t] * sym[s, t] * (as_firm + as_draft)
        return found

    padded = torch.tensor([[[*answer, 0]]])
    choices = Choices(action, symbol, firm, None, None, None)
    found = answer_log_probability(choices, padded, torch.tensor([len(answer)]), draft_cost)
    assert found.exp().item() == pytest.approx(float(total(0, [], 0)))


@pytest.mark.parametrize("name", [name for name in restarts.DESIGNS if name != "scan"])
def test_with_sharp_weights_the_soft_run_is_the_machines(name):
    design = restarts.DESIGNS[name]
    shape = dataclasses.replace(design.shape(6, 16), reads_first=False)
    automaton = restarts.draw(design, shape, 3, torch.Generator().manual_seed(0))
    with torch.no_grad():
        automaton.output_weight.normal_(std=1e4, generator=torch.Generator().manual_seed(1))
        automaton.start_weight *= 1e4
        automaton.output_weight[..., HALT] = -1e4 if design.tokens else 0
    inputs = [[3, 4, 5, 3, 3], [5], [4, 4, 3]]  # no window of three occurs twice in one
    steps = 37 if design.sweeps else 6  # to the end of the longest input's last pass
    soft = automaton(batch_of([(ids, [3]) for ids in inputs]).tape, steps=steps)
    for restart, (row, ids) in itertools.product(range(3), enumerate(inputs)):
        machine = Machine(restarts.select(automaton, [restart]))
        for t, step in zip(range(steps), machine.steps(ids), strict=False):
            assert soft.action[restart, row, :, t].argmax() == step.entry.action
            if step.entry.action != HALT:
                assert tuple(soft.bits[restart, row, :, t] > 0) == step.entry.state


def test_with_sharp_weights_a_scanners_soft_run_is_the_machines():
    design = restarts.DESIGNS["scan"]
    scanner = restarts.draw(design, design.shape(6, 16), 4, torch.Generator().manual_seed(0))
    with torch.no_grad():
        scanner.output_weight.normal_(std=1e4, generator=torch.Generator().manual_seed(1))
        scanner.output_weight[..., 3 : 3 + RIGHT_MARK + 1] = -1e6  # marks are never written
    inputs = [[3, 4, 5, 3, 3], [5], [4, 4, 3]]
    soft = scanner(batch_of([(ids, [3]) for ids in inputs]).tape, steps=12)
    for restart, (row, ids) in itertools.product(range(4), enumerate(inputs)):
        machine = Machine(restarts.select(scanner, [restart]))
        steps = list(machine.steps(ids))[:12]
        crossing = sorted(range(len(ids) + 2), reverse=machine.backwards)
        assert [step.places[0] for step in steps[: len(crossing)]] == crossing
        for t, step in enumerate(steps):
            assert soft.action[restart, row, :, t].argmax() == step.entry.action
            if step.entry.action == WRITE:
                assert soft.symbol[restart, row, :, t].argmax() == step.entry.symbol
                assert (soft.firm[restart, row, step.entry.symbol, t] > 0) == step.entry.firm
            if step.entry.action != HALT:
                assert (soft.bits[restart, row, :, t].argmax(),) == step.entry.state


@pytest.mark.parametrize(
    ("rule", "states"), [(lambda x: str(int(x) % 7), 7), (lambda x: str(int(x) % 3 == 0), 3)]
)
def test_a_scanner_learns_a_remainder_and_is_stored(rule, states, tmp_path):
    numbers = [*range(1000), *(n**3 + n // 7 for n in range(11, 1000))]
    task = iterlib.custom(rule, list(map(str, numbers)), ["123456789012"])
    settings = {"designs": "scan", "restarts": 4, "retries": 0}
    result = iterlib.load(iterlib.run(task, "automaton", 100, out_dir=tmp_path, **settings).path)
    inputs = [str(5**n + n) for n in range(200, 220)]
    assert result.predict(inputs) == [rule(x) for x in inputs]
    assert result.rule().states >= states


@pytest.mark.parametrize("name", [*further_tasks.TASKS, *new_rules.RULES])
def test_a_further_task_keeps_its_test_inputs_longer_than_all_others(name):
    task = new_rules.task(name) if name in new_rules.RULES else further_tasks.task(name)
    seen = task.inputs("train") + task.inputs("val")
    assert len(set(seen)) == len(seen)
    assert max(map(len, seen)) < min(map(len, task.inputs("test")))
    assert len({answer for _, answer in task.examples("test")}) > 1


@pytest.mark.parametrize(
    ("name", "x", "answer"),
    [
        ("luhn_digit", "7992739871", "3"),
        ("least_and_greatest", "((1^3)v(4v(0^2)))", "2"),
        ("postfix", "(a*((b+c)*a))", "abc+a**"),
        ("drop_asides", "a(b(c)a)c()b", "acb"),
        ("run_lengths", "aaabcca", "a3b1c2a1"),
        ("twos_complement", "01100", "10100"),
    ],
)
def test_a_new_rule_gives_a_known_answer(name, x, answer):
    assert new_rules.RULES[name].rule(x) == answer


def test_it_learns_a_new_task_from_its_strings_alone():
    def rule(text):
        return text[::-1].translate(str.maketrans("ab", "<&"))

    rng = random.Random(0)
    long = ["".join(rng.choices("ab", k=300)) for _ in range(20)]
    result = iterlib.run(iterlib.custom(rule, words(range(1, 7)), long), "automaton", 100)
    assert result.details["exact"]
    assert result.predict(["ab" * 5000]) == [rule("ab" * 5000)]
    assert "Tested to inputs of 300 symbols" in str(result.rule())
    assert not result.rule().prove()
    assert len(head_paths(result, "abb").axes[0].lines) == 2


def test_the_soft_stack_is_a_list_when_each_choice_is_certain():
    rng = random.Random(0)
    soft, true = torch.zeros(30, 3), []
    for _ in range(30):
        choice = rng.randrange(5)
        soft = stack.operate(soft, torch.eye(5)[choice])
        if choice >= stack.PUSH:
            true.insert(0, choice - stack.PUSH)
        elif choice == stack.POP:
            true = true[1:]
        assert soft[: len(true)].argmax(1).tolist() == true and soft.sum() == len(true)


@pytest.mark.parametrize(
    ("name", "design", "shown"),
    [
        ("stack_manipulation", "stack", "Across: the top of the stack"),
        ("bucket_sort", "sweep", "Across: the pass"),
        ("odds_first", "sweep", "Across: the pass"),
    ],
)
def test_a_stack_and_passes_are_exact_far_beyond_the_benchmark(name, design, shown):
    run = experiments.BENCHMARK[name].runs()[0]
    x = run.task.sample(random.Random(0), 5000)
    assert run.details["design"] == design
    assert run.predict([x]) == [run.task.solve(x)]
    assert shown in run.learner.rule(run.weights).describe()


def test_a_design_is_skipped_when_no_example_is_short_enough_for_it():
    task = iterlib.custom(str.upper, ["a" * 20, "b" * 21], ["a" * 30])
    result = iterlib.run(task, "automaton", 100, **{**QUICK, "steps": 2, "designs": "sweep,read"})
    assert [attempt["design"] for attempt in result.details["rounds"]] == ["read"]
    with pytest.raises(ValueError, match="over 12 symbols"):
        iterlib.run(task, "automaton", 100, designs="sweep")


def noise_task():
    rng = random.Random(0)
    answers = {word: rng.choice("xyz") for word in words(range(1, 8))}
    return iterlib.custom(answers.get, words(range(1, 7)), words([7]))


@pytest.mark.parametrize(
    ("answers", "designs", "planned"),
    [
        (64, ["write", "read", "stack"], ["write", "read", "stack"]),
        (65, ["write", "read", "stack"], ["write", "stack"]),
        (65, ["read"], ["read"]),
    ],
)
def test_read_is_left_out_where_it_has_too_few_states_for_the_answers(answers, designs, planned):
    train = [([3], [answer]) for answer in range(answers)]
    assert search.worth_trying(designs, train) == planned


@pytest.mark.parametrize(("loss", "spare"), [(0.6, ["write", "write"]), (1.5, [])])
def test_the_last_spare_rounds_go_to_the_design_of_least_loss(loss, spare, monkeypatch):
    outcomes = {"write": (loss, 0.05), "stack": (2.0, 0.5)}

    def review(round_):
        return Attempt(round_.name, 1, False, *outcomes[round_.name], exact=False), {}

    monkeypatch.setattr(search.Round, "review", review)
    options = AutomatonOptions(designs=("write", "stack"), steps=1, restarts=1)
    rounds = Search([([3], [3])], [], 4, options, seed=100)
    while not rounds.done:
        rounds.advance()
    assert [attempt.design for attempt in rounds.attempts] == ["write", "stack", *spare]


def test_the_default_search_is_not_taken_for_an_older_one():
    default = plan.resolve("parity", "automaton", {})
    older = plan.resolve("parity", "automaton", {"designs": AutomatonOptions().designs})
    older.revision = 1
    assert plan.run_name(older, 0) == "parity-automaton-86b753579b-seed0"  # as it was recorded
    assert plan.run_name(default, 0) != plan.run_name(older, 0)
    assert default.options.designs == SEARCH and not plan.changed_options(default)


def test_a_design_may_be_named_several_times():
    designs = ["write", "read", "write", "write"]
    result = iterlib.run(noise_task(), "automaton", 100, **{**QUICK, "steps": 2}, designs=designs)
    assert [attempt["design"] for attempt in result.details["rounds"]] == designs


def test_a_search_that_runs_out_of_time_gives_its_best_machine(monkeypatch, capsys):
    task, settings = noise_task(), {**QUICK, "steps": 4}
    first_round = iterlib.run(task, "automaton", 100, designs="write", **settings)
    assert "cut_short" not in first_round.details
    clock = SimpleNamespace(monotonic=itertools.count().__next__)  # a step takes a second
    monkeypatch.setattr(search, "time", clock)
    result = iterlib.run(task, "automaton", 100, max_seconds=7, **settings)
    assert result.details["cut_short"] and "max_seconds=7" in capsys.readouterr().err
    first, second = result.details["rounds"]
    assert [first] == first_round.details["rounds"] and second["steps"] == 2
    best = max(first, second, key=lambda attempt: (attempt["score"], -attempt["loss"]))
    assert result.details["design"] == best["design"]
    assert iterlib.run(task, "automaton", 100, max_seconds=0).details["rounds"][0]["steps"] == 0


def test_the_adder_gives_no_answer_outside_what_it_learned(capsys):
    adder = experiments.ADDITION.runs()[0]
    strange = ["1+2+3=", "11+22+33=", "007+5=", "5+00="]
    assert adder.predict([*strange, "0+0=", "990+10="]) == [None] * 4 + ["0", "1000"]
    assert "outside what the model learned" in capsys.readouterr().err


def test_the_empty_string_is_learned_where_it_is_shown_and_else_gets_no_answer():
    def train(lengths):
        task = iterlib.custom(str.upper, words(lengths), ["abbabaabab"])
        return iterlib.run(task, "automaton", 100, restarts=4, steps=200)

    assert train(range(7)).predict(["", "b" * 9]) == ["", "B" * 9]
    assert train(range(1, 7)).predict(["", "b" * 9]) == [None, "B" * 9]


def test_what_chance_explains_is_not_held_against_an_input():
    def first(inputs):
        return [{x[0]} for x in inputs]

    common = ["ab", "ba"] * 50
    assert unfamiliar(first, ["ca", "aa"], common) == ["ca"]
    assert unfamiliar(first, ["ca"], common[:10]) == []
    assert unfamiliar(first, ["ca"], [*common, "da", "ea"]) == []


def test_it_says_when_it_finds_no_rule(capsys):
    result = iterlib.run(noise_task(), "automaton", 100, **{**QUICK, "steps": 8}, snap_steps=8)
    assert not result.details["exact"] and "No exact rule was found" in capsys.readouterr().err
    rounds = result.details["rounds"]
    assert [attempt["design"] for attempt in rounds] == list(SEARCH)
    assert rounds[SEARCH.index("snap")]["score"] == 1  # by heart, which did not end the search


def test_a_machine_that_never_halts_is_stopped_with_a_notice(capsys):
    (result, *_) = experiments.BENCHMARK["reverse"].runs()
    weights = {name: value.clone() for name, value in result.weights.items()}
    weights["output_bias"][..., HALT] = -1e6
    assert result.learner.predict(weights, ["0101"]) == [None]
    assert "did not halt on 1 of 1" in capsys.readouterr().err


@pytest.mark.parametrize("stop_at", [1, 2])
def test_a_resumed_search_ends_as_an_unbroken_one(stop_at, tmp_path, monkeypatch):
    task = iterlib.custom(lambda text: "".join(sorted(text)), words(range(1, 5), "abc"), ["cbacba"])
    settings = {**QUICK, "steps": 55, "designs": "write,read"}
    unbroken = iterlib.run(task, "automaton", 100, **settings)
    advance, calls = Search.advance, itertools.count()

    def interrupted(search):
        if next(calls) == stop_at:
            raise KeyboardInterrupt
        advance(search)

    monkeypatch.setattr(loop, "INTERVAL", 0)
    monkeypatch.setattr(Search, "advance", interrupted)
    with pytest.raises(KeyboardInterrupt):
        iterlib.run(task, "automaton", 100, out_dir=tmp_path, **settings)
    resumed = iterlib.run(task, "automaton", 100, out_dir=tmp_path, **settings)
    assert next(calls) == 5  # four pieces and the interruption: nothing was done twice
    assert resumed.details == unbroken.details
    assert resumed.history().equals(unbroken.history()) and len(resumed.history()) == 2 * 55
    assert all(torch.equal(resumed.weights[k], v) for k, v in unbroken.weights.items())


def test_a_task_without_short_examples_is_refused():
    with pytest.raises(ValueError, match="Add shorter ones"):
        iterlib.run(iterlib.custom(str.upper, ["a" * 65], ["a" * 70]), "automaton")


def test_eight_of_ten_seeds_add_a_thousand_digits_within_five_minutes():
    runs = experiments.ADDITION.runs()
    inputs = experiments.long_sums(runs[0].task)
    truths = [str(sum(map(int, x[:-1].split("+")))) for x in inputs]
    assert len(inputs) == 200 and {runs[0].task.difficulty(x) for x in inputs} == {1000}
    assert sum(run.predict(inputs) == truths for run in runs) >= 8
    assert [run.seed for run in runs] == list(range(10))
    assert max(run.info["seconds"] for run in runs) < 300


@pytest.mark.parametrize("name", sorted(experiments.BENCHMARK.keys() - set(experiments.UNLEARNED)))
def test_every_seed_is_exact_on_thirteen_tasks_of_the_benchmark_within_five_minutes(name):
    runs = experiments.BENCHMARK[name].runs()
    inputs, truths = zip(*runs[0].task.examples("test")[::-20], strict=True)
    assert [run.seed for run in runs] == [0, 1, 2]
    for run in runs:
        assert run.learner.apply(run.weights, inputs) == list(truths)
        assert run.metrics["test"]["exact_match"] == 1
        assert run.info["seconds"] < 300


def test_a_proof_never_passes_a_machine_that_adds_wrongly():
    """Change one entry of a proved table at a time. If a sum then goes wrong, the proof fails."""
    runs = experiments.ADDITION.runs()
    ids = runs[0].task.vocabulary.ids
    *digits, plus, equals = ids("0123456789+=")
    machines = (Machine(run.module()) for run in runs)
    machine = next(m for m in machines if prove_addition(m, digits, plus, equals))
    rng = random.Random(0)
    true_entry, broken = machine.entry, 0
    for _ in range(40):
        a, b = (rng.randrange(10 ** rng.randint(1, 5)) for _ in range(2))
        machine.entry = true_entry
        step = rng.choice(list(machine.steps(ids(f"{a}+{b}="))))
        change = rng.choice(
            [
                {"symbol": rng.choice(digits), "action": WRITE},
                {"firm": not step.entry.firm},
                {"action": rng.choice([WAIT, HALT])},
                {"state": tuple(rng.randrange(2) for _ in step.state)},
                {"moves": tuple(rng.randint(-1, 1) for _ in step.places)},
            ]
        )
        edited = {(step.state, step.read): step.entry._replace(**change)}
        machine.entry = lambda *key, edited=edited: edited.get(key) or true_entry(*key)
        if machine.answer(ids(f"{a}+{b}=")) != ids(str(a + b)):
            broken += 1
            assert not prove_addition(machine, digits, plus, equals), (a, b, change)
    assert broken >= 15


def test_the_printed_table_computes_what_the_machine_does():
    result = experiments.BENCHMARK["cycle_navigation"].runs()[0]
    rule = result.rule()
    rows = {(row.state, *row.read): row for row in rule.rows}
    for x, truth in result.task.examples("train")[::100]:
        tape, state, place, written = ["|<", *x, ">|"], 0, 0, []
        while (row := rows[state, tape[place]]).next_state is not None:
            written += [row.write] * (row.write is not None and row.firm)
            state, place = row.next_state, min(place + row.moves[0], len(tape) - 1)
        assert "".join(written) == truth
    assert dataclasses.replace(rule, judge=None).describe().isascii()


def test_closing_brackets_leave_nothing_open():
    assert further_tasks.closing("([]([") == "]))"
    for text, answer in further_tasks.brackets().examples("test"):
        whole = text + answer
        for _ in text:
            whole = whole.replace("()", "").replace("[]", "")
        assert answer and not whole
