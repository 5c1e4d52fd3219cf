"""Runs the built program and reads its tables."""

import csv
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("RUNNEL_BUILD", "build")
PROGRAM = BUILD / "runnel"
DATA = Path(os.environ.get("RUNNEL_DATA", ROOT.parent / "shared" / "data"))
TIMEOUT = 300


def runnel(*arguments, status=0, **options):
    """Runs to the end and checks the exit status. Output is text unless text=False."""
    options.setdefault("text", True)
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)], capture_output=True, timeout=TIMEOUT, **options
    )
    assert done.returncode == status, done.stderr
    return done


def read_table(path):
    """The rows of a result table, each a dict of strings."""
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def read_folder(path):
    """Each file's bytes, by name."""
    return {file.name: file.read_bytes() for file in sorted(Path(path).iterdir())}
