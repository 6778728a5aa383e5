"""Multi-label corpora. An example's label is a PostgreSQL array literal."""

import csv
import random
from collections import defaultdict
from pathlib import Path
from typing import Iterable, Sequence

from .corpus import TEST_FILE, TRAIN_FILE, Corpus, Example, read_examples

LONG_TEXT_NAME = "long_texts"
# Each long text is the start of a review, and several questions on each of up to three topics.
REVIEW_CHARACTERS = 1200
TOPIC_COUNTS = (0, 1, 1, 2, 2, 3)
MAX_QUESTIONS_PER_TOPIC = 4


def parse_labels(literal: str) -> list[str]:
    return next(csv.reader([literal[1:-1]], escapechar="\\"), [])


def list_labels(corpus: Corpus) -> list[str]:
    return sorted({label for literal in corpus.labels for label in parse_labels(literal)})


def read_multi_label_corpus(directory: Path) -> Corpus:
    train, test = (read_examples(directory / name, "labels") for name in (TRAIN_FILE, TEST_FILE))
    return Corpus(directory.name, train, test)


def assemble_long_texts(questions: Corpus, reviews: Corpus) -> Corpus:
    """The labels are the topics of a text's questions, and "liked" for a review labelled +."""
    return Corpus(
        LONG_TEXT_NAME,
        _concatenate_texts(questions.train, reviews.train),
        _concatenate_texts(questions.test, reviews.test),
    )


def _format_labels(labels: Iterable[str]) -> str:
    return "{" + ",".join(sorted(labels)) + "}"


def _concatenate_texts(questions: Sequence[Example], reviews: Sequence[Example]) -> list[Example]:
    """Uses each question and review at most once."""
    generator = random.Random(1)
    unused = defaultdict(list)
    for question in generator.sample(questions, len(questions)):
        unused[question.label].append(question.body)
    examples = []
    for review in generator.sample(reviews, min(len(reviews), len(questions) // 4)):
        remaining_counts = [len(bodies) for bodies in unused.values()]
        if not any(remaining_counts):
            break
        topic_count = generator.choice(TOPIC_COUNTS)
        topics = sorted(set(generator.choices(list(unused), remaining_counts, k=topic_count)))
        parts = [review.body[:REVIEW_CHARACTERS]]
        for topic in topics:
            question_count = min(generator.randint(1, MAX_QUESTIONS_PER_TOPIC), len(unused[topic]))
            parts += [unused[topic].pop() for _ in range(question_count)]
        generator.shuffle(parts)
        labels = [*topics, "liked"] if review.label == "+" else topics
        examples.append(Example(" ".join(parts), _format_labels(labels)))
    return examples
