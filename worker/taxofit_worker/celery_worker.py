"""`taxofit worker`: take jobs from Redis, one at a time."""

import threading
from typing import Any

from celery import signals

from taxofit.errors import InputError
from taxofit_worker.broker import TASK, Broker
from taxofit_worker.database import Database
from taxofit_worker.hardware import assign_hardware, visible_gpus
from taxofit_worker.logs import configure_logs, log
from taxofit_worker.runner import Runner
from taxofit_worker.settings import ServiceSettings
from taxofit_worker.sweeper import Sweeper


def work(settings: ServiceSettings, queue: str | None) -> None:
    if not settings.broker_url:
        raise InputError("A worker needs TAXOFIT_BROKER_URL. On one machine, `taxofit serve` runs jobs by itself.")
    configure_logs(settings.log_level)
    database, broker = Database(settings).migrate(), Broker(settings.broker_url.get_secret_value())
    gpus, why_none = (
        ([], "only the CPU was asked for") if queue == "cpu" or settings.device == "cpu" else visible_gpus()
    )
    assignment = assign_hardware(queue, gpus, settings.locks_dir, why_none)
    runner, stop = Runner(database, assignment.environment), threading.Event()

    def run_job(id: str) -> None:
        runner.run(id)

    def ignore(**_: Any) -> None:
        """Any receiver stops Celery from setting up logs of its own."""

    broker.celery.task(name=TASK)(run_job)
    signals.setup_logging.connect(ignore)
    signals.worker_shutting_down.connect(lambda **_: runner.drain(), weak=False)
    Sweeper(database, broker, assignment.queues).start(stop)
    log.info("worker ready", extra={"queues": assignment.queues} | ({} if gpus else {"no_gpu": why_none}))
    try:
        quiet = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True, "quiet": True}
        broker.celery.Worker(queues=assignment.queues, pool_cls="threads", concurrency=1, **quiet).start()
    finally:
        stop.set()
        broker.close()
