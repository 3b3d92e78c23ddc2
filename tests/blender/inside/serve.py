"""Calls the functions that its input names, and answers each with `done` or `failed`."""

import importlib
import json
import os
import sys
import traceback
from pathlib import Path

# Blender prints to the standard output, so answers take a copy of it.
answers = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)

for line in sys.stdin:
    name, *paths = json.loads(line)
    module, function = name.split(".")
    try:
        getattr(importlib.import_module(module), function)(*map(Path, paths))
        answer = "done"
    except Exception:
        traceback.print_exc()
        answer = "failed"
    sys.stdout.flush()
    print(answer, file=answers)
