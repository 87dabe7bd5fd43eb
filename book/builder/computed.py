"""The parts of the book's own pages that are computed: each is a file for `{include}`."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from book.builder import (
    BOOK,
    citation,
    execute,
    headline,
    pages,
    pdf,
    playground,
    scoreboard,
    story,
)
from book.builder.pages import table
from iterbook import RECORDS
from iterlib.engine import results
from iterlib.engine.experiment import catalogue
from iterlib.models import every_model
from iterlib.support import options, storage
from iterlib.tasks import TASKS

Notebooks = Mapping[str, NotebookNode]

#: The options that the table of Paper I's settings shows.
CELL_OPTIONS = (
    *("tmax", "eval_tmax", "width", "depth", "activation", "input_scale", "use_prog"),
    *("beta", "rho", "w_y", "w_s", "w_u", "steps", "batch_size", "lr"),
)


def notebook_parameters(notebooks: Notebooks) -> str:
    """A folded table of each notebook's parameters."""
    blocks = []
    for name, notebook in notebooks.items():
        body = f"[The page](/{name}.md)\n\n{pages.parameter_table(notebook)}"
        blocks.append(pages.fenced(f"{{dropdown}} {name}", body))
    return "\n\n".join(blocks)


def option_tables(classes: Iterable[tuple[str, type]]) -> str:
    """A folded table of each named class's options. Classes with the same options share one."""
    names_by_table = defaultdict(list)
    for name, options_class in classes:
        names_by_table[_option_table(options_class)].append(name)
    return "\n\n".join(
        pages.fenced(f"{{dropdown}} {', '.join(names)}", body)
        for body, names in names_by_table.items()
    )


def _option_table(options_class: type) -> str:
    rows = []
    for name, field in options.fields(options_class).items():
        limits = _limits(**field.metadata["limits"])
        rows.append([f"`{name}`", f"`{field.default!r}`", limits, field.metadata["help"]])
    return table(["option", "default", "limits", "meaning"], rows)


def _limits(low: float | None, high: float | None, choices: tuple | None) -> str:
    if choices:
        return ", ".join(str(choice) for choice in choices)
    ends = []
    if low is not None:
        ends.append(f"≥ {low:,.10g}")
    if high is not None:
        ends.append(f"≤ {high:,.10g}")
    return ", ".join(ends)


def named_models() -> list[tuple[str, type]]:
    """Each model's name and options. Models that share a name are told apart by their classes."""
    uses = Counter(model.name for model in every_model())
    named = []
    for model in every_model():
        name = model.name if uses[model.name] == 1 else f"{model.name} ({model.__name__})"
        named.append((name, model.options_class))
    return named


def experiments() -> str:
    """What is recorded and what it cost: a row for each pattern that the recorder takes."""
    families = defaultdict(list)
    for name, experiment in catalogue().items():
        family, _, _ = name.partition("-")
        families[family].append(experiment)
    rows = []
    for family, members in families.items():
        runs = [run for experiment in members for run in experiment.runs()]
        minutes = sum(run.info["seconds"] for run in runs) / 60
        rows.append([f"`{family}*`", len(members), len(runs), f"{minutes:.1f}"])
    return table(["names", "experiments", "runs", "processor minutes"], rows)


def cell_settings() -> str:
    """The settings of Paper I's recorded runs, with a column for each experiment."""
    columns = {
        "GCD": results.recorded("gcd", "cell")[0].options,
        "log-Fibonacci": results.recorded("fibonacci", "cell")[0].options,
        "log-factorial": results.recorded("factorial", "cell")[0].options,
        "assisted": results.recorded("factorial", "assisted")[0].options,
    }
    rows = []
    for name in CELL_OPTIONS:
        rows.append([f"`{name}`", *(settings.get(name, "–") for settings in columns.values())])
    return table(["option", *columns], rows)


def _benchmark(name: str) -> dict[str, Any]:
    return json.loads((RECORDS / f"bench-{name}.json").read_bytes())


def cell_speed() -> str:
    """The recorded times of the cell's training step."""
    bench = _benchmark("cell")
    contenders = {"compiled": "`torch.compile`", "one": "ours, one seed", "ten": "ours, ten seeds"}
    rows = []
    for row in bench["rows"]:
        literal = row["literal"]
        times = [f"{row[key]:.1f} (**{literal / row[key]:.1f}×**)" for key in contenders]
        task = f"{row['task']}, `tmax` {row['tmax']}"
        limit = f"{row['limit']:.1f}"
        rows.append([task, f"{literal:.1f}", *times, limit, f"{row['compile_seconds']:.0f} s"])
    header = ["task", "literal loop", *contenders.values(), "products alone", "compiling"]
    return (
        f"{table(header, rows)}\n\nMilliseconds for one step of one seed, and the speed-up over "
        f"the literal loop: the median of {bench['rounds']} turns of {bench['steps']} steps, on a "
        f"core of an {bench['processor']}, with torch {bench['versions']['torch']}."
    )


def transformer_speed() -> str:
    """The recorded times of the Transformer's training step."""
    bench = _benchmark("transformer")
    rows = [
        [row["contender"], row["precision"], round(row["milliseconds"]), f"{row['speedup']:.1f}×"]
        for row in bench["rows"]
    ]
    return (
        f"{table(['contender', 'precision', 'milliseconds', 'speed-up'], rows)}\n\nOne training "
        f"step of 256 sums: the median of {bench['rounds']} turns, on a core of an "
        f"{bench['processor']}. Stock is `nn.Transformer`."
    )


def binder_check() -> str:
    """The recorded time and memory of each notebook under Binder's limits."""
    check = json.loads((BOOK / "binder" / "check.json").read_bytes())
    rows = [
        [f"`{row['name']}`", f"{row['seconds']:.0f}", f"{row['megabytes']:.0f}"]
        for row in check["rows"]
    ]
    method = "Wall-clock time on one CPU, and the resident memory of papermill with its kernel."
    body = f"{table(['command or notebook', 'seconds', 'peak MB'], rows)}\n\n{method}"
    return pages.fenced("{dropdown} The time and memory of each notebook", body)


def front_figure(name: str, panels: headline.Panels, caption: str) -> dict[str, str]:
    """A figure of the front page, and its two pictures. The screen's width decides which shows."""
    made = {}
    blocks = []
    for form in ("wide", "narrow"):
        figure, alt = headline.draw(panels, narrow=form == "narrow")
        path = f"figures/{name}-{form}.svg"
        made[path] = headline.svg(figure)
        image = pages.fenced(f"{{image}} /{path}", f':alt: "{alt}"\n:class: headline')
        blocks.append(pages.fenced(f"{{div}} headline-{form}", image))
    blocks.append(pages.fenced("{div} headline-caption", caption))
    return made | _included({name: "\n\n".join(blocks)})


def front_page() -> dict[str, str]:
    """The computed files of the front page, by path."""
    parts = {
        "theses": story.theses(),
        "findings": story.findings(),
        "unmentioned": story.unmentioned(),
        "remedies": story.remedies(),
        "automaton": f"{story.on_addition()} {story.on_the_benchmark()} {story.on_rpni()}",
        "tape": story.on_multiplication(),
        "rule": scoreboard.rule_table(),
        "limits": story.limits(),
        **{f"scoreboard-{paper}": scoreboard.table(paper) for paper in scoreboard.PAPERS},
    }
    return {
        **_included(parts),
        **front_figure("papers", headline.PAPERS, headline.PAPERS_CAPTION),
        **front_figure("learner", headline.LEARNER, headline.learner_caption()),
    }


def manual(notebooks: Notebooks) -> dict[str, str]:
    """The computed parts of the manual, by name."""
    return {
        "parameters": notebook_parameters(notebooks),
        "task-options": option_tables(TASKS.items()),
        "model-options": option_tables(named_models()),
        "cell-settings": cell_settings(),
        "cell-speed": cell_speed(),
        "transformer-speed": transformer_speed(),
        "binder": binder_check(),
    }


def from_runs(notebooks: Notebooks) -> dict[str, str]:
    """The files that read many recorded runs, and so take most of the time."""
    return {
        **front_page(),
        **_included({"experiments": experiments()}),
        pdf.CONTENTS: pdf.contents(notebooks),
        "extra/playground/data.js": playground.data_script(),
    }


def files(notebooks: Notebooks, cache: Path, library: str) -> dict[str, str]:
    """Every computed file, by path. `library` is the hash of `iterlib`.

    The slow ones are kept in `cache`, until the library, the builder or a notebook's code changes.
    """
    code = [cell.source for page in notebooks.values() for cell in execute.code_cells(page)]
    key = storage.digest([library, execute.tree_hash(BOOK / "builder"), code])
    stored = cache / f"computed.{key}.json"
    if not stored.exists():
        text = json.dumps(from_runs(notebooks))
        for old in cache.glob("computed.*.json"):
            old.unlink()
        storage.write(cache, {stored.name: text.encode()})
    quick = manual(notebooks) | {"bibtex": pages.fenced("bibtex", citation.bibtex())}
    return json.loads(stored.read_bytes()) | _included(quick)


def _included(parts: dict[str, str]) -> dict[str, str]:
    return {f"computed/{name}.md": text + "\n" for name, text in parts.items()}
