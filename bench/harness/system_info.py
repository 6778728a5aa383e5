"""Reports the hardware and software versions of a benchmark run."""

import os
import platform
import re
import subprocess
from datetime import date

import sklearn  # type: ignore[import]

from .config import BenchmarkConfig
from .postgres.database import create_scratch_database
from .report.table import Table

UNKNOWN = "unknown"


def describe_system(config: BenchmarkConfig) -> Table:
    with create_scratch_database() as session:
        server = session.fetch_value("SHOW server_version")
        extension = session.fetch_value(
            "SELECT extversion FROM pg_extension WHERE extname = 'connotation'"
        )
        settings = session.fetch_rows(
            "SELECT name || ' ' || current_setting(name) FROM pg_settings WHERE name IN"
            " ('shared_buffers', 'fsync', 'synchronous_commit', 'jit') ORDER BY name"
        )
    processor = re.search(r"^Model name:\s*(.+)", _read_command_output("lscpu"), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    note = (
        f"Measured on {date.today()}. A time is the median of {config.repeats} alternating runs,"
        " on one core unless stated. Times for connotation include the commit."
    )
    if config.scale != 1:
        note += f" Generated workloads are at {config.scale:g} of their default size."
    return Table(
        "Machine",
        note,
        ["component", "version"],
        [
            ("processor", f"{processor[1] if processor else UNKNOWN} ({platform.machine()})"),
            ("cores and memory", f"{len(os.sched_getaffinity(0))} cores, {memory / 2**30:.0f} GiB"),
            ("system", platform.freedesktop_os_release()["PRETTY_NAME"]),
            ("PostgreSQL", server),
            ("settings", ", ".join(setting for (setting,) in settings)),
            ("connotation", extension),
            ("ICU", _get_package_version("libicu-dev")),
            ("fastText", _get_package_version("libfasttext-dev")),
            ("scikit-learn", sklearn.__version__),
        ],
    )


def _get_package_version(package: str) -> str:
    return _read_command_output("dpkg-query", "--show", "--showformat=${Version}", package)


def _read_command_output(*command: str) -> str:
    try:
        return subprocess.run(
            command, capture_output=True, text=True, check=True, env={**os.environ, "LC_ALL": "C"}
        ).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return UNKNOWN
