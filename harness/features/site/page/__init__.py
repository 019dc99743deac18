"""This folder holds the Python that a puzzle's page calls, and that runs in the browser.

Each function returns plain data for `web/src/play/` to draw. One that takes an `engine` is run
again until the engine has every outcome that it asks for, so it must have no side effects.
"""

from harness.features.site.page.calls import advise, judge, measure, try_input

__all__ = ["advise", "judge", "measure", "try_input"]
