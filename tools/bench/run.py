"""Runs the benchmarks named, or all, and rewrites their sections of docs/benchmarks.md."""

import importlib
import os
import re
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Bench

PAGE = ROOT / "docs" / "benchmarks.md"


def machine() -> str:
    cpu = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", cpu)
    vectors = "AVX-512" if "avx512f" in cpu else "AVX2" if "avx2" in cpu else "no AVX2"
    kernel = os.environ.get("OPENBLAS_CORETYPE", "its own choice")
    return (
        f"Machine: {model[1] if model else 'unknown CPU'}, {len(os.sched_getaffinity(0))} cores, "
        f"{vectors}. OpenBLAS kernel: {kernel}."
    )


def measure(topic: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        bench.say(f"`make bench ONLY={topic}`. {machine()}")
        importlib.import_module(f"bench_{topic}").main(bench)
    return "\n".join(bench.lines)


def main() -> None:
    known = sorted(path.stem[len("bench_") :] for path in Path(__file__).parent.glob("bench_*.py"))
    for topic in sys.argv[1:] or known:
        if topic not in known:
            sys.exit(f"There is no benchmark {topic}. Choose from: {' '.join(known)}")
        section = f"## {topic.capitalize()}\n\n{measure(topic)}\n"
        sections = re.split(r"(?m)^(?=## )", PAGE.read_text())
        heading = section.splitlines()[0]
        kept = [old for old in sections[1:] if old.splitlines()[0] != heading]
        ordered = [sections[0], *sorted([*kept, section])]
        PAGE.write_text("\n\n".join(part.strip() for part in ordered) + "\n")


if __name__ == "__main__":
    main()
