"""A large body is stored only for someone who is signed in."""

import socket

import httpx
import psutil
import pytest

from benchmarks.harness import Server
from server.web import MAX_STRANGER_BYTES
from tests.support.clips import clip_bytes

CLIP = clip_bytes() + bytes(2 * MAX_STRANGER_BYTES)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home")) as server:
        server.client().post("projects/", json={"name": "Large"}).raise_for_status()
        yield server


def upload(client, server, **options):
    url = f"{server.url}/api/v1/projects/1/videos/"
    return client.post(url, files={"file": ("a.mp4", CLIP)}, **options)


def test_a_token_or_a_session_may_send_a_large_body(server):
    assert upload(server.client(), server).json()["name"] == "a"
    with httpx.Client(follow_redirects=True, trust_env=False) as browser:
        browser.get(server.printed_link)
        csrf = {"X-CSRFToken": browser.cookies["praxino_csrf"]}
        assert upload(browser, server, headers=csrf).is_success


@pytest.mark.parametrize(
    "headers", [{}, {"Authorization": "Token wrong"}, {"Cookie": "praxino_session=0123456789ab"}]
)
def test_a_stranger_is_told_to_sign_in(server, headers):
    with httpx.Client(trust_env=False) as client:
        response = upload(client, server, headers=headers)
    assert (response.status_code, response.json()["error"]["code"]) == (401, "not_signed_in")


def test_nothing_of_a_strangers_body_is_stored(server):
    process = psutil.Process(server.process.pid)
    head = f"POST /api/v1/projects/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: {2**30}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        before = process.io_counters().write_chars
        connection.sendall(head.encode() + bytes(16 * MAX_STRANGER_BYTES))
        assert process.io_counters().write_chars - before < MAX_STRANGER_BYTES


def test_a_strangers_body_of_unknown_length_is_cut_off(server):
    head = (
        b"POST /api/v1/projects/ HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(head + b"fffffff\r\n" + bytes(MAX_STRANGER_BYTES - 8))
        assert connection.recv(12) == b"HTTP/1.1 401"
