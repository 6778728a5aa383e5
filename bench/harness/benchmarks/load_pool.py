"""Many connections that classify single rows with one model."""

import statistics
from functools import partial
from itertools import cycle, islice, product
from typing import Iterator, Sequence

from ..common.timing import measure_medians
from ..config import BenchmarkConfig
from ..data.corpus import Example
from ..postgres.database import Session
from ..postgres.model import (
    AUTO_TRAIN,
    CREATE_KEYED_TABLE,
    INSERT_ONE,
    TRAIN_FROM,
    prepare_database,
)
from ..postgres.pgbench import measure_rate_per_second
from ..postgres.resources import get_server_bytes, measure_cpu_seconds
from ..report.table import Table, format_duration, format_megabytes, format_ratio

POOL_SIZE = 20
CALL_COUNT = 500
CALLS_PER_COMMIT = (100, 10, 1)
CONNECTION_COUNT = 100
RUN_SECONDS = 8
MIN_RUN_SECONDS = 5
# Reads about 1 MB of text, which is enough for a connection to load a model.
WARM_UP = """
    SELECT count({call}) FROM (SELECT body FROM test LIMIT
      (SELECT 1e6 / avg(length(body)) FROM (SELECT body FROM test LIMIT 100) sample)) texts"""
# Enough rows for a connection to enlarge its cache of weights.
LONG_SCAN_ROW_COUNT = 5000
LONG_SCAN = f"""
    SELECT count(connotation_classify(body))
    FROM (SELECT body FROM test LIMIT {LONG_SCAN_ROW_COUNT}) texts"""


def benchmark_pool(config: BenchmarkConfig) -> Iterator[Table]:
    pool_size = config.scale_size(POOL_SIZE)
    table = Table(
        "A connection pool beside a trainer",
        f"Backend CPU time per call, over {CALL_COUNT:,} calls. {pool_size} warm connections take"
        " single-row classify calls in turn, while another commits a row to the auto-trained table"
        " after every so many calls. The calls with no trainer use a copy of the model that never"
        " changes.",
        ["corpus", "calls per commit", "classify", "with no trainer", "cost"],
    )
    for corpus in config.report_progress("pool", config.load_corpora("imdb", "tweeteval")):
        with prepare_database(corpus) as trainer, trainer.open_pool(pool_size) as pool:
            trainer.execute(CREATE_KEYED_TABLE)
            trainer.execute("INSERT INTO keyed (body, label) SELECT body, label FROM train")
            trainer.execute(AUTO_TRAIN)
            trainer.execute("SET synchronous_commit = off")
            trainer.execute("SELECT connotation_import(connotation_export(), 'unchanged')")
            for session, model in product(pool, ("default", "unchanged")):
                session.execute(WARM_UP.format(call=f"connotation_classify(body, '{model}')"))
            measure = partial(_measure_pooled_call, pool, trainer, cycle(corpus.test))
            baseline, *seconds = measure_medians(
                config.repeats, *(partial(measure, calls) for calls in (None, *CALLS_PER_COMMIT))
            )
        for calls, call_seconds in zip(CALLS_PER_COMMIT, seconds):
            table.add_row(
                corpus.name,
                str(calls),
                format_duration(call_seconds),
                format_duration(baseline),
                format_ratio(call_seconds / baseline),
            )
    yield table


def _measure_pooled_call(
    pool: Sequence[Session],
    trainer: Session,
    examples: Iterator[Example],
    calls_per_commit: int | None,
) -> float:
    model = "default" if calls_per_commit else "unchanged"

    def run_calls(call_count: int) -> None:
        for index, session in enumerate(islice(cycle(pool), call_count)):
            if calls_per_commit and index % calls_per_commit == 0:
                trainer.execute(INSERT_ONE, *next(examples))
            session.execute("SELECT connotation_classify(%s, %s)", next(examples).body, model)

    run_calls(len(pool))  # catches up with the commits of the previous measurement
    return measure_cpu_seconds(pool, partial(run_calls, CALL_COUNT)) / CALL_COUNT


def benchmark_connections(config: BenchmarkConfig) -> Iterator[Table]:
    corpus = config.load_corpora("imdb")[0]
    connection_count = config.scale_size(CONNECTION_COUNT)
    table = Table(
        "Connections that start together",
        f"Transactions in each second of pgbench, as {connection_count} clients classify random"
        f" texts of {corpus.name}. The steady rate is the median of the last three seconds. The"
        " second row has only the cost of new connections.",
        ["model", "each second", "steady rate", "slowest second's share"],
    )
    with prepare_database(corpus, TRAIN_FROM) as session:
        session.execute(CREATE_KEYED_TABLE)
        session.execute("INSERT INTO keyed (body) SELECT body FROM test")
        session.execute("VACUUM (FREEZE, ANALYZE) keyed")
        for state in ("not loaded", "loaded"):
            rates = measure_rate_per_second(
                session.database,
                f"\\set id random(1, {len(corpus.test)})\n"
                "SELECT connotation_classify(body) FROM keyed WHERE id = :id;\n",
                connection_count,
                max(MIN_RUN_SECONDS, config.scale_size(RUN_SECONDS)),
            )
            steady_rate = statistics.median(rates[-3:])
            table.add_row(
                state,
                " ".join(f"{rate:.0f}" for rate in rates),
                f"{steady_rate:.0f}",
                f"{min(rates) / max(steady_rate, 1):.0%}",
            )
    yield table


def benchmark_pool_memory(config: BenchmarkConfig) -> Iterator[Table]:
    corpus = config.load_corpora("imdb")[0]
    connection_count = config.scale_size(CONNECTION_COUNT)
    table = Table(
        "Memory of warm connections",
        "Growth of the total proportional set size (PSS) of the server's processes, from when"
        f" {connection_count} connections have each read 1 MB of {corpus.name}.",
        ["each has classified", "in all", "per connection"],
    )
    with (
        prepare_database(corpus, TRAIN_FROM) as session,
        session.open_pool(connection_count) as pool,
    ):

        def measure_server_bytes(statement: str) -> int:
            for reader in pool:
                reader.execute(statement)
            return get_server_bytes(session)

        start_bytes = measure_server_bytes(WARM_UP.format(call="length(body)"))
        for title, statement in (
            ("that megabyte", WARM_UP.format(call="connotation_classify(body)")),
            (f"{min(LONG_SCAN_ROW_COUNT, len(corpus.test)):,} texts in a scan", LONG_SCAN),
        ):
            added_bytes = measure_server_bytes(statement) - start_bytes
            table.add_row(
                title,
                format_megabytes(added_bytes),
                format_megabytes(added_bytes // connection_count),
            )
    yield table
