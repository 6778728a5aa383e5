"""Runs pgbench with prepared statements."""

import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Sequence

from ..common.errors import BenchError
from ..data.corpus import Example

# pgbench has no random strings, so each example gets a script. It accepts at most 128 scripts.
MAX_SCRIPTS = 128


def time_transaction(
    database: str, statement: str, examples: Sequence[Example], run_seconds: int
) -> float:
    """Returns the mean seconds per transaction. `statement` may use :body and :label."""
    command = ["pgbench", "--no-vacuum", "--protocol=prepared", f"--time={run_seconds}"]
    sample = examples[:: max(1, len(examples) // MAX_SCRIPTS)][:MAX_SCRIPTS]
    with tempfile.TemporaryDirectory() as directory:
        for index, (body, label) in enumerate(sample):
            script = Path(directory, f"{index}.sql")
            script.write_text(re.sub(r":(body|label)\b", rf":\1_{index}", statement))
            command += [
                f"--file={script}",
                f"--define=body_{index}={body or ' '}",
                f"--define=label_{index}={label}",
            ]
        process = subprocess.run([*command, database], capture_output=True, text=True)
    tps_match = re.search(r"^tps = ([\d.]+)", process.stdout, re.MULTILINE)
    if process.returncode != 0 or not tps_match:
        raise BenchError(f"pgbench failed: {process.stderr.strip()}")
    return 1 / float(tps_match[1])


def measure_rate_per_second(
    database: str, script: str, client_count: int, run_seconds: int
) -> list[float]:
    """Starts `client_count` clients together. Returns the transactions in each whole second."""
    with tempfile.TemporaryDirectory() as directory:
        script_path = Path(directory, "script.sql")
        script_path.write_text(script)
        command = [
            "pgbench",
            "--no-vacuum",
            "--protocol=prepared",
            "--random-seed=1",
            f"--client={client_count}",
            f"--time={run_seconds}",
            "--log",
            f"--log-prefix={directory}/log",
            f"--file={script_path}",
            database,
        ]
        process = subprocess.run(command, capture_output=True, text=True)
        if process.returncode != 0:
            raise BenchError(f"pgbench failed: {process.stderr.strip()}")
        # A line has the client, its transaction number, the latency in microseconds, the script,
        # and the end time in seconds and microseconds. --progress would omit a stalled second.
        (log_path,) = Path(directory).glob("log.*")
        lines = [line.split() for line in log_path.read_text().splitlines()]
    end_times = [int(line[4]) + int(line[5]) / 1e6 for line in lines]
    start_time = min(end - int(line[2]) / 1e6 for end, line in zip(end_times, lines))
    counts = Counter(int(end - start_time) for end in end_times)
    return [counts[second] for second in range(run_seconds - 1)]
