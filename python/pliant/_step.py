"""Tells the engine which Python may have Gmsh, which it runs as a process to read STEP files."""

import os
import sys

# A frozen application's executable is the application, and would start again.
if sys.executable and not getattr(sys, "frozen", False):
    os.environ["_PLIANT_PYTHON"] = sys.executable
