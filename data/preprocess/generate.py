"""Writes the tables in this directory from Python's html.entities and the emoji package."""

import html.entities
import importlib
import re
from pathlib import Path

# What the spelling step removes from an emoji: skin tones, variation selectors and joiners, with a
# gender sign that follows one.
EMOJI_MODIFIERS = re.compile("[\U0001f3fb-\U0001f3ff\ufe0f]|\u200d[\u2640\u2642]?")
SHORTCODE = re.compile(r":([a-z0-9_+-]+):")


def write_table(file_name: str, table: dict[str, str]) -> None:
    lines = [
        f"{name}\t{' '.join(f'{ord(character):x}' for character in value)}\n"
        for name, value in sorted(table.items())
    ]
    Path(__file__).with_name(file_name).write_text("".join(lines), encoding="ascii")


def collect_shortcodes() -> dict[str, str]:
    """An alias, which is what GitHub and Slack use, overrides an equal Unicode name."""
    # Imported by name, so that mypy passes whether or not the package is installed.
    entries = importlib.import_module("emoji").EMOJI_DATA.items()
    names = [(entry["en"], value) for value, entry in entries]
    aliases = [(alias, value) for value, entry in entries for alias in entry.get("alias", [])]
    return {
        match[1]: EMOJI_MODIFIERS.sub("", value)
        for name, value in names + aliases
        if "skin_tone" not in name
        and EMOJI_MODIFIERS.sub("", value)
        and (match := SHORTCODE.fullmatch(name.lower()))
    }


if __name__ == "__main__":
    write_table(
        "html_entities.tsv",
        {name[:-1]: value for name, value in html.entities.html5.items() if name.endswith(";")},
    )
    write_table("emoji_shortcodes.tsv", collect_shortcodes())
