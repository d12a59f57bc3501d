"""Detect, identify and size a geometric community in a scale-free network."""

import lazy_loader

# The names are in __init__.pyi. Loading them on first use keeps numba and pandas out of an import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
