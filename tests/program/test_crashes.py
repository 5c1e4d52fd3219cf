"""Kills a server at random moments. `make faults` runs the long form."""

import contextlib
import os
import random
import struct
import time

import pytest
from server import Server, of_type, unpack

from study import tables_in

STUDIES, ROUNDS = (20, 10) if os.environ.get("RUNNEL_EXHAUSTIVE") else (1, 8)


def key(frame):
    names = ("regulator", "target") if "target" in frame else ("series", "id")
    return tuple(frame[name] for name in names)


def stored_keys(journal):
    """Reads the journal by its documented layout."""
    stream, at, keys = journal.read_bytes(), 16, []
    while at < len(stream):
        end = at + 12 + struct.unpack_from("<I", stream, at)[0]
        keys += map(key, unpack(stream[at + 12 : end]))
        at = end + len("END\n")
    return keys


def send_and_kill(server, frames, chance):
    """Gives the keys that were acknowledged before the kill."""
    clients = [server.connect() for _ in range(2)]
    for frame in frames:
        chance.choice(clients).send(frame)
        # The clock only picks the moment: what is checked holds for any.
        time.sleep(chance.choice([0, 0, 0.0002, 0.002]))
    server.kill()
    answers = []
    for client in clients:
        with contextlib.closing(client):
            answers += client
    assert not of_type(answers, "error")
    return set(map(key, of_type(answers, "ack")))


@pytest.mark.parametrize("seed", range(STUDIES))
def test_nothing_acknowledged_is_lost_or_doubled(small_study, tmp_path, seed):
    chance = random.Random(seed)
    frames = small_study.samples + small_study.pairs
    state, out = tmp_path / "state", tmp_path / "out"
    acknowledged = set()
    with Server(*small_study.sets, "--state", state, "--out", out) as server:
        for _ in range(ROUNDS):
            acknowledged |= send_and_kill(server, chance.choices(frames, k=6), chance)
            server.start()
            stored = stored_keys(state / "journal")
            assert acknowledged <= set(stored) and len(set(stored)) == len(stored)
        server.connect().ask(*(frame for frame in frames if key(frame) not in acknowledged))
    known = ["--known", small_study.known]
    assert tables_in(out) == small_study.batch("analyze", tmp_path / "b", *small_study.sets, *known)
    assert sorted(stored_keys(state / "journal")) == sorted(map(key, frames))
