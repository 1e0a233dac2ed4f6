"""The process that does a job's work, so that a crash or a lack of memory takes nothing else with it.

It reads one line of orders, and writes lines of JSON: progress, then the outcome.
"""

import json
import os
import re
import resource
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from taxofit.errors import TaxofitError

_NO_MEMORY = re.compile(r"memory|bad_alloc|failed to map|start new thread")


def _die_with_parent() -> None:
    while os.read(0, 1):
        pass
    os.killpg(0, signal.SIGKILL)


def _work(orders: dict[str, Any], tell: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
    from taxofit.pipeline.inspection import dry_run
    from taxofit.pipeline.spec import JobSpec
    from taxofit.support.atomic import new_folder
    from taxofit.support.progress import Progress
    from taxofit.support.unpacking import UserFile

    spec = JobSpec.parse(**orders["spec"])
    given = {source: UserFile(Path(path), name) for source, (path, name) in orders["files"].items()}
    progress = Progress(lambda update: tell({"progress": update._asdict()}))
    if spec.dry_run:
        return {"result": dry_run(spec, given, progress)}
    from taxofit.pipeline.job import build_model

    with new_folder(Path(orders["folder"])) as draft:
        build_model(spec, given, draft, progress)
    return {"seconds": progress.seconds, "losses": progress.losses}


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # Libraries may print, so messages get a descriptor of their own.
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.nice(5)  # queries come first
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    if orders["memory"]:
        resource.setrlimit(resource.RLIMIT_DATA, (orders["memory"], orders["memory"]))

    def tell(message: dict[str, Any]) -> None:
        print(json.dumps(message), file=channel, flush=True)

    try:
        tell({"outcome": _work(orders, tell)})
    except TaxofitError as error:
        tell({"outcome": {"error": str(error)}})
    except Exception as error:
        if not isinstance(error, MemoryError) and not _NO_MEMORY.search(str(error)):
            raise
        tell({"outcome": {"out_of_memory": True}})


if __name__ == "__main__":
    main()
