"""The bytes that Thetis reads when a query needs only some partitions and buckets."""

import re
from functools import partial
from pathlib import Path

from bench.isolation import Sandbox
from bench.report import Cell, Report, Target, ratio
from bench.updates import orders
from bench.updates.orders import Orders
from bench.updates.stores import Thetis, comparable
from bench.updates.trials import Answer, Figure, Findings, run_trials

_BUCKETS = 8
_WHOLE = "The whole table"
_MONTH = "placed >= '2026-03-01' AND placed < '2026-04-01'"
_CONDITIONS = {
    _WHOLE: "TRUE",
    "One month": _MONTH,
    "One month, by date_trunc": "date_trunc('month', placed) = '2026-03-01'",
    "One customer": "customer = 4242",
    "One customer in one month": f"customer = 4242 AND {_MONTH}",
}
# It names the columns of every condition, so that each query reads the same ones.
_QUERY = "SELECT sum(amount), sum(customer), max(placed) FROM {table} WHERE {condition}"
# The share of the bytes, over the share of the tablets. Months differ in length.
_TARGET = Target(1.1, at_most=True)


def run(data: Orders, sandbox: Sandbox, report: Report) -> None:
    outcome = run_trials({"thetis, pruning": partial(_trial, data.base())}, sandbox, report)
    rows: list[list[Cell]] = []
    for name in _CONDITIONS:
        tablets, read = (outcome.figures.get((name, measure)) for measure in ("tablets", "bytes"))
        tablet_share = ratio(tablets, outcome.figures.get((_WHOLE, "tablets")))
        byte_share = ratio(read, outcome.figures.get((_WHOLE, "bytes")))
        verdict = None if name == _WHOLE else _TARGET.judge(ratio(byte_share, tablet_share))
        rows.append([name, tablets, read, tablet_share, byte_share, verdict])
    columns = ["Query", "Tablets", "Bytes read", "Share of tablets", "Share of bytes"]
    report.table(f"Pruning ({outcome.verdict})", [*columns, f"Ratio ({_TARGET})"], rows)


def _trial(base: Path, folder: Path) -> Findings:
    thetis = Thetis()
    with thetis.running(folder), orders.scratch_duckdb() as duckdb:
        duckdb.execute(f"CREATE TABLE input AS FROM {orders.read_csv(base)}")
        thetis.sql(
            f"CREATE TABLE orders ({orders.declarations()}) DUPLICATE KEY (id) PARTITION BY "
            "RANGE (placed) (FROM ('2026-01-01') TO ('2027-01-01') INTERVAL 1 MONTH) "
            f"DISTRIBUTED BY HASH (customer) BUCKETS {_BUCKETS}"
        )
        thetis.load("orders", base)
        thetis.sql("ADMIN COMPACT TABLE orders")
        for name, condition in _CONDITIONS.items():
            query = partial(_QUERY.format, condition=condition)
            expected = duckdb.execute(query(table="input")).fetchall()
            yield Answer(name, "DuckDB", comparable(expected))
            yield Answer(name, "thetis", comparable(thetis.sql(query(table="orders"))))
            plan = str(thetis.sql(f"EXPLAIN ANALYZE {query(table='orders')}"))
            for measure, field in (("tablets", "tablets"), ("bytes", "bytes_read")):
                (value,) = re.findall(rf"\b{field}=(\d+)", plan)
                yield Figure(name, measure, int(value))
