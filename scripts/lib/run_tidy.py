"""Runs clang-tidy on the concatenation of each source tree's files.

Usage: run_tidy.py JOB_COUNT DIRECTORY COMPILER_OPTIONS FILE...

Most of clang-tidy's time goes to the library headers, which this parses once for each tree.
The files are concatenated instead of included, because some checks inspect only the main file.
"""

import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

# Any #undef makes readability-duplicate-include forget the previous file's includes.
SEPARATOR = "#undef CONNOTATION_NEXT_FILE"

# The numbers of path components that identify a tree, such as src/core, and a layer of it.
TREE_DEPTH = 2
LAYER_DEPTH = 3


def group_paths(paths: list[Path], depth: int) -> list[list[Path]]:
    """Groups `paths` by their first `depth` components. Each fuzzer is a program, and is alone."""
    groups: defaultdict[tuple[str, ...], list[Path]] = defaultdict(list)
    for path in paths:
        groups[path.parts if path.stem.endswith("_fuzz") else path.parts[:depth]].append(path)
    return list(groups.values())


def check_unit(directory: Path, options: list[str], paths: list[Path]) -> tuple[bool, str]:
    """Returns whether `paths` pass, and the diagnostics with their locations in those files."""
    lines: list[str] = []
    locations: list[str] = []
    for path in paths:
        file_lines = [*path.read_text(encoding="utf-8").split("\n"), SEPARATOR]
        lines += file_lines
        locations += (f"{path}:{index + 1}" for index in range(len(file_lines)))
    unit = directory / "-".join(paths[0].parts)
    unit.write_text("\n".join(lines) + "\n", encoding="utf-8")
    result = subprocess.run(
        ["clang-tidy", "--quiet", "--config-file=.clang-tidy", unit, "--", *options],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", check=False)
    output = re.sub(rf"{re.escape(str(unit))}:(\d+)", lambda match: locations[int(match[1]) - 1],
                    result.stdout)
    # This count is of the warnings suppressed in system headers.
    return result.returncode == 0, re.sub(r"(?m)^\d+ warnings? generated\.\n", "", output)


def check_tree(directory: Path, options: list[str], paths: list[Path]) -> tuple[bool, str]:
    """Like check_unit, but checks each layer separately if their internal names conflict."""
    passed, output = check_unit(directory, options, paths)
    layers = group_paths(paths, LAYER_DEPTH)
    if "[clang-diagnostic-error]" not in output or len(layers) == 1:
        return passed, output
    conflict = next(line for line in output.split("\n") if "[clang-diagnostic-error]" in line)
    print(f"Checking each layer separately, which is slower, because of {conflict}", flush=True)
    statuses, outputs = zip(*(check_unit(directory, options, layer) for layer in layers))
    return all(statuses), "".join(outputs)


def main() -> None:
    job_count, directory, options, *file_names = sys.argv[1:]
    trees = group_paths([Path(name) for name in file_names], TREE_DEPTH)
    trees.sort(key=len, reverse=True)
    check = partial(check_tree, Path(directory), shlex.split(options))
    all_passed = True
    with ThreadPoolExecutor(int(job_count)) as executor:
        for passed, output in executor.map(check, trees):
            print(output, end="", flush=True)
            all_passed &= passed
    sys.exit(0 if all_passed else 1)


if __name__ == "__main__":
    main()
