"""Read which signals each cell has been receiving, by clicking in JupyterLab or from Python.

Names are imported on first use, from the list in `__init__.pyi`, so that importing the package
costs nothing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.4.0"
