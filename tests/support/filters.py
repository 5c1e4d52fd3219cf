"""Runs one node as a filter, from frames to frames."""

import numpy as np
from program import runnel
from server import pack, unpack


def run_node(name, *arguments, frames=(), status=0):
    """The frames that come out, and what was said on standard error."""
    done = runnel("node", name, *arguments, input=pack(*frames), text=False, status=status)
    return unpack(done.stdout), done.stderr.decode(errors="replace")


def vector(value):
    return np.frombuffer(value, "<f8") if isinstance(value, bytes) else np.array(value, float)


def rows_of(table):
    """A table frame's rows as tuples, with None for what is missing."""

    def cells(column):
        if isinstance(column, dict):
            return [column["levels"][code] for code in np.frombuffer(column["codes"], "<u4")]
        if isinstance(column, bytes):
            return [None if np.isnan(number) else number for number in vector(column)]
        return column

    return list(zip(*(cells(table[name]) for name in table["columns"]), strict=True))
