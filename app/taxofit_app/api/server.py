"""`taxofit serve`."""

import os
import socket
import sys
import tempfile
from contextlib import ExitStack

import uvicorn

from taxofit.errors import InputError
from taxofit_app.api.access import is_loopback
from taxofit_worker.database import Database
from taxofit_worker.settings import ServiceSettings

_SECONDS_FOR_OPEN_REQUESTS = 8


def serve(host: str, port: int, workers: int) -> None:
    settings = ServiceSettings.read()
    if not is_loopback(host) and not (settings.api_keys or settings.read_keys):
        raise InputError(f"Listening on {host} would let anyone in. Set TAXOFIT_API_KEYS, or keep to 127.0.0.1.")
    # Meet these two faults here, where they can be explained, and not in a server process.
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}. Try another --port."
        ) from None
    Database(settings).migrate().engine.dispose()

    print(f"taxofit is at http://{host}:{port}, with its data in {settings.data_dir}", file=sys.stderr)
    with ExitStack() as stack:
        if workers > 1:
            metrics = stack.enter_context(tempfile.TemporaryDirectory(prefix="taxofit-metrics-"))
            os.environ.setdefault("PROMETHEUS_MULTIPROC_DIR", metrics)
        uvicorn.run(
            "taxofit_app.api.app:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            log_config=None,
            access_log=False,
            proxy_headers=bool(settings.api_keys or settings.read_keys),
            timeout_graceful_shutdown=_SECONDS_FOR_OPEN_REQUESTS,
        )
