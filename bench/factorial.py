"""Times `analyze` with its mixed model on the reference designs, beside R's lme4 with lmerTest if they are installed,
and on 150,000 votes by 4,000 observers on 3,000 stimuli, for which R needs more than 12 minutes."""

import random
import shutil
import subprocess
from itertools import product
from pathlib import Path

from timing import MESHJURY, WORK_DIR, Command, get_reference_data_dir, print_table, time_interleaved

R_SCRIPT = ("suppressMessages(library(lmerTest)); votes <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE); "
            "options(contrasts = c('contr.sum', 'contr.poly')); "
            "anova(lmer(score ~ factor_codec * factor_setting + (1 | observer) + (1 | content) + (1 | stimulus), "
            "votes))")


def has_lmer_test() -> bool:
    return shutil.which("Rscript") is not None and subprocess.run(
        ["Rscript", "-e", "library(lmerTest)"], capture_output=True, check=False).returncode == 0


def generate_large_study() -> Path:
    """Writes 50 contents in 6 x 10 conditions, with 50 votes for each stimulus from 4,000 observers."""
    path = WORK_DIR / "factorial-large.csv"
    generator = random.Random(7)
    biases = [generator.gauss(0, 0.35) for _ in range(4000)]
    lines = ["observer,stimulus,content,score,factor_codec,factor_setting"]
    for content in range(50):
        content_effect = generator.gauss(0, 0.4)
        for codec, setting in product(range(6), range(10)):
            quality = 1.7 + 0.1 * codec + 0.25 * setting + content_effect + generator.gauss(0, 0.3)
            for observer in generator.sample(range(len(biases)), 50):
                score = min(5, max(1, round(quality + biases[observer] + generator.gauss(0, 0.6))))
                lines.append(f"o{observer},c{content}_{codec}_{setting},c{content},{score},codec{codec},q{setting}")
    WORK_DIR.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def time_design(votes: Path, includes_r: bool) -> list[str | float]:
    commands: dict[str, Command] = {"meshjury": [MESHJURY, "analyze", votes, "--json"]}
    if includes_r:
        commands["R"] = ["Rscript", "-e", R_SCRIPT, votes]
    times = time_interleaved(commands, rounds=3)
    timing = times["meshjury"]
    row: list[str | float] = [votes.name, timing.seconds, timing.peak_mb]
    row.extend([times["R"].seconds, times["R"].seconds / timing.seconds] if includes_r else ["", ""])
    return row


def main() -> None:
    directory = get_reference_data_dir() / "factorial/data"
    includes_r = has_lmer_test()
    rows = [time_design(directory / name, includes_r) for name in ["complete.csv", "unbalanced.csv"]]
    rows.append(time_design(generate_large_study(), includes_r=False))
    print_table(["Votes", "Seconds", "Peak MB", "lme4 with lmerTest, s", "Speedup over R"], rows)


if __name__ == "__main__":
    main()
