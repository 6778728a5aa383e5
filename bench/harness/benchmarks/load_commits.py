"""The costs of an auto-trained table that gets one row per transaction."""

from itertools import cycle, islice
from typing import Iterable, Iterator

from ..config import BenchmarkConfig
from ..data.corpus import Example
from ..data.sample import sample_examples
from ..postgres.database import Session
from ..postgres.model import (
    AUTO_TRAIN,
    CLASSIFY_ONE,
    CREATE_KEYED_TABLE,
    INSERT_ONE,
    prepare_database,
)
from ..postgres.resources import get_cpu_seconds
from ..report.table import Table, format_duration, format_ratio

SNAPSHOT_COMMIT_COUNT = 15_000
STAGE_COUNT = 3
SAMPLE_COMMIT_COUNT = 500
WAL_COMMIT_COUNTS = (1000, 5000)


def benchmark_old_snapshot(config: BenchmarkConfig) -> Iterator[Table]:
    corpus = config.load_short_text_corpus()
    stage_size = config.scale_size(SNAPSHOT_COMMIT_COUNT // STAGE_COUNT)
    table = Table(
        "Commits behind an old snapshot",
        f"Backend CPU time per statement. One connection inserts texts of {corpus.name} into an"
        " auto-trained table, and another classifies a text after each commit. A third has a"
        " snapshot and a transaction ID from before the commits, except in the first row. Each row"
        f" is the mean of {SAMPLE_COMMIT_COUNT} commits.",
        ["commits since the snapshot", "INSERT", "cost", "classify", "cost"],
    )
    examples = cycle(corpus.test)
    with prepare_database(corpus) as writer, writer.open_pool(2) as (reader, idle_session):
        _create_source_table(writer)
        writer.execute("INSERT INTO keyed (body, label) SELECT body, label FROM train")
        writer.execute(AUTO_TRAIN)
        _measure_commit_and_classify(writer, reader, examples)  # warms both connections
        baselines = _measure_commit_and_classify(writer, reader, examples)
        table.add_row("no snapshot", *_format_costs(baselines, baselines))
        idle_session.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_xact_id()")
        for stage in range(1, STAGE_COUNT + 1):
            _insert_rows(writer, islice(examples, stage_size))
            reader.execute(CLASSIFY_ONE, next(examples).body)
            seconds = _measure_commit_and_classify(writer, reader, examples)
            table.add_row(f"{stage * stage_size:,}", *_format_costs(seconds, baselines))
    yield table


def _measure_commit_and_classify(
    writer: Session, reader: Session, examples: Iterator[Example]
) -> list[float]:
    starts = [get_cpu_seconds([session]) for session in (writer, reader)]
    for _ in range(SAMPLE_COMMIT_COUNT):
        writer.execute(INSERT_ONE, *next(examples))
        reader.execute(CLASSIFY_ONE, next(examples).body)
    return [
        (get_cpu_seconds([session]) - start) / SAMPLE_COMMIT_COUNT
        for session, start in zip((writer, reader), starts)
    ]


def _format_costs(seconds: list[float], baselines: list[float]) -> Iterator[str]:
    for value, baseline in zip(seconds, baselines):
        yield from (format_duration(value), format_ratio(value / baseline))


def benchmark_wal(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "WAL of single-row commits",
        "Bytes of WAL per INSERT into a table with a primary key, from a checkpoint on, with a"
        " model that starts empty. A final VACUUM is included.",
        ["corpus", "commits", "auto-trained", "no trigger", "cost", "segments"],
    )
    for corpus in config.report_progress("wal", config.load_corpora("tweeteval", "imdb")):
        for commit_count in map(config.scale_size, WAL_COMMIT_COUNTS):
            examples = sample_examples(corpus.train, commit_count)
            with prepare_database(corpus) as session:
                _create_source_table(session)
                plain = _measure_wal_bytes(session, examples)
                session.execute("TRUNCATE keyed")
                session.execute(AUTO_TRAIN)
                trained = _measure_wal_bytes(session, examples)
                segment_count = session.fetch_value("SELECT count(*) FROM connotation_segments")
            table.add_row(
                corpus.name,
                f"{len(examples):,}",
                f"{trained / len(examples):,.0f}",
                f"{plain / len(examples):,.0f}",
                format_ratio(trained / plain),
                str(segment_count),
            )
    yield table


def _measure_wal_bytes(session: Session, examples: Iterable[Example]) -> int:
    session.execute("VACUUM")
    session.execute("CHECKPOINT")
    start = session.fetch_value("SELECT pg_current_wal_insert_lsn()")
    _insert_rows(session, examples)
    session.execute("VACUUM keyed, connotation_segments, connotation_pages")
    return int(session.fetch_value("SELECT pg_current_wal_insert_lsn() - %s", start))


def _create_source_table(session: Session) -> None:
    session.execute("SET synchronous_commit = off")
    session.execute(CREATE_KEYED_TABLE)


def _insert_rows(session: Session, examples: Iterable[Example]) -> None:
    for example in examples:
        session.execute(INSERT_ONE, *example)
