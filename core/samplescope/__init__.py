"""How many samples does it take? Sample complexity by simulation."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from samplescope.api import *  # noqa: F403
else:
    # NumPy, SciPy and pandas take a second to import, which the command's help need not wait for.

    def __getattr__(name: str) -> object:
        if name == "__version__":
            from importlib.metadata import version

            return version("samplescope")
        if name == "__all__" or not name.startswith("_"):
            import samplescope.api as api

            globals().update({each: getattr(api, each) for each in ["__all__", *api.__all__]})
        if name not in globals():
            raise AttributeError(f"module 'samplescope' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return __getattr__("__all__")
