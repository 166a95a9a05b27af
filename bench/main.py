"""Runs the named modules of rows/, or all of them."""

import importlib
import sys
import tempfile
from pathlib import Path

import harness


def main() -> None:
    known = sorted(path.stem for path in (harness.ROOT / "bench" / "rows").glob("[!_]*.py"))
    for request in sys.argv[1:] or known:
        name, _, part = request.partition(":")
        if name not in known:
            sys.exit(f"bench: there are no rows named '{name}'. The choices are: {', '.join(known)}.")
        print(f"\n## {request}\n", flush=True)
        with tempfile.TemporaryDirectory(prefix="engram-bench-") as scratch:
            importlib.import_module(f"rows.{name}").run(Path(scratch), part)


if __name__ == "__main__":
    main()
