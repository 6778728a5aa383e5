"""Corpus loading and synthetic corpus generation."""
