"""The harness's exception type."""


class BenchError(Exception):
    """Invalid input or a failed check, reported without a traceback."""
