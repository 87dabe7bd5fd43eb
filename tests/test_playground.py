"""The playground in headless Chromium: its models against Python's, and its panels in use."""

import math
import random
import re

import numpy as np
import pytest
import torch
from playwright.sync_api import expect

import iterlib
from book.builder import BUILD
from book.builder.playground import CELLS
from iterlib.models.automaton.network import HALT, WRITE
from iterlib.models.automaton.pushdown import Pushdown
from iterlib.models.cells.gate import schedule

pytestmark = pytest.mark.browser

#: Each named control's value, each panel's sentence, and each chart's drawing.
WHOLE_STATE = """() => [
    ...[...document.querySelectorAll(".playground [name]")].map(control => control.value),
    ...[...document.querySelectorAll("[data-part=status], .playground svg")].map(e => e.innerHTML),
]"""
#: Whatever reaches past its panel's edge, or hides some of its own width.
CUT_OFF = """() => [...document.querySelectorAll(".playground *")].filter(element => {
    const panel = element.closest(".playground").getBoundingClientRect();
    const scrolls = element.matches("pre, td") && element.scrollWidth > element.clientWidth + 1;
    return scrolls || element.getBoundingClientRect().right > panel.right;
}).map(element => element.outerHTML.slice(0, 80))"""


def part(page, panel, name):
    return page.locator(f"#{panel} [data-part={name}]")


def status(page, panel):
    return part(page, panel, "status").inner_text()


def control(page, name):
    return page.locator(f".playground [name={name}]")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def random_terms(count):
    """Pairs of numerals of mixed lengths, and some whose zeros and carries run a long way."""
    rng = random.Random(0)
    lengths = [1, 2, 3, 5, 30]
    terms = [[str(rng.randrange(10 ** rng.choice(lengths))) for _ in "ab"] for _ in range(count)]
    return [*terms, ["0", "0"], ["1000", "5"], ["5", "1000"], ["9" * 200, "1"], ["1", "9" * 200]]


def flattened(expression):
    """An expression with a 0 in place of each bracket."""
    while "(" in expression:
        expression = re.sub(r"\([^()]*\)", "0", expression)
    return expression


def test_the_automaton_takes_pythons_steps(visit):
    page = visit("playground", from_disk=True)
    adder = iterlib.recorded("addition", "automaton", train_length=20)[0]
    tokens = adder.task.vocabulary.tokens
    terms = random_terms(60)
    sums = [f"{a}+{b}=" for a, b in terms]
    runs = page.evaluate(
        """sums => sums.map(Automaton.run).map(({steps, answer}) => ({
            answer,
            steps: steps.map(s => [Automaton.bits(s.state), ...s.places, s.written, s.halts]
                .join()),
            moves: steps.slice(0, -1).map(s => s.moves),
            carries: steps.map(s => Automaton.carry(s.state)).join(""),
        }))""",
        sums,
    )

    def as_text(step):
        bits = "".join(map(str, step.state))
        written = tokens[step.entry.symbol] if step.entry.action == WRITE else ""
        fields = [bits, *step.places, written, step.entry.action == HALT]
        return ",".join(map(str, fields)).lower()

    assert [run["answer"] for run in runs] == adder.predict(sums)
    for run, steps in zip(runs, adder.trajectory(sums), strict=True):
        assert run["steps"] == [as_text(step) for step in steps]
        places = np.array([step.places for step in steps])
        assert run["moves"] == np.diff(places, axis=0).tolist()  # none off the tape's end
        assert all(step.entry.firm for step in steps if step.entry.action == WRITE)

    # What the page calls a state's carry is the carry of the schoolbook algorithm.
    for run, (a, b) in zip(runs, terms, strict=True):
        powers = [10**column for column in range(len(run["steps"]))]
        carries = [(int(a) % power + int(b) % power) // power for power in powers]
        assert run["carries"] == "".join(map(str, carries))


def test_the_snapped_machine_takes_pythons_steps(visit):
    page = visit("playground", from_disk=True)
    result = iterlib.recorded("bracket_arithmetic", "automaton")[0]
    task = result.task
    table = Pushdown.of(result.weights)
    rng = random.Random(0)
    expressions = [task.sample(rng, length) for length in [*range(1, 60), 2000]]
    jumbles = ["".join(rng.choices("01234+-*()", k=rng.randint(1, 5))) for _ in range(300)]
    texts = expressions + jumbles
    runs = page.evaluate(
        """texts => texts.map(text => {
            const {steps, answer} = Pushdown.run(text);
            let exact = null;
            try { exact = Expressions.value(text, Pushdown.modulus); } catch {}
            return [steps.map(step => step.next), answer, exact];
        })""",
        texts,
    )
    tokens = task.vocabulary.tokens
    for text, (states, answer, exact) in zip(texts, runs, strict=True):
        ids = [tokens.index(symbol) for symbol in text]
        assert states == [following for _, following in table.steps(ids)]
        assert answer == (table.answer(ids) and tokens[table.answer(ids)[0]])
        is_bracketed = task.well_formed(text) and re.fullmatch(r"-?\d", flattened(text))
        assert exact == (str(eval(text) % 5) if is_bracketed else None)
    assert [answer for _, answer, _ in runs[: len(expressions)]] == result.predict(expressions)
    assert (result.seed, task.train_length, task.modulus) == (0, 40, 5)  # as the page says


def test_the_cells_take_pythons_steps(visit):
    page = visit("playground", from_disk=True)
    offered = page.locator("[name=cell] option").evaluate_all("all => all.map(o => o.value)")
    assert offered == list(CELLS)
    for name, (task, options) in CELLS.items():
        results = iterlib.recorded(task, "cell", **options)
        result = results[0]
        assert (result.seed, result.options["beta"]) == (0, 6)  # as the page says
        assert sum(run.has_weights for run in results) == 10
        label = page.locator(f"[name=cell] [value={name}]").inner_text()
        assert f"({result.options['tmax']} steps)" in label

        inputs = [1, 31, 60, result.options["test_max"]]
        runs = page.evaluate("([name, all]) => all.map(Cell.load(name).run)", [name, inputs])
        trajectory = result.trajectory(inputs)
        for key, expected in (("alpha", trajectory.alpha), ("update", trajectory.delta_s)):
            found = [[step[key] for step in run["steps"]] for run in runs]
            np.testing.assert_allclose(found, expected.T, atol=1e-9)
        answers = result.predict(inputs)
        assert [run["answer"] for run in runs] == pytest.approx(answers, abs=1e-9)

        # The curve that was drawn in advance passes through the answers that are computed live.
        curve = page.evaluate("name => Cell.load(name).errors.shown", name)
        for n, answer in zip(inputs, answers, strict=True):
            assert curve[n - 1] == pytest.approx(answer - result.task.solve(n), abs=1e-3)

    control(page, "n").fill("150")
    (answer,) = iterlib.recorded("factorial", "cell")[0].predict([150])
    said = status(page, "trained-cell")
    assert "beyond the training range" in said
    assert f"The true answer is {math.log(math.factorial(150)):.2f}." in said
    assert re.search(rf"answers {answer:.2f}, which is [\d.]+% too low", said)
    control(page, "cell").select_option("fibonacci")
    assert "n = 101 " in status(page, "trained-cell")
    control(page, "n").fill("1")  # the true answer is 0, so no percentage exists
    assert not re.search("%|NaN|Infinity", status(page, "trained-cell"))


def test_the_gate_the_columns_and_the_program_are_pythons(visit):
    page = visit("playground", from_disk=True)
    gates = schedule(torch.tensor(7), 2.5, 30)[1].tolist()
    assert page.evaluate("Cell.gates(7, 2.5, 30)") == pytest.approx(gates)

    # The prose on half a step holds at every setting of the two sliders.
    excesses = page.evaluate(
        """([targets, betas]) => targets.map(T => betas.map(
            beta => Cell.gates(T, beta, 30).reduce((sum, alpha) => sum + alpha) - T))""",
        [list(range(1, 26)), [half / 2 for half in range(1, 61)]],
    )
    for *softer, sharpest in excesses:
        assert sharpest == pytest.approx(0.5, abs=1e-3)
        assert min(softer) > sharpest

    terms = random_terms(20)
    answers = page.evaluate("terms => terms.map(t => Columns.add(...t).answer)", terms)
    columns = iterlib.recorded("addition", "stable")[0]
    assert answers == columns.predict([f"{a}+{b}=" for a, b in terms])

    program = iterlib.recorded("gcd", "stable")[0].rule()
    pairs = [[a, b] for a in range(10) for b in range(10)]
    runs = page.evaluate(
        """pairs => pairs.map(pair => Gcd.run(pair.map(BigInt), 100))
            .map(({states, answer}) => [states.map(state => state.map(Number)), Number(answer)])""",
        pairs,
    )
    for pair, (states, answer) in zip(pairs, runs, strict=True):
        assert [list(program.step(*state)) for state in states] == [*states[1:], states[-1]]
        assert answer == math.gcd(*pair)


def test_the_data_is_modest():
    assert (BUILD / "html" / "playground" / "data.js").stat().st_size < 700_000


def test_every_panel_works_from_the_keyboard(visit):
    page = visit("playground")
    unlabelled = page.locator(".playground :is(input, select)").evaluate_all(
        "all => all.filter(control => !control.labels[0]?.innerText).map(c => c.outerHTML)"
    )
    assert not unlabelled

    control(page, "sum").focus()
    press(page, "Tab", "Tab", "Tab", "Enter")  # Back
    assert "This is the start." in status(page, "automaton")
    press(page, "Tab", "Tab", "Space")  # Next
    assert "(carry 0) it reads 8 and 7, and writes 5." in status(page, "automaton")
    press(page, "Tab", "Tab", "ArrowRight", "ArrowRight")  # the slider
    assert "(carry 1) it reads 9 and +, and writes 0." in status(page, "automaton")
    assert part(page, "automaton", "written").inner_text().split() == ["0", "0", "5"]
    assert page.locator(".symbol:has(.head-2)").inner_text().split() == ["+", "2"]
    press(page, "Tab", "Tab", "Enter")  # Copy answer
    expect(part(page, "automaton", "note")).to_contain_text("no answer yet")
    part(page, "automaton", "end").press("Enter")
    assert "The answer is 10005. Exact arithmetic agrees." in status(page, "automaton")
    assert part(page, "automaton", "written").inner_text().split() == list("10005")

    control(page, "symbol").press("Home")
    press(page, *["ArrowRight"] * len("(2*(("))
    assert len(part(page, "pushdown", "stack").inner_text().split()) == 3
    top = part(page, "pushdown", "stack").inner_text().split()[-1]
    assert f'In state {top} it reads "(", pushes that state' in status(page, "pushdown")
    part(page, "pushdown", "end").press("Enter")
    assert "The answer is 2. Exact arithmetic agrees." in status(page, "pushdown")

    control(page, "n").press("ArrowRight")
    assert "n = 61 " in status(page, "trained-cell")
    control(page, "T").press("ArrowRight")
    assert "asked for 9 steps" in status(page, "gate")

    part(page, "column-learner", "next").press("Enter")
    assert "No step is left." in status(page, "column-learner")
    control(page, "column").press("Home")
    press(page, "ArrowRight")
    assert re.search(r"reads 8 and 7, writes 5, .* \(carry 1\)", status(page, "column-learner"))

    part(page, "gcd", "next").press("Enter")
    assert "After 1 step," in status(page, "gcd")
    press(page, "Tab", "Enter")
    assert "the answer 21. Euclid's algorithm agrees" in status(page, "gcd")


def test_play_runs_to_the_end_and_can_be_paused(visit):
    page = visit("playground")
    page.clock.install()
    play = part(page, "automaton", "play")
    play.press("Enter")
    page.clock.run_for(2000)
    play.press("Enter")
    paused_at = control(page, "step").input_value()
    page.clock.run_for(2000)
    assert control(page, "step").input_value() == paused_at != "0"
    play.press("Enter")
    page.clock.run_for(10_000)
    assert "Exact arithmetic agrees" in status(page, "automaton")
    assert play.inner_text() == "Play"

    # The address keeps up with a quick run, so a link to its start can be opened again.
    part(page, "automaton", "random").press("Enter")
    play.press("Enter")
    page.clock.run_for(800)
    assert 0 < int(page.evaluate("location.hash").rpartition("step=")[2]) < 5000


def test_bad_input_is_explained(visit):
    page = visit("playground")
    for typed, message in [
        ("", "one + between"),
        ("1+2+3", "one + between"),
        ("12x+1", "first number must be a whole number"),
        ("1,5+1", "first number must be a whole number"),
        ("0,500+1", "first number must be a whole number"),
        ("1+-2", "second number must be a whole number"),
        ("1+" + "7" * 10_001, "10,001 digits, and the limit is 10,000"),
    ]:
        control(page, "sum").fill(typed)
        assert message in part(page, "automaton", "problem").inner_text()
        assert part(page, "automaton", "results").is_hidden()
    control(page, "sum").fill("")
    page.keyboard.insert_text(" 1,9\n99 + 0 07\r\n= ")
    assert part(page, "automaton", "problem").inner_text() == ""
    assert part(page, "automaton", "answer").input_value() == "2006"

    for typed, message in [
        ("", "brackets around each operation"),
        ("1+2", "brackets around each operation"),
        ("(1+2*3)", "brackets around each operation"),
        ("(1+7)", '"7" is not one of the digits 0 to 4'),
        ("(1+2", "not closed"),
        ("1)", "never opened"),
        ("(" * 10_001, "the limit is 10,000"),
    ]:
        control(page, "expression").fill(typed)
        assert message in part(page, "pushdown", "problem").inner_text()
    control(page, "expression").fill("(3 × (1 − 2)) =")
    assert "The answer is 2." in status(page, "pushdown")

    control(page, "columns").fill("7" * 1001 + "+1")
    assert "the limit is 1,000" in part(page, "column-learner", "problem").inner_text()
    control(page, "a").fill("1,5")
    assert "whole number" in part(page, "gcd", "problem").inner_text()


@pytest.mark.parametrize("width", [320, 1280])
def test_a_panel_keeps_its_shape_as_it_steps(visit, width):
    page = visit("playground#gcd?a=832040000000000000&b=514229000000000000", width)
    for panel in ("gcd", "pushdown"):
        shapes = page.locator(f"#{panel}").evaluate(
            """panel => Array.from({length: 12}, () => {
                panel.querySelector("[data-part=next]").click();
                const columns = [...panel.querySelectorAll("th")].map(th => th.offsetWidth);
                return [panel.offsetHeight, ...columns].join();
            })"""
        )
        assert len(set(shapes)) == 1, panel


def test_each_panel_and_its_page_link_to_each_other(visit):
    sections = visit("playground").eval_on_selector_all(
        "section:has(> .playground)",
        """all => all.map(section => [
            section.id, [...section.querySelectorAll("p a")].map(a => a.getAttribute("href"))
        ])""",
    )
    assert len(sections) == 6
    for anchor, links in sections:
        texts = [(BUILD / "html" / link.partition("#")[0]).read_text("utf-8") for link in links]
        assert any(f"playground.html#{anchor}" in text for text in texts), anchor


def test_long_inputs_are_shown_whole_and_copied(visit):
    width = 320
    page = visit("playground", width)
    part(page, "automaton", "random").press("Enter")
    assert len(control(page, "sum").input_value()) == 2 * 5000 + 1
    assert "digits). Exact arithmetic agrees" in status(page, "automaton")

    for panel, name, digits in (("automaton", "sum", 10_000), ("column-learner", "columns", 1000)):
        control(page, name).fill("9" * digits + "+" + "9" * digits)
        part(page, panel, "copy-answer").press("Enter")
        expect(part(page, panel, "note")).to_contain_text("copied")
        assert clipboard(page) == "1" + "9" * (digits - 1) + "8"
    part(page, "pushdown", "random").press("Enter")
    assert "Exact arithmetic agrees" in status(page, "pushdown")
    control(page, "expression").fill("(1+" * 2000 + "1" + ")" * 2000)
    control(page, "symbol").fill("6000")
    hidden, _, *shown = part(page, "pushdown", "stack").inner_text().split()
    assert int(hidden.replace(",", "")) + len(shown) == 2000
    control(page, "step").fill("5000")
    control(page, "column").fill("500")
    assert page.locator(".tape .head").count() == 3

    control(page, "a").fill("9" * 30)
    control(page, "b").fill("8" * 25)
    assert "8" * 25 in part(page, "gcd", "steps").inner_text()
    control(page, "b").fill("7")
    assert "no answer" in status(page, "gcd")
    assert not page.evaluate(CUT_OFF)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_reload_back_and_links_restore_the_state(visit):
    page = visit("playground")
    at_first = page.evaluate(WHOLE_STATE)
    control(page, "cell").select_option("fibonacci-short")
    typed = {"sum": "1 234 + 99", "step": "2", "n": "40", "beta": "1.5", "T": "20"}
    typed |= {"expression": "((1 + 2) * 4)", "symbol": "5"}
    typed |= {"columns": "5+995", "column": "1", "a": "35", "gcd-step": "3"}
    for name, value in typed.items():
        control(page, name).fill(value)
    page.wait_for_url(re.compile("gcd-step=3$"))
    changed = page.evaluate(WHOLE_STATE)
    assert changed != at_first

    # A jump to a heading keeps the state, and so do a reload and a return from another page.
    page.locator("h2 a.headerlink").first.dispatch_event("click")
    page.wait_for_url(re.compile(r"#the-automaton-adds\?.*gcd-step=3$"))
    page.reload()
    assert page.evaluate(WHOLE_STATE) == changed
    page.goto("about:blank")
    page.go_back()
    assert page.evaluate(WHOLE_STATE) == changed

    # A panel's link holds that panel alone, and opens at it.
    said = status(page, "gate")
    part(page, "gate", "copy-link").press("Enter")
    expect(part(page, "gate", "note")).to_contain_text("copied")
    link = clipboard(page)
    assert link.endswith("playground.html#gate?beta=1.5&T=20")
    control(page, "sum").focus()
    page.goto(link)
    expect(control(page, "sum")).to_have_value("9958+47")
    expect(control(page, "beta")).to_be_in_viewport()
    assert status(page, "gate") == said
    page.go_back()
    expect(control(page, "sum")).to_have_value(typed["sum"])
    assert page.evaluate(WHOLE_STATE) == changed


def test_a_links_text_stays_text_and_its_bad_values_are_named(visit):
    markup = "<b>1</b>+2"
    page = visit(f"playground#trained-cell?sum={markup}&cell=constructor&n=999&beta=soft&T=3")
    expect(control(page, "n")).to_be_in_viewport()
    assert control(page, "sum").input_value() == markup
    assert not page.locator(".playground b").count()
    assert "whole number" in part(page, "automaton", "problem").inner_text()
    assert "cell and n cannot be used" in part(page, "trained-cell", "note").inner_text()
    assert "n = 60 " in status(page, "trained-cell")
    assert "beta cannot be used" in part(page, "gate", "note").inner_text()
    assert "asked for 3 steps" in status(page, "gate")
