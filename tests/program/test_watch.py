"""A watched folder, from its files to the tables."""

import contextlib

import pytest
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


def test_a_restart_does_not_double_a_sample_whose_series_was_renamed(small_study, folder, tmp_path):
    path = small_study.files[0]
    arrive(folder, path.name, path.read_text())
    sheet = tmp_path / "sheet.tsv"
    for series in ("haet", "heat"):
        sheet.write_text(f"sample\tcondition\n{path.stem}\t{series}\n")
        arguments = [*small_study.sets, "--state", tmp_path / "state", "--out", tmp_path / "out"]
        arguments += ["--watch", folder, "--quiet-time", 0, "--samples", sheet]
        with Server("--graph", "activity", *arguments):
            pass
    rows = (tmp_path / "out/activity.tsv").read_text().splitlines()[1:]
    assert {row.split("\t")[0] for row in rows} == {"haet"}
