"""The parts of a running server that its routes share."""

import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any

import orjson
from fastapi import Depends, Query, Request, Response

from taxofit.errors import UnavailableError
from taxofit.support.cpus import usable_cpus
from taxofit_app.api.lanes import Lane, Place
from taxofit_app.api.model_cache import REFRESH_SECONDS, ModelCache
from taxofit_worker.background import repeat
from taxofit_worker.database import Database
from taxofit_worker.dispatch import Dispatcher
from taxofit_worker.settings import ServiceSettings

Limit = Annotated[int, Query(ge=1, le=500, description="Items to a page.")]
Cursor = Annotated[str | None, Query(pattern=r"^[A-Za-z0-9._-]{1,64}$", description="The `next` of the page before.")]
PAGE_SIZE = 100


class Service:
    def __init__(self, settings: ServiceSettings) -> None:
        self.settings = settings
        self.database = Database(settings).migrate()
        self.models = ModelCache(self.database)
        self.dispatcher = Dispatcher(self.database)
        # Batches, scans and exports; and single questions that take some milliseconds.
        self.heavy = Lane("heavy", settings.heavy_threads, settings.max_heavy_requests, "max_heavy_requests")
        self.light = Lane("light", usable_cpus() + 1, settings.max_light_requests, "max_light_requests")
        self._stop = threading.Event()
        repeat(self.models.refresh, REFRESH_SECONDS, self._stop)

    def models_changed(self) -> None:
        """Let this process see its own write at once. Other replicas follow within a second."""
        with suppress(UnavailableError):
            self.models.refresh()

    def close(self) -> None:
        self._stop.set()
        self.dispatcher.close()
        self.database.engine.dispose()


def service(request: Request) -> Service:
    """Called directly: as a dependency it would cost a tenth of a query's time."""
    return request.scope["state"]["service"]


async def _heavy_place(request: Request) -> AsyncIterator[Place]:
    async with service(request).heavy.place(request) as place:
        yield place


Heavy = Annotated[Place, Depends(_heavy_place)]  # held until the whole answer is sent


def attachment(content: bytes, name: str, media_type: str) -> Response:
    return Response(content, headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type=media_type)


def json_response(content: Any) -> Response:
    """Skips FastAPI's validation of our own answer."""
    return Response(orjson.dumps(content), media_type="application/json")


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
