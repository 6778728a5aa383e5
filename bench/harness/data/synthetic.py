"""Generates any number of short examples from a real corpus."""

import random
import string
from collections import defaultdict
from functools import cache

from .corpus import Corpus, Example

HALF_WORDS = 6
RARE_WORD_LETTERS = 7
SMALL_MODEL_TEXTS = 10_000
LARGE_MODEL_TEXTS = 1_000_000


@cache
def _generate_examples(corpus: Corpus, count: int, seed: int) -> list[Example]:
    """Returns `count` examples, each a prefix and a suffix of two texts with the same label.

    A random word separates the two, so the vocabulary grows with `count`, as it does with real
    names and typing errors. With exact copies the model size would be independent of `count`.
    """
    prefixes = []
    suffixes = defaultdict(list)
    for body, label in corpus.train:
        words = body.split()
        prefixes.append((" ".join(words[:HALF_WORDS]), label))
        suffixes[label].append(" ".join(words[-HALF_WORDS:]))

    seeded_random = random.Random(seed)
    examples = []
    for prefix, label in seeded_random.choices(prefixes, k=count):
        rare_word = "".join(seeded_random.choices(string.ascii_lowercase, k=RARE_WORD_LETTERS))
        examples.append(
            Example(f"{prefix} {rare_word} {seeded_random.choice(suffixes[label])}", label)
        )
    return examples


def generate_corpus(corpus: Corpus, train_count: int, test_count: int = 1) -> Corpus:
    """Returns a synthetic corpus whose test set does not depend on `train_count`."""
    return Corpus(
        corpus.name,
        _generate_examples(corpus, train_count, seed=0),
        _generate_examples(corpus, test_count, seed=1),
    )
