"""Writes and transactions, as seen through the protocol and from several connections."""

from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest
from pymysql.constants import SERVER_STATUS

from harness import wait_until

RESET_CONNECTION = 0x1F


def run(connection, statement):
    """Returns the cursor of a statement that has run."""
    cursor = connection.cursor()
    cursor.execute(statement)
    return cursor


def run_together(db, scripts):
    """Runs each list of statements on a connection of its own."""

    def run_script(statements):
        with db.server.connect(database=db.name) as connection:
            for statement in statements:
                run(connection, statement)

    with ThreadPoolExecutor(len(scripts)) as pool:
        list(pool.map(run_script, scripts))


def in_transaction(connection):
    return bool(connection.server_status & SERVER_STATUS.SERVER_STATUS_IN_TRANS)


@pytest.fixture
def other(db):
    with db.server.connect(database=db.name) as connection:
        yield connection


@pytest.fixture
def counters(db):
    db.sql("CREATE TABLE counters (id INT, n INT) UNIQUE KEY (id)")
    db.sql("INSERT INTO counters VALUES (1, 0), (2, 0)")


def test_affected_rows_count_each_row_once(db, counters):
    twice = 'numbers("number" = "2")'
    for statement, rows in [
        ("INSERT INTO counters VALUES (3, 0)", 1),
        ("UPDATE counters SET n = 0 WHERE id > 1", 2),
        (f"UPDATE counters SET n = n + 1 FROM {twice}", 3),
        ("CREATE TABLE copy AS SELECT * FROM counters", 3),
        ("DELETE FROM counters WHERE id = 9", 0),
        (f"DELETE FROM counters USING {twice} WHERE id < 3", 2),
    ]:
        assert run(db.connection, statement).rowcount == rows, statement


def test_last_insert_id_is_the_first_value_made(db):
    db.sql("CREATE TABLE t (id BIGINT NOT NULL AUTO_INCREMENT(300), n INT)")
    assert run(db.connection, "INSERT INTO t (n) VALUES (1), (2)").lastrowid == 300
    assert run(db.connection, "INSERT INTO t (n) VALUES (3)").lastrowid == 302
    assert run(db.connection, "INSERT INTO t VALUES (7, 4)").lastrowid == 0


def test_concurrent_writes_get_different_ids(db):
    db.sql("CREATE TABLE t (id BIGINT NOT NULL AUTO_INCREMENT, n INT) UNIQUE KEY (id)")
    run_together(db, [["INSERT INTO t (n) VALUES (1), (2)"] * 25] * 4)
    assert db.sql("SELECT count(*), min(id), max(id) FROM t") == [(200, 1, 200)]


@pytest.mark.parametrize("model", ["DUPLICATE", "UNIQUE", "AGGREGATE"])
def test_concurrent_increments_all_count(db, model):
    db.sql(f"CREATE TABLE t (id INT, n INT {'SUM' * (model == 'AGGREGATE')}) {model} KEY (id)")
    db.sql("INSERT INTO t VALUES (1, 0), (2, 0)")
    run_together(db, [["UPDATE t SET n = n + 1"] * 20] * 4 + [["ADMIN COMPACT TABLE t"] * 5])
    assert db.sql("SELECT id, n FROM t ORDER BY id") == [(1, 80), (2, 80)]


def test_an_overwrite_from_its_own_table_loses_no_write(db):
    db.sql("CREATE TABLE t (id INT)")
    inserts = [f"INSERT INTO t VALUES ({n})" for n in range(100)]
    run_together(db, [inserts, ["INSERT OVERWRITE TABLE t SELECT * FROM t"] * 20])
    assert db.sql("SELECT count(*), count(DISTINCT id) FROM t") == [(100, 100)]


def test_others_see_a_transaction_only_once_it_commits(db, counters, other):
    assert not in_transaction(other)
    other.begin()
    run(other, "UPDATE counters SET n = 5")
    assert in_transaction(other)
    assert db.sql("SELECT sum(n) FROM counters") == [(0,)]
    db.sql("INSERT INTO counters VALUES (3, 100)")
    assert run(other, "SELECT sum(n) FROM counters").fetchall() == ((10,),)
    other.commit()
    assert not in_transaction(other)
    assert db.sql("SELECT sum(n) FROM counters") == [(110,)]


def test_the_later_of_two_changes_to_a_row_fails_at_commit(db, counters, other):
    other.begin()
    run(other, "UPDATE counters SET n = n + 1")
    db.sql("UPDATE counters SET n = n + 10 WHERE id = 2")
    with pytest.raises(pymysql.MySQLError) as failure:
        other.commit()
    assert failure.value.args[0] == 1213
    other.ping(reconnect=False)
    assert not in_transaction(other)
    assert db.sql("SELECT n FROM counters ORDER BY id") == [(0,), (10,)]


def test_a_transaction_that_reads_nothing_does_not_conflict(db, counters, other):
    other.begin()
    run(other, "INSERT INTO counters VALUES (1, 1)")
    run(other, "SELECT 1")
    db.sql("UPDATE counters SET n = 7")
    other.commit()
    assert db.sql("SELECT n FROM counters ORDER BY id") == [(1,), (7,)]


@pytest.mark.parametrize("source", ["VALUES (1, 1)", "SELECT id, n + 1 FROM counters"])
def test_an_upsert_of_what_was_read_loses_no_update(db, counters, other, source):
    db.sql("BEGIN")
    assert db.sql("SELECT n FROM counters WHERE id = 1") == [(0,)]
    run(other, "UPDATE counters SET n = n + 10 WHERE id = 1")
    db.sql(f"INSERT INTO counters {source}")
    assert db.error("COMMIT")[0] == 1213
    assert db.sql("SELECT n FROM counters ORDER BY id") == [(10,), (0,)]


def test_a_sum_in_a_transaction_is_refused_by_the_table_as_it_is_now(db, other):
    db.sql("CREATE TABLE sums (id INT, n TINYINT SUM) AGGREGATE KEY (id)")
    db.sql("BEGIN")
    db.sql("INSERT INTO sums VALUES (1, 100)")
    run(other, "INSERT INTO sums VALUES (1, -100)")
    db.sql("INSERT INTO sums VALUES (1, 100)")
    assert "out of range" in db.error("INSERT INTO sums VALUES (1, 100)")[1]
    run(other, "ALTER TABLE sums MODIFY COLUMN n INT SUM")
    db.sql("INSERT INTO sums VALUES (1, 1000)")
    db.sql("COMMIT")
    assert db.sql("SELECT * FROM sums") == [(1, 1100)]


def test_a_long_transaction_merges_its_own_segments(db):
    db.sql(
        "CREATE TABLE t (id INT, s INT, n INT) UNIQUE KEY (id) PROPERTIES "
        "('function_column.sequence_col' = 's', 'disable_auto_compaction' = 'true')"
    )
    db.sql('INSERT INTO t SELECT number, 5, 0 FROM numbers("number" = "100")')
    db.sql("BEGIN")
    for key in range(100):
        db.sql(f"UPDATE t SET n = n + 1 WHERE id IN ({key}, {key // 2})")
        if key % 10 == 0:
            db.sql(f"DELETE FROM t WHERE id = {key}")
    db.sql("COMMIT")
    db.sql('INSERT INTO t SELECT number, 4, -1 FROM numbers("number" = "100")')
    expected = [(key, 3 if key < 50 else 1) for key in range(100) if key % 10]
    assert db.sql("SELECT id, n FROM t ORDER BY id") == expected


def test_a_transaction_outlives_a_compaction(db, counters, other):
    db.sql("INSERT INTO counters SELECT number, 0 FROM numbers('number' = '50')")
    other.begin()
    run(other, "DELETE FROM counters WHERE id >= 2")
    db.sql("ADMIN COMPACT TABLE counters")
    other.commit()
    assert db.sql("SELECT id FROM counters ORDER BY id") == [(0,), (1,)]


def test_a_reset_rolls_back(db, counters, other):
    other.begin()
    run(other, "DELETE FROM counters")
    other._execute_command(RESET_CONNECTION, b"")
    other._read_ok_packet()
    assert not in_transaction(other)
    other.commit()
    assert db.count("counters") == 2


def test_a_disconnect_rolls_back_and_frees_the_label(db, counters):
    with db.server.connect(database=db.name) as leaver:
        run(leaver, "BEGIN WITH LABEL mine")
        run(leaver, "DELETE FROM counters")
        assert "mine" in db.error("BEGIN WITH LABEL mine")[1]
    wait_until(
        lambda: db.load("counters", '{"id": 3}', label="mine")["Status"] == "Success",
        "the label is free",
    )
    assert db.count("counters") == 3
