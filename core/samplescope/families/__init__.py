"""One folder for each kind of study. Every file at the top of one is loaded, and so registered."""

import importlib
import pkgutil

for _family in pkgutil.iter_modules(__path__, f"{__name__}."):
    for _file in pkgutil.iter_modules(importlib.import_module(_family.name).__path__):
        if not _file.ispkg:
            importlib.import_module(f"{_family.name}.{_file.name}")
