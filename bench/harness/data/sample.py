"""Seeded samples, so that different benchmarks measure on the same rows."""

import random
from typing import Sequence

from .corpus import Example

SEEDS = (1, 2, 3)
MAX_TEST_TEXTS = 2000


def sample_examples(examples: Sequence[Example], size: int, seed: int = 1) -> list[Example]:
    return random.Random(seed).sample(examples, min(size, len(examples)))
