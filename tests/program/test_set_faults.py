"""Failed allocations in the readers and the scaling that the whole commands' tests do not reach."""

import io
import subprocess

import msgpack
import pytest
from test_faults import check_faults, finish, start
from test_scaling import samples, study
from test_set_files import OBO, SIGNED_FILES, gaf

FILES = {
    "gaf": gaf([("a", "GO:2"), ("b", "GO:3"), ("c", "GO:20"), ("d", "GO:6", "", "IEA")]),
    "obo": OBO,
    "grid": SIGNED_FILES["DREM grid"],
    "list": "tf\nA\nB\n",
    "activity": "series\ttime\tprocess\tactivity\ns\t0\tp\t1\n",
}


@pytest.mark.parametrize(
    "command",
    [
        "sets --gaf gaf --obo obo --go-threshold 3",
        "sets grid",
        "pairs list --regulators",
        "truth grid activity",
        "scaling --control mock --list-dropped",
    ],
)
def test_the_right_answer_or_a_clean_error(tmp_path, command):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    odd = samples(
        [[-999, 0.5, -1], [1, 2, -0.5]], "odd", ["ENSG00000141510.1"] * 2 + ["x"], unit="h"
    )
    sent = b"".join(map(msgpack.packb, study() + odd)) if command.startswith("scaling") else b""

    def run(fault):
        process = start(["node", *command.split()], fault, tmp_path, stdin=subprocess.PIPE)
        frames = msgpack.Unpacker(io.BytesIO(finish(process, fault, sent)))
        return process.returncode, sorted(map(repr, frames))

    right = run("memory 0")
    assert right[0] == 0

    def check(fault):
        result = run(fault)
        assert result == right or result[0] == 1

    check_faults("memory", tmp_path, check)
