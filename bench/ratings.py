"""Times `analyze` on synthetic votes beside plain MOS in pandas, and with ten times the votes."""

import subprocess
import sys
from pathlib import Path

from timing import MESHJURY, WORK_DIR, Command, print_table, get_reference_data_dir, time_interleaved


def generate_votes(kind: str, seed: int) -> Path:
    path = WORK_DIR / f"votes-{kind}-{seed}.csv"
    if not path.exists():
        WORK_DIR.mkdir(parents=True, exist_ok=True)
        subprocess.run([sys.executable, get_reference_data_dir() / "tools/make_votes.py", kind, path, str(seed)],
                       check=True)
    return path


def replicate_votes(votes: Path, kind: str) -> Path:
    """Writes ten times the stimuli, and for the sparse set also ten times the observers, so that it stays sparse."""
    path = votes.with_name(f"{votes.stem}-x10.csv")
    if not path.exists():
        header, rows = votes.read_text().split("\n", 1)
        with path.open("w") as file:
            file.write(header + "\n")
            for copy in range(10):
                renamed = rows.replace(",s", f",s{copy}").replace(",c", f",c{copy}")
                file.write(renamed.replace("o", f"o{copy}") if kind == "sparse" else renamed)
    return path


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 7
    rows: list[list[str | float]] = []
    for kind, sureal_time_ratio in [("dense", 5.8), ("sparse", 88.0)]:
        votes = generate_votes(kind, seed)
        baseline_script = get_reference_data_dir() / "tools/yardstick_mos.py"
        commands: dict[str, Command] = {"pandas": [sys.executable, baseline_script, votes]}
        for model in ["p910", "mos"]:
            commands[model] = [MESHJURY, "analyze", votes, "--model", model, "--json"]
            commands[f"{model} x10"] = [MESHJURY, "analyze", replicate_votes(votes, kind), "--model", model, "--json"]
        times = time_interleaved(commands, rounds=3)
        for model in ["p910", "mos"]:
            ours, baseline = times[model].seconds, times["pandas"].seconds
            rows.append([kind, model, ours, times[model].peak_mb, baseline, ours / baseline,
                         sureal_time_ratio * baseline / ours if model == "p910" else "",
                         times[f"{model} x10"].seconds / ours])
    print_table(["Votes", "Model", "Seconds", "Peak MB", "pandas MOS, s", "Ratio to pandas", "Speedup over sureal",
                 "Time ratio, 10x votes"], rows)


if __name__ == "__main__":
    main()
