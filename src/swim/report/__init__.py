"""Pages drawn from saved results."""

from swim.report.page import write_report

__all__ = ["write_report"]
