"""Compiles Stan programs, samples them, and says which one the data prefer."""

# In a conda environment, NumPy loads that environment's libstdc++. The system's, which _core would load, is
# older, and would then be the one that SciPy and Matplotlib get.
import numpy  # noqa: F401

from . import _core
from .commands import check, compare, evidence, generate, report, sample, summary, validate
from .errors import Error, InputError, RunError, UnreliableWarning
from .model import Model, StanRNG
from .result import Result
from .selection import select

__version__ = _core.version

__all__ = [
    "Error",
    "InputError",
    "Model",
    "Result",
    "RunError",
    "StanRNG",
    "UnreliableWarning",
    "check",
    "compare",
    "evidence",
    "generate",
    "report",
    "sample",
    "select",
    "summary",
    "validate",
]
