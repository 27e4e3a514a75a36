"""`inkvis serve`, through HTTP and its WebSocket. test_serve_browser.py has a real browser."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import time
import urllib.parse
from pathlib import Path

import numpy as np
import pytest
from application import wait_for
from conftest import needs, run

pytest.importorskip("websocket")
import websocket
from serving import Client, Tunnel

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
SMALL = (900, 560)


def test_only_the_owner_gets_in(served):
    page = served.get("/?token=TOKEN")
    assert page.status == 200 and len(page.body) < 16384
    assert not re.search(rb"https?://|\bsrc=", page.body)
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert (page.headers["Referrer-Policy"], page.headers["Cache-Control"]) == ("no-referrer", "no-store")
    for host in ["localhost:9000", "LOCALHOST", "[::1]:9000", "127.0.0.1:1"]:
        assert served.get("/?token=TOKEN", Host=host, Origin=f"http://{host}").status == 200

    nearly = served.token[:-1] + ("0" if served.token[-1] != "0" else "1")
    queries = ["", "?token=", f"?token={nearly}", f"?token={served.token[:-1]}", "?token=TOKEN0", "?xtoken=TOKEN"]
    hosts = ["example.org", "localhost.example.org", "127.0.0.1.example.org:80", "localhost:80@example.org", ""]
    origins = ["http://example.org", "null", "http://127.0.0.1:1", f"https://127.0.0.1:{served.port}", ""]
    for path, headers in [("/", {}), ("/download", {}), ("/copied", {}), ("/nothing", {}), ("/socket", UPGRADE)]:
        refusals = [served.get(path + query, **headers) for query in queries]
        refusals += [served.get(path + "?token=TOKEN", Host=host, **headers) for host in hosts]
        refusals += [served.get(path + "?token=TOKEN", Origin=origin, **headers) for origin in origins]
        assert {refusal.status for refusal in refusals} == {403}
        assert not any(served.token.encode() in refusal.body for refusal in refusals)
    assert served.get("/socket?token=TOKEN", **UPGRADE).status == 101

    # The kernel lists its listening sockets, with 127.0.0.1 as a little-endian number.
    tables = "".join(table.read_text() for table in Path("/proc/net").glob("tcp*"))
    assert re.findall(rf"(\w+):{served.port:04X} \S+ 0A ", tables) == ["0100007F"]


def test_no_address_names_a_file(served):
    Path("secret.txt").write_text("secret")
    for path in ["/secret.txt", "/../secret.txt", "/%2e%2e/secret.txt", "/" + os.path.abspath("secret.txt"), "/copied"]:
        assert served.get(path + "?token=TOKEN").status == 404
    for name in ["secret.txt", "0", "1", "-1", "9" * 30]:
        assert served.get(f"/download?token=TOKEN&file={name}").status == 404
    assert served.get("/?token=TOKEN", "POST").status == 405
    assert served.get("/?token=TOKEN", Padding="x" * 20000).status == 431
    for nonsense in [b"\x16\x03\x01\x02\x00" * 9, b"GET / HTTP/1.1\r\n\r\n", b"GET /\r\n\r\n"]:
        with served.connect() as connection:
            connection.sendall(nonsense)
            assert connection.recv(10) == b"HTTP/1.1 4"


def test_downloads_are_what_the_session_wrote_and_names_stay_text(served):
    client = Client(served, SMALL)
    client.settle()
    name = 'b<i>"é;%.stl'
    client.answer("e", name)
    (offered,) = wait_for(lambda: client.told.get("files"))
    assert (offered["name"], offered["bytes"]) == (name, os.path.getsize(name))
    target = f"/download?token=TOKEN&file={offered['number']}"
    response = served.get(target)
    assert response.body == Path(name).read_bytes()
    spelled = re.fullmatch(r"attachment; filename\*=UTF-8''([\w.%]+)", response.headers["Content-Disposition"])[1]
    assert urllib.parse.unquote(spelled) == name

    Path("secret.txt").write_text("secret")
    os.rename(name, "moved")
    for replace in [
        lambda: os.symlink("secret.txt", name),
        lambda: os.mkfifo(name),
        lambda: os.link("secret.txt", name),
    ]:
        replace()
        assert served.get(target).status == 404
        os.unlink(name)


def test_frames_are_lossy_in_motion_exact_at_rest_and_then_stop(served):
    tunnel = Tunnel(served.port, 8e6, 0.01)
    client = Client(served, SMALL, tunnel.port)
    client.settle()
    before, count = client.picture()[0], len(client.frames)
    client.point_at("3D view")
    client.send("button", button=0, down=True)
    x, y = served.place("3D view")
    for step in range(200):
        client.send("move", x=x + step // 2, y=y)
        time.sleep(0.004)
    client.send("button", button=0, down=False)
    client.send("leave")
    client.settle()
    assert any(data.startswith(b"\xff\xd8") for frame in client.frames[count:] for _, data in frame.patches)
    assert len({frame.answered for frame in client.frames[count:]}) < 150
    after, is_exact = client.picture()
    assert is_exact.all() and np.abs(after.astype(int) - before).max() > 50

    count, sleeps = len(client.frames), served.sleeps()
    assert served.rests() and len(client.frames) == count and served.sleeps() == sleeps
    # What was patched together equals a picture that is sent afresh.
    second = Client(served, SMALL)
    second.settle()
    assert client.ended() == 4001
    assert np.array_equal(second.picture()[0], after)
    assert Client(served, None, query="&tab=7&again=1").ended() == 4001
    assert second.listener.is_alive()
    tunnel.close()


def test_nonsense_drops_the_page_and_the_session_goes_on(served):
    size = {"type": "size", "width": 64, "height": 64, "scale": 1}
    changes = [{"width": 8193}, {"width": 8192, "height": 8192}, {"height": 0}, {"scale": 9}, {"width": "1"}]
    messages = [json.dumps(size | change) for change in changes]
    messages += ["", "{", "[]", "[" * 30000, '{"type":"eval"}', '{"type":"move","x":1e999,"y":0}']
    messages += ['{"type":"button","button":3,"down":true}', '{"type":"shown","frame":5,"held":0}']
    for message in messages:
        client = Client(served, None)
        client.socket.send(message)
        assert client.ended() == 1008, message
    client = Client(served, None)
    client.socket.send_binary(json.dumps(size).encode())
    assert client.ended() == 1008
    client = Client(served, None)
    client.send("text", text="x" * 40000)
    assert client.ended() in (1009, None)  # The rest is not read, so a reset may overtake the code.

    flood = Client(served, None)
    with contextlib.suppress(OSError, websocket.WebSocketException):
        for _ in range(6000):
            flood.send("key", key="Enter", repeat=False)
    assert flood.ended() in (1008, None)
    client = Client(served, SMALL)
    client.settle()
    assert client.picture()[1].all() and "Level" in served.controls()


def test_those_that_stall_are_dropped_and_do_not_keep_the_owner_out(served):
    deaf = Client(served, SMALL, deaf=True)
    idle = [served.connect() for _ in range(100)]
    idle[-1].sendall(b"GET / HT")
    assert served.get("/?token=TOKEN").status == 200
    assert len(os.listdir(f"/proc/{served.process.pid}/fd")) < 100
    assert all(connection.recv(1) == b"" for connection in idle)
    assert deaf.ended() == 1008
    assert sum(bool(frame.patches) for frame in deaf.frames) == 2
    Client(served, SMALL).settle()


def test_too_many_downloads_are_refused(serve):
    served = serve("builtin:gyroid:160")
    client = Client(served, SMALL)
    client.settle()
    client.answer("e", "large.stl")
    (offered,) = wait_for(lambda: client.told.get("files"))
    assert offered["bytes"] > 8e6  # The kernel's buffers cannot take it all.
    slow = [served.connect() for _ in range(31)]
    for connection in slow:
        connection.sendall(f"GET /download?token={served.token}&file=1 HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 200"
    assert served.get("/?token=TOKEN").status == 503
    slow.pop().close()
    wait_for(lambda: served.get("/?token=TOKEN").status == 200)
    assert client.listener.is_alive()


@pytest.mark.parametrize(("sent", "options"), [(signal.SIGINT, []), (signal.SIGTERM, ["--save-scene", "kept.json"])])
def test_ctrl_c_keeps_the_scene(serve, balls, sent, options):
    served = serve(balls, *options)
    client = Client(served, SMALL)
    client.settle()
    client.send("key", key="o", repeat=False)
    client.settle()
    served.process.send_signal(sent)
    printed, notes = served.process.communicate(timeout=30)
    assert (served.process.returncode, printed, client.ended()) == (0, "", 4002)
    assert f"ssh -N -L {served.port}:127.0.0.1:{served.port} " in notes and served.token not in notes
    path = re.search(r"the scene was saved as (.*)", notes)[1]
    assert path == "kept.json" if options else path.startswith(os.environ["XDG_STATE_HOME"])
    assert json.loads(Path(path).read_text())["orthographic"] is True
    run("render", path, "--size", "32x32", "-o", "again.png")


def test_a_terminal_that_closes_loses_neither_the_scene_nor_an_export_that_the_page_just_asked_for(serve):
    served = serve("builtin:gyroid:32", "--smooth", "20", "--save-scene", "kept.json")
    client = Client(served, SMALL)
    client.settle()
    client.answer("e", "asked.stl")
    client.socket.send_close()
    wait_for(Path("asked.stl").exists)
    served.process.stderr.close()
    for _ in range(3):
        served.process.send_signal(signal.SIGHUP)
    assert served.process.wait(30) == 0 and json.loads(Path("kept.json").read_text())["smooth"] == 20


@needs("ffmpeg", "pgrep")
def test_ctrl_c_at_the_terminal_lets_a_movie_end(serve):
    served = serve("builtin:sphere:12", start_new_session=True)
    client = Client(served, (1100, 720))
    client.settle()
    client.command("m")
    for name, text in [("Frames", "60"), ("Width", "320"), ("Height", "240"), ("Path", "turn.mp4")]:
        client.settle()
        client.point_at(name)
        client.send("button", button=0, down=True)
        client.send("button", button=0, down=False)
        client.command("a")
        client.enter(text)
    wait_for(lambda: subprocess.run(["pgrep", "-P", str(served.process.pid), "ffmpeg"]).returncode == 0, pause=0.005)
    os.killpg(served.process.pid, signal.SIGINT)
    assert served.process.wait(60) == 0 and os.path.getsize("turn.mp4") > 1000


def test_what_cannot_start_says_why():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} cannot be used" in run("serve", "--port", port, status=1).stderr
    missing = run("serve", "gone.nii", status=1)
    assert missing.stdout == "" and "gone.nii: there is no such file" in missing.stderr
    assert "cannot write" in run("serve", "--save-scene", "no/such.json", status=1).stderr
