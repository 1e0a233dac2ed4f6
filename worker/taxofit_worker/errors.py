"""The refusals that only a service can give."""

from taxofit.errors import LimitError, TaxofitError, UnavailableError


class ConflictError(TaxofitError):
    """The request is sound, but not in the present state of things."""


class QueueFullError(LimitError):
    """Too many jobs are waiting."""


class DiskFullError(UnavailableError):
    """The data folder or the database has no room for a write."""

    def __init__(self) -> None:
        super().__init__("The server's disk is full. Delete files or models, then try again.")


class BusyError(LimitError):
    """Too many requests are waiting for a thread."""
