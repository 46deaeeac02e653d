"""What a UDF's user can put right."""


class ResourceError(Exception):
    """A model file or a list is missing or unusable. The message is one line."""
