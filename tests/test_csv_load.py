"""Stream Load of CSV: dialects, files as people save them, and what a bad body is told."""

import csv
import datetime
import decimal
import io
import json
import random

import pytest

COMMA = {"column_separator": ","}
NAMED = {**COMMA, "format": "csv_with_names"}
DAY = datetime.date(2026, 3, 1)
ROWS = [(1, "Zoë", decimal.Decimal("2.50"), DAY), (2, "", None, None)]


@pytest.fixture
def db(db):
    db.sql("CREATE TABLE t (id INT NOT NULL, name VARCHAR(12), price DECIMAL(6, 2), day DATE)")
    return db


def load(db, body, table="t", **headers):
    reply = db.load(table, body, **{"format": "", **headers})
    assert reply["Status"] == "Success", reply["Message"]
    return reply


def stored(db, table="t"):
    return db.sql(f"SELECT * FROM {table} ORDER BY id")


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ("1\tZoë\t2.5\t2026-03-01\n2\t\t\\N\t\\N\n", {}),
        ("\ufeff\r\n1,Zoë, 2.50 ,2026/3/1\r\n  \r\n +2 ,, ,", COMMA),
        ('"1";"Zoë";"2.5";"20260301"\r\n"2";"";"";""\r\n', {"column_separator": ";"}),
        (
            "1\1Zoë\0012.5\0012026-03-01\0022\1\1\1",
            {"column_separator": r"\x01", "line_delimiter": r"\x02"},
        ),
        ("1~~Zoë~~2.5~~2026-03-01<>2~~~~~~<>", {"column_separator": "~~", "line_delimiter": "<>"}),
        ("1|Zoë|2.5|2026-03-01|\n2||||\n", {"column_separator": "|", "line_delimiter": r"|\n"}),
        ("1\0Zoë\x002.5\x002026-03-01\n2\0\0\0", {"column_separator": r"\x00"}),
        (b"1\xffZo\xc3\xab\xff2.5\xff2026-03-01\n2\xff\xff\xff", {"column_separator": r"\xFF"}),
        ("'1'\t'Zoë'\t2.5\t2026-03-01\n2\t''\t\t", {"enclose": "'"}),
        ('"1"\t"Zoë"\t"2.5"\t2026-03-01\n2\t""\t\t', {"trim_double_quotes": "true"}),
        ('A 5" title\n\n1,Zoë,2.5,2026-03-01\n2,,,', {**COMMA, "skip_lines": "2"}),
        ('Day, ID ,"name",PRICE\n2026-03-01,1,Zoë,2.5\n,2,,', NAMED),
        ("Stock\nid,name,price,day\n1,Zoë,2.5,2026-03-01\n2,,,", {**NAMED, "skip_lines": "1"}),
        (",,,\nid,name,price,day\n1,Zoë,2.5,2026-03-01\n,,,\n2,,,\n, ,,\n", NAMED),
        ("1,Zoë,2.5,1 Mar 2026\n2,,,", COMMA),
        ("a,b,c,d\n1,Zoë,2.5,2026-03-01\n2,,,", {**NAMED, "columns": "id, name, price, day"}),
        (
            "id,name,price,day\nint,text,real,date\n1,Zoë,2.5,2026-03-01\n2,,,",
            {**COMMA, "format": "CSV_WITH_NAMES_AND_TYPES"},
        ),
        ("2026-03-01,x,1,2.5,Zoë\n,y,2,,", {**COMMA, "columns": "day, other, `ID`, price, name"}),
    ],
)
def test_dialects(db, body, headers):
    reply = load(db, body, **headers)
    assert (reply["NumberTotalRows"], reply["NumberLoadedRows"]) == (2, 2)
    assert stored(db) == ROWS


@pytest.mark.parametrize(
    ("field", "headers", "value"),
    [
        ('"a,""b""\r\nc"', COMMA, 'a,"b"\r\nc'),
        ('5" nail', COMMA, '5" nail'),
        ('"C:\\"', COMMA, "C:\\"),
        (" a ", COMMA, " a "),
        ("\\N", COMMA, None),
        ('"\\N"', COMMA, "\\N"),
        ("", {**COMMA, "empty_field_as_null": "true"}, None),
        ('""', {**COMMA, "empty_field_as_null": "true"}, ""),
        ('"a', {**COMMA, "enclose": "none"}, '"a'),
        ('"a"', {"column_separator": "|"}, '"a"'),
        ('"\\"\\\\""\\t"', {**COMMA, "enclose": '"'}, '"\\"\\t'),
        ("'a!'b'", {**COMMA, "enclose": "'", "escape": "!"}, "a'b"),
        ('~"a', {"column_separator": "~~", "enclose": '"'}, '~"a'),
    ],
)
def test_quotes_and_nulls_in_text(db, field, headers, value):
    separator = headers["column_separator"]
    load(db, f"1{separator}{field}\n2{separator}z\n", columns="id, name", **headers)
    assert db.sql("SELECT name FROM t ORDER BY id") == [(value,), ("z",)]


@pytest.mark.parametrize(
    ("body", "headers", "place", "advice"),
    [
        ("1,a,2,\n", {}, "Line 1: expected 4 fields, but found 1", "'column_separator: ,'"),
        ('"id";"name"\n1;a\n', NAMED, "Line 1", "'column_separator: ;'"),
        ("id;name\n1;a\n", NAMED, "Line 1", "'column_separator: ;'"),
        ("Stock\nid,name\n1,a\n", NAMED, "Line 1", "'skip_lines'"),
        ("id,name\r1,a\r", NAMED, "Line 1", r"'line_delimiter: \r'"),
        ("name,id\na,1\n", {**NAMED, "columns": "id, name"}, "Line 1", "leave out 'columns'"),
        ("a\n1\n2\n", {**NAMED, "columns": "id", "skip_lines": "1"}, "Line 2", "above the names"),
        ("id,ID\n1,2\n", NAMED, "Two fields", "`ID`"),
        ("name\na\n", NAMED, "`id`", "NOT NULL"),
        ("id,name,price,day\n", COMMA, "Line 1, column `id`", "'format: csv_with_names'"),
        ('{"id": 1}\n', {}, "Line 1", "'format: json'"),
        ('1,"a\nb",,\n\n2,b,"2,5",\n', COMMA, "Line 4, column `price`", "decimal point"),
        ("1,a,NULL,\n", COMMA, "Line 1, column `price`", r"\N"),
        ("1,a,1.005,\n", COMMA, "Line 1, column `price`", "2 digits after the point"),
        ("1,a,10000,\n", COMMA, "Line 1, column `price`", "out of range"),
        ("1,a,,01/02/2026\n", COMMA, "Line 1, column `day`", "year first"),
        ("1,a,,2026-02-30\nx,a,,\n3\n", COMMA, "Line 1, column `day`", "not a valid DATE"),
        ("1,thirteen bytes,,\n", COMMA, "Line 1, column `name`", "too long"),
        (",a,,\n", COMMA, "Line 1, column `id`", "NOT NULL, but the field is empty"),
        ("1,a,,\n2,b,c,,\n", COMMA, "Line 2: expected 4 fields, but found 5", "'columns'"),
        ('"1"\ta\t\t\n', {}, "Line 1, column `id`", "'enclose: \"'"),
        ('1,a,,\n2,"b,,\n', COMMA, "Line 2, byte 3", "never closed"),
        ('1,"a"b,,\n', COMMA, "Line 1", "text follows the quote"),
        (b"1,a,,\n2,Zo\xeb,,\n", COMMA, "Line 2, column `name`", "not valid UTF-8"),
        ("id\n1\n".encode("utf-16"), NAMED, "Line 1", "UTF-16"),
        ("1", {"enclose": "ab"}, "'enclose'", "one byte"),
        ("1", {"escape": "!"}, "'escape: !'", "'enclose'"),
        ("1", {"column_separator": r"\x1"}, "'column_separator'", "hexadecimal"),
        ("1", {"column_separator": r"\n"}, "'column_separator'", "'line_delimiter'"),
        ("1", {"skip_lines": "-1"}, "'skip_lines'", "at least 0"),
        ("1", {"jsonpaths": '["$"]'}, "'jsonpaths", "'format: json'"),
    ],
)
def test_a_bad_body_is_told_the_place_and_the_fix(db, body, headers, place, advice):
    reply = db.load("t", body, **{"format": "csv", **headers})
    assert reply["Status"] == "Fail"
    assert place in reply["Message"]
    assert advice in reply["Message"]
    assert db.count("t") == 0


def test_unmatched_fields_are_mentioned_and_omitted_columns_take_defaults(db):
    db.sql('CREATE TABLE d (id INT, crew STRING DEFAULT "nobody at all so far", v VARIANT)')
    reply = load(db, "id,krew\n1,red\n2,blue\n", "d", **NAMED)
    assert reply["Message"] == "OK. Fields that match no column were ignored: `krew`."
    assert stored(db, "d") == [(n, "nobody at all so far", None) for n in (1, 2)]


def test_empty_fields_are_a_row_if_the_table_can_hold_them(db):
    db.sql("CREATE TABLE d (id INT, name STRING)")
    reply = load(db, "id,name,\n,,\n", "d", **NAMED)
    assert reply["Message"].endswith("ignored: `(field 3)`.")
    load(db, " \n", "d", columns="name")
    assert db.sql("SELECT id, name FROM d ORDER BY name") == [(None, ""), (None, " ")]


@pytest.mark.parametrize("body", ["", "\n\n", "id,name\n"])
def test_a_body_without_rows(db, body):
    assert load(db, body, **NAMED)["NumberTotalRows"] == 0


def test_a_variant_field_is_json(db):
    db.sql("CREATE TABLE d (id INT, v VARIANT)")
    load(db, '1\t{"a": {"b": 1}}\n2\t[1]\n3\t2.5\n4\t\\N\n', "d")
    assert [v and json.loads(v) for _, v in stored(db, "d")] == [{"a": {"b": 1}}, [1], 2.5, None]
    for text in ["{", '{"a": 1} {}', "word"]:
        message = db.load("d", f"5\t{text}\n", format="csv")["Message"]
        assert message.startswith(f"Line 1, column `v`: '{text}' cannot be read as JSON")


@pytest.mark.parametrize(
    ("writing", "headers"),
    [
        ({}, {}),
        ({"doublequote": False, "escapechar": "\\", "quoting": csv.QUOTE_ALL}, {"enclose": '"'}),
    ],
)
def test_enclosed_fields_survive_anywhere_in_a_long_body(db, writing, headers):
    db.sql("CREATE TABLE d (id INT, a STRING, b STRING)")
    chooser = random.Random(5)
    texts = ["".join(chooser.choices('",\n\r\\ xé', k=chooser.randrange(200))) for _ in range(500)]
    rows = [(n, chooser.choice(texts), chooser.choice(texts)) for n in range(12_000)]
    text = io.StringIO()
    csv.writer(text, **writing).writerows(rows)
    body = text.getvalue()

    reply = db.load("d", body + "last,,\n", format="csv", **COMMA, **headers)
    line = body.count("\n") + 1
    assert reply["Message"].startswith(f"Line {line}, column `id`")
    assert reply["NumberTotalRows"] == len(rows) + 1
    load(db, body, "d", **COMMA, **headers)
    assert stored(db, "d") == rows
