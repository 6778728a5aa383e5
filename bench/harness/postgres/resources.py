"""The CPU time and memory of server processes, from Linux's /proc. The server must be local."""

import re
import time
from pathlib import Path
from typing import Callable, Sequence

from .database import Session

POLL_SECONDS = 0.001


def get_cpu_seconds(sessions: Sequence[Session]) -> float:
    """Returns the total CPU time of the sessions' backends."""
    # The kernel updates a running process's figure only at a timer tick.
    while any(_is_running(session.backend_pid) for session in sessions):
        time.sleep(POLL_SECONDS)
    statistics = (Path(f"/proc/{session.backend_pid}/schedstat") for session in sessions)
    return sum(int(path.read_text().split()[0]) for path in statistics) / 1e9


def measure_cpu_seconds(sessions: Sequence[Session], function: Callable[[], object]) -> float:
    start = get_cpu_seconds(sessions)
    function()
    return get_cpu_seconds(sessions) - start


def measure_statement(session: Session, statement: str, *values: object) -> float:
    """Returns the backend's CPU seconds for `statement`, including the commit."""
    return measure_cpu_seconds([session], lambda: session.execute(statement, *values))


def get_private_bytes(session: Session) -> int:
    """Returns the backend's resident memory, without shared memory and mapped files."""
    return _read_size(session.backend_pid, "status", "RssAnon")


def get_server_bytes(session: Session) -> int:
    """Returns the proportional set size (PSS) of all backends and auxiliary processes."""
    pids = session.fetch_rows(
        "SELECT pid FROM pg_stat_activity WHERE backend_type <> 'autovacuum worker'"
    )
    return sum(_read_size(pid, "smaps_rollup", "Pss") for (pid,) in pids)


def _is_running(pid: int) -> bool:
    return "State:\tR" in Path(f"/proc/{pid}/status").read_text()


def _read_size(pid: int, file_name: str, field: str) -> int:
    """Returns 0 for a process that has exited."""
    try:
        text = Path(f"/proc/{pid}/{file_name}").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    match = re.search(rf"^{field}:\s+(\d+) kB", text, re.MULTILINE)
    return 1024 * int(match[1]) if match else 0
