"""A Django application whose tickets are auto-labelled and auto-train a model."""
