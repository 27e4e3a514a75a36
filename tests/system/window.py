"""Drives the real window with xdotool. What it did is read from the scene that it saves."""

import contextlib
import ctypes
import json
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
from PIL import ImageGrab


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Window:
    def __init__(self, command, title, **options):
        self.process = subprocess.Popen(list(map(str, [*command, "--size", "1280x720"])), **options)
        self.saved = 0
        self.id = wait_for(lambda: self.named(title))
        self.do("windowfocus", self.id, "mousemove", 800, 100)

    @staticmethod
    def named(title):
        return subprocess.run(["xdotool", "search", "--name", title], capture_output=True, text=True).stdout.strip()

    def activity(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        states = []
        for task in Path(f"/proc/{self.process.pid}/task").glob("*/stat"):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # The thread has just ended.
                states.append(task.read_text().split()[2])
        return int(fields[13]) + int(fields[14]), "R" in states

    def is_idle(self):
        before, _ = self.activity()
        time.sleep(0.2)
        return self.activity() == (before, False)

    def rests(self):
        """For two seconds. A GPU driver's own threads take a tick now and then."""
        before, _ = self.activity()
        time.sleep(2)
        return self.activity()[0] - before <= 2

    def sleeps(self):
        """How often the thread that draws has gone to sleep."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"^voluntary_ctxt_switches:\s*(\d+)", status, re.MULTILINE)[1])

    def shows_notice(self):
        """Such as "Saved", in green at the foot of the picture."""
        red, green, _ = self.screen()[640:690, 340:].transpose(2, 0, 1)
        return (green - red > 60).any()

    def do(self, *words, wait=True):
        subprocess.run(["xdotool", *map(str, words)], check=True)
        if wait:
            wait_for(self.is_idle)

    @staticmethod
    def screen():
        return np.array(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).convert("RGB")).astype(int)[:720, :1280]

    def last_in_status_bar(self):
        """A point just within the rightmost thing that the status bar shows."""
        row = self.screen()[706, :-4]
        return np.flatnonzero((row != row[-1]).any(axis=1))[-1] - 10, 706

    def click(self, x, y):
        for step in (["mousemove", x, y], ["mousedown", 1], ["mouseup", 1]):
            self.do(*step)

    def drag(self, button, start, end):
        for step in (["mousemove", *start], ["mousedown", button], ["mousemove", *end], ["mouseup", button]):
            self.do(*step)

    def answer(self, shortcut, name, wait=True):
        self.do("key", shortcut)
        self.do("type", name)
        self.do("key", "Return", wait=wait)

    def set_minimised(self, minimised):
        """Does what a window manager would, since none runs here."""
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(x11.XOpenDisplay(None))
        name = ctypes.c_ulong(x11.XInternAtom(display, b"WM_STATE", 0))
        state = (ctypes.c_ulong * 2)(3 if minimised else 1, 0)
        x11.XChangeProperty(display, ctypes.c_ulong(int(self.id)), name, name, 32, 0, state, 2)
        x11.XCloseDisplay(display)
        self.do(*(["windowunmap", self.id] if minimised else ["windowmap", "--sync", self.id, "windowfocus", self.id]))

    def scene(self):
        self.saved += 1
        path = Path(f"{self.saved}.json")
        self.answer("ctrl+s", path)
        wait_for(path.exists)
        return json.loads(path.read_text())
