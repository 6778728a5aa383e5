"""The costs of triggers, of connotation_backfill and of connotation_predict."""

import statistics
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from typing import Iterator

from ..common.timing import measure_medians
from ..config import BenchmarkConfig
from ..data.corpus import Corpus
from ..postgres.database import Session, create_scratch_database
from ..postgres.model import SCAN, TRAIN, prepare_database
from ..report.table import Table, format_duration, format_ratio

ROW_COUNT = 500_000
COLUMNS = "body text, label text"
KEYED_COLUMNS = f"id bigserial PRIMARY KEY, {COLUMNS}"
TABLES = {
    "plain": COLUMNS,
    "auto_labelled": COLUMNS,
    "constant": COLUMNS,
    "classified": COLUMNS,
    "keyed": KEYED_COLUMNS,
    "keyed_labelled": KEYED_COLUMNS,
}
COMPARISONS = (
    ("connotation_auto_label", "auto_labelled", "no trigger", "plain"),
    ("the same, with a primary key", "keyed_labelled", "no trigger", "keyed"),
    (
        "PL/pgSQL calling connotation_classify",
        "classified",
        "PL/pgSQL assigning a constant",
        "constant",
    ),
)
BACKFILL_ROW_COUNT = 2_000_000
PREDICT_ROW_COUNT = 100_000
SOURCE_ROW_COUNT = 200_000
SOURCE_TABLE_COUNT = 1000
REPETITION_COUNT = 200
PREDICT_QUERIES = {
    "connotation_classify": SCAN,
    "connotation_predict, top_k => 1": (
        "SELECT count(p.label) FROM test, connotation_predict(body, top_k => 1) p"
    ),
    "connotation_predict": "SELECT count(p.label) FROM test, connotation_predict(body) p",
}
SOURCE_WRITES = {
    "INSERT": "INSERT INTO {table} (body, label) SELECT body, label FROM test",
    "relabel half": "UPDATE {table} SET label = (SELECT min(label) FROM train) WHERE id % 2 = 0",
    "delete half": "DELETE FROM {table} WHERE id % 2 = 1",
}


def benchmark_triggers(config: BenchmarkConfig) -> Iterator[Table]:
    yield _measure_labelling(config)
    yield _measure_backfill(config)
    yield _measure_predict(config)
    yield _measure_source_writes(config)
    yield _measure_many_sources(config)


def _repeat_test_rows(corpus: Corpus, row_count: int) -> Corpus:
    return replace(corpus, test=list(islice(cycle(corpus.test), row_count)))


def _measure_labelling(config: BenchmarkConfig) -> Table:
    corpus = config.load_short_text_corpus()
    row_count = config.scale_size(ROW_COUNT)
    with prepare_database(_repeat_test_rows(corpus, row_count), TRAIN) as session:
        for target, columns in TABLES.items():
            session.execute(f"CREATE TABLE {target} ({columns}) WITH (autovacuum_enabled = off)")
        for target in ("auto_labelled", "keyed_labelled"):
            session.execute("SELECT connotation_auto_label(%s, 'body', 'label')", target)
        _add_plpgsql_trigger(session, "constant", "'+'")
        _add_plpgsql_trigger(session, "classified", "connotation_classify(NEW.body)")
        seconds = dict(
            zip(
                TABLES,
                measure_medians(
                    config.repeats, *(partial(_time_insert, session, target) for target in TABLES)
                ),
            )
        )

    table = Table(
        "Triggers",
        f"One INSERT ... SELECT of {row_count:,} texts from {corpus.name} into a table of two"
        " columns with no index, unless stated.",
        ["trigger", "time", "baseline", "baseline's time", "cost"],
    )
    for title, target, baseline_title, baseline in COMPARISONS:
        table.add_row(
            title,
            format_duration(seconds[target]),
            baseline_title,
            format_duration(seconds[baseline]),
            format_ratio(seconds[target] / seconds[baseline]),
        )
    return table


def _add_plpgsql_trigger(session: Session, target: str, label: str) -> None:
    session.execute(f"""
        CREATE FUNCTION label_{target}() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN NEW.label := {label}; RETURN NEW; END $$;
        CREATE TRIGGER label BEFORE INSERT ON {target}
        FOR EACH ROW EXECUTE FUNCTION label_{target}()""")


def _time_insert(session: Session, target: str) -> float:
    session.execute("CHECKPOINT")
    seconds = session.time_statement(f"INSERT INTO {target} (body) SELECT body FROM test")
    session.execute(f"TRUNCATE {target}")
    return seconds


def _measure_backfill(config: BenchmarkConfig) -> Table:
    corpus = config.load_corpora("banking77")[0]
    row_count = config.scale_size(BACKFILL_ROW_COUNT)
    with prepare_database(_repeat_test_rows(corpus, row_count), TRAIN) as session:
        scan, constant, backfill = measure_medians(
            config.repeats,
            partial(session.time_statement, SCAN),
            partial(_time_labelling_existing_rows, session, use_backfill=False),
            partial(_time_labelling_existing_rows, session, use_backfill=True),
        )
    table = Table(
        "Backfill",
        f"Labelling {row_count:,} existing texts from {corpus.name} in a table with a primary key."
        " The budget is 1.5 times the UPDATE plus the scan.",
        ["connotation_backfill", "UPDATE to a constant", "classify scan", "share of the budget"],
    )
    table.add_row(
        *map(format_duration, (backfill, constant, scan)),
        format_ratio(backfill / (1.5 * constant + scan)),
    )
    return table


def _time_labelling_existing_rows(session: Session, use_backfill: bool) -> float:
    session.execute(f"CREATE TABLE existing ({KEYED_COLUMNS}) WITH (autovacuum_enabled = off)")
    session.execute("INSERT INTO existing (body) SELECT body FROM test")
    session.execute("VACUUM (FREEZE, ANALYZE) existing")
    statement = "UPDATE existing SET label = 'a constant label'"
    if use_backfill:
        session.execute("SELECT connotation_auto_label('existing', 'body', 'label')")
        statement = "CALL connotation_backfill('existing', 'label')"
    session.execute("CHECKPOINT")
    seconds = session.time_statement(statement)
    session.execute("DROP TABLE existing")
    return seconds


def _measure_predict(config: BenchmarkConfig) -> Table:
    corpus = config.load_corpora("banking77")[0]
    row_count = config.scale_size(PREDICT_ROW_COUNT)
    with prepare_database(_repeat_test_rows(corpus, row_count), TRAIN) as session:
        session.execute("SET jit = off")
        session.execute("SET enable_memoize = off")  # the texts repeat
        session.execute(SCAN)
        seconds = measure_medians(
            config.repeats,
            *(partial(session.time_statement, query) for query in PREDICT_QUERIES.values()),
        )
    table = Table(
        "Ranked labels",
        f"A scan of {row_count:,} texts from {corpus.name}, with {len(corpus.labels)} labels.",
        ["function", "time", "cost"],
    )
    for title, query_seconds in zip(PREDICT_QUERIES, seconds):
        table.add_row(
            title, format_duration(query_seconds), format_ratio(query_seconds / seconds[0])
        )
    return table


def _measure_source_writes(config: BenchmarkConfig) -> Table:
    corpus = config.load_short_text_corpus()
    row_count = config.scale_size(SOURCE_ROW_COUNT)
    with prepare_database(_repeat_test_rows(corpus, row_count)) as session:
        for target in ("source", "plain"):
            session.execute(
                f"CREATE TABLE {target} ({KEYED_COLUMNS}) WITH (autovacuum_enabled = off)"
            )
        session.execute("SELECT connotation_auto_train('source', 'body', 'label')")
        seconds = measure_medians(
            config.repeats,
            *(
                partial(_time_source_write, session, target, write)
                for write in SOURCE_WRITES
                for target in ("source", "plain")
            ),
        )
    table = Table(
        "Auto-training",
        f"One statement on {row_count:,} texts from {corpus.name} in a table with a primary key.",
        ["statement", "auto-trained", "no trigger", "cost"],
    )
    for write, source, plain in zip(SOURCE_WRITES, seconds[::2], seconds[1::2]):
        table.add_row(
            write, format_duration(source), format_duration(plain), format_ratio(source / plain)
        )
    return table


def _time_source_write(session: Session, target: str, write: str) -> float:
    if write == "INSERT":
        session.execute(f"TRUNCATE {target}")
    session.execute("CHECKPOINT")
    return session.time_statement(SOURCE_WRITES[write].format(table=target))


def _measure_many_sources(config: BenchmarkConfig) -> Table:
    table_count = config.scale_size(SOURCE_TABLE_COUNT)
    with create_scratch_database() as few, create_scratch_database() as many:
        for session, count in (few, 1), (many, table_count):
            session.execute("SET synchronous_commit = off")
            for index in range(count):
                session.execute(f"""
                    CREATE TABLE source_{index} ({KEYED_COLUMNS});
                    SELECT connotation_create('model_{index}');
                    SELECT connotation_auto_train(
                        'source_{index}', 'body', 'label', 'model_{index}')
                    """)
        operations = {
            "create and drop a temporary table": _time_temporary_table,
            "delete one row": _time_single_row_delete,
        }
        seconds = measure_medians(
            config.repeats,
            *(
                partial(operation, session)
                for operation in operations.values()
                for session in (many, few)
            ),
        )
    table = Table(
        "Many source tables",
        f"The mean of {REPETITION_COUNT} operations, by the number of auto-trained tables.",
        ["operation", f"{table_count:,} tables", "1 table", "cost"],
    )
    for title, with_many, with_few in zip(operations, seconds[::2], seconds[1::2]):
        table.add_row(
            title,
            format_duration(with_many),
            format_duration(with_few),
            format_ratio(with_many / with_few),
        )
    return table


def _time_repetitions(session: Session, statement: str) -> float:
    return statistics.mean(session.time_statement(statement) for _ in range(REPETITION_COUNT))


def _time_temporary_table(session: Session) -> float:
    return _time_repetitions(session, "CREATE TEMP TABLE scratch (id integer); DROP TABLE scratch")


def _time_single_row_delete(session: Session) -> float:
    session.execute(
        "INSERT INTO source_0 (body, label) SELECT 'a superb kettle', '+'"
        " FROM generate_series(1, %s)",
        REPETITION_COUNT,
    )
    return _time_repetitions(
        session, "DELETE FROM source_0 WHERE id = (SELECT min(id) FROM source_0)"
    )
