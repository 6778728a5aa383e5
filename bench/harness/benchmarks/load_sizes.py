"""Large statements, texts and models: retained memory, and the time to a first result."""

from contextlib import suppress
from functools import partial
from typing import Callable, Iterator

import psycopg2

from ..common.timing import measure_medians
from ..config import BenchmarkConfig
from ..data.corpus import repeat_to_size
from ..postgres.database import Session
from ..postgres.model import CLASSIFY_ONE, TRAIN_FROM, prepare_database
from ..postgres.resources import get_private_bytes, measure_statement
from ..report.table import Table, format_duration, format_megabytes, format_ratio

SOURCE_TABLE_COUNT = 30
SOURCE_ROW_COUNT = 1000
LARGE_TEXT_BYTES = 10_000_000


def benchmark_idle_memory(config: BenchmarkConfig) -> Iterator[Table]:
    corpus = config.load_corpora("imdb")[0]
    table_count = config.scale_size(SOURCE_TABLE_COUNT)
    table = Table(
        "Memory of an idle connection",
        f"Growth of a new connection's private memory, on {corpus.name}. Each auto-trained table"
        f" has {SOURCE_ROW_COUNT:,} rows and a model of its own.",
        ["after", "retained"],
    )
    workloads: dict[str, Callable[[Session], None]] = {
        "train_from": lambda session: session.execute(TRAIN_FROM),
        "a train_from that fails at its last row": _run_failing_train_from,
        f"deleting from {table_count} auto-trained tables in a transaction": lambda session: (
            session.execute(";".join(f"DELETE FROM source_{i}" for i in range(table_count)))
        ),
    }
    with prepare_database(corpus) as session:
        for index in range(table_count):
            session.execute(
                f"CREATE TABLE source_{index} AS SELECT * FROM train LIMIT {SOURCE_ROW_COUNT};"
                f" SELECT connotation_create('model_{index}', %s);"
                " SELECT connotation_auto_train("
                f"'source_{index}', 'body', 'label', 'model_{index}')",
                corpus.labels,
            )
        for title, run_workload in workloads.items():
            with session.open_new_session() as new_session:
                new_session.execute("SELECT connotation_tokens('loads the library')")
                start = get_private_bytes(new_session)
                run_workload(new_session)
                table.add_row(title, format_megabytes(get_private_bytes(new_session) - start))
    yield table


def _run_failing_train_from(session: Session) -> None:
    with suppress(psycopg2.DataError):
        session.execute(
            "SELECT connotation_train_from(%s)",
            "SELECT body, label FROM train UNION ALL SELECT 'a text', 'an unknown label'",
        )


def benchmark_large_text(config: BenchmarkConfig) -> Iterator[Table]:
    corpus = config.load_corpora("imdb")[0]
    size = config.scale_size(LARGE_TEXT_BYTES)
    text = " ".join(example.body for example in repeat_to_size(corpus.test, size))[:size]
    with prepare_database(corpus, TRAIN_FROM) as session, session.open_new_session() as reader:
        first = measure_statement(reader, CLASSIFY_ONE, text)
        (later,) = measure_medians(
            config.repeats, partial(measure_statement, reader, CLASSIFY_ONE, text)
        )
    yield Table(
        "A large text",
        f"Backend CPU time to classify one text of {format_megabytes(size)} with a model of"
        f" {corpus.name} that nobody has used.",
        ["first call", "later calls", "cost"],
        [(format_duration(first), format_duration(later), format_ratio(first / later))],
    )


def benchmark_first_count(config: BenchmarkConfig) -> Iterator[Table]:
    corpus = config.load_corpora("imdb")[0]
    with prepare_database(corpus, TRAIN_FROM) as session:
        first_row, all_rows = measure_medians(
            config.repeats,
            partial(measure_statement, session, "SELECT * FROM connotation_counts LIMIT 1"),
            partial(measure_statement, session, "SELECT count(*) FROM connotation_counts"),
        )
    yield Table(
        "The view of counts",
        f"Backend CPU time to read connotation_counts for a model of {corpus.name}.",
        ["LIMIT 1", "count(*)"],
        [(format_duration(first_row), format_duration(all_rows))],
    )
