"""Where one person's place stands with a paid crowd. Recruiters report it, and rows store it."""

from enum import StrEnum


class WorkStatus(StrEnum):
    WORKING = "working"
    SUBMITTED = "submitted"
    APPROVED = "approved"
    REJECTED = "rejected"
    RETURNED = "returned"
    TIMED_OUT = "timed_out"
    OTHER = "other"


LAPSED = (WorkStatus.RETURNED, WorkStatus.TIMED_OUT)
CHOICES = [(status.value, status.replace("_", " ").title()) for status in WorkStatus]
