"""The comparison: each system loads the same files and answers the same queries."""

import json
import math
import statistics
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from bench.isolation import Sandbox
from bench.report import Cell, Report, Target, format_cell, progress, ratio
from bench.systems.roster import SYSTEMS, THETIS, USUAL_PEERS
from bench.systems.system import System
from bench.workload import MEASURES, Dataset, Measure, Queries, Query, draw_queries, warm_files

_STEADY_LOAD_SECONDS = 8

_COLUMNS = {
    "load": "Load, rows/s",
    "compaction": "Compaction, s",
    "disk": "Disk, MB",
    "sum": "Sum, ms",
    "filter": "Filter, ms",
    "document": "Document, ms",
    "sum before": "Sum before compaction, ms",
    "filter before": "Filter before compaction, ms",
    "document before": "Document before compaction, ms",
}
# A figure of Thetis, its target, and how the names of the peers that it is held against begin.
_TARGETS = (
    ("load", Target(3), ""),
    ("sum", Target(30), ""),
    ("filter", Target(30), ""),
    ("sum before", Target(10), ""),
    ("filter before", Target(10), ""),
    ("document", Target(15), "clickhouse"),
    ("disk", Target(0.75, at_most=True), ""),
)
_DOCUMENT_COUNT = 21  # At least; every system finds a document quickly.

type Figures = dict[str, float]


@dataclass
class Finding:
    figures: Figures
    # By measure and the number of the query.
    answers: dict[tuple[Measure, int], Any] = field(default_factory=dict)


def run(
    dataset: Dataset, names: Sequence[str], seed: int, sandbox: Sandbox, report: Report
) -> None:
    queries = draw_queries(dataset, seed)
    # The first answer to each query, and who gave it.
    known: dict[tuple[Measure, int], tuple[str, Any]] = {
        ("document", number): ("the input", query.document)
        for number, query in enumerate(queries["document"])
    }
    figures: dict[str, Figures] = {}
    rows: list[list[Cell]] = []
    for name in (name for name in names if SYSTEMS[name].suits(dataset)):
        progress(f"{dataset.shape}: {name}")
        findings, failure = sandbox.run(partial(_trial, SYSTEMS[name], dataset, queries))
        figures[name] = {key: value for item in findings for key, value in item.figures.items()}
        if "load" in figures[name]:
            figures[name]["load"] = steady_rate(
                figures[name]["load"], SYSTEMS[name], dataset, sandbox
            )
        outcome = _check_answers(name, findings, known, report)
        if failure:
            outcome = f"**failed**: {failure.reason}"
            if name in THETIS:
                report.faults.append(f"{name} failed on {dataset.shape}: {failure.reason}")
        rows.append([name, *map(figures[name].get, _COLUMNS), outcome])

    title = f"`{dataset.shape}`, {dataset.rows:,} rows"
    report.table(title, ["System", *_COLUMNS.values(), "Answers"], rows)
    if "thetis" in figures and figures.keys() - THETIS:
        columns = ["Measure", "Thetis", "Target", "Best peer", "Ratio"]
        columns += ["Best usual peer", "Ratio to it"]
        report.table(f"{title}: targets", columns, list(_judge(figures)))


def timed_load(system: System, dataset: Dataset) -> float:
    """Loads the files and returns the rows a second."""
    warm_files(dataset.files)
    start = time.perf_counter()
    system.load(dataset)
    return dataset.rows / (time.perf_counter() - start)


def steady_rate(first: float, system: System, dataset: Dataset, sandbox: Sandbox) -> float:
    """The median of three loads, each into a new instance, if one is too short to be steady."""
    rates = [first]
    if dataset.rows / first < _STEADY_LOAD_SECONDS:
        for _ in range(2):
            rates += sandbox.run(partial(_load_alone, system, dataset))[0]
    return statistics.median(rates)


def _load_alone(system: System, dataset: Dataset, folder: Path) -> Iterator[float]:
    with system.running(folder, dataset):
        yield timed_load(system, dataset)


def timed_compaction(system: System) -> float:
    start = time.perf_counter()
    system.compact()
    return time.perf_counter() - start


def check_row_count(system: System, dataset: Dataset) -> None:
    if (rows := system.fetch("SELECT count(*) FROM t")) != dataset.rows:
        raise RuntimeError(f"the table has {rows} rows, not {dataset.rows}")


def _trial(system: System, dataset: Dataset, queries: Queries, folder: Path) -> Iterator[Finding]:
    with system.running(folder, dataset):
        yield Finding({"load": timed_load(system, dataset)})
        if system.compacts:
            for measure in MEASURES:
                yield _ask(system, queries, measure, f"{measure} before", batch=0)
            yield Finding({"compaction": timed_compaction(system)})
            for measure in MEASURES:
                yield _ask(system, queries, measure, measure, batch=1)
                # The first batch again, only to see that compaction changed no answer.
                yield Finding({}, _ask(system, queries, measure, measure, batch=0).answers)
        else:
            for measure in MEASURES:
                yield _ask(system, queries, measure, measure, batch=0)
        check_row_count(system, dataset)
        yield Finding({"disk": system.disk_bytes() / 1e6})


def _ask(system: System, queries: Queries, measure: Measure, figure: str, batch: int) -> Finding:
    """Times one batch of queries, of which the first only warms the system up."""
    count = 1 + max(system.query_count, _DOCUMENT_COUNT if measure == "document" else 0)
    milliseconds = []
    answers = {}
    for number in range(batch * count, (batch + 1) * count):
        sql = _sql(system, measure, queries[measure][number])
        start = time.perf_counter()
        answer = system.fetch(sql)
        milliseconds.append((time.perf_counter() - start) * 1e3)
        answers[measure, number] = json.loads(answer) if measure == "document" else answer
    return Finding({figure: statistics.median(milliseconds[1:])}, answers)


def _sql(system: System, measure: Measure, query: Query) -> str:
    match measure:
        case "sum":
            return f"SELECT sum({system.path_sql(query)}) FROM t"
        case "filter":
            return f"SELECT count(*) FROM t WHERE {system.path_sql(query)} {query.condition}"
        case "document":
            return f"SELECT {system.document_sql()} FROM t WHERE id = {query.row_id}"


def _check_answers(
    name: str,
    findings: Iterable[Finding],
    known: dict[tuple[Measure, int], tuple[str, Any]],
    report: Report,
) -> str:
    compared = 0
    faults = []
    for key, answer in (pair for finding in findings for pair in finding.answers.items()):
        if key not in known:
            known[key] = name, answer
            continue
        compared += 1
        source, expected = known[key]
        if not _agree(answer, expected):
            faults.append(f"{key}: {name} gave {answer!s:.80}, and {source} {expected!s:.80}")
    report.faults += faults[:3]
    return f"**{len(faults)} of {compared} differ**" if faults else f"{compared} agree"


def _agree(answer: Any, expected: Any) -> bool:
    # A sum of floats depends on the order of its terms. Everything else is exact.
    if isinstance(answer, float) and isinstance(expected, float):
        return math.isclose(answer, expected, rel_tol=1e-9)
    return bool(answer == expected)


def _judge(figures: dict[str, Figures]) -> Iterator[list[Cell]]:
    for figure, target, prefix in _TARGETS:
        own = figures["thetis"].get(figure)
        measure = figure.removesuffix(" before")
        row: list[Cell] = [_COLUMNS[figure], own, str(target)]
        for peers in (SYSTEMS.keys() - THETIS, USUAL_PEERS.keys()):
            rivals = [
                (value, name)
                for name in peers & figures.keys()
                for key, value in figures[name].items()
                if name.startswith(prefix) and key.removesuffix(" before") == measure
            ]
            if not rivals:
                row += [None, target.judge(None)]
                continue
            best, name = max(rivals) if measure == "load" else min(rivals)
            factor = ratio(best, own) if measure in MEASURES else ratio(own, best)
            row += [f"{format_cell(best)} ({name})", target.judge(factor)]
        yield row
