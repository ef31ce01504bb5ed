"""The entry point. Any Python can parse it, so an old one only loses the results."""

try:  # noqa: SIM105 (Python 2 has no contextlib.suppress)
    from winnow_recorder import *  # noqa: F403
except Exception:
    pass
