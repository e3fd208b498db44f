"""A small declarative language for constraint problems, and its solver.

>>> Model("var x, y: 1..3; constraint x < y;").count()
3
"""

import sys

from ._magic import load_ipython_extension
from ._model import Model, load
from ._options import Data, Options
from ._results import ModelError, ModelWarning, Report, Result, Solution

__all__ = [
    "Data",
    "Model",
    "ModelError",
    "ModelWarning",
    "Options",
    "Report",
    "Result",
    "Solution",
    "load",
    "load_ipython_extension",
]

if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()) is not None:
    load_ipython_extension(_shell)
