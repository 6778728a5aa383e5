"""The time of every function and view, on a small and a large model."""

from contextlib import contextmanager
from functools import partial
from typing import Iterator, NamedTuple

from ..common.timing import measure_medians
from ..config import BenchmarkConfig
from ..data.corpus import Corpus
from ..data.synthetic import LARGE_MODEL_TEXTS, SMALL_MODEL_TEXTS, generate_corpus
from ..postgres.database import Session
from ..postgres.model import TRAIN_FROM, get_model_bytes, prepare_database
from ..report.table import Table, format_duration, format_megabytes, format_ratio

QUERY_ROWS = 10_000


class Call(NamedTuple):
    """`source` is a FROM item. `setup` and `teardown` are untimed and restore the model."""

    source: str
    setup: str = ""
    teardown: str = ""
    variant: str = ""

    @property
    def title(self) -> str:
        name = self.source.replace("(", " ").split()[0]
        return f"{name}, {self.variant}" if self.variant else name


QUERY = "'SELECT body, label FROM test'"
EXPORTED = "(SELECT data FROM exported)"
COPY = f"connotation_import({EXPORTED}, 'copy')"
CREATE = "connotation_create('copy', ARRAY(SELECT DISTINCT label FROM test))"
DROP = "connotation_drop('copy')"
TRAIN_TEXT = "connotation_train(:body, :label)"
UNTRAIN_TEXT = "connotation_untrain(:body, :label)"
AUTO_LABEL = "connotation_auto_label('test', 'body', 'label')"
DETACH = "connotation_detach('test')"
# A built-in role, so that nothing is created outside the scratch database.
GRANT = "connotation_grant('pg_monitor', 'manage')"
REVOKE = "connotation_revoke('pg_monitor', 'manage')"

CALLS = (
    Call("connotation_classify(:body)"),
    Call("connotation_probability(:body, :label)"),
    Call("connotation_predict(:body)"),
    Call("connotation_explain(:body)"),
    Call("connotation_tokens(:body)"),
    Call("connotation_lookup('good')"),
    Call("connotation_top_tokens(:label)"),
    Call("connotation_models"),
    Call("connotation_labels"),
    Call("connotation_counts WHERE model = 'default'"),
    Call("connotation_triggers", AUTO_LABEL, DETACH),
    Call(f"connotation_evaluate({QUERY})"),
    Call(f"connotation_report({QUERY})"),
    Call(f"connotation_confusion({QUERY})"),
    Call(f"connotation_thresholds({QUERY})"),
    Call(f"connotation_cross_validate({QUERY})"),
    Call(f"connotation_cross_validate({QUERY}, fit => true)", variant="fitted"),
    Call("connotation_export()"),
    Call(COPY, teardown=DROP),
    Call(f"connotation_import({EXPORTED}, 'copy', 'add')", COPY, DROP, "add"),
    Call(f"connotation_import({EXPORTED}, 'copy', 'replace')", COPY, DROP, "replace"),
    Call(CREATE, teardown=DROP),
    Call("connotation_alter('copy', threshold => 0.8)", COPY, DROP),
    Call(TRAIN_TEXT, teardown=UNTRAIN_TEXT),
    Call(UNTRAIN_TEXT, TRAIN_TEXT),
    Call(f"connotation_train_from({QUERY}, 'copy')", COPY, DROP),
    Call(f"connotation_fit({QUERY}, 'copy')", COPY, DROP),
    Call("connotation_load_starter('copy')", "connotation_create('copy')", DROP),
    Call("connotation_prune('copy')", COPY, DROP),
    Call("connotation_compact('copy')", f"{COPY}; connotation_train(:body, :label, 'copy')", DROP),
    Call("connotation_reset('copy')", COPY, DROP),
    Call(DROP, COPY),
    Call(AUTO_LABEL, teardown=DETACH),
    Call("connotation_auto_train('test', 'body', 'label', 'copy')", CREATE, f"{DETACH}; {DROP}"),
    Call(DETACH, AUTO_LABEL),
    Call(GRANT, teardown=REVOKE),
    Call(REVOKE, GRANT),
)


def benchmark_functions(config: BenchmarkConfig) -> Iterator[Table]:
    source = config.load_short_text_corpus()
    small_text_count, large_text_count, row_count = map(
        config.scale_size, (SMALL_MODEL_TEXTS, LARGE_MODEL_TEXTS, QUERY_ROWS)
    )
    corpus = generate_corpus(source, small_text_count, row_count)
    with (
        _prepare_exported_model(corpus) as small,
        _prepare_exported_model(generate_corpus(source, large_text_count, row_count)) as large,
    ):
        table = Table(
            "Every function and view",
            "One call on a new connection that has loaded the extension but no counts. The models"
            f" hold {format_megabytes(get_model_bytes(small))} and"
            f" {format_megabytes(get_model_bytes(large))}, from texts"
            f" made from {source.name}. A query returns {row_count:,} rows.",
            ["call", f"{small_text_count:,} texts", f"{large_text_count:,} texts", "ratio"],
        )
        for call in CALLS:
            small_seconds, large_seconds = measure_medians(
                config.repeats,
                partial(_time_call, small, corpus, call),
                partial(_time_call, large, corpus, call),
            )
            table.add_row(
                call.title,
                format_duration(small_seconds),
                format_duration(large_seconds),
                format_ratio(large_seconds / small_seconds),
            )
    yield table


@contextmanager
def _prepare_exported_model(corpus: Corpus) -> Iterator[Session]:
    with prepare_database(corpus, TRAIN_FROM) as session:
        session.execute("""
            CREATE TABLE exported (data bytea);
            ALTER TABLE exported ALTER data SET STORAGE EXTERNAL;
            INSERT INTO exported SELECT connotation_export()""")
        yield session


def _time_call(session: Session, corpus: Corpus, call: Call) -> float:
    body, label = (session.fetch_value("SELECT quote_literal(%s)", part) for part in corpus.test[0])

    def make_statement(source: str) -> str:
        # Counting whole rows stops the planner from eliminating a view's expensive columns.
        substituted = source.replace(":label", label).replace(":body", body)
        return f"SELECT count(r) FROM (SELECT * FROM {substituted}) AS r"

    def execute_untimed(sources: str) -> None:
        for source in filter(None, sources.split("; ")):
            session.execute(make_statement(source))

    execute_untimed(call.setup)
    with session.open_new_session() as new_session:
        new_session.execute("SELECT connotation_tokens('loaded')")
        seconds = new_session.time_statement(make_statement(call.source))
    execute_untimed(call.teardown)
    return seconds
