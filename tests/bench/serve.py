"""Times `inkvis serve` while the level is dragged, over loopback and over a slow link, and watches its memory.

Usage: serve.py PROGRAM [FILE [OPTION]...]. It needs websocket-client, NumPy and Pillow.
"""

import bisect
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from application import wait_for
from serving import Client, Frame, Served, Tunnel

SIZE = (1920, 1080)
MOVES_PER_SECOND = 125  # As a common mouse reports.


def covers(frame: Frame, x: int, y: int) -> bool:
    return any(left <= x < left + width and top <= y < top + height for (left, top, width, height), _ in frame.patches)


def drag(name: str, served: Served, port: int, strokes: int, moves: int, pause_seconds: float) -> None:
    """Each move takes the level a pixel on. Its answer is the first frame that has it and changes the 3D view."""
    client = Client(served, SIZE, port)
    client.settle()
    x, y = served.place("Histogram")
    client.send("move", x=x, y=y)
    client.send("button", button=0, down=True)
    client.settle()
    first_move, first_frame = len(client.sent), len(client.frames)
    for stroke in range(strokes):
        start = time.perf_counter()
        for move in range(moves):
            client.send("move", x=x + abs((stroke * moves + move + 1) % 100 - 50) - 25, y=y)
            time.sleep(max(start + (move + 1) / MOVES_PER_SECOND - time.perf_counter(), 0))
        time.sleep(pause_seconds)
    client.settle()
    client.close()

    answers: dict[int, Frame] = {}
    for frame in client.frames[first_frame:]:
        if frame.answered > first_move and covers(frame, *served.place("3D view")):
            answers.setdefault(frame.answered, frame)
    counts = sorted(answers)
    # A last move that returns to the level of the last frame changes nothing, and so has no answer of its own.
    waits = [
        answers[counts[bisect.bisect_right(counts, number)]].arrival - client.sent[number]
        for number in range(first_move, counts[-1])
    ]
    rate = f"{len(answers) / (strokes * moves / MOVES_PER_SECOND):.0f}" if moves > 1 else ""
    kilobytes = np.median([sum(len(data) for _, data in frame.patches) for frame in answers.values()]) / 1000
    times = " | ".join(f"{1000 * wait:.1f}" for wait in np.percentile(waits, [50, 99, 100]))
    exact = client.frames[-1].arrival - client.sent[-1]
    print(f"| {name} | {rate} | {times} | {kilobytes:.0f} | {exact:.2f} |", flush=True)


def reconnect(served: Served, count: int) -> None:
    for number in range(1, count + 1):
        client = Client(served, SIZE)
        wait_for(lambda client=client: len(client.frames) > 1, pause=0.002)
        if number % (count // 5) == 0:
            print(f"after {number} connections: {served.resident_bytes() / 1e6:.1f} MB resident", flush=True)
        client.close()


def main(program: str, *arguments: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        served = Served(program, *(arguments or ["builtin:gyroid:512"]), folder=folder)
        tunnel = Tunnel(served.port, 20e6, 0.05)
        try:
            print("| link and drag | frames a second | median, ms | 99%, ms | most, ms | frame, kB | exact after, s |")
            print("|---|---|---|---|---|---|---|")
            drag("loopback, 8 s without a stop", served, served.port, 1, 1000, 0)
            drag("loopback, single steps", served, served.port, 20, 1, 0.25)
            drag("20 Mbit/s, 8 s without a stop", served, tunnel.port, 1, 1000, 0)
            drag("20 Mbit/s, strokes and pauses", served, tunnel.port, 10, 40, 0.4)
            reconnect(served, 1000)
        finally:
            served.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
