"""Runs every benchmark in this directory, or the named ones, and prints their tables as Markdown."""

import subprocess
import sys
from pathlib import Path

HELPER_MODULES = {"all", "faces", "numpy_representations", "timing"}


def main() -> None:
    scripts = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.py"))
               if path.stem not in HELPER_MODULES}
    names = sys.argv[1:] or list(scripts)
    if unknown := [name for name in names if name not in scripts]:
        raise SystemExit(f"Unknown benchmark '{unknown[0]}'. Valid names: {', '.join(scripts)}.")
    failed = []
    for name in names:
        print(f"## {name}\n", flush=True)
        if subprocess.run([sys.executable, scripts[name]], check=False).returncode != 0:
            failed.append(name)
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
