"""How an API process gets its jobs run: through the broker, or, with none set, by itself."""

import threading

from sqlalchemy import select

from taxofit_worker.background import repeat
from taxofit_worker.database import Database
from taxofit_worker.jobs import ANY_RUNNING
from taxofit_worker.runner import Runner
from taxofit_worker.sweeper import Sweeper
from taxofit_worker.tables import jobs

_POLL_SECONDS = 0.2


class Dispatcher:
    def __init__(self, database: Database) -> None:
        self.database, self.broker = database, None
        self._runner, self._stop = Runner(database), threading.Event()
        if url := database.settings.broker_url:
            from taxofit_worker.broker import Broker  # Celery is slow to import

            self.broker = Broker(url.get_secret_value())
        Sweeper(database, self.broker).start(self._stop)
        self._loop = None if self.broker else repeat(self._run_oldest, _POLL_SECONDS, self._stop)

    def announce(self, id: str, queue: str) -> None:
        if self.broker:
            self.broker.send(id, queue)

    def _run_oldest(self) -> None:
        """A job uses every core, so the API's processes take turns."""
        oldest = select(jobs.c.id).where(jobs.c.state == "queued", ~ANY_RUNNING).order_by(jobs.c.id).limit(1)
        for job in self.database.rows(oldest):
            self._runner.run(job["id"], alone=True)

    def close(self) -> None:
        self._stop.set()
        self._runner.drain()
        if self._loop:
            self._loop.join()
        if self.broker:
            self.broker.close()
