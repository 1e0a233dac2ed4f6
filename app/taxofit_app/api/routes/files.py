from typing import Annotated

from anyio.to_thread import run_sync
from fastapi import APIRouter, Query, Request
from sqlalchemy import RowMapping, select

from taxofit.errors import InputError
from taxofit.settings import MIB
from taxofit_app import schemas
from taxofit_app.api.service import PAGE_SIZE, Cursor, Limit, service, timestamp
from taxofit_worker.tables import files
from taxofit_worker.uploads import Upload, delete_upload

router = APIRouter(tags=["files"])

_RAW_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


def _shown(row: RowMapping) -> schemas.File:
    return {
        "id": row["id"],
        "source": f"file:{row['id']}",
        "name": row["name"],
        "kind": row["kind"],
        "bytes": row["bytes"],
        "sha256": row["sha256"],
        "created": timestamp(row["created_at"]),
    }


@router.post("/files", status_code=201, openapi_extra=_RAW_BODY)
async def upload_file(
    request: Request,
    name: Annotated[str, Query(max_length=255, examples=["vectors.txt"])] = "upload",
    kind: Annotated[
        schemas.FileKind | None, Query(description="Only for the page, to offer it in the right list.")
    ] = None,
) -> schemas.File:
    """Store the request's body as a file. A pair file with no relation column takes its relation from `name`."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InputError("Send the file itself as the body, as `curl --data-binary @FILE` does, and not a form.")
    upload, pending = Upload(service(request).database, name, kind), bytearray()
    try:
        async for chunk in request.stream():
            pending += chunk
            if len(pending) >= MIB:
                await run_sync(upload.write, pending)
                pending.clear()
        await run_sync(upload.write, pending)
        return _shown(await run_sync(upload.keep))
    finally:
        upload.discard()


@router.get("/files")
def list_files(request: Request, limit: Limit = PAGE_SIZE, cursor: Cursor = None) -> schemas.Page[schemas.File]:
    rows, following = service(request).database.page(select(files), limit, cursor)
    return {"items": list(map(_shown, rows)), "next": following}


@router.get("/files/{id}")
def get_file(request: Request, id: str) -> schemas.File:
    return _shown(service(request).database.get(files, id))


@router.delete("/files/{id}", status_code=204)
def delete_file(request: Request, id: str) -> None:
    """Refused while a queued or running job needs the file."""
    delete_upload(service(request).database, id)
