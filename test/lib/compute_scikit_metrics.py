"""Reads JSON pairs of actual and predicted label lists, and prints scikit-learn's metrics."""

import json
import sys

from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer


def print_row(*values: object) -> None:
    print("|".join(f"{value:.9f}" if isinstance(value, float) else str(value) for value in values))


def main() -> None:
    actual_lists, predicted_lists = zip(*json.load(sys.stdin))
    binarizer = MultiLabelBinarizer().fit(actual_lists + predicted_lists)
    actual, predicted = binarizer.transform(actual_lists), binarizer.transform(predicted_lists)
    print_row(len(actual), f1_score(actual, predicted, average="micro"),
              f1_score(actual, predicted, average="macro"), accuracy_score(actual, predicted))
    *ratios, supports = precision_recall_fscore_support(actual, predicted, zero_division=0)
    for row in zip(binarizer.classes_, supports, *ratios):
        print_row(*row)


if __name__ == "__main__":
    main()
