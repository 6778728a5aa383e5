"""Errors, timing and classification metrics."""
