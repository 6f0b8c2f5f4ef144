"""Runs a trial for each system, and checks their answers against each other."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bench.isolation import Sandbox, Trial
from bench.report import Report, progress
from bench.updates.stores import Rows


@dataclass(frozen=True)
class Figure:
    system: str
    measure: str
    value: float


@dataclass(frozen=True)
class Answer:
    """Every answer to the same question must be the same."""

    question: str
    source: str
    rows: Rows


type Findings = Iterator[Figure | Answer]


@dataclass
class Outcome:
    # By system and measure.
    figures: dict[tuple[str, str], float]
    # For the title of a table.
    verdict: str


def run_trials(
    trials: Mapping[str, Trial[Figure | Answer]], sandbox: Sandbox, report: Report
) -> Outcome:
    figures = {}
    first: dict[str, Answer] = {}
    compared = 0
    faults = []
    for name, trial in trials.items():
        progress(f"updates: {name}")
        findings, failure = sandbox.run(trial)
        if failure:
            # Without a peer, the answers of Thetis would go unchecked.
            faults.append(f"{name} failed: {failure.reason}")
        for finding in findings:
            if isinstance(finding, Figure):
                figures[finding.system, finding.measure] = finding.value
            elif (known := first.setdefault(finding.question, finding)) is not finding:
                compared += 1
                if finding.rows != known.rows:
                    faults.append(
                        f"{finding.question}: {finding.source} gave {finding.rows!s:.200}, and "
                        f"{known.source} {known.rows!s:.200}"
                    )
    report.faults += faults
    return Outcome(figures, "**with faults**" if faults else f"{compared} answers agree")
