"""Failures whose text is written for the person: one line that names the cause."""


class MemtuiError(Exception):
    pass


class ConfigError(MemtuiError):
    pass


class StoreError(MemtuiError):
    pass


class DamagedStoreError(StoreError):
    pass


class LockedStoreError(StoreError):
    pass


class ModelError(MemtuiError):
    """The person's own model gave no answer that can be used."""


class NotFoundError(MemtuiError):
    pass


class RefusedError(MemtuiError):
    """The request makes sense, but can't be carried out as things stand."""


class UndoBlockedError(RefusedError):
    """The last change can't be reversed. Skipping it lets undo reach earlier ones."""


class UnreadableError(MemtuiError):
    """A file is unknown or damaged."""
