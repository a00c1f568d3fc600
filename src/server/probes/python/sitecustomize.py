"""Every Python process of the app loads this through PYTHONPATH.

It starts the probe, and then makes way for the sitecustomize that it hides. Whatever goes wrong
in the probe, the app must run as it would without it.
"""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
try:
    import web_tester_probe

    web_tester_probe.start()
except Exception:
    pass

sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
_this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError as error:
    if error.name != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", _this)
