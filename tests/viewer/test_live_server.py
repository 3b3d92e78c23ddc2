"""Whom `pliant live` serves, and how it starts and ends."""

import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from scenes.live import PROGRAM, Live

BALL = '[rigid.ball]\nshape = { type = "sphere", radius = 0.1 }\n'


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Live(tmp_path_factory.mktemp("live"), BALL) as live:
        yield live


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's table of sockets")
def test_it_listens_on_loopback_only(live):
    rows = [row.split() for row in Path("/proc/net/tcp").read_text().splitlines()]
    own = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{live.port:04X}")]
    assert own == [f"0100007F:{live.port:04X}"]


@pytest.mark.parametrize(
    "header",
    [
        ("Origin", "http://elsewhere.invalid"),
        ("Origin", "null"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "https://127.0.0.1:PORT"),
        ("Host", "elsewhere.invalid:PORT"),
        ("Host", "127.0.0.1.elsewhere.invalid:PORT"),
        ("Host", "127.0.0.1"),
        ("Sec-Fetch-Site", "cross-site"),
        ("Sec-Fetch-Site", "same-site"),
    ],
)
def test_other_origins_and_hosts_are_refused_even_with_the_secret(live, header):
    headers = {header[0]: header[1].replace("PORT", str(live.port))}
    assert live.request("GET", live.path, headers=headers)[0].status == 403
    response, _ = live.request("POST", live.path + "call", '{"gravity": false}', headers)
    assert response.status == 403
    assert live.state()["play"]["gravity"]


def test_only_the_whole_secret_opens_the_page(live):
    for path in ["/", "/call", live.path[:-2] + "/", "/" + "0" * 32 + "/", "//" + live.path]:
        response, body = live.request("GET", path)
        assert response.status == 403
        assert live.path[1:-1].encode() not in body
    own = {"Host": f"localhost:{live.port}", "Origin": f"http://localhost:{live.port}"}
    response, _ = live.request("GET", live.path, headers=own)
    assert response.status == 200
    assert "frame-ancestors 'none'" in response.getheader("Content-Security-Policy")
    assert live.request("GET", live.path + "scene.toml")[0].status == 404


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        ("Content-Length: 99999999999\r\n\r\n", 413),
        ("Content-Length: -1\r\n\r\n", 400),
        ("Content-Length: 1\r\nContent-Length: 2\r\n\r\n", 400),
        ("Transfer-Encoding: chunked\r\n\r\n", 400),
        ("A: b\r\n" * 100, 431),
        ("A: " + "b" * 32768, 431),
        ("\0\r\n\r\n", 400),
        ("Content-Length: 1\r\n\r\n{", 400),
    ],
    ids=lambda own: repr(own)[:24],
)
def test_a_bad_request_is_refused_while_another_stalls(live, rest, status):
    address = ("127.0.0.1", live.port)
    with socket.create_connection(address) as stalled, socket.create_connection(address) as own:
        stalled.sendall(b"GET /")
        head = f"POST {live.path}call HTTP/1.1\r\nHost: 127.0.0.1:{live.port}\r\n"
        own.sendall((head + rest).encode())
        assert own.recv(12) == f"HTTP/1.1 {status}".encode()
        assert live.state()["play"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ({"stiffness": [None, 0]}, "stiffness must be from"),
        ({"friction": ["bal", 1]}, "did you mean `ball`?"),
        ({"aim": [1e300, 0, 0]}, "a coordinate must be"),
        ({"touch": {"body": "ball", "point": [0, 0, 0], "along": [0, 0, 0]}}, "is rigid"),
        ({"edit": [0, "skeleton", "clear"]}, "has changed meanwhile"),
        ({"edit": [1, "skeleton", {"delete_node": 3}]}, "no nodes yet"),
    ],
)
def test_a_bad_command_is_explained(live, command, words):
    assert words in live.ask(command)["error"]
    assert live.state()["fault"] is None


def test_bad_input_ends_it_with_status_2(live, tmp_path):
    (tmp_path / "bad.toml").write_text(BALL + "mas = 1\n")
    for flags, words in [
        (["none.toml"], "none.toml"),
        (["bad.toml"], "did you mean `mass`?"),
        (["--port", str(live.port)], f"cannot listen on port {live.port}"),
        (["--threads", "0"], "--threads"),
    ]:
        command = [*PROGRAM, "live", "--no-open", *flags]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stdout) == (2, "")
        assert words in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script and SIGINT")
def test_the_browser_gets_an_address_that_works_once_and_ctrl_c_ends_it(tmp_path):
    browser, told = tmp_path / "browser", tmp_path / "told"
    browser.write_text('#!/bin/sh\necho "$1" > part && mv part told\n')
    browser.chmod(0o755)
    with Live(tmp_path, BALL, flags=(), BROWSER=str(browser)) as live:
        for _ in range(1200):
            if not told.exists():
                time.sleep(0.05)
        assert live.path[1:-1] not in told.read_text()
        ticket = urlsplit(told.read_text().strip()).path
        assert live.request("GET", ticket)[0].getheader("Location") == live.path
        assert live.request("GET", ticket)[0].status == 403
        live.state()
        live.process.send_signal(signal.SIGINT)
        assert live.process.wait(60) == 0
        assert live.process.stderr.read() == ""
