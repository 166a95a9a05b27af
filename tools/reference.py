"""Writes docs/reference.md from the program's help, its pipelines and its plugins' declarations."""

import argparse
import difflib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
KINDS = {"loader": "Loaders", "transform": "Transforms", "memory": "Memories", "writer": "Writers"}
INTRODUCTION = """# Reference

Every command, pipeline and plugin. `python3 tools/reference.py build/bin/engram` writes this page from the program's
own help and declarations; `engram COMMAND --help`, `engram pipelines` and `engram plugins NAME` print the same.
"""
PLUGINS = """## Plugins

Set an option in a pipeline file, or with `--set PLUGIN.OPTION=VALUE`. An adjustable one may be changed on a trained
model. Inputs and outputs are those under the default options: a *pattern* is an array for later stages, a *field* goes
into the record, and a *file* is written under `-o`.
"""


class Engram:
    def __init__(self, program: str) -> None:
        self.program = program

    def text(self, *arguments: str) -> str:
        built_in_only = {**os.environ, "ENGRAM_PLUGIN_PATH": ""}
        return subprocess.check_output([self.program, *arguments], env=built_in_only, text=True)

    def records(self, *arguments: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.text(*arguments, "--format", "jsonl").splitlines()]


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n" for row in (heading, *rows)]
    return ["".join([lines[0], "|" + "---|" * len(heading) + "\n", *lines[1:]])] if len(lines) > 1 else []


def commands(engram: Engram) -> list[str]:
    listed = re.split("subcommands:", engram.text("--help"), flags=re.IGNORECASE)[1].split("Examples:")[0]
    parts = ["## Commands\n"]
    for name in re.findall(r"^  (\S+)", listed, flags=re.MULTILINE):
        parts += [f"### engram {name}\n", f"```text\n{engram.text(name, '--help').strip()}\n```\n"]
    return parts


def pipelines(engram: Engram) -> list[str]:
    def stages(file: str) -> str:
        names = re.findall(r'^plugin = "(.+?)"', Path(file).read_text(), flags=re.MULTILINE)
        return " → ".join(f"[{name}](#{name})" for name in names)

    rows = [(f"`{row['name']}`", row["description"], stages(row["file"])) for row in engram.records("pipelines")]
    return ["## Pipelines\n", *table(("Pipeline", "Job", "Stages"), rows)]


def plugin(declared: dict[str, Any]) -> list[str]:
    options = [
        (
            f"`{option['name']}`",
            option["default"],
            option["values"] + ("; adjustable" if option["adjustable"] else ""),
            option["help"],
        )
        for option in declared["options"]
    ]
    ports = [(f"`{port['name']}`", port["role"], port["help"]) for port in declared["inputs_and_outputs"]]
    return [
        f"#### {declared['name']}\n",
        declared["summary"] + ".\n",
        *table(("Option", "Default", "Values", "Meaning"), options),
        *table(("Name", "Role", "Meaning"), ports),
    ]


def plugins(engram: Engram) -> list[str]:
    declared = [engram.records("plugins", row["name"])[0] for row in engram.records("plugins")]
    parts = [PLUGINS]
    for kind, title in KINDS.items():
        parts += [f"### {title}\n", *(part for one in declared if one["kind"] == kind for part in plugin(one))]
    return parts


def substance(page: str) -> str:
    """Without what differs between versions of the library that lays out the help."""
    return re.sub(r"usage:|\s", "", page.lower())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--check", action="store_true", help="fail if the page is out of date, and write nothing")
    arguments = parser.parse_args()
    engram = Engram(arguments.program)
    page = "\n".join([INTRODUCTION, *commands(engram), *pipelines(engram), *plugins(engram)])
    if not arguments.check:
        PAGE.write_text(page)
    elif substance(page) != substance(PAGE.read_text()):
        print(*difflib.unified_diff(PAGE.read_text().splitlines(), page.splitlines(), lineterm="", n=0), sep="\n")
        sys.exit(f"{PAGE.name} is out of date. Run: python3 tools/reference.py {arguments.program}")


if __name__ == "__main__":
    main()
