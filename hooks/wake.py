from .spool import take_lock

__all__ = ["take_lock"]
