"""Scratch databases on the server that the PG* environment variables name."""

import csv
import io
import uuid
from contextlib import ExitStack, closing, contextmanager
from typing import Any, Iterator, Sequence

import psycopg2

from ..common.timing import measure_seconds
from ..data.corpus import Example


class Session:
    """One connection, in autocommit mode and with parallel query disabled by default."""

    def __init__(self, database: str) -> None:
        self.database = database
        self._connection = psycopg2.connect(dbname=database, client_encoding="UTF8")
        self._connection.autocommit = True
        self._cursor = self._connection.cursor()
        self.backend_pid: int = self._connection.get_backend_pid()
        self.set_core_count(1)

    def close(self) -> None:
        self._connection.close()

    def open_new_session(self) -> "closing[Session]":
        """Opens a new connection to the same database, for a `with` statement."""
        return closing(Session(self.database))

    @contextmanager
    def open_pool(self, size: int) -> "Iterator[list[Session]]":
        """Opens `size` new connections to the same database, for a `with` statement."""
        with ExitStack() as stack:
            yield [stack.enter_context(self.open_new_session()) for _ in range(size)]

    def set_core_count(self, core_count: int) -> None:
        self.execute("SET max_parallel_workers_per_gather = %s", core_count - 1)

    def execute(self, statement: str, *values: object) -> None:
        self._cursor.execute(statement, values or None)

    def fetch_rows(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        self.execute(query, *values)
        return list(self._cursor.fetchall())

    def fetch_value(self, query: str, *values: object) -> Any:
        return self.fetch_rows(query, *values)[0][0]

    def time_statement(self, statement: str, *values: object) -> float:
        """Returns the client-side latency of `statement` in seconds, including the commit."""
        return measure_seconds(lambda: self.execute(statement, *values))

    def load_table(self, table: str, examples: Sequence[Example]) -> None:
        """Creates `table` (body, label) and freezes it, so timed scans do not set hint bits."""
        data = io.StringIO()
        csv.writer(data, quoting=csv.QUOTE_ALL).writerows(examples)
        data.seek(0)
        self.execute(f"CREATE TABLE {table} (body text, label text)")
        self._cursor.copy_expert(f"COPY {table} FROM STDIN (FORMAT csv)", data)
        self.execute(f"VACUUM (FREEZE, ANALYZE) {table}")


@contextmanager
def create_scratch_database() -> Iterator[Session]:
    """Creates a database with only the extension, to isolate a measurement; drops it on exit."""
    name = f"connotation_bench_{uuid.uuid4().hex}"
    with closing(Session("postgres")) as admin_session:
        admin_session.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
        try:
            with closing(Session(name)) as session:
                session.execute("CREATE EXTENSION connotation")
                yield session
        finally:
            admin_session.execute(f"DROP DATABASE {name} WITH (FORCE)")
