"""A watched folder, from its files to the tables."""

import contextlib

import pytest
from program import runnel
from server import Server, of_type


@contextlib.contextmanager
def watching(study, tmp_path, *more):
    """Gives a subscriber to a server that watches tmp_path/in."""
    arguments = [*study.sets, "--state", tmp_path / "state", "--out", tmp_path / "out"]
    arguments += ["--watch", tmp_path / "in", "--quiet-time", 0, *more]
    with Server("--graph", "activity", *arguments) as server:
        subscriber = server.connect()
        subscribe = {"type": "subscribe", "types": ["activity", "error"]}
        # The first is known to be in force when it returns; the second brings the results again.
        subscriber.ask(subscribe)
        subscriber.send(subscribe)
        yield subscriber


def await_times(subscriber, count):
    """Until so many times have been estimated. Gives the errors on the way."""
    seen, errors = set(), []
    for frame in subscriber:
        errors += of_type([frame], "error")
        if frame["type"] == "activity":
            seen.add((frame["series"], frame["time"]))
        if len(seen) == count:
            return errors
    raise AssertionError("the server closed")


def one_sample_files(study):
    """For each sample, its series, its time and a table of it alone."""
    for sample in study.samples:
        values = memoryview(sample["values"]).cast("d")
        rows = "".join(f"{g}\t{v!r}\n" for g, v in zip(sample["genes"], values, strict=True))
        yield sample["series"], sample["id"], "gene\tvalue\n" + rows


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def expect_batch_activity(study, tmp_path):
    batch = study.batch("activity", tmp_path / "batch", *study.sets)
    assert (tmp_path / "out/activity.tsv").read_bytes() == batch["activity.tsv"]


def test_a_stop_waits_for_files_that_have_just_come(small_study, folder, tmp_path):
    arguments = [*small_study.sets, "--state", tmp_path / "state", "--out", tmp_path / "out"]
    with Server("--graph", "activity", *arguments, "--watch", folder, "--quiet-time", 0.5):
        for path in small_study.files:
            (folder / path.name).write_bytes(path.read_bytes())
    expect_batch_activity(small_study, tmp_path)


def test_files_there_at_the_start_slow_copies_and_restarts(small_study, folder, tmp_path):
    early, slow = small_study.files
    (folder / early.name).write_bytes(early.read_bytes())
    lines = slow.read_text().splitlines(keepends=True)
    with open(folder / slow.name, "w") as copy:
        copy.writelines(lines[:30])
        copy.flush()
        with watching(small_study, tmp_path) as subscriber:
            assert await_times(subscriber, len(small_study.samples) // 2) == []
        assert slow.stem.encode() not in (tmp_path / "state/journal").read_bytes()
        copy.writelines(lines[30:])
    with watching(small_study, tmp_path) as subscriber:
        assert await_times(subscriber, len(small_study.samples)) == []
    assert (tmp_path / "state/journal").read_bytes().count(b"\xa6sample") == len(
        small_study.samples
    )
    expect_batch_activity(small_study, tmp_path)


def test_a_bad_file_is_named_left_and_tried_again(small_study, folder, tmp_path):
    with watching(small_study, tmp_path) as subscriber:
        bad = folder / small_study.files[0].name
        bad.write_text("gene\t0min\t5min\na\t1\t2\nb\t3\t4\t5\t6\n")
        error = subscriber.until("error")[-1]
        assert error["file"] == str(bad) and bad.exists()
        for file in small_study.files:
            (folder / file.name).write_bytes(file.read_bytes())
        assert await_times(subscriber, len(small_study.samples)) == []
    expect_batch_activity(small_study, tmp_path)


def test_series_and_time_come_from_the_name(small_study, folder, tmp_path):
    with watching(small_study, tmp_path) as subscriber:
        for series, time, text in one_sample_files(small_study):
            (folder / "next.tmp").write_text(text)
            (folder / "next.tmp").rename(folder / f"{series}_{time}.tsv")
        assert await_times(subscriber, len(small_study.samples)) == []
    expect_batch_activity(small_study, tmp_path)


def test_the_sheet_may_grow_after_its_files_have_come(small_study, folder, tmp_path):
    sheet = folder / "sheet.tsv"
    rows = []
    for letter, (series, time, text) in zip(
        "abcdefghijklmnop", one_sample_files(small_study), strict=True
    ):
        (folder / f"scan-{letter}.tsv").write_text(text)
        rows.append(f"scan-{letter}\t{series}\t{time}\n")
    sheet.write_text("sample\tcondition\ttime\n" + "".join(rows[:8]))
    with watching(small_study, tmp_path, "--samples", sheet) as subscriber:
        await_times(subscriber, 8)
    with watching(small_study, tmp_path, "--samples", sheet) as subscriber:
        await_times(subscriber, 8)
        with open(sheet, "a") as file:
            file.writelines(rows[8:])
        waited_for = {sample["time"] for sample in small_study.samples[8:]}
        while waited_for:
            frame = subscriber.until("activity")[-1]
            if frame["series"] == small_study.samples[-1]["series"]:
                waited_for.discard(frame["time"])
    expect_batch_activity(small_study, tmp_path)


def arrive(folder, name, text):
    (folder / "next.tmp").write_text(text)
    (folder / "next.tmp").rename(folder / name)


def test_a_change_of_design_reads_the_files_again(small_study, folder, tmp_path):
    sheet = tmp_path / "sheet.tsv"
    files = list(one_sample_files(small_study))
    for number, (_, _, text) in enumerate(files):
        arrive(folder, f"scan-{number}.tsv", text)

    def write_sheet(times):
        rows = [f"scan-{i}\t{files[i][0]}\t{time}\n" for i, time in enumerate(times)]
        arrive(tmp_path, sheet.name, "sample\tcondition\ttime\n" + "".join(rows))

    write_sheet(f"{1000 + i}min" for i in range(len(files)))
    with watching(small_study, tmp_path, "--samples", sheet) as subscriber:
        await_times(subscriber, len(files))
        (folder / "scan-0.tsv").unlink()
        write_sheet(time for _, time, _ in files)
        assert (
            "scan-0.tsv: its samples have a new design" in subscriber.until("error")[-1]["message"]
        )
        arrive(folder, "scan-0.tsv", files[0][2])
    expect_batch_activity(small_study, tmp_path)


def test_a_sample_that_a_changed_file_renames_is_reported(small_study, folder, tmp_path):
    path = small_study.files[0]
    text = path.read_text()
    last = text.split("\n")[0].split("\t")[-1]
    with watching(small_study, tmp_path) as subscriber:
        arrive(folder, path.name, text)
        await_times(subscriber, len(small_study.samples) // 2)
        arrive(folder, path.name, text.replace(last + "\n", "9" + last + "\n", 1))
        assert (
            f'"{last}" of the series {path.stem} now has'
            in subscriber.until("error")[-1]["message"]
        )


def test_inputs_lists_the_named_and_the_watched_files(small_study, folder, tmp_path):
    named, watched = small_study.files
    with watching(small_study, tmp_path, named) as subscriber:
        arrive(folder, watched.name, watched.read_text())
        await_times(subscriber, len(small_study.samples))
    rows = (tmp_path / "out/inputs.tsv").read_text().splitlines()[1:]
    assert [row.split("\t")[0] for row in rows] == [str(named), str(folder / watched.name)]


class Lab:
    """A watched folder that holds the study, and a sheet that names each file's series."""

    def __init__(self, study, tmp_path, with_sheet):
        self.root, self.folder = tmp_path, tmp_path / "in"
        self.first, self.second = (self.folder / path.name for path in study.files)
        self.sheet = tmp_path / "sheet.tsv"
        self.options = [*study.sets, "--known", study.known]
        self.options += ["--samples", self.sheet] if with_sheet else []
        for path in study.files:
            arrive(self.folder, path.name, path.read_text())
        self.name_series("haet", "cold")

    def name_series(self, first, second):
        rows = f"{self.first.stem}\t{first}\n{self.second.stem}\t{second}\n"
        arrive(self.root, self.sheet.name, "sample\tcondition\n" + rows)

    def serve(self):
        arguments = ["--state", self.root / "state", "--out", self.root / "out"]
        return Server(*self.options, *arguments, "--watch", self.folder, "--quiet-time", 0)

    def expect_batch_tables(self):
        runnel("analyze", self.folder, *self.options, "--out", self.root / "batch")
        for table in (self.root / "batch").glob("*.tsv"):
            assert (self.root / "out" / table.name).read_text() == table.read_text(), table.name


def rename(lab):
    lab.first.rename(lab.folder / "renamed.tsv")


def swap_names(lab):
    lab.first.rename(lab.folder / "next.tmp")
    lab.second.rename(lab.first)
    (lab.folder / "next.tmp").rename(lab.second)


def correct_the_sheet(lab):
    lab.name_series("heat", "cold")


def move_and_correct_the_sheet(lab):
    (lab.folder / "done").mkdir()
    lab.first.rename(lab.folder / "done" / lab.first.name)
    correct_the_sheet(lab)


def copy_and_remove_the_original(lab):
    (lab.folder / "new").mkdir()
    arrive(lab.folder / "new", lab.first.name, lab.first.read_text().replace("1\n", "2\n"))
    lab.first.unlink()


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    "act",
    [
        rename,
        swap_names,
        correct_the_sheet,
        move_and_correct_the_sheet,
        copy_and_remove_the_original,
    ],
)
def test_a_sample_follows_its_file(small_study, folder, tmp_path, act, restart):
    lab = Lab(small_study, tmp_path, with_sheet="sheet" in act.__name__)
    with lab.serve() as server:
        client = server.connect()
        client.send({"type": "subscribe", "types": ["activity"]})
        await_times(client, len(small_study.samples))
        # So that every node has results of the old series.
        client.ask()
        if not restart:
            act(lab)
    if restart:
        act(lab)
        with lab.serve():
            pass
    lab.expect_batch_tables()
    journal = (tmp_path / "state/journal").read_bytes()
    with lab.serve():
        pass
    lab.expect_batch_tables()
    assert (tmp_path / "state/journal").read_bytes() == journal


def test_a_renamed_file_leaves_what_a_client_has_sent_too(small_study, folder, tmp_path):
    lab = Lab(small_study, tmp_path, with_sheet=False)
    with lab.serve() as server:
        client = server.connect()
        client.send({"type": "subscribe", "types": ["activity"]})
        await_times(client, len(small_study.samples))
        client.ask(*small_study.samples)
    rename(lab)
    with lab.serve():
        pass
    rows = (tmp_path / "out/activity.tsv").read_text().splitlines()[1:]
    assert {row.split("\t")[0] for row in rows} == {lab.first.stem, lab.second.stem, "renamed"}


def test_a_restart_without_its_files_does_not_set_results_aside(small_study, folder, tmp_path):
    lab = Lab(small_study, tmp_path, with_sheet=False)
    with lab.serve():
        pass
    lab.first.unlink()
    lab.second.unlink()
    with lab.serve():
        pass
    assert not list((tmp_path / "out").glob("earlier-*"))


def test_a_series_may_become_the_baseline(small_study, folder, tmp_path):
    files = list(one_sample_files(small_study))
    half = len(files) // 2
    with watching(small_study, tmp_path) as subscriber:
        arrive(folder, "mock_0min.tsv", files[0][2])
        arrive(folder, "heat_0min.tsv", files[1][2])
        for _, time, text in files[2:half]:
            arrive(folder, f"heat_{time}.tsv", text)
        await_times(subscriber, half)
        subscriber.ask()
        (folder / "heat_0min.tsv").rename(folder / "heat_1min.tsv")
    runnel("activity", folder, *small_study.sets, "--out", tmp_path / "batch")
    for table in ("activity.tsv", "design.tsv"):
        assert (tmp_path / "out" / table).read_text() == (tmp_path / "batch" / table).read_text()


def test_a_clash_ends_when_one_of_the_files_is_removed(small_study, folder, tmp_path):
    old, other = (folder / path.name for path in small_study.files)
    arrive(folder, old.name, small_study.files[0].read_text().replace("1\n", "2\n"))
    arrive(folder, other.name, small_study.files[1].read_text())
    with watching(small_study, tmp_path) as subscriber:
        await_times(subscriber, len(small_study.samples))
        (folder / "new").mkdir()
        arrive(folder / "new", old.name, small_study.files[0].read_text())
        assert "with other values" in subscriber.until("error")[-1]["message"]
        old.unlink()
    expect_batch_activity(small_study, tmp_path)
    assert "refused" not in (tmp_path / "out/run.json").read_text()
