"""Put the application together."""

import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from multiprocessing import parent_process
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from anyio.to_thread import run_sync
from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import TypeAdapter

from taxofit_app.api import problems
from taxofit_app.api.access import PUBLIC_PATHS
from taxofit_app.api.middleware import RequestMiddleware
from taxofit_app.api.routes import about, aliases, embeddings, files, jobs, models, queries, reviews
from taxofit_app.api.service import Service
from taxofit_app.schemas import Problem
from taxofit_worker.logs import configure_logs
from taxofit_worker.settings import ServiceSettings

_WEB = Path(__file__).parent.with_name("web")
_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"
_PROBLEM = {"description": "Refused", "content": {problems.MEDIA_TYPE: {"schema": TypeAdapter(Problem).json_schema()}}}


def create_app() -> FastAPI:
    settings = ServiceSettings.read()
    configure_logs(settings.log_level)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Service]]:
        _end_with_parent()
        yield {"service": (running := Service(settings))}
        await run_sync(running.close)

    app = FastAPI(
        title="taxofit",
        version=version("taxofit"),
        summary="Retrofit word embeddings to a lexicon, then query similarity, entailment and analogy.",
        lifespan=lifespan,
        redoc_url=None,
        responses={"4XX": _PROBLEM, "5XX": _PROBLEM},
    )
    for module in queries, embeddings, files, jobs, models, reviews, aliases, about:  # matched in this order
        app.include_router(module.router)

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_WEB / "index.html", headers={"Content-Security-Policy": _PAGE_POLICY})

    app.mount("/static", StaticFiles(directory=_WEB))
    problems.install(app)
    app.add_middleware(RequestMiddleware, settings=settings)
    app.openapi = partial(_with_keys, app.openapi)  # type: ignore[method-assign]
    return app


def _end_with_parent() -> None:
    """uvicorn's workers would serve on after their parent is killed, and keep its port."""

    def watch(parent: BaseProcess) -> None:
        parent.join()
        signal.raise_signal(signal.SIGTERM)

    if parent := parent_process():
        threading.Thread(target=watch, args=[parent], daemon=True).start()


def _with_keys(generate: Any) -> dict[str, Any]:
    """Keys are checked by the middleware, of which FastAPI's own document knows nothing."""
    document: dict[str, Any] = generate()
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in document["paths"].items():
        for operation in operations.values():
            operation["security"] = [] if path in PUBLIC_PATHS else [{"key": []}, {}]
    return document
