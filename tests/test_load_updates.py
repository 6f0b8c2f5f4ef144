"""Stream Load's headers for updates, deletes, partitions and expressions."""

import json

import pytest

SIGN = "__DORIS_DELETE_SIGN__"
PARTIAL = {"partial_columns": "true"}
FLEXIBLE = {"unique_key_update_mode": "UPDATE_FLEXIBLE_COLUMNS"}
FIRST = [(1, 10, "a"), (2, 20, "b")]


def create(db, table, columns, rest=""):
    db.sql(f"CREATE TABLE {table} ({columns}) UNIQUE KEY (id) DISTRIBUTED BY HASH (id) {rest}")


@pytest.fixture
def db(db):
    create(db, "t", 'id INT, n INT NOT NULL, note VARCHAR(8) DEFAULT "new"')
    load(db, "t", "1,10,a\n2,20,b\n")
    return db


def send(db, table, body, **headers):
    """A text is sent as CSV with commas, and a list as JSON lines."""
    if isinstance(body, str):
        return db.load(table, body, **{"format": "csv", "column_separator": ",", **headers})
    return db.load(table, "\n".join(map(json.dumps, body)), **headers)


def load(db, table, body, **headers):
    reply = send(db, table, body, **headers)
    assert reply["Status"] == "Success", reply["Message"]
    return reply


def refusal(db, table, body, **headers):
    before = stored(db, table)
    reply = send(db, table, body, **headers)
    assert reply["Status"] == "Fail"
    assert stored(db, table) == before
    return reply["Message"]


def stored(db, table):
    return db.sql(f"SELECT * FROM {table} ORDER BY id")


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ("1,11\n3,30\n", {**PARTIAL, "columns": "id, n"}),
        ("1,11\n3,30\n", {"unique_key_update_mode": "update_fixed_columns", "columns": "id, n"}),
        ("n,id\n11,1\n30,3\n", {**PARTIAL, "format": "csv_with_names"}),
        ("1,1\n3,20\n", {**PARTIAL, "columns": "id, x, n = x + 10"}),
        ([{"id": 1, "n": 11}, {"id": 3, "n": 30}], {**PARTIAL, "columns": "id, n"}),
        ([{"id": 1, "n": 11}, {"id": 3, "n": 30}], FLEXIBLE),
    ],
)
def test_a_partial_update_keeps_the_other_columns(db, body, headers):
    message = refusal(db, "t", body, **headers, partial_update_new_key_behavior="ERROR")
    assert "no row with the key" in message
    load(db, "t", body, **headers)
    assert stored(db, "t") == [(1, 11, "a"), (2, 20, "b"), (3, 30, "new")]


def test_each_row_of_a_flexible_update_has_its_own_columns(db):
    load(db, "t", [{"id": 1, "note": None}, {"id": 2, SIGN: 1}, {"id": 1, "n": 5}], **FLEXIBLE)
    assert stored(db, "t") == [(1, 5, None)]
    assert "Line 2, column `id`" in refusal(db, "t", [{"id": 1}, {"n": 1}], **FLEXIBLE)
    assert "NOT NULL" in refusal(db, "t", [{"id": 1, "n": None}], **FLEXIBLE)
    assert "NOT NULL" in refusal(db, "t", [{"id": 9, "note": "x"}], **FLEXIBLE)
    create(
        db, "u", "id INT, n INT", 'PROPERTIES ("enable_unique_key_skip_bitmap_column" = "false")'
    )
    assert "forbids" in refusal(db, "u", [{"id": 1}], **FLEXIBLE)


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ("1\n7\n", {"merge_type": "DELETE", "columns": "id"}),
        ("1,,\n", {"merge_type": "DELETE"}),
        ([{"id": 1}], {"merge_type": "delete"}),
        ("1,0,,1\n2,20,b,0\n", {"hidden_columns": SIGN}),
        ("1,1,0\n", {"columns": f"`{SIGN}`, id, n", "hidden_columns": SIGN}),
        (f"id,n,{SIGN}\n1,0,1\n", {"format": "csv_with_names"}),
        ([{"id": 1, "n": 0, SIGN: "1"}, {"id": 2, "n": 20, "note": "b"}], {}),
        (
            "1,0,,D\n2,20,b,\\N\n",
            {"columns": "id, n, note, op", "merge_type": "MERGE", "delete": "op = 'D'"},
        ),
        ([{"id": 1, "n": -1}], {"merge_type": "MERGE", "delete": "n < 0"}),
    ],
)
def test_deleting_a_key(db, body, headers):
    assert load(db, "t", body, **headers)["Message"] == "OK"
    assert stored(db, "t") == FIRST[1:]


def test_a_table_without_a_delete_sign_takes_the_flink_connectors_header(db):
    db.sql("CREATE TABLE d (id INT)")
    load(db, "d", "1\n", hidden_columns=SIGN)
    assert "UNIQUE KEY" in refusal(db, "d", "1\n", merge_type="DELETE")
    assert "UNIQUE KEY" in refusal(db, "d", "1\n", **PARTIAL)


def test_a_sequence_column(db):
    create(db, "s", "id INT, rev INT, n INT", 'PROPERTIES ("function_column.sequence_col" = "rev")')
    load(db, "s", "1,5,50\n1,4,40\n2,5,50\n", **{"function_column.sequence_col": "REV"})
    load(db, "s", "1,4\n2,6\n", merge_type="DELETE", columns="id, rev")
    load(db, "s", "2,5,51\n")
    load(db, "s", "1,52\n", columns="id, n", **PARTIAL)
    assert stored(db, "s") == [(1, 5, 52)]
    assert "sequence" in refusal(db, "s", "1,1\n", columns="id, n")
    assert "Line 1, column `rev`" in refusal(db, "s", [{"id": 1, "n": 1}])
    assert "always its column" in refusal(db, "s", "", **{"function_column.sequence_col": "n"})


def test_a_hidden_sequence_comes_from_the_field_that_a_header_names(db):
    create(db, "s", "id INT, n INT", 'PROPERTIES ("function_column.sequence_type" = "int")')
    by_rev = {"function_column.sequence_col": "rev"}
    load(db, "s", "1,10,5\n1,11,4\n", columns="id, n, rev", **by_rev)
    load(db, "s", [{"id": 1, "n": 12, "rev": 3}, {"id": 2, "n": 20, "rev": 1}], **by_rev)
    load(db, "s", "2,21\n1,2\n", **{"function_column.sequence_col": "n"})
    load(db, "s", [{"id": 2, "n": 22, "__DORIS_SEQUENCE_COL__": 20}], **FLEXIBLE)
    assert stored(db, "s") == [(1, 10), (2, 21)]
    assert "function_column.sequence_col" in refusal(db, "s", "1,1\n")
    assert "function_column.sequence_col" in refusal(db, "s", [{"id": 1, "n": 1}])


@pytest.mark.parametrize(
    ("body", "headers", "message"),
    [
        ("1\n", {**PARTIAL, "columns": "n"}, "every key column"),
        ([{"id": 1}], PARTIAL, "needs the header 'columns'"),
        ("1,1,a\n", FLEXIBLE, "'format: json'"),
        ([{"id": 1}], {**FLEXIBLE, "where": "id > 0"}, "'where: id > 0' is not supported with"),
        ("", {**PARTIAL, "unique_key_update_mode": "UPSERT"}, "contradict"),
        ("", {"partial_update_new_key_behavior": "ERROR"}, "'partial_columns: true'"),
        ("", {"merge_type": "MERGE"}, "both or neither"),
        ("", {"delete": "n = 1"}, "both or neither"),
        ("", {"merge_type": "UPSERT"}, "APPEND, DELETE or MERGE"),
        ("", {"merge_type": "DELETE", "hidden_columns": SIGN}, "one or the other"),
        ("", {"hidden_columns": "note"}, "not a hidden column"),
        ("", {"function_column.sequence_col": "n"}, "no sequence column"),
        ("", {"columns": "id, n = nope"}, "In the header 'columns': Unknown column"),
        ("", {"columns": "id, n = (id"}, "In the header 'columns'"),
        ("", {"columns": "id, n = 1, n = 2"}, "twice"),
        ("", {"where": "id > 1 id"}, "In the header 'where'"),
        ("", {"where": "SUM(id) > 1"}, "In the header 'where'"),
        ("", {"where": "id IN (SELECT id FROM t)"}, "subquery"),
        ("3,1\n\n4,x\n", {"columns": "id, x, n = x"}, 'Line 3, column `n`: "x" is not a valid'),
        ("3,1\n4,\\N\n", {"columns": "id, x, n = x"}, "Line 2, column `n`: the column is NOT NULL"),
        (
            "3,1\n4,x\n",
            {"columns": "id, x, n = 0, note = x * 2"},
            'Line 2, column `note`: "x" is not',
        ),
        ("3\n4\n", {"columns": "id, n = id / 3"}, "Line 2, column `n`"),
    ],
)
def test_refusals(db, body, headers, message):
    assert message in refusal(db, "t", body, **headers)


def test_expressions_see_fields_and_earlier_results(db):
    columns = "id, x, note, twice = x * 2, n = twice + id, note = concat(upper(note), ',', x)"
    assert load(db, "t", "3,5,c\n", columns=columns)["Message"] == "OK"
    load(db, "t", "4,1,d\n", columns="n = n + 1")
    load(db, "t", [{"id": 5, "x": 7}], columns="id, x, n = x")
    load(db, "t", [{"a": {"b": 6}}], jsonpaths='["$.a.b"]', columns="id, n = id * 10")
    assert stored(db, "t")[2:] == [(3, 13, "C,5"), (4, 2, "d"), (5, 7, "new"), (6, 60, "new")]
    load(db, "t", "1,1,x\n", columns="note = TRY_CAST(note AS INT)")
    load(db, "t", "2,2,\n", columns="note = note + 1")
    assert stored(db, "t")[:2] == [(1, 1, None), (2, 2, None)]


def test_where_counts_the_rows_that_it_leaves_out_and_does_not_check_them(db):
    body = "".join(f"{n},{n if n % 3 == 0 else 'none'}\n" for n in range(3, 9003))
    reply = load(db, "t", body, columns="id, x, n = x", where="x <> 'none'")
    counts = [reply[f"Number{kind}Rows"] for kind in ("Total", "Loaded", "Unselected")]
    assert counts == [9000, 3000, 6000]
    assert stored(db, "t") == FIRST + [(n, n, "new") for n in range(3, 9003, 3)]
    assert load(db, "t", "1,,x\n", where="n IS NOT NULL")["NumberUnselectedRows"] == 1
    message = refusal(db, "t", body + "1,bad\n", columns="id, x, n = x", where="x <> 'none'")
    assert message.startswith("Line 9001, column `n`")


def test_expressions_read_and_keep_documents(db):
    db.sql("CREATE TABLE d (id INT, v VARIANT)")
    headers = {"columns": "v, id = v['id']", "where": "id > 1"}
    load(db, "d", [{"v": {"id": 1}}, {"v": {"id": 2, "s": "x"}}, {"v": "text"}], **headers)
    load(db, "d", '"{""id"": 3}"\n', **headers)
    assert stored(db, "d") == [(2, '{"id":2,"s":"x"}'), (3, '{"id":3}')]


def test_sketches_are_computed_from_fields(db):
    db.sql(
        "CREATE TABLE v (id INT, users BITMAP BITMAP_UNION, names HLL HLL_UNION) "
        "AGGREGATE KEY (id) DISTRIBUTED BY HASH (id)"
    )
    assert "users = to_bitmap(x)" in refusal(db, "v", "1,2,a\n")
    columns = "id, user, name, users = to_bitmap(user), names = hll_hash(name)"
    load(db, "v", "1,7,a\n1,8,a\n1,7,b\n2,7,c\n", columns=columns)
    query = "SELECT bitmap_to_string(users), hll_cardinality(names) FROM v ORDER BY id"
    assert db.sql(query) == [("7,8", 2), ("7", 1)]


def test_json_rows_may_leave_out_sketches(db):
    create(db, "s", "id INT, n INT, users BITMAP NOT NULL DEFAULT BITMAP_EMPTY, names HLL")
    db.sql("INSERT INTO s VALUES (1, 10, to_bitmap(7), hll_hash('a'))")
    load(db, "s", [{"id": 1, "n": 11}, {"id": 2, "n": 20}], **FLEXIBLE)
    load(db, "s", [{"id": 3, "n": 30, "names": None}])
    load(db, "s", [{"id": 4, "n": 40}], columns="users = to_bitmap(n)", where="id > 0")
    message = refusal(db, "s", [{"id": 5}, {"id": 1, "users": 8}], **FLEXIBLE)
    assert message.startswith("Line 2") and "column `users`" in message
    assert db.sql("SELECT id, n, bitmap_to_string(users), names IS NULL FROM s ORDER BY id") == [
        (1, 11, "7", 0),
        (2, 20, "", 1),
        (3, 30, "", 1),
        (4, 40, "40", 1),
    ]


def test_generated_and_numbered_columns(db):
    db.sql("CREATE TABLE g (id BIGINT NOT NULL AUTO_INCREMENT, n INT, small TINYINT AS (n * 2))")
    load(db, "g", "\\N,1\n")
    load(db, "g", [{"n": 2}])
    load(db, "g", "n,small\n3,99\n", format="csv_with_names")
    assert stored(db, "g") == [(1, 1, 2), (2, 2, 4), (3, 3, 6)]
    assert refusal(db, "g", "1\n\n100\n", columns="n").startswith("Line 3, column `small`")


def test_partitions(db):
    db.sql(
        "CREATE TABLE p (id INT) PARTITION BY RANGE (id) "
        "(PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN (20))"
    )
    db.sql("ALTER TABLE p ADD TEMPORARY PARTITION draft VALUES LESS THAN (10)")
    load(db, "p", "1\n", partitions="low, `high`")
    load(db, "p", "2\n", temporary_partitions="draft")
    assert stored(db, "p") == [(1,)]
    assert db.sql("SELECT id FROM p TEMPORARY PARTITION (draft)") == [(2,)]
    assert "nope" in refusal(db, "p", "1\n", partitions="nope")
    assert refusal(db, "p", "1\n\n11\n", partitions="low").startswith("Line 3")
    assert refusal(db, "p", "0\n" * 600_000 + "1\n0\n25\n", where="id > 0").startswith(
        "Line 600003"
    )
    array = db.load("p", '[{"id": 1}, {"id": 25}]', strip_outer_array="true")
    assert array["Message"].startswith("Row 2")
