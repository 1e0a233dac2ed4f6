"""Real processes on loopback: API replicas, workers, Redis and PostgreSQL. The tests use these too."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from taxofit.errors import TaxofitError
from taxofit_app.client import Client

TAXOFIT = [sys.executable, "-m", "taxofit_app"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=60):
    """The first true value of `check`, which may fail meanwhile as an unready server does."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(TaxofitError, OSError):
            if result := check():
                return result
        time.sleep(0.05)
    result = check()
    assert result, f"still not true after {seconds} seconds"
    return result


def postgres_program(name):
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(found[-1]) if found else shutil.which(name) or shutil.which(name, path="/usr/sbin")


def _unprivileged(folder):
    """How to start a server that refuses to run as root."""
    if os.geteuid():
        return {"cwd": folder}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"cwd": folder, "user": nobody.pw_uid, "group": nobody.pw_gid}


class Process:
    def __init__(self, command, log, port=None, **popen):
        self.command, self.log, self.port, self._popen = list(map(str, command)), log, port, popen
        self.start()

    def start(self):
        with self.log.open("ab") as output:
            self.process = subprocess.Popen(self.command, stdout=output, stderr=output, **self._popen)

    def wait_until_listening(self):
        def listens():
            assert self.process.poll() is None, self.log.read_text()
            return socket.create_connection(("127.0.0.1", self.port)).close() is None

        eventually(listens)
        return self

    def send(self, number):
        self.process.send_signal(number)

    def stop(self, number=signal.SIGKILL):
        self.send(signal.SIGCONT)
        self.send(number)
        return self.process.wait(60)

    def restart(self, number=signal.SIGKILL):
        self.stop(number)
        self.start()

    def job_processes(self):
        with suppress(psutil.Error):
            children = psutil.Process(self.process.pid).children(recursive=True)
            return [
                child for child in children if child.status() != "zombie" and "taxofit_worker.child" in child.cmdline()
            ]
        return []


class Cluster:
    """Settings are given without their `TAXOFIT_` prefix."""

    def __init__(self, **settings):
        self.folder = Path(tempfile.mkdtemp(prefix="taxofit-cluster-"))
        self.folder.chmod(0o755)  # PostgreSQL may run as another user
        self.settings = {"data_dir": self.folder / "data", "offline": 1, "drain_seconds": 0} | settings
        self._running = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process, number in reversed(self._running):
            process.stop(number)
        if self.settings["data_dir"].is_mount():
            subprocess.run(["umount", "--lazy", self.settings["data_dir"]], check=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def environment(self, **settings):
        return os.environ | {
            f"TAXOFIT_{name.upper()}": str(value) for name, value in (self.settings | settings).items()
        }

    def start(self, command, port=None, stop_with=signal.SIGKILL, **popen):
        process = Process(command, self.folder / f"{len(self._running)}.log", port, **popen)
        self._running.append((process, stop_with))
        return process.wait_until_listening() if port else process

    def small_disk(self, megabytes):
        """Give the data folder a file system of its own. None without the right to mount one."""
        (folder := self.settings["data_dir"]).mkdir()
        command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
        return folder if shutil.which("mount") and not subprocess.run(command, capture_output=True).returncode else None

    def redis(self):
        port = free_port()
        self.settings["broker_url"] = f"redis://127.0.0.1:{port}/0"
        return self.start(
            ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", self.folder], port
        )

    def tls_redis(self, certificate, key):
        port = free_port()
        self.settings["broker_url"] = f"rediss://127.0.0.1:{port}/0"
        tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
        return self.start(
            ["redis-server", "--bind", "127.0.0.1", "--port", 0, *tls, "--save", "", "--dir", self.folder], port
        )

    def postgres(self):
        port, data = free_port(), self.folder / "postgres"
        data.mkdir()
        as_user = _unprivileged(data)
        setup = [postgres_program("initdb"), "-D", data, "-U", "taxofit", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, **as_user)
        self.settings["database_url"] = f"postgresql://taxofit@127.0.0.1:{port}/postgres"
        command = [postgres_program("postgres"), "-D", data, "-p", port, "-h", "127.0.0.1", "-k", ""]
        server = self.start(command, port, signal.SIGQUIT, **as_user)
        eventually(lambda: "ready to accept connections" in server.log.read_text())
        return server

    def pgbouncer(self, postgres):
        """Pooling by transaction, which is the mode that forbids the most."""
        port, folder = free_port(), self.folder / "pgbouncer"
        folder.mkdir()
        (folder / "users").write_text('"taxofit" ""\n')
        (folder / "ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={postgres.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {port}\nunix_socket_dir =\nauth_type = trust\nauth_file = users\n"
            "pool_mode = transaction\nserver_round_robin = 1\n"
        )
        self.settings["database_url"] = f"postgresql://taxofit@127.0.0.1:{port}/postgres"
        return self.start([postgres_program("pgbouncer"), "ini"], port, **_unprivileged(folder))

    def api(self, *options, key=None, **settings):
        port = free_port()
        stop_with = signal.SIGTERM if "--workers" in options else signal.SIGKILL
        server = self.start(
            [*TAXOFIT, "serve", "--port", port, *options], port, stop_with, env=self.environment(**settings)
        )
        server.url = f"http://127.0.0.1:{port}"
        server.client = Client(server.url, key)
        eventually(lambda: server.client.call("GET", "/readyz"))
        return server

    def worker(self, *options, **settings):
        return self.start([*TAXOFIT, "worker", *(options or ["--queue", "cpu"])], env=self.environment(**settings))

    def publish(self, folder, *options):
        command = [*TAXOFIT, "publish", folder, *options]
        return subprocess.check_output(command, env=self.environment(), text=True).strip()
