import gzip
import hashlib
import io
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import taxofit
from taxofit import TaxofitError
from taxofit.resources.catalogue import catalogue, fetch

VECTORS = gzip.compress(b"2 2\nhot 1.0 0.5\ncold 0.5 1.0\n")


def md5(content):
    return f"md5:{hashlib.md5(content).hexdigest()}"


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """A loopback server that stands in for the host of a catalogue entry named `tiny`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(server.content)))
            self.end_headers()
            self.wfile.write(server.content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.content = 0, VECTORS
        server.entry = {
            "path": "vectors/tiny.gz",
            "checksum": md5(VECTORS),
            "url": f"http://127.0.0.1:{server.server_port}/",
        }
        monkeypatch.setitem(catalogue()["vectors"], "tiny", {"files": [server.entry]})
        monkeypatch.setenv("TAXOFIT_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.delenv("TAXOFIT_OFFLINE")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_workers_share_one_download_which_then_serves_offline(mirror, monkeypatch):
    shares = []
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: fetch("vectors", "tiny", shares.append), range(4)))
    monkeypatch.setenv("TAXOFIT_OFFLINE", "1")

    assert taxofit.inspect("tiny", [], method="none")["embeddings"]["first_words"] == ["hot", "cold"]
    assert (mirror.requests, shares[-1]) == (1, 1)


def test_a_download_that_fails_its_checksum_is_not_kept(mirror):
    mirror.content = b"something else"
    with pytest.raises(TaxofitError, match="checksum"):
        fetch("vectors", "tiny")
    mirror.content = VECTORS

    assert fetch("vectors", "tiny")[0].read_bytes() == VECTORS


def test_a_file_can_come_out_of_an_archive(mirror):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("tiny.gz", VECTORS)
    mirror.content, mirror.entry["archive_checksum"] = stream.getvalue(), md5(stream.getvalue())

    assert fetch("vectors", "tiny")[0].read_bytes() == VECTORS


def test_the_resource_folder_comes_before_any_download(mirror, monkeypatch, tmp_path):
    (local := tmp_path / "vectors" / "tiny.gz").parent.mkdir()
    local.write_bytes(VECTORS)
    monkeypatch.setenv("TAXOFIT_RESOURCE_DIR", str(tmp_path))

    assert (fetch("vectors", "tiny"), mirror.requests) == ([local], 0)


def test_a_benchmark_that_cannot_be_had_is_named_and_fails_nothing(mirror, monkeypatch, toy_model):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        entry = mirror.entry | {"url": f"http://127.0.0.1:{closed.getsockname()[1]}/"}
    monkeypatch.setitem(catalogue()["benchmarks"], "far", {"task": "similarity", "files": [entry]})
    result = taxofit.evaluate(toy_model, ["far", "simlex999"])

    assert "could not be downloaded" in result["missing_benchmarks"]["far"]
    assert result["scores"]["simlex999"]["pairs"] == 999


def test_offline_the_error_says_where_to_put_the_file(monkeypatch, tmp_path):
    monkeypatch.setenv("TAXOFIT_CACHE_DIR", str(tmp_path))

    with pytest.raises(TaxofitError, match=r"TAXOFIT_OFFLINE.*vectors/glove-wiki-gigaword-50\.gz"):
        fetch("vectors", "glove-wiki-gigaword-50")
