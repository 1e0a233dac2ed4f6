"""The refusals that only a service can give."""

from taxofit.errors import LimitError, TaxofitError


class ConflictError(TaxofitError):
    """The request is sound, but not in the present state of things."""


class QueueFullError(LimitError):
    """Too many jobs are waiting."""
