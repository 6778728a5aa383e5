"""Loads embedding sets with the extension's own command."""

import subprocess
import sys
from pathlib import Path

from ..common.errors import BenchError
from .database import Session

LOADER = Path(__file__).parents[3] / "bin" / "connotation-load-embeddings"
DEFAULT_SOURCE = "minishlab/potion-base-8M"


def load_embeddings(session: Session, source: str = DEFAULT_SOURCE, name: str = "default") -> None:
    command = [sys.executable, str(LOADER), "--dbname", session.database, "--name", name, source]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BenchError(f"cannot load {source}: {result.stderr.strip()}")
