import gzip


def test_maths_font_is_compressed_for_those_who_can_take_it(app):
    path, client = "/static/STIXTwoMath-Regular.ttf", app.test_client()
    plain, packed = client.get(path), client.get(path, headers={"Accept-Encoding": "gzip, br"})
    assert b"MATH" in plain.data[:500]
    assert gzip.decompress(packed.data) == plain.data
    assert "immutable" in packed.headers["Cache-Control"]


def test_health_check_notices_a_broken_database(app, db):
    assert app.test_client().get("/healthz").status_code == 200
    with db.write() as connection:
        connection.exec_driver_sql("DROP TABLE alembic_version")
    assert app.test_client().get("/healthz").status_code >= 500
