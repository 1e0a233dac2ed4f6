"""Who may call what. Decided from a request's headers, before any of its body is read."""

import hashlib
import hmac
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from pydantic import SecretStr
from starlette.types import Scope

from taxofit.model import QUERIES
from taxofit_app.api.problems import problem
from taxofit_app.schemas import Problem
from taxofit_worker.settings import ServiceSettings

PUBLIC_PATHS = frozenset({"/", "/healthz", "/readyz", "/docs", "/openapi.json"})
_QUERY_PATHS = frozenset(f"/{query.name}" for query in QUERIES) | {"/v1/embeddings"}
_READING_A_MODEL = "/export", "/mappings", "/suggestions", "/rules"


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """Takes an address or a name, with or without a port."""
    try:
        name = host if host.count(":") > 1 and "[" not in host else urlsplit(f"//{host}").hostname
        return "@" not in host and (name == "localhost" or ip_address(name or "").is_loopback)
    except ValueError:
        return False


def is_write(method: str, path: str) -> bool:
    """A batch query or an export may be a POST, and still only reads."""
    if method == "POST":
        return path not in _QUERY_PATHS and not (path.startswith("/models/") and path.endswith(_READING_A_MODEL))
    return method not in ("GET", "HEAD", "OPTIONS")


def _digests(keys: Iterable[SecretStr]) -> list[bytes]:
    return [hashlib.sha256(key.get_secret_value().encode()).digest() for key in keys]


class Access:
    def __init__(self, settings: ServiceSettings) -> None:
        self._full, self._read = _digests(settings.api_keys), _digests(settings.read_keys)

    def objection(self, scope: Scope, headers: dict[bytes, bytes]) -> Problem | None:
        if self._full or self._read:
            return self._check_key(scope["method"], scope["path"], headers)
        return self._check_local(scope, headers)

    def _check_key(self, method: str, path: str, headers: dict[bytes, bytes]) -> Problem | None:
        if path in PUBLIC_PATHS or path.startswith("/static/"):
            return None
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        # Digests have one length, and every key is tried, so the time taken tells nothing.
        digest = hashlib.sha256(key.strip()).digest()
        full, read = (sum(hmac.compare_digest(digest, known) for known in keys) for keys in (self._full, self._read))
        if scheme.lower() != b"bearer" or not (full or read):
            return problem(401, "This server needs a valid key. Send it as `Authorization: Bearer KEY`.")
        if not full and is_write(method, path):
            return problem(403, "That key may only read. This needs one of TAXOFIT_API_KEYS.")
        return None

    def _check_local(self, scope: Scope, headers: dict[bytes, bytes]) -> Problem | None:
        """With no keys, the only defence is being local, and a web page can reach localhost too."""
        host = headers.get(b"host", b"").decode("latin-1")
        if not is_loopback(host) or not is_loopback(scope["client"][0] if scope.get("client") else "localhost"):
            return problem(403, "With no keys set, this server answers only at localhost. Set TAXOFIT_API_KEYS.")
        if scope["method"] not in ("GET", "HEAD"):
            origin = headers.get(b"origin", b"//" + host.encode("latin-1")).decode("latin-1")
            if origin.partition("//")[2] != host or headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site"):
                return problem(403, "A page from another site may not write to a server that has no keys.")
        return None
