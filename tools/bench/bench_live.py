"""Relaying, the time from a sample to its answers, and memory beside a stalled reader."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgpack
import numpy as np
from harness import BUILD, PROGRAM, ROOT, Bench, time_runnel

sys.path.append(str(ROOT / "tests" / "support"))
from server import Server, samples_of  # noqa: E402

GENES, PROCESSES, TIMES = 6000, 130, 20
LONG_MCMC = ["--set", "network.method=edges", "--set", "network.keep=1000000000"]


def relay_once(command: Any, block: bytes, repeats: int) -> tuple[float, float]:
    """Wall and processor seconds, between two socket pairs."""
    (sender, relay_in), (relay_out, receiver) = socket.socketpair(), socket.socketpair()
    with relay_in, relay_out:
        relay = subprocess.Popen(command, stdin=relay_in.fileno(), stdout=relay_out.fileno())

    def send() -> None:
        with sender:
            for _ in range(repeats):
                sender.sendall(block)

    start = time.perf_counter()
    threading.Thread(target=send).start()
    room, received = bytearray(1 << 20), 0
    with receiver:
        while size := receiver.recv_into(room):
            received += size
    seconds = time.perf_counter() - start
    _, status, usage = os.wait4(relay.pid, 0)
    if status != 0 or received < repeats * len(block):
        raise RuntimeError(f"{command} lost frames")
    return seconds, usage.ru_utime + usage.ru_stime


def measure_relay(bench: Bench) -> None:
    graph = bench.scratch / "relay.yaml"
    graph.write_text("nodes: {inlet: {}, outlet: {}}\nedges: [inlet -> outlet]\n")
    small = {
        "type": "pair",
        "regulator": "YBR049C",
        "target": "YLR110C",
        "id": 12345,
        "known": True,
    }
    large = {"type": "sample", "id": "a", "series": "s", "time": 1.5, "values": bytes(8 * GENES)}
    rows = []
    for frame, megabytes in ((small, 200), (large, 2000)):
        encoded = msgpack.packb(frame)
        count = (1 << 20) // len(encoded)
        bare, ours = (
            min(relay_once(command, encoded * count, megabytes) for _ in range(3))
            for command in ([BUILD / "tools/bench/bare_relay"], [PROGRAM, "run", graph])
        )
        rates = [count * megabytes / seconds for seconds, _ in (bare, ours)]
        rows.append([len(encoded), *rates, rates[1] / rates[0], bare[1] / ours[1]])
    bench.table(
        "Relaying",
        "`inlet -> outlet` between two Unix sockets, beside `tools/bench/bare_relay.c`, which "
        "decodes and encodes each frame with bare libuv and msgpack-c.",
        ["frame, bytes", "bare, frames/s", "runnel, frames/s", "ratio", "ratio by processor time"],
        rows,
    )


def endless(samples: list[dict[str, Any]]) -> Iterator[bytes]:
    """The series' samples, over and over under new names and with fresh noise."""
    chance = np.random.default_rng(1)
    for number in range(sys.maxsize):
        sample = dict(samples[number % len(samples)], series=f"run{number // TIMES}")
        values = np.frombuffer(sample["values"]) + chance.normal(0, 0.1, len(sample["genes"]))
        sample["values"] = values.tobytes()
        if number > 0:
            del sample["genes"]
        yield msgpack.packb(sample)


def time_answers(client: Any, frames: Iterator[bytes], count: int, pause: float) -> Any:
    """Milliseconds to the online estimate and to the ack, a row for each sample."""
    times = np.zeros((count, 2))
    for row in times:
        frame = next(frames)
        start = time.perf_counter()
        client.socket.sendall(frame)
        for answer in client:
            row[("activity", "ack").index(answer["type"])] = 1000 * (time.perf_counter() - start)
            if row.all():
                break
        time.sleep(pause)
    return times


def megabytes_of(server: Any) -> float:
    pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


@contextlib.contextmanager
def serving(bench: Bench, name: str, *more: object) -> Iterator[Any]:
    sets, folder = bench.scratch / "study/sets.gmt", bench.scratch / name
    with Server("--sets", sets, "--state", folder, "--out", folder / "out", *more) as server:
        yield server
        server.kill()


def simulate(bench: Bench, genes: int) -> list[dict[str, Any]]:
    """Also writes the sets that the next server reads."""
    sizes = ["--genes", genes, "--processes", PROCESSES, "--series", 5, "--times", TIMES]
    time_runnel("simulate", "activity", *sizes, "--out", bench.scratch / "study", repeats=1)
    return samples_of(*sorted(bench.scratch.glob("study/series*.tsv")))


def measure_answers(bench: Bench) -> None:
    samples = simulate(bench, GENES)
    rows = []

    def add(case: str, times: Any) -> None:
        online, ack = np.percentile(times, [50, 99], axis=0).T
        rows.append([case, len(times), *online, *ack])

    with serving(bench, "activity", "--graph", "activity") as server:
        client, frames = server.connect(), endless(samples)
        time_answers(client, frames, 1, 0)
        times = time_answers(client, frames, 10000, 0.001)
        add("`--graph activity`, the first samples", times[:1000])
        add("the same, the last of 10,000", times[-1000:])
        server.kill()
        start = time.perf_counter()
        server.start()
        time_answers(server.connect(), iter([msgpack.packb(samples[0])]), 1, 0)
        restart = time.perf_counter() - start
    with serving(bench, "whole") as server:
        client, frames = server.connect(), endless(samples)
        time_answers(client, frames, 5 * TIMES, 0)
        add("the whole graph", time_answers(client, frames, 1000, 0.005))
    with serving(bench, "paced") as server:
        client, frames = server.connect(), endless(samples)
        time_answers(client, frames, 5 * TIMES, 0)
        add("the whole graph, 25 ms apart", time_answers(client, frames, 500, 0.025))
    with serving(bench, "sampling", *LONG_MCMC) as server:
        client, frames = server.connect(), endless(samples)
        time_answers(client, frames, 5 * TIMES, 0)
        server.connect().send({"type": "end"})
        time.sleep(3)
        add("the whole graph, while MCMC runs", time_answers(client, frames, 1000, 0.005))
    samples = simulate(bench, 10 * GENES)
    with serving(bench, "wide", "--graph", "activity") as server:
        client, frames = server.connect(), endless(samples)
        time_answers(client, frames, 1, 0)
        add(f"`--graph activity`, {10 * GENES:,} genes", time_answers(client, frames, 500, 0.005))
    bench.table(
        "From a sample to its answers",
        f"`runnel serve` with {PROCESSES} sets. A Python client sends {GENES:,}-gene samples one "
        "at a time, 1 to 5 ms apart, and so refits start only every two seconds. At 25 ms apart "
        "they run all the time, MCMC included. The ack waits for the disk.",
        ["case", "samples", "estimate, median ms", "p99", "ack, median ms", "p99"],
        rows,
    )
    bench.say(f"After a kill, a restart on those 10,000 samples answers again in {restart:.1f} s.")


def measure_stalled_reader(bench: Bench) -> None:
    samples = simulate(bench, GENES)
    rows = []
    for stalled in (0, 20):
        with serving(bench, f"stalled{stalled}", "--graph", "activity") as server:
            for _ in range(stalled):
                server.connect().send({"type": "subscribe"})
            client, frames = server.connect(), endless(samples)
            time_answers(client, frames, 5 * TIMES, 0)
            row: list[object] = [stalled]
            for _ in range(3):
                for revision in range(10):
                    client.ask(samples[0] | {"replace": True, "replicate": str(revision)})
                row.append(megabytes_of(server))
            rows.append(row)
    bench.table(
        "Memory beside stalled readers",
        "Subscribers that never read, while one sample is replaced and all results are revised "
        "again and again. Resident megabytes of the server.",
        ["stalled subscribers", "after 10 revisions", "20", "30"],
        rows,
    )


def main(bench: Bench) -> None:
    measure_relay(bench)
    measure_answers(bench)
    measure_stalled_reader(bench)
