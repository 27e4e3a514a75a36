"""Stores on a server that each test starts on loopback."""

import gzip
import http.server
import json
import re
import ssl
import subprocess
import threading
import time
from pathlib import Path
from urllib.parse import unquote

import pytest
import zarr
from conftest import needs, report, run
from stores import assert_holds, new_group, noise, refusal, write_image

pytestmark = pytest.mark.filterwarnings("ignore")


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", length=None, **headers):
        self.send_response(status)
        for name, value in {"Content_Length": length or len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Range"]))
        if self.server.meddle(self):
            return None
        path = Path(unquote(self.path.split("?")[0])[1:])
        if not path.is_file():
            return self.answer(404, b"not here")
        body = path.read_bytes()
        if not self.headers["Range"] or not self.server.takes_ranges:
            return self.answer(200, body)
        first, last = self.headers["Range"].removeprefix("bytes=").split("-")
        first, last = (
            (int(first), min(int(last), len(body) - 1)) if first else (max(len(body) - int(last), 0), len(body) - 1)
        )
        return self.answer(206, body[first : last + 1], Content_Range=f"bytes {first}-{last}/{len(body)}")


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 64
    takes_ranges = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests = []
        self.meddle = lambda request: False
        self.url = f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, *_):
        pass

    def count(self, ending):
        return sum(path.endswith(ending) for path, _ in self.requests)

    def for_key(self, ending, respond):
        self.meddle = lambda request: request.path.endswith(ending) and (respond(request) or True)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as started:
        threading.Thread(target=started.serve_forever, args=[0.01]).start()
        yield started
        started.shutdown()


@pytest.fixture
def samples():
    values = noise()
    values[:8, :12, :16] = 0
    zarr.create_array("a.zarr", data=values, chunks=(4, 6, 8), zarr_format=2)
    zarr.create_array("sharded.zarr", data=values, chunks=(4, 6, 8), shards=(8, 12, 16))
    return values


def test_a_store_is_the_same_as_from_a_folder(server, samples):
    assert_holds(samples, f"{server.url}/a.zarr/")
    assert server.count("/a.zarr/1.1.1") == server.count("/a.zarr/3.2.2") == 1


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_shards_are_read_by_ranges(server, samples, takes_ranges):
    server.takes_ranges = takes_ranges
    assert_holds(samples, f"{server.url}/sharded.zarr")
    server.requests.clear()
    report("info", f"{server.url}/sharded.zarr", "--crop", "16:22,0:5,0:3")
    ranges = [(path, wanted) for path, wanted in server.requests if "/c/" in path]
    assert [path for path, _ in ranges] == ["/sharded.zarr/c/0/0/1"] * 2
    assert ranges[0][1] == "bytes=-132"
    assert re.fullmatch(r"bytes=\d+-\d+", ranges[1][1])


def test_several_chunks_are_asked_for_at_once(server, samples):
    together = threading.Barrier(4, timeout=20)
    server.meddle = lambda request: bool(re.search(r"/[0-3]\.0\.0$", request.path)) and together.wait() < 0
    assert_holds(samples, f"{server.url}/a.zarr")
    assert not together.broken


def test_a_passing_fault_is_tried_again(server, samples):
    faults = [
        lambda request: request.answer(503),
        lambda request: request.answer(200, b"cut", length=100, Connection="close"),
        lambda request: request.answer(429),
    ]
    server.meddle = lambda request: request.path.endswith("/2.1.1") and faults and not faults.pop()(request)
    assert_holds(samples, f"{server.url}/a.zarr")
    assert server.count("/2.1.1") == 4


@pytest.mark.parametrize("status, requests", [(500, 4), (403, 1), (401, 1), (410, 1), (204, 1)])
def test_only_not_found_is_an_absent_chunk(server, samples, status, requests):
    server.for_key("/2.1.1", lambda request: request.answer(status))
    assert re.search(f"chunk 2.1.1: the server .* HTTP {status}", refusal(f"{server.url}/a.zarr"))
    assert server.count("/2.1.1") == requests


def test_a_server_that_says_nothing_is_given_up(server, samples):
    server.for_key("/2.1.1", lambda request: time.sleep(40))
    assert "chunk 2.1.1: it could not be fetched (Timeout" in refusal(f"{server.url}/a.zarr")
    assert server.count("/2.1.1") == 2


def test_an_answer_without_end_is_cut_off(server, samples):
    def flood(request):
        request.answer(200, length=1 << 50)
        while True:
            request.wfile.write(bytes(1 << 16))

    server.for_key("/2.1.1", flood)
    assert "chunk 2.1.1: it is longer than" in refusal(f"{server.url}/a.zarr")


def test_a_server_that_gzips_unasked_and_a_space_in_the_url(server, samples):
    Path("a.zarr").rename("a b.zarr")
    packed = gzip.compress(Path("a b.zarr/.zarray").read_bytes())
    server.for_key("/.zarray", lambda request: request.answer(200, packed, Content_Encoding="gzip"))
    assert_holds(samples, f"{server.url}/a b.zarr")


def test_the_wrong_range_is_refused(server, samples):
    body = Path("sharded.zarr/c/1/0/0").read_bytes()
    server.for_key(
        "/c/1/0/0", lambda request: request.answer(206, body[:132], Content_Range=f"bytes 0-131/{len(body)}")
    )
    assert "shard c/1/0/0: the server sent other bytes" in refusal(f"{server.url}/sharded.zarr")


def test_a_redirect_is_followed_but_not_to_a_file(server, samples):
    def redirect(prefix):
        server.meddle = lambda request: (
            "/old/" in request.path and not request.answer(302, Location=prefix + request.path[4:])
        )

    redirect("")
    assert_holds(samples, f"{server.url}/old/a.zarr")
    redirect(Path.cwd().as_uri())
    assert "could not be fetched" in refusal(f"{server.url}/old/a.zarr")


def test_a_query_goes_with_every_key_and_names_are_escaped(server):
    zarr.open_group("g.zarr").create_array("a b?#%2e", data=noise())
    assert "give --array" in refusal(f"{server.url}/g.zarr")
    server.requests.clear()
    assert_holds(noise(), f"{server.url}/g.zarr?token=1", "--array", "a b?#%2e")
    assert all(path.endswith("?token=1") for path, _ in server.requests)


@pytest.mark.parametrize("version", [2, 3])
def test_consolidated_metadata_lists_a_group(server, version):
    zarr.open_group("g.zarr", zarr_format=version).create_array("scan/raw", data=noise())
    zarr.consolidate_metadata("g.zarr")
    assert_holds(noise(), f"{server.url}/g.zarr")


def test_an_image_on_a_server_that_refuses_what_it_lacks_and_its_scene(server):
    write_image(new_group("i.zarr"), [noise(), noise(shape=(7, 9, 12))], unit=None)
    server.meddle = lambda request: (
        not Path(request.path[1:]).exists() and "/.zattrs" not in request.path and not request.answer(403)
    )
    url = f"{server.url}/i.zarr"
    run("extract", url, "--iso", 49.5, "--resolution", 1, "--save-scene", "a.json")
    assert json.loads(Path("a.json").read_text())["file"] == url
    assert report("info", "a.json")["size"] == [12, 9, 7]


@needs("openssl")
def test_https_takes_only_a_trusted_certificate_for_that_host_and_never_falls_back(server, samples, monkeypatch):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out own.pem -subj /CN=store"
    subprocess.run([*command.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("own.pem", "key.pem")
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    with Server() as secure:
        secure.socket = context.wrap_socket(secure.socket, server_side=True)
        threading.Thread(target=secure.serve_forever, args=[0.01], daemon=True).start()
        url = f"https://127.0.0.1:{secure.server_port}/sharded.zarr"
        assert "SSL_CERT_FILE" in refusal(url)
        monkeypatch.setenv("SSL_CERT_FILE", "own.pem")
        assert_holds(samples, url)
        assert "could not be verified" in refusal(url.replace("127.0.0.1", "localhost"))
        secure.meddle = lambda request: request.answer(302, Location=server.url + request.path) or True
        assert "could not be fetched" in refusal(url)
        assert server.requests == []
        secure.shutdown()


def test_an_address_without_a_store_is_explained(server):
    assert "only Zarr stores open from a URL" in refusal(f"{server.url}/head.nii")
    assert "could not be fetched" in refusal(server.url.replace("http", "https"))
