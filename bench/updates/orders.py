"""The table of orders, and the CSV files that every system starts from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

BATCHES_PER_ROUND = 20

# Each column's type, and its value from a `random` number that its key and version decide.
_COLUMNS = {
    "id": ("BIGINT", "id"),
    "customer": ("INT", "{random} % 1000000"),
    "quantity": ("INT", "1 + {random} % 100"),
    "amount": ("DECIMAL(12,2)", "({random} % 1000000)::BIGINT * 0.01"),
    "placed": ("DATETIME", "TIMESTAMP '2026-01-01' + to_seconds({random} % (365 * 86400))"),
    "status": ("VARCHAR(16)", "['new', 'paid', 'sent', 'returned'][1 + ({random} % 4)::INT]"),
    "note": ("VARCHAR(32)", "'ref-' || ({random} % 10000000000)"),
}
NAMES = ", ".join(_COLUMNS)
# For a row with any key.
SAMPLE_VALUES = "12345, 3, 19.99, '2026-03-01 12:30:00', 'paid', 'ref-1234567890'"
UPDATE = "UPDATE SET " + ", ".join(f"{name} = excluded.{name}" for name in _COLUMNS if name != "id")
ON_CONFLICT = f"ON CONFLICT (id) DO {UPDATE}"
# Its answer changes if a row is lost, doubled or stale.
FINGERPRINT = (
    "SELECT count(*), sum(id), sum(customer), sum(id * quantity), sum(amount), max(placed), "
    "sum(length(status)), sum(length(note)) FROM {table}"
)


def declarations(datetime_type: str = "DATETIME") -> str:
    return ", ".join(
        f"{name} {kind.replace('DATETIME', datetime_type)} NOT NULL"
        for name, (kind, _) in _COLUMNS.items()
    )


def read_csv(path: Path) -> str:
    """A file as a table, in DuckDB's SQL."""
    columns = ", ".join(f"{name}: '{kind}'" for name, (kind, _) in _COLUMNS.items())
    return f"read_csv('{path}', header = false, auto_detect = false, columns = {{{columns}}})"


@contextmanager
def scratch_duckdb() -> Iterator[Any]:
    import duckdb

    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        yield connection


@dataclass(frozen=True)
class Orders:
    """Writes each file once, and keeps it in `cache` for as long as this source is unchanged."""

    rows: int
    cache: Path

    def base(self) -> Path:
        """Every key from 0 up to `rows`, in order."""
        return self._files("base", f"FROM range({self.rows}) AS keys(id)", self.rows, 1)[0]

    def upserts(self, size: int, count: int) -> list[Path]:
        """Batches of distinct random keys, of which nine in ten are in the base."""
        keys = f"FROM range({self.rows * 10 // 9}) AS keys(id)"
        return [
            self._files(name, f"{keys} ORDER BY hash(id, '{name}') LIMIT {size}", size, 1)[0]
            for name in (f"upserts-{size}-{number}" for number in range(count))
        ]

    def rewrite(self, number: int) -> list[Path]:
        """New values for every row of the base, shuffled and cut into batches."""
        name = f"rewrite-{number}"
        keys = f"FROM range({self.rows}) AS keys(id) ORDER BY hash(id, '{name}')"
        return self._files(name, keys, -(-self.rows // BATCHES_PER_ROUND), BATCHES_PER_ROUND)

    def _files(self, name: str, keys: str, size: int, count: int) -> list[Path]:
        version = sha256(Path(__file__).read_bytes()).hexdigest()[:12]
        folder = self.cache / version / f"orders-{self.rows}" / name
        paths = [folder / f"{number}.csv" for number in range(count)]
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            partial.mkdir(parents=True, exist_ok=True)
            values = ", ".join(
                value.format(random=f"hash(hash(id, '{name} {column}'))")
                for column, (_, value) in _COLUMNS.items()
            )
            with scratch_duckdb() as duckdb:
                duckdb.execute(f"CREATE TABLE chosen AS {keys}")
                for number, path in enumerate(paths):
                    duckdb.execute(
                        f"COPY (SELECT {values} FROM chosen WHERE rowid >= {number * size} AND "
                        f"rowid < {(number + 1) * size}) TO '{partial / path.name}' (HEADER false)"
                    )
            partial.rename(folder)
        return paths
