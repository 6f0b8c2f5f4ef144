"""Scans of a table in which every row was rewritten several times."""

import statistics
import time
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from bench.isolation import Sandbox
from bench.report import Cell, Report, Target, ratio
from bench.updates import orders
from bench.updates.orders import Orders
from bench.updates.stores import ClickHouse, Store, Thetis, comparable
from bench.updates.trials import Answer, Figure, Findings, run_trials
from bench.workload import warm_files

_ROUNDS = 5
_SCANS = {
    "Sum": "SELECT sum(amount) FROM {table}",
    "Group": "SELECT status, count(*), sum(quantity), sum(amount) FROM {table} "
    "GROUP BY status ORDER BY status",
}
# Few at once, so that they end before compaction has changed much.
_RUNS_AT_ONCE = 3
_RUNS_SETTLED = 21
_AT_ONCE_TARGET = Target(2)
_SETTLED_TARGET = Target(1.2, at_most=True)

_STORES: dict[str, Store] = {"thetis": Thetis(), "clickhouse": ClickHouse()}


def run(data: Orders, sandbox: Sandbox, report: Report) -> None:
    rounds = [data.rewrite(number) for number in range(_ROUNDS)]
    trials = {f"{name}, scans": partial(_trial, name, data.base(), rounds) for name in _STORES}
    outcome = run_trials(trials, sandbox, report)
    rows: list[list[Cell]] = []
    for scan in _SCANS:
        at_once, peer, settled, fresh = (
            outcome.figures.get((name, scan)) for name in (*_STORES, "settled", "fresh")
        )
        rows.append([scan, at_once, peer, _AT_ONCE_TARGET.judge(ratio(peer, at_once))])
        rows[-1] += [settled, fresh, _SETTLED_TARGET.judge(ratio(settled, fresh))]
    columns = ["Scan", "thetis at once, ms", "clickhouse FINAL, ms", f"Ratio ({_AT_ONCE_TARGET})"]
    columns += ["thetis settled, ms", "thetis fresh, ms", f"Ratio ({_SETTLED_TARGET})"]
    title = f"Scans after {_ROUNDS} updates of each of {data.rows:,} rows ({outcome.verdict})"
    report.table(title, columns, rows)
    report.table(
        "The updates before those scans",
        ["System", "Rows/s", "Compaction after the last, s"],
        [
            [name, outcome.figures.get((name, "updates")), outcome.figures.get((name, "settling"))]
            for name in _STORES
        ],
    )


def _trial(name: str, base: Path, rounds: list[list[Path]], folder: Path) -> Findings:
    store = _STORES[name]
    batches = [batch for files in rounds for batch in files]
    with store.running(folder):
        store.create(base)
        warm_files(batches)
        start = time.perf_counter()
        for batch in batches:
            store.upsert(batch)
        end = time.perf_counter()
        yield from _scan(store, {name: store.table}, _RUNS_AT_ONCE)
        fingerprint = store.answer(orders.FINGERPRINT)
        yield Answer("the table", name, fingerprint)
        yield Figure(name, "updates", int(fingerprint[0][0]) * len(rounds) / (end - start))
        if isinstance(store, Thetis):
            yield Figure(name, "settling", time.perf_counter() - end + store.settle())
            yield Answer("the table", "settled", store.answer(orders.FINGERPRINT))
            store.create_keyed("fresh")
            for batch in rounds[-1]:
                store.load("fresh", batch)
            store.sql("ADMIN COMPACT TABLE fresh")
            yield from _scan(store, {"settled": "orders", "fresh": "fresh"}, _RUNS_SETTLED)


def _scan(store: Store, tables: Mapping[str, str], runs: int) -> Findings:
    """Takes the scans and the tables in turn, so that all of them meet the same conditions."""
    milliseconds = defaultdict(list)
    for _ in range(runs):
        for scan, query in _SCANS.items():
            for name, table in tables.items():
                start = time.perf_counter()
                rows = store.sql(query.format(table=table))
                milliseconds[name, scan].append((time.perf_counter() - start) * 1e3)
                yield Answer(scan, name, comparable(rows))
    for (name, scan), times in milliseconds.items():
        yield Figure(name, scan, statistics.median(times))
