"""Per-text training and inference time as a function of model size."""

from functools import partial
from typing import Iterator

from ..common.timing import measure_medians
from ..config import BenchmarkConfig
from ..data.synthetic import LARGE_MODEL_TEXTS, SMALL_MODEL_TEXTS, generate_corpus
from ..postgres.database import Session
from ..postgres.model import TRAIN, TRAIN_FROM, prepare_database, time_training
from ..report.table import Table, format_duration, format_ratio

ALTERNATIONS = 2_000


def benchmark_growth(config: BenchmarkConfig) -> Iterator[Table]:
    source = config.load_short_text_corpus()
    small_text_count, large_text_count = (
        config.scale_size(LARGE_MODEL_TEXTS // 10),
        config.scale_size(LARGE_MODEL_TEXTS),
    )
    table = Table(
        "Training many texts in one statement",
        f"Time per text. The texts are made from {source.name}, each with one new word.",
        ["statement", f"{small_text_count:,} texts", f"{large_text_count:,} texts", "cost"],
    )
    with (
        prepare_database(generate_corpus(source, small_text_count)) as small,
        prepare_database(generate_corpus(source, large_text_count)) as large,
    ):
        for name, training_sql in (("row by row", TRAIN), ("train_from", TRAIN_FROM)):
            small_seconds, large_seconds = measure_medians(
                config.repeats,
                partial(time_training, small, source, training_sql),
                partial(time_training, large, source, training_sql),
            )
            table.add_row(
                name,
                *_format_comparison(
                    small_seconds / small_text_count, large_seconds / large_text_count
                ),
            )
    yield table


def benchmark_alternate(config: BenchmarkConfig) -> Iterator[Table]:
    source = config.load_short_text_corpus()
    small_text_count, large_text_count, step_count = map(
        config.scale_size, (SMALL_MODEL_TEXTS, LARGE_MODEL_TEXTS, ALTERNATIONS)
    )
    table = Table(
        "Alternating train and classify",
        f"Time to classify a new text and then train on it, in a PL/pgSQL loop over {step_count:,}"
        f" texts made from {source.name}. Each run has a new connection.",
        [
            "commits",
            f"model of {small_text_count:,} texts",
            f"model of {large_text_count:,} texts",
            "cost",
        ],
    )
    with (
        prepare_database(generate_corpus(source, small_text_count, step_count), TRAIN) as small,
        prepare_database(generate_corpus(source, large_text_count, step_count), TRAIN) as large,
    ):
        for name, commit_sql in (("once, at the end", ""), ("after each text", "COMMIT;")):
            small_seconds, large_seconds = measure_medians(
                config.repeats,
                partial(_time_alternation, small, commit_sql),
                partial(_time_alternation, large, commit_sql),
            )
            table.add_row(
                name, *_format_comparison(small_seconds / step_count, large_seconds / step_count)
            )
    yield table


def _format_comparison(small: float, large: float) -> list[str]:
    return [format_duration(small), format_duration(large), format_ratio(large / small)]


def _time_alternation(session: Session, commit_sql: str) -> float:
    """Untrains afterwards, so that every run starts from the same counts."""
    with session.open_new_session() as new_session:
        seconds = new_session.time_statement(f"""
            DO $$
            DECLARE example record;
            BEGIN
                FOR example IN SELECT body, label FROM test LOOP
                    PERFORM connotation_classify(example.body);
                    PERFORM connotation_train(example.body, example.label);
                    {commit_sql}
                END LOOP;
            END $$""")
    session.execute("SELECT count(connotation_untrain(body, label)) FROM test")
    return seconds
