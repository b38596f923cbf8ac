"""The Python API. The commands, the app and the MCP server reach memory only through it.

`Memory` has an area for each subject, in the module of that name, which also exports the area's
result types. What is slow to import is imported by the method that needs it.
"""

from ..repo.folders import parts as folder_parts
from ..store.counts import Counts
from ..store.view import EVERYTHING, GLOBAL_ONLY, View
from .context import Progress
from .memory import Memory

__all__ = ["EVERYTHING", "GLOBAL_ONLY", "Counts", "Memory", "Progress", "View", "folder_parts"]
