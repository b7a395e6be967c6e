"""From one stream's events to results. Begin with `states.py`."""
