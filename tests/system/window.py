"""Drives the real window with xdotool. Controls are found by the names that it lists in INKVIS_CONTROLS, and what it
did is read from the scene that it saves."""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
from application import Application, wait_for
from PIL import ImageGrab


class Window(Application):
    def __init__(self, command, title, size="1280x720", **options):
        super().__init__([*command, "--size", size], **options)
        self.saved = 0
        self.id = wait_for(lambda: self.named(title))
        wait_for(self.list.exists)
        self.do("windowfocus", self.id, "mousemove", 800, 10)

    def picture(self, name):
        left, top, right, bottom = map(int, self.area(name))
        return self.screen()[top:bottom, left:right]

    @staticmethod
    def named(title):
        return subprocess.run(["xdotool", "search", "--name", title], capture_output=True, text=True).stdout.strip()

    def is_idle(self):
        (before, _), sleeps = self.activity(), self.sleeps()
        time.sleep(0.06)
        # The window also sleeps while it waits for a busy server.
        subprocess.run(["xdotool", "getmouselocation"], capture_output=True, check=True)
        time.sleep(0.06)
        # Frames that only wait to refine the picture take too little time to be counted, but each ends in a sleep.
        return self.activity() == (before, False) and self.sleeps() - sleeps <= 2

    def do(self, *words, wait=True):
        subprocess.run(["xdotool", *map(str, words)], check=True)
        if wait:
            wait_for(self.is_idle)

    @staticmethod
    def screen():
        return np.array(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).convert("RGB")).astype(int)

    def point_at(self, name, *where):
        self.do("mousemove", *self.place(name, *where))

    def click(self, name, *where):
        """`where` is shares of the control's width and height."""
        self.point_at(name, *where)
        self.do("mousedown", 1)
        self.do("mouseup", 1)

    def double_click(self, name, *where):
        self.point_at(name, *where)
        self.do("sleep", 0.4, "click", "--repeat", 2, "--delay", 60, 1)

    @contextlib.contextmanager
    def stalled(self):
        """What is done inside reaches the window all at once, as it does after a slow frame."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)
        wait_for(self.is_idle)

    def drag(self, name, right, down, *where, button=1, key=None):
        x, y = self.place(name, *where)
        steps = [["mousemove", x, y], ["mousedown", button], ["mousemove", x + right, y + down], ["mouseup", button]]
        for step in [["keydown", key], *steps, ["keyup", key]] if key else steps:
            self.do(*step)

    def wheel(self, name, notches, *where, key=None):
        self.point_at(name, *where)
        turn = ["click", "--repeat", abs(notches), "--delay", 40, 4 if notches > 0 else 5]
        for step in [["keydown", key], turn, ["keyup", key]] if key else [turn]:
            self.do(*step)

    def fill(self, name, text):
        self.click(name)
        self.do("type", "--", text)
        self.do("key", "Return")

    def choose(self, name, entry):
        self.click(name)
        self.click(entry)

    def find(self, words):
        """Takes the first thing that the palette finds."""
        self.answer("ctrl+p", words)

    def answer(self, shortcut, name, wait=True):
        self.do("key", shortcut)
        self.do("type", "--", name)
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
