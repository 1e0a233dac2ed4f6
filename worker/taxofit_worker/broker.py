"""Celery carries a job's id to a worker, and nothing more. A lost message is sent again from the row."""

from concurrent.futures import ThreadPoolExecutor

from celery import Celery
from redis import Redis, RedisError

from taxofit.errors import InputError, UnavailableError
from taxofit_worker.logs import log

TASK = "taxofit.run_job"
_TIMEOUTS = {"socket_timeout": 3, "socket_connect_timeout": 2}


class Broker:
    def __init__(self, url: str) -> None:
        try:
            self._redis = Redis.from_url(url, retry=None, **_TIMEOUTS)
        except ValueError:
            raise InputError("TAXOFIT_BROKER_URL must look like redis://host:6379/0.") from None
        self.celery = Celery("taxofit", broker=url, set_as_current=False)
        self.celery.conf.update(
            broker_transport_options={**_TIMEOUTS, "max_retries": 0, "socket_keepalive": True},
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
                f"the broker did not take the job ({type(error).__name__}); it will be sent again", extra={"job_id": id}
            )

    def is_empty(self, queue: str) -> bool:
        try:
            return not self._redis.llen(queue)
        except RedisError as error:
            raise UnavailableError(f"Redis is not answering ({type(error).__name__}).") from None

    def close(self) -> None:
        self._sender.shutdown(wait=False, cancel_futures=True)
