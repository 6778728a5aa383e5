"""The model under test: `default` in a scratch database with the tables `train` and `test`."""

from contextlib import contextmanager
from typing import Iterator

from ..data.corpus import Corpus
from .database import Session, create_scratch_database

TRAIN = "SELECT count(connotation_train(body, label)) FROM train"
TRAIN_FROM = "SELECT connotation_train_from('SELECT body, label FROM train')"
FIT = "SELECT connotation_fit('SELECT body, label FROM train')"
SCAN = "SELECT count(connotation_classify(body)) FROM test"
SCAN_TRAIN = "SELECT count(connotation_classify(body)) FROM train"
TRAIN_ONE = "SELECT connotation_train(%s, %s)"
CLASSIFY_ONE = "SELECT connotation_classify(%s)"
# Inserting a row here is the baseline for training one text.
CREATE_KEYED_TABLE = "CREATE TABLE keyed (id bigserial PRIMARY KEY, body text, label text)"
AUTO_TRAIN = "SELECT connotation_auto_train('keyed', 'body', 'label')"
INSERT_ONE = "INSERT INTO keyed (body, label) VALUES (%s, %s)"


def recreate_model(
    session: Session, corpus: Corpus, method: str = "bayes", negators: list[str] | None = None
) -> None:
    session.execute("SELECT connotation_drop('default')")
    session.execute(
        "SELECT connotation_create('default', labels => %s, method => %s, locale => %s,"
        " negators => %s)",
        corpus.labels,
        method,
        corpus.locale,
        negators,
    )


@contextmanager
def prepare_database(corpus: Corpus, training_sql: str | None = None) -> Iterator[Session]:
    """Creates a database with `corpus` and an empty model, then runs `training_sql` if given."""
    with create_scratch_database() as session:
        session.load_table("train", corpus.train)
        session.load_table("test", corpus.test)
        recreate_model(session, corpus)
        if training_sql:
            session.execute(training_sql)
        yield session


def time_training(session: Session, corpus: Corpus, training_sql: str) -> float:
    """Returns the seconds that `training_sql` takes on an empty model."""
    recreate_model(session, corpus)
    session.execute("CHECKPOINT")
    return session.time_statement(training_sql)


def get_model_bytes(session: Session) -> int:
    return int(session.fetch_value("SELECT bytes FROM connotation_models WHERE model = 'default'"))


def get_disk_bytes(session: Session) -> int:
    """Returns the size of all the extension's tables, with their indexes and dead rows."""
    return int(
        session.fetch_value("""
        SELECT sum(pg_total_relation_size(c.oid))
        FROM pg_extension e
        JOIN pg_depend d ON d.refobjid = e.oid AND d.classid = 'pg_class'::regclass
        JOIN pg_class c ON c.oid = d.objid
        WHERE e.extname = 'connotation' AND d.deptype = 'e' AND c.relkind = 'r'""")
    )
