"""Partitions under concurrent writes, at scale, and as the clock and SHOW see them."""

import bisect
import collections
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from pymysql.cursors import DictCursor

from harness import Database, Server


def show(db, what):
    with db.connection.cursor(DictCursor) as cursor:
        cursor.execute(f"SHOW {what}")
        return list(cursor.fetchall())


def row_counts(db, table):
    return {p["PartitionName"]: int(p["RowCount"]) for p in show(db, f"PARTITIONS FROM {table}")}


def test_many_rows_reach_the_ranges_that_hold_them(db):
    ends = [*sorted(random.Random(1).sample(range(-5000, 5000), 40)), 5003]
    partitions = ", ".join(f"PARTITION p{i} VALUES LESS THAN ({e})" for i, e in enumerate(ends))
    db.sql(
        f"CREATE TABLE t (k BIGINT) PARTITION BY RANGE (k) ({partitions}) "
        "DISTRIBUTED BY HASH (k) BUCKETS 2"
    )
    # Enough that the pool routes rows to partitions which earlier rows have found.
    rows = 300_000
    numbers = f'FROM numbers("number" = "{rows}")'
    db.sql(f"INSERT INTO t SELECT number * 7919 % 10007 - 5004 {numbers}")
    keys = (n * 7919 % 10007 - 5004 for n in range(rows))
    expected = collections.Counter(f"p{bisect.bisect_right(ends, key)}" for key in keys)
    assert row_counts(db, "t") == expected


def test_one_row_finds_its_partition_among_ten_thousand(db):
    db.sql(
        "CREATE TABLE t (k INT) PARTITION BY RANGE (k) (FROM (0) TO (100000) INTERVAL 10) "
        "DISTRIBUTED BY RANDOM BUCKETS 1"
    )
    db.sql("INSERT INTO t VALUES (54329)")
    [found] = show(db, "PARTITIONS FROM t WHERE RowCount > 0")
    assert found["PartitionName"] == "p_54320_54330"


def test_concurrent_writes_share_the_auto_partitions_that_they_need(db, server):
    db.sql(
        "CREATE TABLE t (k INT, writer INT) AUTO PARTITION BY LIST (k) () "
        "DISTRIBUTED BY HASH (writer) BUCKETS AUTO"
    )

    def write(writer):
        with server.connect(database=db.name) as connection, connection.cursor() as cursor:
            for k in range(10):
                cursor.execute(f"INSERT INTO t VALUES ({k}, {writer})")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    assert row_counts(db, "t") == {f"p{k}1": 6 for k in range(10)}


@pytest.fixture
def other(db, server):
    with server.connect(database=db.name) as connection, connection.cursor() as cursor:
        yield cursor


def test_a_write_and_a_later_one_agree_on_a_new_partitions_buckets(db, other):
    db.sql(
        "CREATE TABLE t (k INT, v INT) AUTO PARTITION BY LIST (k) () "
        "DISTRIBUTED BY HASH (v) BUCKETS 4"
    )
    db.sql("BEGIN")
    db.sql("INSERT INTO t VALUES (1, 1)")
    other.execute("ALTER TABLE t MODIFY DISTRIBUTION DISTRIBUTED BY HASH (v) BUCKETS 7")
    other.execute("INSERT INTO t VALUES (1, 2)")
    db.sql("COMMIT")
    db.sql("INSERT INTO t VALUES (2, 3)")
    partitions = show(db, "PARTITIONS FROM t")
    assert [(p["Buckets"], p["RowCount"]) for p in partitions] == [("4", "2"), ("7", "1")]


@pytest.mark.parametrize(
    ("target", "drop"),
    [("", "PARTITION p"), ("TEMPORARY PARTITION (tp)", "TEMPORARY PARTITION tp")],
)
def test_a_write_fails_if_its_partition_is_dropped_first(db, other, target, drop):
    db.sql("CREATE TABLE t (k INT) AUTO PARTITION BY LIST (k) (PARTITION p VALUES IN (1))")
    db.sql("ALTER TABLE t ADD TEMPORARY PARTITION tp VALUES IN (1)")
    db.sql("BEGIN")
    db.sql(f"INSERT INTO t {target} VALUES (1)")
    other.execute(f"ALTER TABLE t DROP {drop}")
    assert "dropped or changed during the write" in db.error("COMMIT")[1]
    assert db.count("t") == 0


@pytest.mark.parametrize(
    "partitioning",
    [
        """PARTITION BY RANGE (a, d) (PARTITION p1 VALUES LESS THAN (1) BUCKETS 2,
           PARTITION `p``2` VALUES [(5, '2026-01-01'), (5, MAXVALUE)),
           PARTITION p3 VALUES LESS THAN MAXVALUE)""",
        r"PARTITION BY LIST (s) (PARTITION p VALUES IN ('it''s', 'a\\b', '', 'NULL', NULL))",
        "AUTO PARTITION BY LIST (a, s) (PARTITION p VALUES IN ((-1, 'MAXVALUE')))",
        "AUTO PARTITION BY RANGE (date_trunc(d, 'quarter')) ()",
    ],
)
def test_show_create_table_recreates_the_partitions(db, partitioning):
    def describe():
        partitions = show(db, "PARTITIONS FROM t")
        [(_, statement)] = db.sql("SHOW CREATE TABLE t")
        return statement, [(p["PartitionName"], p["Range"], p["Buckets"]) for p in partitions]

    db.sql(f"CREATE TABLE t (a LARGEINT, d DATE NOT NULL, s VARCHAR(9)) {partitioning}")
    before = describe()
    db.sql("DROP TABLE t")
    db.sql(before[0])
    assert describe() == before


def test_show_tablets_and_tablet_tell_where_rows_are(db):
    db.sql(
        "CREATE TABLE t (k INT, v INT) PARTITION BY LIST (k) "
        "(PARTITION a VALUES IN (1), PARTITION b VALUES IN (2)) DISTRIBUTED BY HASH (k) BUCKETS 3"
    )
    db.sql("INSERT INTO t VALUES (2, 1), (2, 2)")
    assert len(show(db, "TABLETS FROM t")) == 6
    assert {tablet["Version"] for tablet in show(db, "TABLETS FROM t PARTITION (a)")} == {"1"}
    [full] = show(db, "TABLETS FROM t PARTITION (b) ORDER BY RowCount DESC LIMIT 1")
    assert (full["Version"], full["RowCount"], full["CompactionScore"]) == ("2", "2", "1")
    assert int(full["LocalDataSize"]) > 0
    [found] = show(db, f"TABLET {full['TabletId']}")
    assert (found["DbName"], found["TableName"], found["PartitionName"]) == (db.name, "t", "b")
    assert "No tablet has the id 0" in db.error("SHOW TABLET 0")[1]


def test_dynamic_partitions_follow_create_and_alter_at_once(db):
    db.sql(
        """CREATE TABLE t (at DATETIME)
        PARTITION BY RANGE (at) (PARTITION old VALUES LESS THAN ('2001-01-01'))
        PROPERTIES ("dynamic_partition.time_unit" = "YEAR", "dynamic_partition.end" = "1",
                    "dynamic_partition.prefix" = "p", "dynamic_partition.buckets" = "3")"""
    )
    [(year,)] = db.sql("SELECT year(now())")
    db.sql(f"INSERT INTO t VALUES ('2000-01-01'), ('{year}-06-01')")
    assert {"old": 1, f"p{year}": 1}.items() < row_counts(db, "t").items()
    [rule] = show(db, "DYNAMIC PARTITION TABLES")
    assert (rule["TimeUnit"], rule["Buckets"], rule["State"]) == ("YEAR", "3", "NORMAL")
    assert "dynamic_partition.enable" in db.error("ALTER TABLE t DROP PARTITION old")[1]

    db.sql('ALTER TABLE t SET ("dynamic_partition.start" = "-1")')
    assert db.count("t") == 1
    db.sql('ALTER TABLE t SET ("dynamic_partition.enable" = "false")')
    db.sql("RECOVER PARTITION old FROM t")
    assert db.count("t") == 2


def test_the_scheduler_drops_what_has_expired_when_the_server_starts(tmp_path):
    with Server(tmp_path) as server:
        db = Database(server, "test")
        db.sql(
            "CREATE TABLE t (d DATE NOT NULL) AUTO PARTITION BY RANGE (date_trunc(d, 'year')) () "
            'PROPERTIES ("partition.retention_count" = "1")'
        )
        db.sql("INSERT INTO t VALUES ('2001-01-01'), ('2002-01-01'), ('2003-01-01')")
        db.restart()
        assert row_counts(db, "t") == {"p20030101000000": 1}
