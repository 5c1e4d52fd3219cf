"""What the ledger lets through, seen through `runnel node ledger`."""

import math
import struct

import pytest
from program import runnel
from server import of_type, pack, unpack

SAMPLE = {"type": "sample", "id": "a", "series": "s", "time": 1, "genes": ["x", "y"]}
SAMPLE["values"] = [0, None]
PAIR = {"type": "pair", "regulator": "x", "target": "y", "known": True, "sign": 1}


def without(frame, key):
    return {name: value for name, value in frame.items() if name != key}


def through(*frames, options=()):
    stream = runnel("node", "ledger", "--live", *options, input=pack(*frames), text=False).stdout
    return [frame for frame in unpack(stream) if frame["type"] not in ("begin", "end")]


@pytest.mark.parametrize(
    "twin",
    [
        {"values": struct.pack("<2d", -0.0, -math.nan)},
        {"genes": ["y", "x"], "values": [None, 0.0]},
        {"time": 1.0, "baseline": False, "comment": "unknown keys do not count"},
        {"replace": True},
    ],
)
def test_the_same_content_is_a_repeat(twin):
    assert through(SAMPLE, SAMPLE | twin) == [SAMPLE]


@pytest.mark.parametrize(
    "change",
    [{"values": [0, 0]}, {"values": [None, 0]}, {"time": 2}, {"replicate": "b"}, {"scale": "log"}],
)
def test_other_content_needs_replace(change):
    frames = through(SAMPLE, SAMPLE | change, SAMPLE | change | {"replace": True})
    assert of_type(frames, "sample") == [SAMPLE, SAMPLE | change | {"replace": True}]
    [error] = of_type(frames, "error")
    assert (error["id"], error["series"]) == ("a", "s") and "replace" in error["message"]


def test_keys_that_only_join_alike_are_distinct():
    assert len(through(SAMPLE | {"series": "s1"}, SAMPLE | {"id": "1a"})) == 2


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (without(SAMPLE, "id"), "no `id`"),
        (without(SAMPLE, "time"), "no finite `time`"),
        (without(SAMPLE, "genes"), "no `genes`"),
        (SAMPLE | {"series": ""}, "no `series`"),
        (SAMPLE | {"id": "a" * 1001}, "limit of 1000"),
        (SAMPLE | {"time": math.inf}, "no finite `time`"),
        (SAMPLE | {"time": "1h"}, "`time` must be a number"),
        (SAMPLE | {"baseline": "yes"}, "true or false"),
        (SAMPLE | {"genes": ["x", 2]}, "item 2 of `genes`"),
        (SAMPLE | {"genes": []}, "one or more names"),
        (SAMPLE | {"values": [1]}, "1 values for 2 genes"),
        (SAMPLE | {"values": [1, "2"]}, "`values` must be"),
        (SAMPLE | {"values": bytes(17)}, "`values` must be"),
        (SAMPLE | {"scale": "ln"}, "scale 'ln'"),
        (SAMPLE | {"scale": "counts", "values": [1, -1]}, "y is -1"),
        (SAMPLE | {"scale": "categories", "values": [0.5, 1]}, "x is 0.5"),
        (without(PAIR, "target"), "no `target`"),
        (PAIR | {"sign": "up"}, "`sign` must be a number"),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause(frame, words):
    [error] = through(frame)
    assert words in error["message"]


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ({}, {"unit": "h"}, "bare numbers"),
        ({"unit": "h"}, {"unit": "stage"}, "'stage'"),
        ({}, {"static": True}, "static samples"),
        ({}, {"scale": "categories"}, "categories and measurements"),
    ],
)
def test_samples_must_agree_unless_one_replaces_the_other(first, second, words):
    frames = through(SAMPLE | first, SAMPLE | second | {"id": "b"})
    assert words in of_type(frames, "error")[0]["message"] and len(frames) == 2
    assert not of_type(through(SAMPLE | first, SAMPLE | second | {"replace": True}), "error")


def test_units_that_can_be_compared_pass():
    times = [{"time": 0}, {"unit": "h"}, {"unit": "Minutes"}]
    assert not of_type(through(*(SAMPLE | t | {"id": i} for i, t in enumerate(times))), "error")
    mixed = SAMPLE, SAMPLE | {"id": "b", "unit": "h"}
    assert not of_type(through(*mixed, options=["--time-unit", "min"]), "error")


def test_a_list_that_came_with_a_repeat_reaches_the_edge():
    other = SAMPLE | {"id": "b", "genes": ["p", "q"]}
    later = without(SAMPLE, "genes") | {"id": "c"}
    frames = through(SAMPLE, other, SAMPLE, later, later | {"id": "d"})
    assert [frame.get("genes") for frame in frames] == [["x", "y"], ["p", "q"], ["x", "y"], None]


def test_labels_may_be_numbers():
    [sample] = through(SAMPLE | {"id": 7, "replicate": 2.0}, SAMPLE | {"id": "7", "replicate": "2"})
    assert (sample["id"], sample["replicate"]) == ("7", "2")


def test_known_pairs_pass_once_and_asked_ones_each_time():
    asked = without(PAIR, "known")
    frames = through(PAIR, PAIR | {"sign": "+", "id": 3}, asked, asked, PAIR | {"sign": -1})
    assert of_type(frames, "pair") == [PAIR, asked, asked]
    assert "another sign" in of_type(frames, "error")[0]["message"]
