"""A small simulated study, and its results in a batch run."""

from program import read_folder, runnel
from server import of_type, samples_of, unpack

SIZES = ["--genes", 60, "--series", 2, "--times", 8, "--processes", 3, "--regulators", 3]


def tables_in(folder):
    """Without the table that lists the files read, which a stream does not have."""
    files = read_folder(folder)
    return {n: files[n] for n in files if n.endswith(".tsv") and n != "inputs.tsv"}


class Study:
    def __init__(self, folder):
        runnel("simulate", "study", *SIZES, "--pairs", 16, "--out", folder)
        self.folder = folder
        self.files = sorted(folder.glob("series*.tsv"))
        self.sets = ["--sets", folder / "sets.gmt"]
        self.known = folder / "known.tsv"
        self.samples = samples_of(*self.files)
        listed = runnel("node", "pairs", self.known, "--known", text=False, input=b"")
        self.pairs = of_type(unpack(listed.stdout), "pair")

    def batch(self, command, out, *arguments):
        runnel(command, *self.files, *arguments, "--out", out)
        return tables_in(out)
