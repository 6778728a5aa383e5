"""SQLAlchemy's ORM and Alembic on an auto-labelled table. PG* variables name the server."""

import unittest

import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session, declarative_base

Base = declarative_base()
engine = sa.create_engine("postgresql+psycopg2:///postgres", future=True)


class Comment(Base):
    __tablename__ = "comments"
    id = sa.Column(sa.Integer, primary_key=True)
    body = sa.Column(sa.String(200))
    mood = sa.Column(sa.Text, sa.FetchedValue(), server_onupdate=sa.FetchedValue())
    certainty = sa.Column(sa.Float, sa.FetchedValue(), server_onupdate=sa.FetchedValue())
    __mapper_args__ = {"eager_defaults": True}


def setUpModule():
    with engine.begin() as connection:
        connection.exec_driver_sql(
            "SELECT connotation_create('mood', '{+,-,0}', 'product');"
            "SELECT connotation_train('superb', '+', 'mood');"
            "SELECT connotation_train('awful', '-', 'mood')"
        )


class CommentTest(unittest.TestCase):
    def setUp(self):
        Base.metadata.create_all(engine)
        self.addCleanup(Base.metadata.drop_all, engine)
        self.session = Session(engine)
        self.addCleanup(self.session.close)
        self.execute(
            "SELECT connotation_auto_label('comments', 'body', 'mood', 'mood',"
            " probability_column => 'certainty')"
        )
        self.session.commit()

    def execute(self, statement):
        return self.session.execute(sa.text(statement))

    def list_labels(self):
        rows = self.execute("SELECT mood, certainty IS NOT NULL FROM comments ORDER BY id")
        return [tuple(row) for row in rows]

    def test_flush_returns_the_prediction(self):
        comment = Comment(body="superb")
        self.session.add(comment)
        self.session.flush()
        self.assertEqual(comment.mood, "+")
        comment.body = "awful"
        self.session.commit()
        self.assertEqual(comment.mood, "-")
        comment.mood = "0"
        self.session.commit()
        self.session.merge(Comment(id=comment.id, body="superb"))
        self.session.commit()
        self.assertEqual(self.list_labels(), [("0", False)])

    def test_bulk_upsert_keeps_supplied_labels(self):
        self.session.add_all([Comment(id=1, body="superb"), Comment(id=2, body="superb", mood="0")])
        self.session.commit()
        statement = insert(Comment).values([{"id": id, "body": "awful"} for id in (1, 2, 3)])
        for mood in (
            statement.excluded.mood,
            sa.func.coalesce(statement.excluded.mood, Comment.mood),
        ):
            self.session.execute(
                statement.on_conflict_do_update(
                    index_elements=["id"], set_={"body": statement.excluded.body, "mood": mood}
                )
            )
            self.assertEqual(self.list_labels(), [("-", True), ("0", False), ("-", True)])
            self.session.rollback()

    def test_alembic_renames_and_changes_a_type(self):
        operations = Operations(MigrationContext.configure(self.session.connection()))
        operations.alter_column("comments", "body", new_column_name="content", type_=sa.Text)
        self.session.commit()
        self.execute("INSERT INTO comments (content) VALUES ('awful')")
        self.assertEqual(self.list_labels(), [("-", True)])

    def test_backfill_in_autocommit_mode(self):
        self.execute("ALTER TABLE comments DISABLE TRIGGER USER")
        self.execute("INSERT INTO comments (body) VALUES ('superb'), ('awful')")
        self.execute("ALTER TABLE comments ENABLE TRIGGER USER")
        self.session.commit()
        with engine.connect() as connection:
            context = MigrationContext.configure(connection)
            with context.begin_transaction(), context.autocommit_block():
                Operations(context).execute("CALL connotation_backfill('comments', 'mood', 1)")
        self.assertEqual(self.list_labels(), [("+", True), ("-", True)])


if __name__ == "__main__":
    unittest.main()
