"""Compaction, crashes, damage and memory, as seen from outside the server."""

import contextlib
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pymysql
import pytest

from harness import Database, Server, wait_until

# Too many for a load to travel in the commit log, so each makes a file.
ROWS_PER_LOAD = 2000
TOTALS = """SELECT COUNT(*), SUM(id), SUM(CAST(v['n'] AS BIGINT)), COUNT(v['k7']),
    SUM(LENGTH(CAST(v['text'] AS STRING))) FROM t"""
SMALL_MEMORY_MB = 256


@pytest.fixture
def db(tmp_path):
    """The empty table `t`, on a server of its own that has little memory."""
    with Server(tmp_path, "--memory-limit", f"{SMALL_MEMORY_MB}MB") as server:
        db = Database(server, "test")
        db.sql(
            "CREATE TABLE t (id BIGINT, v VARIANT) DUPLICATE KEY (id) "
            "DISTRIBUTED BY HASH (id) BUCKETS 1"
        )
        yield db
        assert server.running, server.output()


def lines(count, text_bytes=20):
    """The same keys each time, so that a merge must interleave its inputs."""
    rows = (
        {"id": n, "v": {"n": 2 * n, f"k{n % 100}": n, "text": str(n).ljust(text_bytes, "x")}}
        for n in range(count)
    )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def totals(loads, count=ROWS_PER_LOAD, text_bytes=20):
    ids = sum(range(count))
    return [tuple(loads * n for n in (count, ids, 2 * ids, count // 100, count * text_bytes))]


def load(db, body, times=1):
    for _ in range(times):
        reply = db.load("t", body)
        assert reply["Status"] == "Success", reply


def segment_files(db):
    return set((db.server.data_dir / "segments").iterdir())


def deleted_files_still_open(db):
    targets = []
    for descriptor in Path(f"/proc/{db.server.process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            targets.append(descriptor.readlink())
    return [path for path in targets if "segments" in path.parts and "(deleted)" in path.name]


def test_many_small_loads_merge_by_themselves_and_free_their_files(db):
    load(db, lines(ROWS_PER_LOAD))
    (first,) = segment_files(db)
    load(db, lines(ROWS_PER_LOAD), times=39)
    assert db.sql(TOTALS) == totals(40)
    wait_until(lambda: len(segment_files(db)) < 16, "the segments are merged")
    wait_until(lambda: not deleted_files_still_open(db), "the old files are closed")
    assert first not in segment_files(db)
    assert db.sql(TOTALS) == totals(40)


def test_dropping_a_table_by_force_frees_its_files(db):
    load(db, lines(ROWS_PER_LOAD), times=2)
    assert db.sql(TOTALS) == totals(2)
    db.sql("DROP TABLE t FORCE")
    wait_until(lambda: not segment_files(db), "the files are deleted")
    wait_until(lambda: not deleted_files_still_open(db), "the files are closed")


def test_a_kill_during_compaction_loses_nothing_and_leaves_no_stray_file(db):
    rows = 50_000
    load(db, lines(rows), times=4)
    inputs = segment_files(db)
    with ThreadPoolExecutor() as pool:
        compaction = pool.submit(db.sql, "ADMIN COMPACT TABLE t")
        wait_until(lambda: segment_files(db) - inputs, "the merge has begun its output")
        db.server.kill()
        with contextlib.suppress(pymysql.OperationalError):
            compaction.result()
    db.restart(kill=True)
    assert db.sql(TOTALS) == totals(4, rows)
    # The kill may have come just after the merge was committed.
    files = segment_files(db)
    assert files == inputs or (len(files) == 1 and not files & inputs)
    db.sql("ADMIN COMPACT TABLE t")
    assert db.sql(TOTALS) == totals(4, rows)
    wait_until(lambda: len(segment_files(db)) == 1, "only the merged segment is left")


def test_queries_see_whole_loads_while_loads_and_compactions_run(db):
    body = lines(ROWS_PER_LOAD)
    load(db, body)
    loaded = threading.Event()

    def repeat(statement):
        with db.server.connect(database=db.name) as connection, connection.cursor() as cursor:
            results = []
            while not results or not loaded.is_set():
                cursor.execute(statement)
                results.append(list(cursor.fetchall()))
            return results

    with ThreadPoolExecutor(4) as pool:
        queries = pool.submit(repeat, TOTALS)
        compactions = pool.submit(repeat, "ADMIN COMPACT TABLE t")
        try:
            for loader in [pool.submit(load, db, body, times=40) for _ in range(2)]:
                loader.result()
        finally:
            loaded.set()
    compactions.result()
    seen = [result[0][0] // ROWS_PER_LOAD for result in queries.result()]
    assert seen == sorted(seen)
    assert queries.result() == [totals(loads) for loads in seen]
    db.restart(kill=True)
    assert db.sql(TOTALS) == totals(81)


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda data: bytes([data[0] ^ 1]) + data[1:], id="first_byte"),
        pytest.param(lambda data: data[:-1] + bytes([data[-1] ^ 1]), id="last_byte"),
        pytest.param(lambda data: data[: len(data) // 2], id="cut"),
        pytest.param(lambda data: b"", id="empty"),
    ],
)
def test_a_damaged_segment_is_named_and_the_server_stays_up(db, damage):
    load(db, lines(ROWS_PER_LOAD), times=2)
    db.sql("CREATE TABLE other (n INT)")
    db.sql("INSERT INTO other VALUES (1)")
    file = min(segment_files(db))
    original = file.read_bytes()
    db.server.stop()
    file.write_bytes(damage(original))
    db.restart(kill=True)

    for statement in (TOTALS, "SELECT * FROM t", "ADMIN COMPACT TABLE t"):
        assert file.name in db.error(statement)[1]
    assert db.sql("SELECT n FROM other") == [(1,)]

    file.write_bytes(original)
    assert db.sql(TOTALS) == totals(2)


def test_a_load_much_larger_than_memory_is_stored_and_compacted(db):
    text_bytes = 1000
    piece = lines(ROWS_PER_LOAD, text_bytes)
    pieces = 4 * (SMALL_MEMORY_MB << 20) // len(piece)
    load(db, (piece for _ in range(pieces)))
    assert db.sql(TOTALS) == totals(pieces, text_bytes=text_bytes)
    db.sql("ADMIN COMPACT TABLE t")
    assert db.sql(TOTALS) == totals(pieces, text_bytes=text_bytes)
    assert db.server.peak_memory_mb() < SMALL_MEMORY_MB


@pytest.mark.parametrize(
    ("columns", "rows"),
    [
        pytest.param([f"c{n} STRING" for n in range(300)], 200_000, id="many columns"),
        pytest.param([f"c STRING DEFAULT '{'x' * 5000}'"], 100_000, id="a long default"),
    ],
)
@pytest.mark.parametrize("headers", [{}, {"strip_outer_array": "true"}], ids=["lines", "array"])
def test_short_rows_for_a_wide_table_stay_within_memory(db, columns, rows, headers):
    db.sql(f"CREATE TABLE wide (id BIGINT, {', '.join(columns)})")
    body = json.dumps([{"id": 1}] * rows) if headers else '{"id":1}\n' * rows
    assert db.load("wide", body, **headers)["Message"] == "OK"
    assert db.count("wide") == rows
    assert db.server.peak_memory_mb() < SMALL_MEMORY_MB


def test_more_shards_make_a_path_of_the_map_cheaper_to_read(db):
    def bytes_read(shards):
        db.sql(
            f"CREATE TABLE s{shards} (id BIGINT, v VARIANT) DISTRIBUTED BY HASH (id) BUCKETS 1 "
            f"PROPERTIES ('variant_doc_hash_shard_count' = '{shards}', "
            "'variant_doc_materialization_min_rows' = '1000000')"
        )
        db.sql(f"INSERT INTO s{shards} SELECT * FROM t")
        plan = str(db.sql(f"EXPLAIN ANALYZE SELECT COUNT(v['k7']) FROM s{shards}"))
        assert "map_shard" in plan
        return int(re.search(r"bytes_read=(\d+)", plan)[1])

    load(db, lines(50_000))
    assert 4 * bytes_read(shards=256) < bytes_read(shards=1)
