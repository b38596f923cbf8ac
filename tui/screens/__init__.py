"""The main screen, which arranges the panes and opens the dialogs."""
