"""Batches of upserts, and then single rows from many connections, on the same table."""

import subprocess
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from bench.isolation import Sandbox
from bench.report import Cell, Report, Target, ratio
from bench.updates import orders
from bench.updates.orders import Orders
from bench.updates.stores import DuckDb, DuckDbMerge, Endpoint, PostgreSql, Server, Store, Thetis
from bench.updates.trials import Answer, Figure, Findings, Outcome, run_trials
from bench.workload import warm_files
from tests import harness

# How many batches of each size. The first only warms the system up.
_BATCH_COUNTS = {10_000: 31, 100_000: 11}
_CONNECTIONS = 32
_WARM_UP_SECONDS = 1
_DRIVE_SECONDS = 4
_CHECKED_LOOKUPS = 20

_LOOKUP = "Lookups by key, /s"
_UNIQUE_INSERT = "Inserts into UNIQUE KEY, /s"
_DUPLICATE_INSERT = "Inserts into DUPLICATE KEY, /s"

_STORES: dict[str, Store] = {
    "thetis": Thetis(),
    "duckdb": DuckDb(),
    "duckdb-merge": DuckDbMerge(),
    "postgresql": PostgreSql(),
}


def run(data: Orders, sandbox: Sandbox, report: Report) -> None:
    base = data.base()
    sizes = {min(size, data.rows): count for size, count in _BATCH_COUNTS.items()}
    batches = {size: data.upserts(size, count) for size, count in sizes.items()}
    trials = {
        f"{name}, writes": partial(_trial, name, data.rows, base, batches) for name in _STORES
    }
    outcome = run_trials(trials, sandbox, report)
    _tabulate(
        f"Upserts into {data.rows:,} rows",
        [_batch_measure(size) for size in batches],
        Target(2),
        ["duckdb", "postgresql"],
        "duckdb-merge",
        outcome,
        report,
    )
    _tabulate(
        f"Single rows from {_CONNECTIONS} connections",
        [_DUPLICATE_INSERT, _UNIQUE_INSERT, _LOOKUP],
        Target(1),
        ["postgresql"],
        "postgresql-prepared",
        outcome,
        report,
    )


def _batch_measure(size: int) -> str:
    return f"Batches of {size:,}, rows/s"


def _tabulate(
    title: str,
    measures: list[str],
    target: Target,
    peers: list[str],
    specialist: str,
    outcome: Outcome,
    report: Report,
) -> None:
    rows: list[list[Cell]] = []
    for measure in measures:
        own, *rivals, special = (
            outcome.figures.get((name, measure)) for name in ("thetis", *peers, specialist)
        )
        best = max(filter(None, rivals), default=None)
        verdict = target.judge(ratio(own, best))
        rows.append([measure, own, *rivals, verdict, special, ratio(own, special)])
    columns = ["Measure", "thetis", *peers, f"Ratio ({target})", specialist, "Ratio to it"]
    report.table(f"{title} ({outcome.verdict})", columns, rows)


def _trial(
    name: str, rows: int, base: Path, batches: Mapping[int, list[Path]], folder: Path
) -> Findings:
    store = _STORES[name]
    with store.running(folder):
        store.create(base)
        warm_files(path for paths in batches.values() for path in paths)
        for size, (warm_up, *timed) in batches.items():
            store.upsert(warm_up)
            start = time.perf_counter()
            for batch in timed:
                store.upsert(batch)
            seconds = time.perf_counter() - start
            yield Figure(name, _batch_measure(size), size * len(timed) / seconds)
        yield Answer("the table after the upserts", name, store.answer(orders.FINGERPRINT))
        for key in range(0, rows, -(-rows // _CHECKED_LOOKUPS)):
            yield Answer(f"row {key}", name, store.answer(_lookup_sql(str(key))))
        if isinstance(store, Server):
            yield from _single_rows(store, rows)


def _lookup_sql(key: str) -> str:
    return f"SELECT {orders.NAMES} FROM orders WHERE id = {key}"


def _single_rows(server: Server, rows: int) -> Findings:
    for name, endpoint in server.endpoints().items():
        lookups = partial(_drive, endpoint, _lookup_sql("$1"), f"--lookup-keys={rows}")
        lookups(_WARM_UP_SECONDS)
        count, seconds = lookups(_DRIVE_SECONDS)
        yield Figure(name, _LOOKUP, count / seconds)

    server.sql(f"CREATE TABLE events {server.append_only_definition}")
    for measure, table, suffix in (
        (_DUPLICATE_INSERT, "events", ""),
        (_UNIQUE_INSERT, "orders", server.upsert_suffix),
    ):
        statement = f"INSERT INTO {table} VALUES ($1, {orders.SAMPLE_VALUES}) {suffix}"
        first_key = next_key = 2 * rows
        for name, endpoint in server.endpoints().items():
            for duration in (_WARM_UP_SECONDS, _DRIVE_SECONDS):
                count, seconds = _drive(endpoint, statement, f"--first-key={next_key}", duration)
                next_key += count
            yield Figure(name, measure, count / seconds)
        ((stored,),) = server.sql(f"SELECT count(*) FROM {table} WHERE id >= {first_key}")
        if stored != next_key - first_key:
            raise RuntimeError(f"{table} has {stored} of {next_key - first_key} inserted rows")


def _drive(endpoint: Endpoint, statement: str, keys: str, seconds: int) -> tuple[int, float]:
    """Returns how many statements were answered, and in how many seconds."""
    command = [str(harness.BINARY.with_name("bench_drive")), keys, f"--statement={statement}"]
    command += [f"--client={endpoint.client}", f"--host={endpoint.host}", f"--port={endpoint.port}"]
    command += [f"--connections={_CONNECTIONS}", f"--seconds={seconds}"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr)
    count, elapsed = result.stdout.split()
    return int(count), float(elapsed)
