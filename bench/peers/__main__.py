"""Usage: python -m peers MODULE.FUNCTION JSON_ARGUMENTS ARRAYS_FILE"""

import importlib
import json
import sys

import numpy as np

module, _, function = sys.argv[1].partition(".")
timing = vars(getattr(importlib.import_module(f"peers.{module}"), function)(**json.loads(sys.argv[2])))
np.savez(sys.argv[3], **timing.pop("arrays"))
print(json.dumps(timing))
