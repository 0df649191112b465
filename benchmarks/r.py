"""Run R, where it is installed."""

import shutil
import subprocess


def rscript(package: str, code: str) -> list[str]:
    """Return the words that R prints. Raises ImportError without R or the package."""
    if (program := shutil.which("Rscript")) is None:
        raise ImportError("Rscript")
    load = f"if (!suppressMessages(require({package}))) quit(status = 3); options(digits = 15)"
    script = f"{load}\ninvisible({{\n{code}\n}})\n"
    done = subprocess.run([program, "-"], input=script, capture_output=True, text=True)
    if done.returncode == 3:
        raise ImportError(package)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout.split()
