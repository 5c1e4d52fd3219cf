"""The server, as its clients meet it."""

import random
import resource
import socket
import stat
import threading

import pytest
from program import runnel
from server import Server, of_type, pack

from study import tables_in

ECHO = "edges: [input -> output]\n"


@pytest.fixture
def arguments(small_study, tmp_path):
    return [*small_study.sets, "--state", tmp_path / "state", "--out", tmp_path / "out"]


@pytest.fixture
def server(arguments):
    with Server("--graph", "activity", *arguments) as running:
        yield running


@pytest.fixture
def echo(tmp_path):
    (tmp_path / "echo.yaml").write_text(ECHO)
    limits = ["socket.max-clients=3", "socket.max-queue=1", "socket.max-frame=1"]
    with Server("--graph", tmp_path / "echo.yaml", *(f"--set={x}" for x in limits)) as running:
        yield running


def keys(frames):
    return sorted((frame["series"], frame["id"]) for frame in frames)


def test_clients_get_their_own_answers_and_the_tables_are_the_batch_ones(
    small_study, arguments, tmp_path
):
    frames = small_study.samples + small_study.pairs
    random.Random(1).shuffle(frames)
    with Server(*arguments) as server:
        clients = [server.connect() for _ in range(3)]
        for number, frame in enumerate(frames):
            clients[number % 3].send(frame)
        for number, client in enumerate(clients):
            sent, answers = frames[number::3], client.ask()
            online = of_type(answers, "activity")
            assert keys(online) == keys(of_type(sent, "sample"))
            assert len(of_type(answers, "ack")) == len(sent)
            assert ["processes" in frame for frame in online] == [True] + [False] * len(online[1:])
    known = ["--known", small_study.known]
    batch = small_study.batch("analyze", tmp_path / "batch", *small_study.sets, *known)
    assert {"activity.tsv", "pairs.tsv", "edges.tsv"} <= batch.keys()
    assert tables_in(tmp_path / "out") == batch


def test_an_asked_pair_is_answered_to_its_asker(small_study, arguments):
    with Server(*arguments, "--known", small_study.known) as server:
        server.connect().ask(*small_study.samples)
        pair = {key: small_study.pairs[0][key] for key in ("type", "regulator", "target")}
        [answer] = server.connect().ask(pair | {"id": 5})
        assert (answer["type"], answer["id"], answer["target"]) == ("lag", 5, pair["target"])
        assert 0 <= answer["probability"] <= 1


def test_each_client_has_its_own_gene_list(server, small_study, tmp_path):
    clients = [server.connect(), server.connect()]
    for number, sample in enumerate(small_study.samples):
        sample = dict(sample)
        if number % 2:
            sample["values"] = memoryview(sample["values"]).cast("d").tolist()[::-1]
            sample["genes"] = sample["genes"][::-1]
        if number >= 2:
            del sample["genes"]
        clients[number % 2].send(sample)
        clients[number % 2].until("ack")
    assert "no `genes`" in server.connect().ask(sample)[0]["message"]
    server.kill()
    server.start()
    server.stop()
    batch = small_study.batch("activity", tmp_path / "batch", *small_study.sets)
    assert tables_in(tmp_path / "out") == batch


def test_a_restart_answers_as_if_it_had_not_stopped(server, small_study, tmp_path):
    *earlier, last = small_study.samples
    server.connect().ask(*earlier)
    server.kill()
    server.start()
    resumed = of_type(server.connect().ask(last), "activity")
    other = ["--state", tmp_path / "other", "--out", tmp_path / "other-out"]
    with Server("--graph", "activity", *small_study.sets, *other) as unbroken:
        unbroken.connect().ask(*earlier)
        assert resumed == of_type(unbroken.connect().ask(last), "activity") != []


def test_end_brings_the_final_results_each_time_and_the_server_goes_on(server, small_study):
    client = server.connect()
    client.ask(*small_study.samples)
    for asker in (client, server.connect()):
        asker.send({"type": "end"})
        results = asker.until("end")[:-1]
        assert {"activity", "processes"} <= {frame["key"] for frame in results}
        assert not any(frame["provisional"] for frame in results)


def test_a_subscriber_follows_revisions_to_the_end(server, small_study):
    subscriber, sender = server.connect(), server.connect()
    subscriber.ask({"type": "subscribe", "types": ["activity"]})
    sender.send(*small_study.samples)
    seen = []
    while not (seen and seen[-1].get("provisional")):
        seen += subscriber.until("activity")
    assert seen[0]["estimate"] == "online" and "processes" in seen[0]
    sender.until("ack", len(small_study.samples))
    server.stop()
    *rest, end = subscriber
    newest = {frame["key"]: frame for frame in seen + rest if "key" in frame}
    assert end["type"] == "end" and len(newest) == len(small_study.samples)
    assert not any(frame["provisional"] for frame in newest.values())


def test_one_that_stops_writing_gets_its_answers_and_then_the_end_of_the_stream(
    server, small_study
):
    client = server.connect()
    client.send(*small_study.samples)
    client.socket.shutdown(socket.SHUT_WR)
    answers = list(client)
    assert keys(of_type(answers, "ack")) == keys(small_study.samples)
    assert len(answers) == 2 * len(small_study.samples)


def test_send_returns_when_all_is_on_disk_and_fails_on_a_refusal(server, small_study, tmp_path):
    runnel("send", *small_study.files, "--socket", server.path)
    server.kill()
    server.start()
    answers = server.connect().ask(*small_study.samples)
    assert [frame["type"] for frame in answers] == ["ack"] * len(small_study.samples)
    changed = tmp_path / small_study.files[0].name
    changed.write_text("\n".join(small_study.files[0].read_text().splitlines()[:-1]))
    assert "other content" in runnel("send", changed, "--socket", server.path, status=1).stderr


@pytest.mark.parametrize(
    ("frame", "words"),
    [([1], "must be a map"), ({"type": "smaple"}, '"smaple"'), ({"type": "a\0"}, "NUL")],
)
def test_a_bad_frame_gets_an_error_and_the_connection_goes_on(server, small_study, frame, words):
    answers = server.connect().ask(frame, *small_study.samples)
    [error] = of_type(answers, "error")
    assert words in error["message"] and keys(of_type(answers, "ack")) == keys(small_study.samples)


@pytest.mark.parametrize(
    ("stream", "words"),
    [
        (b"\xc1", "not MessagePack"),
        (b"\xdd\xff\xff\xff\xff", "limit"),
        (b"\xc6\x00\x20\x00\x00" + bytes(1 << 21), "limit"),
        (b"\x91" * 40, "nested"),
    ],
    ids=["invalid", "count", "size", "nesting"],
)
def test_a_stream_that_cannot_be_followed_is_ended_alone(echo, stream, words):
    other, client = echo.connect(), echo.connect()
    client.socket.sendall(stream)
    [error] = client
    assert words in error["message"]
    assert other.ask({"type": "ping"}) == [{"type": "ping"}]


def test_a_frame_may_come_a_byte_at_a_time(echo):
    slow, other = echo.connect(), echo.connect()
    frame = {"type": "ping", "list": [1.5, {"text": "x" * 40}]}
    for byte in pack(frame):
        slow.socket.sendall(bytes([byte]))
        other.ask()
    assert slow.until("ping") == [frame]


def test_a_client_past_the_limit_is_told_so_until_one_leaves(echo):
    clients = [echo.connect() for _ in range(4)]
    assert "limit of 3 clients" in list(clients[3])[0]["message"]
    clients[0].socket.shutdown(socket.SHUT_WR)
    assert list(clients[0]) == []
    assert echo.connect().ask({"type": "ping"}) == [{"type": "ping"}]


def test_a_stalled_reader_is_paused_alone_and_loses_nothing(echo):
    stalled, other = echo.connect(), echo.connect()
    count = 400
    frames = [{"type": "ping", "n": n, "load": bytes(1 << 17)} for n in range(count)]
    sent = []
    writer = threading.Thread(target=lambda: [sent.append(stalled.send(f)) for f in frames])
    writer.start()
    for _ in range(2 * count):
        assert other.ask({"type": "ping"}) == [{"type": "ping"}]
    assert len(sent) < count / 2
    assert [frame["n"] for frame in stalled.until("ping", count)] == list(range(count))
    writer.join()


def test_clients_that_vanish_harm_nobody(echo):
    other = echo.connect()
    for stream in (pack({"type": "ping"}) * 1000, pack({"type": "ping"})[:-2]):
        client = echo.connect()
        client.socket.sendall(stream)
        client.close()
        assert other.ask({"type": "ping"}) == [{"type": "ping"}]


def test_with_a_full_disk_input_is_refused_until_there_is_room(server, small_study, tmp_path):
    first, second, *rest = small_study.samples
    client = server.connect()
    client.send(first)
    client.until("ack")
    unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    size = (tmp_path / "state/journal").stat().st_size
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size + 100, unlimited[1]))
    client.send(second)
    error = client.until("error")[-1]
    assert error["id"] == second["id"] and "was not taken" in error["message"]
    assert (tmp_path / "state/journal").stat().st_size == size
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
    assert keys(of_type(client.ask(second, *rest), "ack")) == keys([second, *rest])


def test_a_second_server_is_refused_and_leaves_the_first_alone(server, small_study, tmp_path):
    for state, path in ((tmp_path / "state", tmp_path / "s"), (tmp_path / "other", server.path)):
        done = runnel("serve", *small_study.sets, "--state", state, "--socket", path, status=1)
        assert "in use by another server" in done.stderr
    assert of_type(server.connect().ask(*small_study.samples), "ack")


def test_the_socket_and_the_state_are_private(arguments, tmp_path):
    (tmp_path / "state").mkdir(mode=0o777)
    with Server(*arguments, umask=0) as server:
        for path in (server.path, tmp_path / "state", tmp_path / "state/journal"):
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
        server.stop()
        assert not server.path.exists()


def test_a_path_that_cannot_be_a_socket_is_refused(arguments, tmp_path):
    (tmp_path / "notes").write_text("mine")
    done = runnel("serve", *arguments, "--socket", "notes", cwd=tmp_path, status=1)
    assert "not a socket" in done.stderr and (tmp_path / "notes").read_text() == "mine"
    done = runnel("serve", *arguments, "--socket", tmp_path / ("s" * 200), status=1)
    assert "107 bytes" in done.stderr


def test_a_restart_that_would_lose_a_stored_sample_is_refused(small_study, arguments):
    bare = small_study.samples[1] | {"unit": None}
    with Server("--graph", "activity", *arguments, "--time-unit", "min") as server:
        assert not of_type(server.connect().ask(bare, *small_study.samples[2:]), "error")
    assert "cannot be used: some times have a unit" in runnel("serve", *arguments, status=1).stderr


def test_known_pairs_from_a_file_are_not_stored(small_study, arguments, tmp_path):
    with Server(*arguments, "--known", small_study.known) as server:
        server.connect().ask()
    assert b"regulator" not in (tmp_path / "state/journal").read_bytes()
