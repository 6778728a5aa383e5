from django.db import models


class Ticket(models.Model):
    subject = models.CharField(max_length=100, default="")
    content = models.TextField()
    sentiment = models.CharField(max_length=10, null=True)
    certainty = models.FloatField(null=True)
    verdict = models.CharField(max_length=10, null=True)
    is_open = models.BooleanField(default=True)
