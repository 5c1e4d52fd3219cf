"""Writes tables, and gives what the loader makes of them."""

import io
import math
import struct

import msgpack
from program import runnel


def text_of(rows, separator="\t", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def write(path, content, separator="\t"):
    """The content is bytes, text, or rows. In text, | stands for the separator."""
    if isinstance(content, str):
        content = content.replace("|", separator).encode()
    elif not isinstance(content, bytes):
        content = text_of(content, separator).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def load(*arguments, **options):
    """The sample frames, each with `genes`, and with its `values` as a list; None is missing."""
    output = runnel("send", *arguments, text=False, **options).stdout
    samples = [frame for frame in msgpack.Unpacker(io.BytesIO(output)) if frame["type"] == "sample"]
    genes = None
    for sample in samples:
        genes = sample.setdefault("genes", genes)
        numbers = struct.unpack(f"<{len(genes)}d", sample["values"])
        sample["values"] = [None if math.isnan(number) else number for number in numbers]
    return samples


def field(samples, *keys):
    """One key of each sample, or a tuple of several."""
    if len(keys) == 1:
        return [sample.get(keys[0]) for sample in samples]
    return [tuple(sample.get(key) for key in keys) for sample in samples]


def refusal(*arguments):
    return runnel("send", *arguments, status=1, errors="replace").stderr
