"""Runs the benchmarks whose names start with a given prefix."""

import argparse
from collections.abc import Callable
from pathlib import Path

from benchmarks import monotone, network, qp
from benchmarks.harness import Setup

BENCHMARKS: dict[str, Callable[[Setup], None]] = {
    **monotone.BENCHMARKS,
    **qp.BENCHMARKS,
    **network.BENCHMARKS,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="cargo xtask bench")
    parser.add_argument("name", nargs="?", default="")
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()

    chosen = [name for name in BENCHMARKS if name.startswith(arguments.name)]
    if not chosen:
        parser.error(f"no benchmark is named {arguments.name}; there are {', '.join(BENCHMARKS)}")
    if arguments.data and not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder")
    for name in chosen:
        print(f"\n## {name}", flush=True)
        BENCHMARKS[name](Setup(arguments.programs, arguments.data, arguments.threads))


if __name__ == "__main__":
    main()
