"""Train the book's experiments again on this machine, and judge the claims on those runs."""

import argparse
import fnmatch
import itertools
import math
import multiprocessing
import os
import shlex
import shutil
import textwrap
import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from iterbook.claims import claims, hypotheses
from iterbook.finding import Finding
from iterbook.verdicts import Claim
from iterlib import Result, record
from iterlib.engine.experiment import Experiment, catalogue
from iterlib.engine.results import records
from iterlib.support import machine, options, plugins, progress, storage

_TABLE_2 = ["addition-mlp", "addition-seq2seq", "addition-transformer"]
#: The experiments that each page rests on. An experiment belongs to the first page that lists it.
PAGES = {
    "fibonacci": ["paper1-fibonacci*"],
    "gcd": ["paper1-gcd"],
    "factorial": ["paper1-factorial"],
    "factorial_assisted": ["paper1-assisted*"],
    "regimes": ["paper1-*"],
    "settings": ["settings-*"],
    "horizons": ["horizons-*", "paper1-*"],
    "stability": ["paper1-*"],
    "ablations": ["ablation-*", "baseline-*", "paper1-*"],
    "halting": ["halting-*", "act-*", "given-*", "horizons-*", "paper1-*"],
    "addition": _TABLE_2,
    "addition_answers": _TABLE_2,
    "addition_errors": _TABLE_2,
    "addition_seeds": _TABLE_2,
    "addition_larger": ["addition-larger"],
    "ladder": ["ladder-*"],
    "intermediate_steps": ["steps-*", "ladder-*-plain"],
    "modules": ["modules-*"],
    "automaton": ["automaton-*", "rpni-*"],
    "tape": ["tape-*"],
    "stable_addition": [
        *("stable-addition", "stable-gift-*", "stable-few-*", "stable-rule-*", "stable-base-*"),
        *("stable-multiplication", "matched-gru"),
    ],
    "stable_gcd": ["stable-gcd*", "matched-*-registers"],
    "stable_sequences": ["stable-fibonacci", "stable-factorial", "matched-sparse-*"],
    "arithmetic": ["suite-subtraction-*", "suite-multiplication-*", "suite-division-*"],
    "operation_table": ["suite-operation_table-*", "suite-grokking"],
    "sudoku": ["suite-*sudoku-*"],
    "scan": ["suite-scan-*", "suite-gscan-*"],
    "grid_world": ["suite-grid_world*"],
    "arc": ["suite-arc-*"],
    "logical_tasks": ["suite-*"],
    "length_benchmark": ["benchmark-*"],
}
#: The pages of Paper I's Figures 2 to 5.
DEFAULT = ["fibonacci", "gcd", "factorial", "factorial_assisted"]
#: Unless the user names seeds, an experiment trains no more than its first ten.
MAX_SEEDS = 10

#: The seconds of one core that each seed took us, by experiment.
Costs = dict[str, dict[int, float]]


@dataclass(frozen=True)
class Job:
    """Seeds of one experiment that train together."""

    name: str
    seeds: tuple[int, ...]
    seconds: float


# What to train, and what it costs.


def experiments_by_page() -> dict[str, list[str]]:
    """The names of each page's experiments."""
    known = list(catalogue())
    return {
        page: [name for name in known if any(fnmatch.fnmatch(name, one) for one in patterns)]
        for page, patterns in PAGES.items()
    }


def choose(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The pages and the experiments that some words stand for: "all", pages, or patterns."""
    by_page = experiments_by_page()
    known = list(catalogue())
    pages, names = set(), set()
    for word in PAGES if "all" in words else words:
        if word in by_page:
            pages.add(word)
            names.update(by_page[word])
        elif matching := fnmatch.filter(known, word):
            names.update(matching)
            for name in matching:
                pages.update([page for page in by_page if name in by_page[page]][:1])
        else:
            raise options.unknown("experiment, or page with recorded runs", word, ["all", *PAGES])
    return [page for page in PAGES if page in pages], [name for name in known if name in names]


def costs(names: Sequence[str], seeds: Collection[int]) -> Costs:
    """What the recorded runs cost. Given `seeds`, only those of them that an experiment has."""
    experiments = catalogue()
    found = {}
    for name in names:
        recorded = {run.seed: run.info["seconds"] for run in _runs(experiments[name])}
        own = experiments[name].seeds
        wanted = [seed for seed in own if seed in seeds] if seeds else own[:MAX_SEEDS]
        if wanted:
            found[name] = {seed: recorded.get(seed, 0.0) for seed in wanted}
    return found


def listing(pages: Sequence[str], cost: Costs) -> str:
    """Each page with its cost, and under it those of its experiments that no earlier page has."""
    lines = []
    listed = set()
    by_page = experiments_by_page()
    for page in pages:
        names = [name for name in by_page[page] if name in cost]
        total = sum(sum(cost[name].values()) for name in names)
        shared = sum(name in listed for name in names)
        lines.append(f"{page}: {_duration(total)}" + f", with {shared} listed above" * bool(shared))
        for name in names:
            if name not in listed:
                took = _duration(sum(cost[name].values()))
                lines.append(f"  {name:<46} seeds: {len(cost[name]):<3} {took:>9}")
        listed.update(names)
    return "\n".join(lines)


def jobs_left(cost: Costs, into: Path, cores: int) -> list[Job]:
    """The batches of seeds that `into` does not hold yet, the longest first."""
    experiments = catalogue()
    fills_the_cores = math.ceil(sum(map(len, cost.values())) / cores)
    jobs = []
    for name, seconds in cost.items():
        experiment = experiments[name]
        with _standing_in(into):
            done = {run.seed for run in _runs(experiment) if run.path and run.path.parent == into}
        at_once = experiment.learner().seeds_at_once()
        size = min(at_once, fills_the_cores)
        seeds = list(seconds)
        for start in range(0, len(seeds), size):
            batch = tuple(seed for seed in seeds[start : start + size] if seed not in done)
            if batch:
                jobs.append(Job(name, batch, sum(seconds[seed] for seed in batch)))
    return sorted(jobs, key=lambda job: -job.seconds)


def _runs(experiment: Experiment) -> list[Result]:
    try:
        return experiment.runs()
    except LookupError:
        return []


@contextmanager
def _standing_in(folder: Path | None) -> Iterator[None]:
    """Let a folder's runs stand in for the recorded ones, in this process and its children."""
    before = os.environ.get(plugins.OWN_RECORDS, "")
    os.environ[plugins.OWN_RECORDS] = str(folder or "")
    try:
        yield
    finally:
        os.environ[plugins.OWN_RECORDS] = before


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


# Training.


def train(jobs: Sequence[Job], executor: Executor, at_once: int, into: Path) -> set[str]:
    """Run the jobs, store their runs whole in `into`, and return the experiments that failed."""
    work = storage.writable(into / "training")
    waiting = iter(jobs)
    running: dict[Future[list[Result]], Job] = {}
    failed = set()
    started = time.monotonic()
    for count in range(1, len(jobs) + 1):
        # A process pool would start its queued jobs after Ctrl-C, so it is given no queue.
        for job in itertools.islice(waiting, at_once - len(running)):
            running[executor.submit(_job, job.name, job.seeds, work)] = job
        future = wait(running, return_when=FIRST_COMPLETED).done.pop()
        job = running.pop(future)
        try:
            for result in future.result():
                result.save(into)
            outcome = "done"
        except Exception as error:
            failed.add(job.name)
            outcome = f"failed. {error}"
        elapsed = _duration(time.monotonic() - started)
        seeds = ",".join(map(str, job.seeds))
        print(f"[{count}/{len(jobs)}, {elapsed}] {job.name}, seeds {seeds}: {outcome}", flush=True)
    return failed


def _job(name: str, seeds: Sequence[int], work: Path) -> list[Result]:
    with progress.hidden():  # several bars would write over each other
        return record.train(name, seeds, work)


def _pool(workers: int, threads: int = 1) -> Executor:
    os.environ["OMP_NUM_THREADS"] = str(threads)
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))


def _train_on_dask(jobs: Sequence[Job], address: str, into: Path) -> set[str]:
    from dask.distributed import Client

    with Client(address) as client:
        return train(jobs, client.get_executor(pure=False), len(jobs), into)


# The verdicts.


def findings(pages: Collection[str], seeds: Collection[int] = ()) -> list[Finding]:
    """The finding on each claim of some pages. Claims cache their runs for the process."""
    records.only_seeds = seeds
    return [claim.judge() for claim in _decided_on(pages)]


def _decided_on(pages: Collection[str]) -> list[Claim]:
    return [claim for claim in [*claims(), *hypotheses()] if claim.page in pages]


def comparison(
    pages: Sequence[str], trained: Collection[str], seeds: Collection[int], into: Path
) -> str:
    """A table for each page: its claims, judged on our runs and on those in `into`."""
    by_page = experiments_by_page()
    pages = [page for page in pages if any(name in trained for name in by_page[page])]
    with _standing_in(into), _pool(1) as pool:
        judging = pool.submit(findings, pages, seeds or range(MAX_SEEDS))
        with _standing_in(None):
            ours = findings(pages)
        theirs = judging.result()
    rows: dict[str, list[list[str]]] = {page: [] for page in pages}
    for claim, our, their in zip(_decided_on(pages), ours, theirs, strict=True):
        record_cell = f"{_evidence(our)}: {our.verdict}"
        row = [claim.statement, claim.published, record_cell, _evidence(their), their.verdict]
        rows[claim.page].append(row)
    parts = []
    for page in pages:
        others = sum(name not in trained for name in by_page[page])
        title = f"Page {page}."
        if others:
            title += f" Our runs stand in for {others} of its {len(by_page[page])} experiments."
        parts.append(
            f"{title}\n{_table(rows[page])}" if rows[page] else f"{title} It has no claim."
        )
    return "\n\n".join(parts)


def _evidence(finding: Finding) -> str:
    if finding.parts:
        return "; ".join(f"{part.statistic}: {_evidence(part)}" for part in finding.parts)
    text = finding.estimate() or "no number"
    if finding.holds is not None:
        return f"{text} (holds in {finding.holds} of {finding.seeds})"
    return f"{text} (seeds: {finding.seeds})" if finding.seeds else text


def _table(rows: list[list[str]]) -> str:
    """Rows of text, wrapped to the terminal's width."""
    header = ["claim", "the paper", "our record", "this machine", "verdict"]
    room = max(80, min(140, shutil.get_terminal_size((120, 0)).columns)) - 20
    widths = [int(room * share) for share in (0.32, 0.18, 0.26, 0.24)] + [12]
    rule = "  ".join("-" * width for width in widths)
    lines = [rule]
    for row in [header, *rows]:
        columns = [textwrap.wrap(cell, width) for cell, width in zip(row, widths, strict=True)]
        for line in itertools.zip_longest(*columns, fillvalue=""):
            lines.append("  ".join(map(str.ljust, line, widths)).rstrip())
        lines.append(rule)
    return "\n".join(lines)


def reproduce(
    pages: Sequence[str], cost: Costs, seeds: Collection[int], into: Path, dask: str | None
) -> set[str]:
    """Train what `into` lacks, print the table, and return the experiments that failed."""
    cores = machine.cpu_quota()
    jobs = jobs_left(cost, into, cores)
    failed: set[str] = set()
    left = sum(job.seconds for job in jobs)
    to_train = sum(len(job.seeds) for job in jobs)
    if done := sum(map(len, cost.values())) - to_train:
        print(f"Runs that are in {into} already: {done}. Remove it to train them anew.")
    if jobs:
        print(f"Runs to train: {to_train}. They took us {_duration(left)} on one core.")
        print(f"They go to {into}. If you stop this, the same command resumes.", flush=True)
    if jobs and dask:
        failed = _train_on_dask(jobs, dask, into)
    elif jobs:
        workers = min(cores, len(jobs))
        expected = max(left / workers, jobs[0].seconds)
        print(f"Cores here: {cores}. Expect {_duration(expected)} or more.", flush=True)
        with _pool(workers, cores // workers) as pool:
            failed = train(jobs, pool, workers, into)
    print("\nJudging the claims.\n", flush=True)
    print(comparison(pages, cost.keys() - failed, seeds, into))
    print(f"\nTo build the book from these runs: make book RECORDS={shlex.quote(str(into))}")
    return failed


def main(words: Sequence[str] | None = None) -> None:
    """The command line."""
    parser = argparse.ArgumentParser(prog="python -m iterbook.reproduce", description=__doc__)
    parser.add_argument("only", nargs="*", help="pages, patterns of experiments, or all")
    parser.add_argument("--list", action="store_true", help="show the costs, and train nothing")
    parser.add_argument("--seeds", help="only these of the book's seeds, such as 0,1,2")
    parser.add_argument("--into", default="runs/reproduce", help="the folder for the runs")
    parser.add_argument("--dask", metavar="ADDRESS", help="train on this Dask scheduler's workers")
    arguments = parser.parse_args(words)
    only = " ".join(arguments.only).replace(",", " ").split()
    try:
        pages, names = choose(only or (["all"] if arguments.list else DEFAULT))
        seeds = options.parse("--seeds", arguments.seeds or (), tuple[int, ...], low=0)
        with _standing_in(None):
            cost = costs(names, seeds)
        if not cost:
            raise ValueError(f"None of these experiments has the seeds {arguments.seeds}.")
        into = None if arguments.list else storage.writable(arguments.into)
    except (ValueError, OSError) as error:
        parser.error(str(error))
    print(f"What each page's runs took us, on one core:\n\n{listing(pages, cost)}")
    print(f"\nIn all: {_duration(sum(sum(seconds.values()) for seconds in cost.values()))}.")
    if pages == list(PAGES):
        print("The pages on language models train nothing, and each gives its own command.")
    if into is None:
        return
    try:
        failed = reproduce(pages, cost, seeds, into, arguments.dask)
    except KeyboardInterrupt:
        raise SystemExit("\nStopped. The same command resumes.") from None
    if failed:
        raise SystemExit(f"These failed, and the same command tries them again: {sorted(failed)}")


if __name__ == "__main__":
    main()
