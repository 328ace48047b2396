"""A pytest plugin for testing on the PostgreSQL server that CORPUSMITH_TEST_POSTGRES names.

With `--on-postgres`, each store that a test would keep in a file gets a schema there instead.
"""

import os
import uuid
from pathlib import Path

import pytest

SERVER = os.environ.get("CORPUSMITH_TEST_POSTGRES")
NO_SERVER = "no PostgreSQL server; set CORPUSMITH_TEST_POSTGRES, or use .ci/with-postgres"


def pytest_addoption(parser):
    parser.addoption("--on-postgres", action="store_true", help="keep stores in PostgreSQL")


def pytest_runtest_setup(item):
    if item.config.getoption("--on-postgres"):
        if not SERVER:
            pytest.skip(NO_SERVER)
        if item.get_closest_marker("file_store"):
            pytest.skip("about a store that is a file")


@pytest.fixture(scope="session")
def new_database():
    """Gives the URL of an empty schema, which is dropped when the tests end."""
    if not SERVER:
        pytest.skip(NO_SERVER)
    import psycopg

    made = []
    with psycopg.connect(SERVER, autocommit=True) as server:

        def new_database():
            made.append(f"test_{uuid.uuid4().hex}")
            server.execute(f"CREATE SCHEMA {made[-1]}")
            return f"{SERVER}{'&' if '?' in SERVER else '?'}options=-csearch_path={made[-1]}"

        yield new_database
        for schema in made:
            server.execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(scope="session", autouse=True)
def _stores_on_postgres(request, tmp_path_factory):
    if not (request.config.getoption("--on-postgres") and SERVER):
        yield
        return
    from corpusmith.store import database, engine

    new_database, urls = request.getfixturevalue("new_database"), {}

    def address(target):
        url = engine.address(target)
        path = (engine.file_of(url) or Path("/")).resolve()
        if not path.is_relative_to(tmp_path_factory.getbasetemp()):
            return url
        if path not in urls:
            urls[path] = engine.address(new_database())
        return urls[path]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "address", address)
        yield
