from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse, StreamingResponse
from sqlalchemy import RowMapping, select

from taxofit.choices import DEFAULT_DIFF_K
from taxofit.evaluation.html import CONTENT_POLICY, render_report
from taxofit.evaluation.paired import compare_models
from taxofit.exports.options import Export
from taxofit.exports.targets import render
from taxofit.queries.diff import moved_most
from taxofit.support.cancellation import Abandoned
from taxofit_app import schemas
from taxofit_app.api.batches import check_k
from taxofit_app.api.redaction import paths_in_report, paths_in_summary, without_folders
from taxofit_app.api.service import PAGE_SIZE, Cursor, Heavy, Limit, service, timestamp
from taxofit_worker import tables
from taxofit_worker.models import delete_model, verify_model

router = APIRouter(tags=["models"])

_DOWNLOAD: dict[int | str, Any] = {200: {"content": {"application/octet-stream": {}}}}


def _shown(request: Request, rows: Sequence[RowMapping]) -> list[Any]:
    aliases = service(request).database.rows(select(tables.aliases).order_by(tables.aliases.c.name))
    return [
        {"id": row["id"], "job": row["job"], "created": timestamp(row["created_at"])}
        | without_folders(row["summary"], paths_in_summary(row["summary"]))
        | {"aliases": [alias["name"] for alias in aliases if alias["model"] == row["id"]]}
        for row in rows
    ]


@router.get("/models")
def list_models(request: Request, limit: Limit = PAGE_SIZE, cursor: Cursor = None) -> schemas.Page[schemas.ModelInfo]:
    rows, following = service(request).database.page(select(tables.models), limit, cursor)
    return {"items": _shown(request, rows), "next": following}


@router.get("/models/{id}")
def get_model(request: Request, id: str) -> schemas.ModelInfo:
    """Here and below, an alias may stand for the id."""
    return _shown(request, [service(request).database.get(tables.models, service(request).models.id_of(id))])[0]


@router.delete("/models/{id}", status_code=204)
def remove_model(request: Request, id: str) -> None:
    """Refused while an alias points to the model."""
    delete_model(service(request).database, service(request).models.id_of(id))
    service(request).models_changed()


@router.post("/models/{id}/verify")
async def verify(request: Request, id: str, place: Heavy) -> dict[str, Any]:
    """Check every byte of the model against its checksums. 409 names the file that is damaged."""
    id = await place.run(lambda: service(request).models.id_of(id))
    return {"model": id, **asdict(await place.run(lambda: verify_model(service(request).database, id)))}


@router.get("/models/{id}/report")
def report(request: Request, id: str) -> dict[str, Any]:
    """What was read and matched, the losses, the time taken, and the scores before and after."""
    id, model = service(request).models.open(id)
    return {"model": id, **without_folders(model.report, paths_in_report(model.report))}


@router.get("/models/{id}/report.html", response_class=HTMLResponse)
def report_page(request: Request, id: str) -> HTMLResponse:
    """The report as one self-contained page."""
    return HTMLResponse(render_report(report(request, id)), headers={"Content-Security-Policy": CONTENT_POLICY})


@router.get("/models/{id}/diff")
async def diff(
    request: Request,
    id: str,
    place: Heavy,
    against: Annotated[str | None, Query(description="Another model. The original vectors if absent.")] = None,
    k: Annotated[int, Query(ge=1, description="How many words.")] = DEFAULT_DIFF_K,
) -> dict[str, Any]:
    """The words that moved most, with their neighbours before and after."""
    check_k(request, k)
    id, model = await service(request).models.get(id)
    other_id, other = await service(request).models.get(against) if against else (None, None)
    return {"model": id, "against": other_id, "results": await place.run(lambda: moved_most(model, other, k, None))}


@router.post("/models/{id}/export", response_class=StreamingResponse, responses=_DOWNLOAD)
async def export_with_terms(request: Request, id: str, export: Export, place: Heavy) -> StreamingResponse:
    """As the GET, with room for a long list of terms."""
    id, model = await service(request).models.get(id)
    content, suffix, _ = await place.run(lambda: render(model, export))

    async def chunks() -> AsyncIterator[bytes]:
        rest = iter(content)
        with suppress(Abandoned):
            while (chunk := await place.run(lambda: next(rest, None))) is not None:
                yield chunk

    headers = {"Content-Disposition": f'attachment; filename="{id}.{suffix}"'}
    return StreamingResponse(chunks(), headers=headers, media_type="application/octet-stream")


@router.get("/models/{id}/export", response_class=StreamingResponse, responses=_DOWNLOAD)
async def export(request: Request, id: str, export: Annotated[Export, Query()], place: Heavy) -> StreamingResponse:
    """The model as a file for another tool, streamed."""
    return await export_with_terms(request, id, export, place)


@router.get("/compare")
async def compare(
    request: Request, models: Annotated[list[str], Query(min_length=1, max_length=20)], place: Heavy
) -> dict[str, Any]:
    """Several models' scores side by side, with a paired test of each against the first."""
    opened = dict([await service(request).models.get(name) for name in models])
    paths = [path for model in opened.values() for path in paths_in_report(model.report)]
    return without_folders(await place.run(lambda: compare_models(opened)), paths)
