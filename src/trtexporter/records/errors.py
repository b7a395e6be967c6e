class SetupError(Exception):
    """Something the user must mend before we can start: shown as one line, with exit status 2."""
