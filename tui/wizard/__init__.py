"""The wizard that archives, backs up, forgets and uninstalls. It imports nothing by itself."""
