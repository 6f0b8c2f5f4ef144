"""How JSON, the nested types and addresses reach a driver."""

from pymysql.constants import FIELD_TYPE


def test_drivers_get_text_and_not_bytes_or_numbers(db):
    with db.connection.cursor() as cursor:
        cursor.execute(
            "SELECT CAST('\"é\"' AS JSON), to_ipv4('1.2.3.4'), to_ipv6('::1'), "
            "['é'], {1: 2}, struct(1)"
        )
        assert cursor.fetchone() == ('"é"', "1.2.3.4", "::1", '["é"]', "{1:2}", '{"col1":1}')
        assert [column[1] for column in cursor.description[:3]] == [
            FIELD_TYPE.JSON,
            FIELD_TYPE.VAR_STRING,
            FIELD_TYPE.VAR_STRING,
        ]
