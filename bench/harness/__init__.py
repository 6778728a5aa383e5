"""Accuracy and speed benchmarks of connotation and its baselines. bench/run is the entry point.

A module may import only from its own layer and lower ones: see scripts/lib/check_layers.py.
"""
