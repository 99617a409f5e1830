"""What other sites may do, and the command's own ways to fail."""

import json
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from tests.jobs.server.serving import serving

pytestmark = pytest.mark.heavy

OTHER = "https://other.example"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 204) for host in ("localhost:9002", "LOCALHOST", "127.0.0.1", "[::1]:9002", "192.0.2.7:9002")),
        *((host, 400) for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example:9002", "")),
    ],
)
def test_only_localhost_and_addresses_pass_as_the_host(client, host, status):
    assert client.get("/health", headers={"Host": host}).status_code == status


def test_no_other_site_may_read_by_default(client):
    assert "access-control-allow-origin" not in client.get("/lichess", headers={"Origin": OTHER}).headers
    preflight = client.options("/lichess", headers={"Origin": OTHER, "Access-Control-Request-Method": "GET"})
    assert "access-control-allow-origin" not in preflight.headers


def test_an_allowed_site_may_read_with_a_token_but_not_start_work(club):
    with serving(club.root, origins=[OTHER], names=["Chess.lan"]) as client:
        for origin, allowed in (OTHER, OTHER), ("https://third.example", None), (OTHER, OTHER):
            headers = client.get("/lichess", headers={"Origin": origin}).headers
            assert headers.get("access-control-allow-origin") == allowed
        asking = {"Access-Control-Request-Method": "GET", "Access-Control-Request-Headers": "authorization"}
        assert client.options("/lichess", headers={"Origin": OTHER} | asking).status_code == 200
        assert client.post("/api/jobs/analysis", json={}, headers={"Origin": OTHER}).status_code == 403
        assert client.get("/health", headers={"Host": "chess.lan:9002"}).status_code == 204


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": OTHER},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_no_other_site_may_start_or_cancel_work(client, headers):
    assert client.post("/api/jobs/repertoire", json={"side": "white"}, headers=headers).status_code == 403
    assert client.delete("/api/jobs/any", headers=headers).status_code == 403
    assert client.get("/api/about").json()["running"] is None


def test_the_page_may_load_nothing_from_elsewhere_and_only_its_own_files_are_served(client):
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
    assert client.get("/js/main.js").status_code == 200
    assert [client.get(path).status_code for path in ("/js/%2e%2e/%2e%2e/app.py", "/docs")] == [404, 404]


def test_a_body_past_the_limit_is_refused(client):
    assert client.post("/api/line", json={"text": " " * 300_000}).status_code == 413


def test_the_command_listens_on_loopback_and_ends_quietly_on_ctrl_c(club):
    command = [sys.executable, "-m", "jobs", "serve", "--dataset", club.root, "--port", "0", "--json"]
    command += ["--allow-origin", "HTTPS://Other.example:443/page"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            response = httpx.get(f"{url}/lichess", headers={"Origin": OTHER}, trust_env=False, timeout=60)
            assert response.headers["access-control-allow-origin"] == OTHER
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.communicate(), server.returncode) == (("", ""), 0)


def test_a_start_that_cannot_succeed_says_why(club, bench, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = ("--port", taken.getsockname()[1])
        assert "in use. Give another --port" in club.run("serve", *port, status=2).stderr
        assert "There is no dataset" in club.run("serve", *port, "--masters", bench.root, status=2).stderr
        assert "is not an origin" in club.run("serve", *port, "--allow-origin", "other.example", status=2).stderr
        monkeypatch.setitem(sys.modules, "uvicorn", None)
        monkeypatch.delitem(sys.modules, "jobs.server.listening")
        [message] = club.run("serve", *port, status=1).stderr.splitlines()
        assert 'pip install ".[serve]"' in message
