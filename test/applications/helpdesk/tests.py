"""Runs in the test database that Django builds from the migrations."""

import django
from django.core.management import call_command
from django.db import connection
from django.test import TransactionTestCase

from .models import Ticket


def fetch_value(query):
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


class TicketTest(TransactionTestCase):
    """Django truncates the tickets after each test."""

    def setUp(self):
        self.assert_text_count(2)

    def assert_text_count(self, expected):
        self.assertEqual(
            fetch_value("SELECT texts FROM connotation_models WHERE model = 'mood'"), expected
        )

    def assert_label(self, ticket_id, label, is_predicted):
        ticket = Ticket.objects.get(id=ticket_id)
        self.assertEqual((ticket.sentiment, ticket.certainty is not None), (label, is_predicted))

    def test_saving_another_field_keeps_the_prediction(self):
        ticket = Ticket.objects.create(content="superb")
        ticket.is_open = False
        ticket.save()
        self.assert_label(ticket.id, "+", is_predicted=True)

    def test_saving_a_new_text_relabels(self):
        ticket = Ticket.objects.get(id=Ticket.objects.create(content="superb").id)
        ticket.content = "awful"
        ticket.save()
        self.assert_label(ticket.id, "-", is_predicted=True)

    def test_saving_twice_does_not_store_the_old_prediction(self):
        ticket = Ticket.objects.get(id=Ticket.objects.create(content="superb").id)
        ticket.content = "awful awful"  # an equal probability would make the old label a correction
        ticket.save()
        ticket.save()
        self.assert_label(ticket.id, "-", is_predicted=True)
        ticket.sentiment = "0"
        ticket.save()
        ticket.save()
        self.assert_label(ticket.id, "0", is_predicted=False)

    def test_supplied_label_survives_a_new_text(self):
        ticket = Ticket.objects.get(id=Ticket.objects.create(subject="superb").id)
        ticket.sentiment = "0"
        ticket.save()
        self.assert_label(ticket.id, "0", is_predicted=False)
        ticket.subject = "awful"
        ticket.save()
        self.assert_label(ticket.id, "0", is_predicted=False)

    def test_update_or_create(self):
        for content, label in ("superb", "+"), ("awful", "-"):
            Ticket.objects.update_or_create(id=1000, defaults={"content": content})
            self.assert_label(1000, label, is_predicted=True)
        Ticket.objects.update_or_create(id=1000, defaults={"sentiment": "0"})
        Ticket.objects.update_or_create(id=1000, defaults={"content": "superb"})
        self.assert_label(1000, "0", is_predicted=False)

    def test_bulk_writes(self):
        Ticket.objects.bulk_create(
            [Ticket(id=1000, content="superb"), Ticket(id=1001, content="superb", sentiment="0")]
        )
        fields = ["content", "sentiment", "certainty"]
        tickets = list(Ticket.objects.all())
        for ticket in tickets:
            ticket.content = "awful"
        Ticket.objects.bulk_update(tickets, fields)
        if django.VERSION >= (4, 1):
            Ticket.objects.bulk_create(
                [Ticket(id=ticket.id, content="awful!") for ticket in tickets],
                update_conflicts=True,
                unique_fields=["id"],
                update_fields=fields,
            )
        self.assert_label(1000, "-", is_predicted=True)
        self.assert_label(1001, "0", is_predicted=False)

    def test_verdict_trains_the_model(self):
        ticket = Ticket.objects.create(content="cockroaches", verdict="-")
        ticket.save()
        self.assert_text_count(3)
        self.assert_label(Ticket.objects.create(content="cockroaches").id, "-", is_predicted=True)

    def test_migrations_run_in_both_directions(self):
        ticket = Ticket.objects.create(content="superb", verdict="+")
        call_command("migrate", "helpdesk", "0001", verbosity=0)
        self.assertEqual(
            fetch_value("UPDATE helpdesk_ticket SET body = 'awful', verdict = '-' RETURNING mood"),
            "-",
        )
        call_command("migrate", "helpdesk", verbosity=0)
        self.assert_label(ticket.id, "-", is_predicted=True)
        self.assert_text_count(3)
        self.assertTrue(fetch_value("SELECT bool_and(status = 'ok') FROM connotation_triggers"))
