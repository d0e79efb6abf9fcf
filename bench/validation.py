"""Times `correlate` beside the same correlations and fits in SciPy, and compares the residuals of the fits."""

import json
import math
import random
import subprocess
import sys
from pathlib import Path

from timing import MESHJURY, ROOT, WORK_DIR, Command, print_table, get_reference_data_dir, time_interleaved

SCIPY_FITS = ROOT / "bench/validation/scipy_fits.py"


def write_synthetic_scores(row_count: int) -> Path:
    """Writes six metrics of increasing noise and skew, with no tied value, and 20 contents."""
    path = WORK_DIR / f"scores-{row_count}.csv"
    WORK_DIR.mkdir(parents=True, exist_ok=True)
    generator = random.Random(row_count)
    lines = ["stimulus,content,mos," + ",".join(f"m{k}" for k in range(6))]
    for row in range(row_count):
        quality = generator.gauss(0, 1.5)
        values = [math.expm1((quality + generator.gauss(0, 0.3 + 0.2 * k)) * -0.1 * (k + 1)) for k in range(6)]
        mos = 1 + 4 / (1 + math.exp(-quality)) + generator.gauss(0, 0.15)
        lines.append(f"s{row},c{row % 20},{mos:.4f}," + ",".join(f"{value:.7g}" for value in values))
    path.write_text("\n".join(lines) + "\n")
    return path


def format_excess_sse(ours: Command, scipy_command: Command) -> str:
    """Returns the minimum and maximum percentage by which the SSE of a SciPy fit exceeds that of meshjury's fit."""
    our_fits, scipy_fits = (json.loads(subprocess.run(c, capture_output=True, check=True).stdout)
                            for c in (ours, scipy_command))
    excess = [100 * (scipy_fits[metric["metric"]][fit] / metric["fits"][fit]["sse"] - 1)
              for metric in our_fits["metrics"] for fit in ["logistic4", "logistic5"]]
    finite = [percent for percent in excess if math.isfinite(percent)]
    failures = f"; {len(excess) - len(finite)} of {len(excess)} fail" if len(finite) < len(excess) else ""
    return f"{min(finite):+.2f}% to {max(finite):+.2f}%{failures}"


def main() -> None:
    rows: list[list[str | float]] = []
    published = get_reference_data_dir() / "ratings/data/geometric-mesh-metrics.csv"
    for name, scores, start_counts in [("Geo-metric, 3,000 rows", published, [1, 10]),
                                       ("Synthetic, 3,000 rows", write_synthetic_scores(3000), [1, 10]),
                                       ("Synthetic, 30,000 rows", write_synthetic_scores(30000), [1])]:
        for starts in start_counts:
            ours: Command = [MESHJURY, "correlate", scores, "--json"]
            scipy_command: Command = [sys.executable, SCIPY_FITS, scores, str(starts)]
            times = time_interleaved({"ours": ours, "scipy": scipy_command}, rounds=3)
            rows.append([name, times["ours"].seconds, times["ours"].peak_mb, str(starts), times["scipy"].seconds,
                         times["scipy"].seconds / times["ours"].seconds, format_excess_sse(ours, scipy_command)])
    print("meshjury also fits every content; the SciPy script fits only the whole table.\n")
    print_table(["Six metrics on", "Seconds", "Peak MB", "SciPy's starts", "SciPy, s", "Speedup",
                 "SciPy's logistic SSE over ours"], rows)


if __name__ == "__main__":
    main()
