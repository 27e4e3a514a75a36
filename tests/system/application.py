"""The interactive program, on any screen. It lists its controls by name in the file that INKVIS_CONTROLS names."""

import contextlib
import json
import os
import re
import subprocess
import time
from pathlib import Path


def wait_for(condition, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return result


class Application:
    def __init__(self, command, folder=".", **options):
        self.list = Path(folder, "controls.state").absolute()
        self.list.unlink(missing_ok=True)
        environment = os.environ | {"INKVIS_CONTROLS": str(self.list)}
        self.process = subprocess.Popen(list(map(str, command)), env=environment, **options)

    def state(self):
        return json.loads(self.list.read_text())

    def controls(self):
        return self.state()["controls"]

    def says(self, words):
        """The first text that has them."""
        return next((text for text in self.state()["texts"] if words in text), None)

    def area(self, name):
        try:
            return wait_for(lambda: self.controls().get(name), seconds=20)
        except AssertionError:
            raise AssertionError(f"{name!r} is not among {list(self.controls())}") from None

    def place(self, name, across=0.5, down=0.5):
        left, top, right, bottom = self.area(name)
        return round(left + across * (right - left)), round(top + down * (bottom - top))

    def activity(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        states = []
        for task in Path(f"/proc/{self.process.pid}/task").glob("*/stat"):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # The thread has just ended.
                states.append(task.read_text().split()[2])
        return int(fields[13]) + int(fields[14]), "R" in states

    def rests(self):
        """For two seconds. A GPU driver's own threads take a tick now and then."""
        before, _ = self.activity()
        time.sleep(2)
        return self.activity()[0] - before <= 2

    def sleeps(self):
        """How often the thread that draws has gone to sleep."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"^voluntary_ctxt_switches:\s*(\d+)", status, re.MULTILINE)[1])
