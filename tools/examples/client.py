#!/usr/bin/env python3
"""Sends a table's samples to a runnel server, and prints the leading process after each.

Usage: client.py SOCKET TABLE
The table has genes down and times across, parted by tabs. Needs the package msgpack.
"""

import csv
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgpack


def replies(connection: socket.socket) -> Iterator[dict[str, Any]]:
    unpacker = msgpack.Unpacker()
    while received := connection.recv(1 << 16):
        unpacker.feed(received)
        yield from unpacker
    sys.exit("the server has gone")


def main(path: str, table: Path) -> None:
    with open(table, newline="") as file:
        (_, *genes), *columns = zip(*csv.reader(file, delimiter="\t"), strict=True)
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(path)
    frames = replies(connection)
    processes: list[str] = []

    def show(frame: dict[str, Any]) -> None:
        nonlocal processes
        if frame["type"] == "error":
            sys.exit(frame["message"])
        if frame["type"] == "ack":
            print(f"{frame['id']}: on disk")
        if frame["type"] == "activity":
            processes = frame.get("processes", processes)
            activity = memoryview(frame["activity"]).cast("d")
            level, name = max(zip(activity, processes, strict=True), key=lambda a: abs(a[0]))
            print(f"{frame['id']}: {name} leads with {level:.2f}")

    for number, (time, *cells) in enumerate(columns):
        sample = {"type": "sample", "series": table.stem, "id": time, "time": float(time)}
        sample["values"] = [None if cell in ("", "NA") else float(cell) for cell in cells]
        if number == 0:
            sample["genes"] = genes
        connection.sendall(msgpack.packb(sample))
        # Until its ack comes, a sample is ours to send again.
        while (frame := next(frames))["type"] != "ack":
            show(frame)
        show(frame)

    connection.sendall(msgpack.packb({"type": "end", "types": []}))
    while (frame := next(frames))["type"] != "end":
        show(frame)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
