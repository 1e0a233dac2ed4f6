"""The commands that run the service, or talk to it."""

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from taxofit.errors import InputError
from taxofit_app import DEFAULT_HOST, DEFAULT_PORT, DEFAULT_URL
from taxofit_app.cli import options
from taxofit_app.cli.display import follow, print_json
from taxofit_app.cli.options import connect


def _check_system() -> None:
    if os.name != "posix":
        raise InputError("The service needs Linux or macOS. On Windows, run it in WSL or Docker.")


def serve(
    host: Annotated[str, Option(help="Any address but loopback needs TAXOFIT_API_KEYS.")] = DEFAULT_HOST,
    port: Annotated[int, Option(min=1, max=65535)] = DEFAULT_PORT,
    workers: Annotated[int, Option(min=1, help="API processes.")] = 1,
) -> None:
    """Serve the API and the web page. With no TAXOFIT_BROKER_URL, also run the jobs."""
    _check_system()
    from taxofit_app.api import server

    server.serve(host, port, workers)


def worker(
    queue: Annotated[Literal["cpu", "gpu"] | None, Option(help="Those that the hardware allows, if absent.")] = None,
) -> None:
    """Run jobs from the Redis at TAXOFIT_BROKER_URL."""
    _check_system()
    from taxofit_worker.celery_worker import work
    from taxofit_worker.settings import ServiceSettings

    work(ServiceSettings.read(), queue)


def publish(
    model: Annotated[Path, Argument(help="A folder from `taxofit fit --out`.")],
    alias: Annotated[str | None, Option(help="An alias for the model to take.")] = None,
) -> None:
    """Verify a model, copy it into the service's data folder, and print its id."""
    from taxofit_worker.database import Database
    from taxofit_worker.models import adopt
    from taxofit_worker.settings import ServiceSettings

    id, verification = adopt(Database(ServiceSettings.read()).migrate(), model, alias)
    if verification.unchecked:
        print(verification.unchecked, file=sys.stderr)
    print(id)


def verify(model: options.ModelArgument, server: options.Server = None, as_json: options.Json = False) -> None:
    """Check every byte of a model against its checksums."""
    from taxofit.store import verification

    found = connect(server, model).verify() if server else asdict(verification.verify(model))
    if as_json:
        return print_json(found)
    print(f"No damage found in {found['files']} files of format {found['format_version']} ({found['bytes']:,} bytes).")
    if found["unchecked"]:
        print(found["unchecked"])


def watch(job: str, server: options.Server = None, as_json: options.Json = False) -> None:
    """Follow a server's job to its end, and print its model's id."""
    finished = follow(connect(server or DEFAULT_URL), job)
    if as_json or not finished["model"]:
        return print_json(finished)
    print(finished["model"])
