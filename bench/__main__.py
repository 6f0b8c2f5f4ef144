"""Compares Thetis with its peers on wide JSON and on updates. See docs/benchmarks.md."""

import argparse
import sys
from pathlib import Path

from bench import compare, opening, scale
from bench.isolation import Sandbox
from bench.report import Report, describe_setting, machine_memory_bytes, progress
from bench.systems.roster import SYSTEMS
from bench.updates import pruning, scans, writes
from bench.updates.orders import Orders
from bench.workload import SHAPES, Generator
from tests import harness

PARTS = ("compare", "scale", "open", "updates")


def positive(text: str) -> int:
    if (number := int(text)) <= 0:
        raise ValueError(text)
    return number


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS, help="what to run")
    add("--shapes", nargs="+", choices=SHAPES, default=SHAPES, help="the data to compare on")
    add(
        "--systems", nargs="+", choices=SYSTEMS, default=[*SYSTEMS], metavar="NAME", help="who runs"
    )
    add("--rows", type=positive, default=1_000_000, help="rows of `wide`")
    add("--other-rows", type=positive, default=1_000_000, help="rows of each other shape")
    add("--repeats", type=positive, default=10, help="times that the scale part loads `wide`")
    add("--segments", type=positive, default=1000, help="files that the open part opens")
    add("--update-rows", type=positive, default=10_000_000, help="rows of the updates part")
    add("--seed", type=int, default=1, help="picks the queries")
    add("--time-limit", type=positive, default=400, help="seconds for one system on one shape")
    add("--scratch", type=Path, default="/var/tmp", help="a folder on the disk to be measured")
    add("--output", type=Path, default="build/bench.json", help="where the results are saved")
    add("--cache", type=Path, required=True, help="where generated files are kept")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    programs = harness.BINARY.parent
    generator = Generator(programs / "bench_generate", options.cache.resolve())
    sandbox = Sandbox(
        options.scratch.resolve(), options.time_limit, machine_memory_bytes() * 3 // 4
    )
    report = Report(options.output)
    report.table("Machine and versions", ["Item", "Value"], describe_setting())

    if "compare" in options.parts:
        for shape in options.shapes:
            rows = options.rows if shape == "wide" else options.other_rows
            dataset = generator.dataset(shape, rows)
            compare.run(dataset, options.systems, options.seed, sandbox, report)
    if "scale" in options.parts:
        scale.run(generator, options.rows, options.repeats, sandbox, report)
    if "open" in options.parts:
        opening.run(generator, programs / "bench_open", options.segments, sandbox, report)
    if "updates" in options.parts:
        orders = Orders(options.update_rows, options.cache.resolve())
        for part in (writes, scans, pruning):
            part.run(orders, sandbox, report)

    report.table("Faults", ["Fault"], [[fault] for fault in report.faults])
    progress(f"\nSaved in {report.path}")
    return 1 if report.faults else 0


if __name__ == "__main__":
    sys.exit(main())
