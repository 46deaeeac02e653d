"""What the user of a report or an export can put right."""


class ReportError(Exception):
    """The message is one line."""
