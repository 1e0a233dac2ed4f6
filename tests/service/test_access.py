import json
import socket
import subprocess

import httpx2 as httpx
import pytest

from benchmarks.cluster import TAXOFIT, eventually, free_port
from tests.service.conftest import assert_problem


def answer_to_headers_alone(server, *headers):
    """Promise a large upload, send none of it, and return the status line."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=5) as connection:
        lines = ["POST /files HTTP/1.1", "Host: localhost", "Content-Length: 999999999999", *headers, "", ""]
        connection.sendall("\r\n".join(lines).encode())
        return connection.recv(12).decode()


def test_keys(cluster, toy_model):
    cluster.publish(toy_model.folder)
    server = cluster.api(api_keys="full-one, full-two", read_keys="reader", log_level="debug")

    def status(method, path, key=None, **request):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.request(method, server.url + path, headers=headers, **request).status_code

    assert [status("GET", path) for path in ["/healthz", "/readyz", "/", "/models", "/metrics"]] == [
        200,
        200,
        200,
        401,
        401,
    ]
    assert [status("GET", "/vectors?word=hot", key) for key in ["wrong", "reader", "full-two"]] == [401, 200, 200]
    assert status("POST", "/vectors", "reader", json={"items": []}) == 200
    assert [status("POST", "/files", key, content=b"x") for key in [None, "reader", "full-one"]] == [401, 403, 201]
    assert status("DELETE", "/aliases/default", "reader") == 403
    assert answer_to_headers_alone(server) == "HTTP/1.1 401"
    assert not any(key in server.log.read_text() for key in ["full-", "reader"])


def test_with_no_keys_it_will_not_listen_beyond_loopback(cluster):
    command = [*TAXOFIT, "serve", "--host", "0.0.0.0", "--port", str(free_port())]
    result = subprocess.run(command, env=cluster.environment(), capture_output=True, text=True, timeout=30)

    assert result.returncode == 1
    assert "TAXOFIT_API_KEYS" in result.stderr


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_with_no_keys_a_web_page_cannot_drive_the_server(http, served, headers):
    assert http.post("/files", content=b"x", headers=headers).status_code == 403
    assert http.post("/files", content=b"x", headers={"Origin": served.server.url}).status_code == 201


@pytest.mark.parametrize("field", ["embeddings", "lexicons", "benchmarks"])
def test_no_source_reaches_outside_the_import_folder(http, served, write, field):
    outside, inside = write("private.txt", "a 1.0 2.0\n"), served.settings["import_dir"]
    (inside / f"link-{field}").symlink_to(outside)
    climbing = f"import:../{outside.parent.name}/private.txt"
    for source in (
        str(outside),
        f"import:{outside}",
        climbing,
        f"import:link-{field}",
        "import:",
        f"{served.server.url}/healthz",
    ):
        spec = {"embeddings": "import:toy.vec", field: source if field == "embeddings" else [source]}
        assert http.post("/jobs", json=spec).status_code == 422, source


def test_sizes_and_the_queue_are_limited(cluster, toy_job):
    server = cluster.api(max_upload_bytes=20_000, max_body_bytes=500, max_queued_jobs=1)
    http = httpx.Client(base_url=server.url)

    assert answer_to_headers_alone(server) == "HTTP/1.1 413"
    assert_problem(http.post("/files", content=iter([b"x" * 15_000] * 2)), 413, "TAXOFIT_MAX_UPLOAD_BYTES")
    assert_problem(http.post("/vectors", json={"items": [{"word": "a"}] * 99}), 413, "TAXOFIT_MAX_BODY_BYTES")
    assert not list((cluster.settings["data_dir"] / "files").iterdir())
    first = toy_job(server.client, slow=True)
    eventually(lambda: server.client.job(first)["state"] != "queued")
    spec = server.client.job(first)["spec"]
    assert_problem([http.post("/jobs", json=spec) for _ in range(2)][1], 429, "TAXOFIT_MAX_QUEUED_JOBS")


def test_logs_tie_a_request_to_its_job_and_metrics_count_by_route(http, served, client):
    spec = {"embeddings": "import:toy.vec", "lexicons": ["import:terms.csv"], "dry_run": True}
    accepted = http.post("/jobs", json=spec, headers={"X-Request-ID": "trace-7"})
    client.wait(accepted.json()["id"])
    entries = [json.loads(line) for line in served.server.log.read_text().splitlines() if "trace-7" in line]
    metrics = http.get("/metrics").text

    assert accepted.headers["x-request-id"] == "trace-7"
    assert {"job queued", "job started"} <= {
        entry["message"] for entry in entries if entry.get("job_id") == accepted.json()["id"]
    }
    assert 'taxofit_request_seconds_count{route="/jobs/{id}",status="200"}' in metrics
    assert 'taxofit_queue_depth{queue="auto"} 0' in metrics
