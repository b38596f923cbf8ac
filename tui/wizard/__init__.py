"""The wizard that archives, backs up, forgets and uninstalls."""
