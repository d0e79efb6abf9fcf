"""Times new, plan, simulate, status, merge, export and forget on a study of 80 stimuli and 24 observers, and on one
with ten times the contents. The baseline reads the votes into pandas and writes them as CSV."""

import shutil
import statistics
import subprocess
import sys
from itertools import product
from pathlib import Path

from timing import MESHJURY, WORK_DIR, Command, Timing, print_table, time_once

ROUNDS = 3
PANDAS_SCRIPT = ("import pandas, sqlite3, sys; "
                 "pandas.read_sql('SELECT * FROM votes', sqlite3.connect(sys.argv[1])).to_csv()")


def write_meshes(directory: Path, content_count: int) -> None:
    """Writes tetrahedra, because the time of these commands does not depend on the mesh size."""
    def write_tetrahedron(name: str, apex_z: float) -> None:
        faces = "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
        (directory / f"{name}.obj").write_text(f"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 {apex_z}\n{faces}")

    directory.mkdir(parents=True)
    for content in range(content_count):
        write_tetrahedron(f"model{content}", 1)
        for codec, level in product(["draco", "gpcc", "vdmc", "corto"], [1, 2, 3, 4]):
            write_tetrahedron(f"model{content}_{codec}_{level}", 1 + 0.001 * level * len(codec))


def time_study(content_count: int) -> dict[str, Timing]:
    directory = WORK_DIR / f"data-{content_count}"
    shutil.rmtree(directory, ignore_errors=True)
    write_meshes(directory / "meshes", content_count)
    protocol, merged = directory / "study.json", directory / "all.sqlite"
    databases = [directory / "pc1.sqlite", directory / "pc2.sqlite"]

    def make_simulate_command(index: int) -> Command:
        return [MESHJURY, "simulate", protocol, "--observers", "12", "--seed", str(index + 1), "--db", databases[index]]

    merge: Command = [MESHJURY, "merge", *databases, "-o", merged]
    commands: dict[str, Command] = {
        "new": [MESHJURY, "new", directory / "meshes", "-o", protocol],
        "plan": [MESHJURY, "plan", protocol, "--observer", "p01"],
        "simulate, 12 observers": make_simulate_command(0),
        "merge": merge,
        "merge again": merge,
        "status": [MESHJURY, "status", merged],
        "export": [MESHJURY, "export", merged, "-o", directory / "votes.csv"],
        "export --anonymous": [MESHJURY, "export", merged, "--anonymous", "-o", directory / "public.csv"],
        "export for sureal": [MESHJURY, "export", merged, "-o", directory / "sureal.json"],
        "baseline: export by pandas": [sys.executable, "-c", PANDAS_SCRIPT, merged],
        "forget": [MESHJURY, "forget", merged, "--observer", "sim1-07"],
    }
    runs: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for output in [protocol, databases[0], merged]:
            output.unlink(missing_ok=True)
        for name, command in commands.items():
            if command is merge and not databases[1].exists():
                subprocess.run(make_simulate_command(1), check=True, capture_output=True)
            runs[name].append(time_once(command))
    return {name: Timing(statistics.median(t.seconds for t in timings), max(t.peak_mb for t in timings))
            for name, timings in runs.items()}


def main() -> None:
    small, large = time_study(5), time_study(50)
    print_table(["Command", "80 stimuli, s", "Peak MB", "800 stimuli, s", "Peak MB", "Time ratio"],
                [[name, small[name].seconds, small[name].peak_mb, large[name].seconds, large[name].peak_mb,
                  large[name].seconds / small[name].seconds] for name in small])


if __name__ == "__main__":
    main()
