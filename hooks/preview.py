from ..core.recall.preview import Brief, Reason, Recall, Told, preview_brief, preview_recall

__all__ = ["Brief", "Reason", "Recall", "Told", "preview_brief", "preview_recall"]
