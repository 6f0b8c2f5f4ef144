"""The generated files, and the queries that every system is asked about them."""

import json
import mmap
import random
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

SHAPES = ("wide", "nested", "mixed", "uuid")
ROWS_PER_FILE = 100_000
QUERIES_PER_MEASURE = 202

type Measure = Literal["sum", "filter", "document"]
MEASURES: tuple[Measure, ...] = ("sum", "filter", "document")


@dataclass(frozen=True)
class Dataset:
    shape: str
    rows: int
    files: tuple[Path, ...]

    @property
    def depth(self) -> int:
        return 3 if self.shape == "nested" else 1


@dataclass(frozen=True)
class Generator:
    """Runs generate.cc, and keeps its files in `cache` for as long as its source is unchanged."""

    program: Path
    cache: Path

    def dataset(self, shape: str, rows: int, keys: int = 10_000) -> Dataset:
        files = tuple(
            self._file(shape, keys, first, min(ROWS_PER_FILE, rows - first))
            for first in range(0, rows, ROWS_PER_FILE)
        )
        return Dataset(shape, rows, files)

    def _file(self, shape: str, keys: int, first_id: int, rows: int) -> Path:
        version = sha256(Path(__file__).with_name("generate.cc").read_bytes()).hexdigest()[:12]
        arguments = [shape, str(keys), str(first_id), str(rows)]
        path = self.cache / version / f"{'-'.join(arguments)}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            with partial.open("wb") as output:
                subprocess.run([self.program, *arguments], stdout=output, check=True)
            partial.rename(path)
        return path


def warm_files(files: Iterable[Path]) -> None:
    """Brings the files into the page cache, so that no load is charged for reading them.

    It also touches free memory. A virtual machine may have given that back to its host, and
    whichever system first used it again would pay about a second for each gigabyte.
    """
    buffer = bytearray(1 << 20)
    for path in set(files):
        with path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass
    mmap.mmap(-1, 4 << 30, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | mmap.MAP_POPULATE).close()


@dataclass(frozen=True)
class Query:
    """A row of the data, and one of its leaves."""

    row_id: int
    document: dict[str, Any]
    path: tuple[str, ...]
    value: int | float | str

    @property
    def condition(self) -> str:
        """The right-hand side of a filter on the path."""
        return f"= '{self.value}'" if isinstance(self.value, str) else f"> {int(self.value)}"

    @property
    def subscripts(self) -> str:
        return "".join(f"['{key}']" for key in self.path)

    def type_name(self, integer: str, floating: str, text: str) -> str:
        return {int: integer, float: floating, str: text}[type(self.value)]


type Queries = dict[Measure, list[Query]]


def draw_queries(dataset: Dataset, seed: int) -> Queries:
    """Draws queries from the data. No path comes twice, so no cache of results can help."""
    source = random.Random(seed)
    used: set[tuple[str, ...]] = set()
    queries: Queries = {measure: [] for measure in MEASURES}
    for measure, drawn in queries.items():
        while len(drawn) < QUERIES_PER_MEASURE:
            row = _random_row(source.choice(dataset.files), source)
            path, value = source.choice(list(_leaves(row["v"])))
            if path not in used and not (measure == "sum" and isinstance(value, str)):
                used.add(path)
                drawn.append(Query(row["id"], row["v"], path, value))
    return queries


def _random_row(path: Path, source: random.Random) -> Any:
    with path.open("rb") as file:
        first = file.readline()
        file.seek(source.randrange(path.stat().st_size))
        file.readline()
        return json.loads(file.readline() or first)


def _leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, (*path, key))
    else:
        yield path, value
