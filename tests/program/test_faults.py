"""Fails allocations and writes in turn, through tests/faults/inject.c.

Each run must give the right answer or a clean error, and leak nothing. The tests try a sample of
the calls; `make faults` tries every one.
"""

import contextlib
import os
import random
import shutil
import signal
import subprocess

import pytest
from program import BUILD, read_folder, runnel
from server import Client, Server, of_type, pack

from study import tables_in

FAULTY = BUILD / "tests/faults/runnel"
EXHAUSTIVE = "RUNNEL_EXHAUSTIVE" in os.environ
CAUSES = {"memory": (b"out of memory", b"Cannot allocate memory"), "write": (b"No space left",)}
PATIENCE = 60
COMMANDS = "analyze activity lags network evaluate merge run simulate inspect send node cat check"


def start(arguments, fault, folder, **options):
    environment = {"RUNNEL_FAULT": fault, "RUNNEL_FAULT_COUNT": str(folder / "count")}
    return subprocess.Popen(
        [FAULTY, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | environment,
        cwd=folder,
        bufsize=0,
        **options,
    )


def check_faults(kind, folder, check):
    """After a run without a fault, which counted the calls. Some faults are also tried lasting."""
    numbers = range(1, int((folder / "count").read_text()) + 1)
    print(f"{len(numbers)} calls")
    if not EXHAUSTIVE:
        numbers = random.Random(kind).sample(numbers, min(len(numbers), 8))
    lasting = numbers if kind == "write" else numbers[::8]
    failures = []
    for fault in [f"{kind} {n}" for n in numbers] + [f"{kind} {n}+" for n in lasting]:
        try:
            check(fault)
        except (AssertionError, OSError, subprocess.TimeoutExpired) as failure:
            failures.append(f"{fault}: {str(failure)[:1000]}")
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)


def finish(process, fault, stream=None, said=b""):
    """Its output, after checking that it ended in one of the two right ways."""
    try:
        output, rest = process.communicate(stream, timeout=PATIENCE)
    finally:
        process.kill()
    said += rest
    assert process.returncode in (0, 1) and b"Sanitizer" not in said, said.decode()
    if process.returncode == 1:
        assert any(cause in said for cause in CAUSES[fault.split()[0]]), said.decode()
    return output


def command_line(name, study, folder):
    files, known, truth = study.files, ["--known", study.known], study.folder / "truth_pairs.tsv"
    for few, file in (("few.tsv", files[0]), ("steady.tsv", files[1])):
        (folder / few).write_text("\n".join(file.read_text().splitlines()[:6]))
    if name == "merge":
        for part in (1, 2):
            runnel("lags", *files, *known, "--shard", f"{part}/2", "--out", folder / f"part{part}")
    experiment = ["--real", truth, "--binding", truth, "--learn", 4, "--test", 2, "--decoys", 3]
    arguments = {
        "analyze": [*files, *study.sets, *known],
        "activity": [*files, *study.sets],
        "lags": [*files, *known, "--pairs", study.folder / "asked.tsv", "--truth", truth],
        "network": [folder / "few.tsv", "--static", folder / "steady.tsv"],
        "evaluate": [truth, "--truth", truth],
        "merge": [folder / "part1", folder / "part2"],
        "run": ["mdtc/enrichment", *files, *study.sets, *experiment],
        "simulate": ["--genes=60", "--series=2", "--times=6", "--pairs=8", "--processes=3"],
    }
    others = {
        "inspect": [*files, *study.sets],
        "send": files,
        "node": ["spline"],
        "cat": [],
        "check": ["serve"],
    }
    return [name, *(others[name] if name in others else [*arguments[name], "--out", "out"])]


@pytest.mark.parametrize("kind", CAUSES)
@pytest.mark.parametrize("name", COMMANDS.split())
def test_a_command_gives_the_right_answer_or_leaves_nothing(small_study, tmp_path, name, kind):
    arguments, out = command_line(name, small_study, tmp_path), tmp_path / "out"

    def run(fault):
        shutil.rmtree(out, ignore_errors=True)
        process = start(arguments, fault, tmp_path, stdin=subprocess.PIPE)
        output = finish(process, fault, pack(*small_study.samples[:8]))
        return process.returncode, output, read_folder(out) if out.exists() else {}

    right = run(f"{kind} 0")
    assert right[0] == 0

    def check(fault):
        status, _, files = result = run(fault)
        if status == 0:
            assert result == right, "a wrong result"
        else:
            assert files in ({}, right[2]), "some of the files"

    check_faults(kind, tmp_path, check)


def serve_with(fault, arguments, frames, folder):
    """Sends the frames and stops the server. Gives its exit status and the answers."""
    process = start(["serve", *arguments, "--socket", "socket"], fault, folder)
    answers = []
    said = process.stderr.readline()
    if said.startswith(b"Ready"):
        # A test's own folder may be too deep for a socket's address.
        with (
            contextlib.chdir(folder),
            contextlib.suppress(ConnectionError, FileNotFoundError),
            contextlib.closing(Client("socket")) as client,
        ):
            client.send(*frames, {"type": "subscribe"}, {"type": "end"})
            for answer in client:
                if answer["type"] == "end" and not of_type(answers, "end"):
                    process.send_signal(signal.SIGTERM)
                answers.append(answer)
    finish(process, fault, said=said)
    return process.returncode, answers


@pytest.mark.parametrize("kind", CAUSES)
def test_a_server_keeps_what_it_has_acknowledged(small_study, tmp_path, kind):
    state, out = tmp_path / "state", tmp_path / "out"
    arguments = ["--graph", "activity", *small_study.sets, "--state", state, "--out", out]
    (tmp_path / "in").mkdir()
    stored, sent = small_study.samples[:6], small_study.samples[6:]
    serve_with("write 0", arguments, stored, tmp_path)
    journal = (state / "journal").read_bytes()
    shutil.rmtree(out)
    serve_with(f"{kind} 0", [*arguments, "--watch", "in"], sent, tmp_path)
    right = tables_in(out)

    def check(fault):
        shutil.rmtree(out, ignore_errors=True)
        (state / "journal").write_bytes(journal)
        status, answers = serve_with(fault, [*arguments, "--watch", "in"], sent, tmp_path)
        acknowledged = [(ack["series"], ack["id"]) for ack in of_type(answers, "ack")]
        rest = [sample for sample in sent if (sample["series"], sample["id"]) not in acknowledged]
        if status == 1 or rest:
            shutil.rmtree(out, ignore_errors=True)
            with Server(*arguments) as server:
                server.connect().ask(*rest)
        assert tables_in(out) == right

    check_faults(kind, tmp_path, check)


def test_an_ack_waits_for_the_sync_after_the_write(small_study, tmp_path):
    """The last call whose failure withholds the ack comes when the record is in the file."""
    state = tmp_path / "state"
    (tmp_path / "gate.yaml").write_text("nodes: {ledger: {}}\nedges: [input -> ledger]\n")
    arguments = ["--graph", "gate.yaml", "--state", state]
    sent, journal, withheld = small_study.samples[:1], state / "journal", []
    serve_with("write 0", arguments, sent, tmp_path)
    for number in range(1, int((tmp_path / "count").read_text()) + 1):
        shutil.rmtree(state, ignore_errors=True)
        status, answers = serve_with(f"write {number}", arguments, sent, tmp_path)
        if not of_type(answers, "ack"):
            withheld.append((status, journal.exists() and journal.read_bytes().endswith(b"END\n")))
    assert withheld[-1] == (1, True)
