"""Stream Load through HTTP: framings, replies, labels and crashes."""

import gzip
import http.client
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Database, Server, unfinished_load, wait_until

ROWS = [{"id": 1, "v": {"a": "é]}", "b": [1, None]}}, {"id": 2, "v": {"c": {"d": 2.5}}}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
ARRAY = {"strip_outer_array": "true"}


def create_table(db):
    db.sql(
        "CREATE TABLE t (id BIGINT, v VARIANT) DUPLICATE KEY(id) DISTRIBUTED BY HASH(id) BUCKETS 3"
    )


@pytest.fixture
def db(db):
    create_table(db)
    return db


def stored(db):
    return [{"id": n, "v": json.loads(v)} for n, v in db.sql("SELECT id, v FROM t ORDER BY id")]


def lines(ids):
    return "".join(f'{{"id": {n}, "v": {{"k{n % 50}": {n}}}}}\n' for n in ids)


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        pytest.param(LINES, {}, id="lines"),
        pytest.param(LINES.rstrip(), {}, id="no final newline"),
        pytest.param("\ufeff" + LINES.replace("\n", "\r\n \r\n"), {}, id="BOM, CRLF, blank lines"),
        pytest.param(json.dumps(ROWS), ARRAY, id="array"),
        pytest.param("\ufeff" + json.dumps(ROWS, indent=2) + "\n", ARRAY, id="indented array"),
        pytest.param(
            "\n".join(json.dumps([row]) for row in ROWS),
            {**ARRAY, "read_json_by_line": "true"},
            id="an array on each line",
        ),
        pytest.param(
            "\n".join(json.dumps(row, indent=2) for row in ROWS),
            {"read_json_by_line": "false"},
            id="indented objects",
        ),
    ],
)
def test_framings(db, body, headers):
    assert db.load("t", body, **headers)["Status"] == "Success"
    assert stored(db) == ROWS


def test_reply(db):
    reply = db.load("t", LINES, label="first", comment='say "hi"')
    assert reply.pop("TxnId") > 0
    steps = ["BeginTxn", "StreamLoadPut", "ReadData", "WriteData", "CommitAndPublish"]
    assert 0 <= sum(reply.pop(f"{step}TimeMs") for step in steps) <= reply.pop("LoadTimeMs")
    assert reply == {
        "Label": "first",
        "Comment": 'say "hi"',
        "TwoPhaseCommit": "false",
        "Status": "Success",
        "Message": "OK",
        "NumberTotalRows": 2,
        "NumberLoadedRows": 2,
        "NumberFilteredRows": 0,
        "NumberUnselectedRows": 0,
        "LoadBytes": len(LINES.encode()),
    }


@pytest.mark.parametrize(("body", "headers"), [("", {}), ("\n\n", {}), ("[ ]", ARRAY)])
def test_a_body_may_have_no_rows(db, body, headers):
    reply = db.load("t", body, **headers)
    assert (reply["Status"], reply["NumberLoadedRows"]) == ("Success", 0)


def test_whole_lines_go_into_a_variant(db):
    db.load("t", LINES, jsonpaths='["$.id", "$"]', columns="id, v")
    assert stored(db) == [{"id": row["id"], "v": row} for row in ROWS]


def test_current_timestamp_default(db):
    db.sql("CREATE TABLE stamped (id INT, at DATETIME(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3))")
    db.sql("INSERT INTO stamped (id) VALUES (1)")
    db.load("stamped", '{"id": 2}')
    db.sql("INSERT INTO stamped (id) VALUES (3)")
    times = [at for (at,) in db.sql("SELECT at FROM stamped ORDER BY id")]
    assert len(times) == 3
    assert times == sorted(times)


@pytest.mark.parametrize("headers", [{}, ARRAY], ids=["lines", "array"])
def test_long_body_with_a_long_row(db, headers):
    rows = [{"id": n, "v": {"n": n}} for n in range(100_000)]
    rows[50_000]["v"]["text"] = '\\"}' * 1_000_000
    body = (json.dumps(rows) if headers else "\n".join(map(json.dumps, rows))).encode()
    pieces = (body[start : start + 70_001] for start in range(0, len(body), 70_001))
    assert db.load("t", pieces, **headers)["NumberLoadedRows"] == len(rows)
    assert stored(db) == rows


@pytest.mark.parametrize(
    ("body", "headers", "message"),
    [
        (LINES + '{"id": "x"}', {}, "Line 3, byte 8, column `id`"),
        (lines(range(100_000)) + '{"id": 1,}\n' + lines(range(100_000)), {}, "Line 100001, "),
        (json.dumps(ROWS), {}, "'strip_outer_array: true'"),
        (json.dumps(ROWS)[:-1], ARRAY, "ends before the array's ']'"),
        (json.dumps(ROWS[0], indent=2), {}, "'read_json_by_line: false'"),
        (LINES.encode("utf-16"), {}, "convert it to UTF-8"),
        (json.dumps(ROWS).encode("utf-16-le"), ARRAY, "convert it to UTF-8"),
        (LINES.encode("latin-1"), {}, "not valid UTF-8"),
        (gzip.compress(LINES.encode()), {}, "send it uncompressed"),
        (LINES, {"format": ""}, "'format: json'"),
        (LINES, {"json_root": "$.a"}, "'json_root: $.a' is not supported"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_failed_load_says_why_stores_nothing_and_frees_its_label(db, body, headers, message):
    reply = db.load("t", body, label="retried", **headers)
    assert (reply["Status"], reply["Label"], reply["NumberLoadedRows"]) == ("Fail", "retried", 0)
    assert reply["TxnId"] > 0
    assert message in reply["Message"]
    assert db.load("t", LINES, label="retried")["Status"] == "Success"
    assert stored(db) == ROWS


def test_unknown_table(db):
    reply = db.load("nope", LINES)
    assert reply["Status"] == "Fail"
    assert "Unknown table 'nope'" in reply["Message"]


@pytest.mark.parametrize("kill", [False, True], ids=["stop", "kill"])
def test_a_label_outlives_a_restart(db, kill):
    first = db.load("t", LINES, label="once")
    db.restart(kill)
    again = db.load("t", LINES, label="once")
    assert (again["Status"], again["ExistingJobStatus"]) == ("Label Already Exists", "FINISHED")
    assert (
        f"Label [once] has already been used, relate to txn [{first['TxnId']}]" in again["Message"]
    )
    assert stored(db) == ROWS


def test_a_disconnect_half_way_stores_nothing(db):
    with unfinished_load(db, lines(range(200_000)), label="cut"):
        assert db.load("t", LINES, label="cut")["ExistingJobStatus"] == "RUNNING"
        assert db.count("t") == 0
    wait_until(lambda: db.load("t", LINES, label="cut")["Status"] == "Success", "the label is free")
    assert stored(db) == ROWS


def test_a_load_fails_if_its_table_is_replaced_meanwhile(db):
    with unfinished_load(db, LINES) as connection:
        db.sql("DROP TABLE t")
        create_table(db)
        connection.send(b"\n")
        assert "dropped" in json.load(connection.getresponse())["Message"]
    assert db.count("t") == 0


def test_a_kill_loses_no_acknowledged_load_and_shows_no_partial_one(tmp_path):
    sizes = [1, 40, 30_000]
    batches = itertools.count()
    started, acknowledged = set(), set()
    killing = threading.Event()

    def load(batch):
        rows = (f'{{"id": {n}, "v": {{"batch": {batch}}}}}\n' for n in range(sizes[batch % 3]))
        return db.load("t", "".join(rows), label=f"batch_{batch}")

    def load_until_killed():
        for batch in batches:
            started.add(batch)
            try:
                assert load(batch)["Status"] == "Success"
            except (OSError, http.client.HTTPException):
                assert killing.is_set()
                return
            acknowledged.add(batch)

    def rows_by_batch():
        return dict(db.sql("SELECT CAST(v['batch'] AS INT), COUNT(*) FROM t GROUP BY 1"))

    with ThreadPoolExecutor(4) as pool, Server(tmp_path) as server:
        db = Database(server, "d")
        create_table(db)
        for _ in range(4):
            killing.clear()
            goal = len(acknowledged) + 20
            loaders = [pool.submit(load_until_killed) for _ in range(4)]
            wait_until(lambda goal=goal: len(acknowledged) >= goal, "loads are acknowledged")
            killing.set()
            server.kill()
            for loader in loaders:
                loader.result()
            db.restart(kill=True)
            found = rows_by_batch()
            assert acknowledged <= found.keys()
            assert found == {batch: sizes[batch % 3] for batch in found}

        # Retrying under the same labels fills the gaps and doubles nothing.
        for batch in started - acknowledged:
            expected = "Label Already Exists" if batch in found else "Success"
            assert load(batch)["Status"] == expected
        assert rows_by_batch() == {batch: sizes[batch % 3] for batch in started}


def test_a_jsonpath_that_no_row_has_is_reported(db):
    assert db.load("t", LINES, jsonpaths='["$.id", "$.v"]')["Message"] == "OK"
    reply = db.load("t", LINES, jsonpaths='["$.id", "$.vv"]')
    assert reply["Status"] == "Success"
    assert "No row had the path in 'jsonpaths' for these columns: `v`" in reply["Message"]
