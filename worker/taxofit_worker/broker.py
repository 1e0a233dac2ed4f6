"""Celery carries a job's id to a worker, and nothing more. A lost message is sent again from the row."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from celery import Celery
from redis import ConnectionPool, Redis, RedisError
from redis.connection import parse_url

from taxofit.errors import InputError, UnavailableError
from taxofit_worker.logs import log

TASK = "taxofit.run_job"
_TIMEOUTS = {"socket_timeout": 3, "socket_connect_timeout": 2}
_TLS_OPTIONS = "ssl_cert_reqs", "ssl_check_hostname", "ssl_ca_certs", "ssl_certfile", "ssl_keyfile"


def _options(url: str) -> dict[str, Any]:
    """An address as redis-py reads it, with the checks of `rediss://` spelled out.

    Left to itself, kombu reads addresses differently. It checks no certificate, and takes a typo for `none`.
    """
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    if parts.scheme in ("redis+socket", "socket"):  # kombu's spelling
        parts = parts._replace(scheme="unix")
        query["db"] = query.pop("virtual_host", query.get("db", "0"))
    known = {"db", "username", "password", *_TIMEOUTS, *(_TLS_OPTIONS if parts.scheme == "rediss" else ())}
    if unknown := sorted(query.keys() - known):
        raise InputError(f"A {parts.scheme}:// TAXOFIT_BROKER_URL has no option {unknown[0]!r}.")
    if parts.scheme == "rediss":
        certificate = query.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
        host = query.get("ssl_check_hostname", "true").lower()
        if certificate not in ("required", "optional", "none") or host not in ("true", "false"):
            raise InputError(
                "In TAXOFIT_BROKER_URL, ssl_cert_reqs must be required, optional or none, "
                "and ssl_check_hostname must be true or false."
            )
        query |= {"ssl_cert_reqs": certificate, "ssl_check_hostname": "false" if certificate == "none" else host}
    url = f"{parts.scheme}://{parts.netloc}{parts.path}?{urlencode(query)}"
    return _TIMEOUTS | parse_url(url)  # type: ignore[no-untyped-call]


def _kombu_url(options: dict[str, Any]) -> str:
    user, password = (quote(options.get(name, ""), safe="") for name in ("username", "password"))
    login, database = f"{user}:{password}@" if user or password else "", options.get("db", 0)
    if "path" in options:
        return f"redis+socket://{login}{options['path']}?virtual_host={database}"
    host = options.get("host", "localhost")
    tls = urlencode({name: options[name] for name in _TLS_OPTIONS if name in options})
    address = f"{f'[{host}]' if ':' in host else host}:{options.get('port', 6379)}"
    return f"rediss://{login}{address}/{database}?{tls}" if tls else f"redis://{login}{address}/{database}"


def _reason(error: Exception) -> str:
    """Not the error's own words, which may quote the address."""
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "its certificate is not trusted or is for another host; `?ssl_ca_certs=FILE` names a private authority"
    return type(error).__name__


class Broker:
    def __init__(self, url: str) -> None:
        try:
            options = _options(url)
            self._redis = Redis(connection_pool=ConnectionPool(retry=None, **options))
        except ValueError:
            raise InputError("TAXOFIT_BROKER_URL must look like redis://host:6379/0 or unix:///path?db=0.") from None
        # Celery puts these above all that it is told, and they may be meant for another application.
        for name in [name for name in os.environ if name.startswith("CELERY_")]:
            del os.environ[name]
        timeouts = {name: options[name] for name in _TIMEOUTS}
        self.celery = Celery("taxofit", broker=_kombu_url(options), set_as_current=False)
        self.celery.conf.update(
            broker_transport_options={**timeouts, "max_retries": 0, "socket_keepalive": True},
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_channel_error_retry=True,
            task_ignore_result=True,
            task_publish_retry=False,
            worker_disable_prefetch=True,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_redirect_stdouts=False,
        )
        self._sender = ThreadPoolExecutor(1)

    def send(self, id: str, queue: str) -> None:
        """Returns at once, even if Redis is frozen."""
        self._sender.submit(self._send, id, queue)

    def _send(self, id: str, queue: str) -> None:
        try:
            self.celery.send_task(TASK, [id], queue=queue)
        except Exception as error:  # kombu passes on the errors of whatever lies beneath it
            log.warning(
                f"the broker did not take the job ({_reason(error)}); it will be sent again", extra={"job_id": id}
            )

    def is_empty(self, queue: str) -> bool:
        try:
            return not self._redis.llen(queue)
        except RedisError as error:
            raise UnavailableError(f"Redis is not answering ({_reason(error)}).") from None

    def close(self) -> None:
        self._sender.shutdown(wait=False, cancel_futures=True)
