"""A running `runnel serve`, and clients of it."""

import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import msgpack
from program import PROGRAM, runnel

PATIENCE = 60


def unpack(stream):
    unpacker = msgpack.Unpacker(max_buffer_size=len(stream))
    unpacker.feed(stream)
    return list(unpacker)


def pack(*frames):
    return b"".join(map(msgpack.packb, frames))


def of_type(frames, kind):
    return [frame for frame in frames if frame["type"] == kind]


def samples_of(*files):
    """The files' samples, each with its genes."""
    samples = of_type(unpack(runnel("send", *files, text=False).stdout), "sample")
    for before, sample in zip(samples, samples[1:], strict=False):
        sample.setdefault("genes", before["genes"])
    return samples


class Client:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(path))
        self.unpacker = msgpack.Unpacker(max_buffer_size=1 << 30)

    def send(self, *frames):
        self.socket.sendall(pack(*frames))

    def __iter__(self):
        """Frames as they come, until the server closes."""
        while True:
            yield from self.unpacker
            try:
                received = self.socket.recv(1 << 16)
            except ConnectionResetError:
                return
            if not received:
                return
            self.unpacker.feed(received)

    def until(self, kind, count=1):
        """The frames up to the count-th of this type."""
        frames = []
        for frame in self:
            frames.append(frame)
            count -= frame["type"] == kind
            if count == 0:
                return frames
        raise AssertionError(f"the server closed before {kind}; it sent {frames[-3:]}")

    def ask(self, *frames):
        """Sends the frames, and gives all the answers to them but no results."""
        self.send(*frames, {"type": "end", "types": []})
        return self.until("end")[:-1]

    def close(self):
        self.socket.close()


class Server:
    def __init__(self, *arguments, **options):
        # A test's own folder may be too deep for a socket.
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name) / "socket"
        self.log = Path(self.folder.name) / "log"
        self.command = [PROGRAM, "serve", "--socket", self.path, *map(str, arguments)]
        self.options = options
        self.clients = []
        self.start()

    def start(self):
        """Returns once the server is ready. What it says later goes to the log."""
        self.process = subprocess.Popen(self.command, stderr=subprocess.PIPE, **self.options)
        said = b""
        while not said.endswith(b"%s\n" % bytes(self.path)):
            letter = self.process.stderr.raw.read(1)
            assert letter, said
            said += letter
        self.log.write_bytes(said)
        with open(self.log, "ab") as log:
            self.logger = subprocess.Popen(["cat"], stdin=self.process.stderr, stdout=log)
        self.process.stderr.close()

    def connect(self):
        self.clients.append(Client(self.path))
        return self.clients[-1]

    def end(self, how):
        self.process.send_signal(how)
        status = self.process.wait(PATIENCE)
        self.logger.wait()
        return status

    def stop(self, status=0):
        assert self.end(signal.SIGTERM) == status, self.log.read_text()

    def kill(self):
        self.end(signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        """A test that passes stops the server properly, so that the sanitizers have their say."""
        for client in self.clients:
            client.close()
        if failure:
            self.kill()
            print(self.log.read_text())
        elif self.process.returncode is None:
            self.stop()
        self.folder.cleanup()
