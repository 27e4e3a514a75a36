"""Starts `inkvis serve`, and speaks to it as its page does. The benchmark uses this too."""

import collections
import contextlib
import http.client
import io
import json
import queue
import re
import socket
import struct
import subprocess
import threading
import time

import numpy as np
import websocket
from application import Application, wait_for
from PIL import Image

Frame = collections.namedtuple("Frame", "number answered size patches arrival")


class Served(Application):
    def __init__(self, program, *arguments, folder=".", **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        super().__init__([program, "serve", *arguments], folder, **pipes, **options)
        self.url = self.process.stdout.readline().rstrip("\n")
        found = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=([0-9a-f]{32})", self.url)
        assert found, self.url or self.process.stderr.read()
        self.port, self.token = int(found[1]), found[2]

    def get(self, target, method="GET", **headers):
        """TOKEN in the target stands for the right one."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=20)) as connection:
            connection.request(method, target.replace("TOKEN", self.token), headers=headers)
            response = connection.getresponse()
            response.body = response.read()
            return response

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=20)

    def is_quiet(self):
        """Whether the thread that draws and sends stays asleep past its timers, and no other works."""
        before = self.sleeps(), self.activity()[0]
        time.sleep(0.4)
        ticks, is_running = self.activity()
        return self.sleeps() == before[0] and ticks - before[1] <= 1 and not is_running

    def resident_bytes(self):
        with open(f"/proc/{self.process.pid}/status") as status:
            return int(re.search(r"VmRSS:\s*(\d+)", status.read())[1]) * 1024

    def kill(self):
        with self.process:  # It closes the pipes, and waits.
            self.process.kill()


class Client:
    """A thread of its own takes the frames, and acknowledges them unless it is `deaf`."""

    def __init__(self, served, size=(1280, 720), port=None, query="", deaf=False, scale=1):
        address = f"ws://127.0.0.1:{port or served.port}/socket?token={served.token}{query}"
        self.socket = websocket.create_connection(address, enable_multithread=True, skip_utf8_validation=True)
        self.served, self.deaf = served, deaf
        self.frames, self.told, self.sent, self.close_code = [], {}, [], None
        self.listener = threading.Thread(target=self.listen, daemon=True)
        self.listener.start()
        if size:
            self.send("size", width=size[0], height=size[1], scale=scale)

    def listen(self):
        with contextlib.suppress(OSError, websocket.WebSocketException):
            while self.close_code is None:
                kind, data = self.socket.recv_data()
                if kind == websocket.ABNF.OPCODE_CLOSE:
                    self.close_code = int.from_bytes(data[:2], "big")
                elif kind == websocket.ABNF.OPCODE_TEXT:
                    self.told |= json.loads(data)
                else:
                    self.take_frame(data, time.perf_counter())

    def take_frame(self, data, arrival):
        number, answered, *size = struct.unpack_from("<IIHH", data)
        patches, at = [], 12
        while at < len(data):
            *area, length = struct.unpack_from("<HHHHI", data, at)
            patches.append((area, data[at + 12 : (at := at + 12 + length)]))
        self.frames.append(Frame(number, answered, tuple(size), patches, arrival))
        if not self.deaf:
            self.socket.send(json.dumps({"type": "shown", "frame": number, "held": 0}))

    def send(self, kind, **fields):
        self.sent.append(time.perf_counter())
        self.socket.send(json.dumps({"type": kind, **fields}))

    def close(self):
        with contextlib.suppress(OSError):
            self.socket.abort()
        self.listener.join()
        self.socket.shutdown()

    def ended(self):
        """Waits for the server to close the connection, and gives its code."""
        self.listener.join(30)
        assert not self.listener.is_alive()
        return self.close_code

    def point_at(self, name, *where):
        x, y = self.served.place(name, *where)
        self.send("move", x=x, y=y)

    def answer(self, letter, text):
        self.command(letter)
        self.enter(text)

    def command(self, letter):
        self.send("modifiers", control=True, shift=False)
        self.send("key", key=letter, repeat=False)
        self.send("modifiers", control=False, shift=False)

    def enter(self, text):
        self.send("text", text=text)
        self.send("key", key="Enter", repeat=False)

    def picture(self):
        """What the page would show, and which of its pixels are exact."""
        frames = list(self.frames)
        canvas = Image.new("RGB", frames[-1].size)
        is_exact = np.zeros(canvas.size[::-1], bool)
        for (x, y, width, height), data in (patch for frame in frames for patch in frame.patches):
            patch = Image.open(io.BytesIO(data))
            canvas.paste(patch.resize((width, height), Image.BILINEAR), (x, y))
            is_exact[y : y + height, x : x + width] = patch.format == "PNG"
        return np.array(canvas), is_exact

    def settle(self):
        """Waits until the volume is shown, and the program has stopped working and sending."""
        wait_for(lambda: self.frames and self.told.get("title", "").endswith(" - inkvis"))
        wait_for(self.served.is_quiet)


class Tunnel:
    """A forwarded port. Each way, it carries so many bits a second, which arrive after a delay. Its buffer has no
    limit, which is the worst case for a sender that lets frames queue."""

    def __init__(self, port, bits_per_second=float("inf"), delay_seconds=0.0):
        self.target, self.rate, self.delay = port, bits_per_second / 8, delay_seconds
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.ends = []
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                ends = self.listener.accept()[0], socket.create_connection(("127.0.0.1", self.target))
                self.ends += ends
                for source, sink in ends, ends[::-1]:
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    pieces = queue.SimpleQueue()
                    threading.Thread(target=self.take, args=(source, pieces), daemon=True).start()
                    threading.Thread(target=self.give, args=(sink, pieces), daemon=True).start()

    def take(self, source, pieces):
        free_at = 0.0
        with contextlib.suppress(OSError):
            while piece := source.recv(8192):
                free_at = max(free_at, time.perf_counter()) + len(piece) / self.rate
                pieces.put((free_at + self.delay, piece))
        pieces.put(None)

    @staticmethod
    def give(sink, pieces):
        with contextlib.suppress(OSError):
            for due, piece in iter(pieces.get, None):
                time.sleep(max(due - time.perf_counter(), 0))
                sink.sendall(piece)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        """Breaks its connections, but takes new ones."""
        while self.ends:
            with contextlib.suppress(OSError):
                self.ends.pop().shutdown(socket.SHUT_RDWR)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()
