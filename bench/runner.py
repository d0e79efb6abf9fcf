"""The runner under Xvfb: the time that `run` and `preview` take to show a mesh, a frame against a bare GL loop, onsets
with large stimuli, dropped frames while an adaptive design chooses, memory over 1,000 trials, and the demo with no
display.

Give any of start, frame, onsets, choosing, memory and demo to run only those.
"""

import json
import os
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

import numpy as np

from timing import BUILD_DIR, MESHJURY, WORK_DIR, Timing, print_table, time_once

Rows = list[tuple[Any, ...]]
FRAMEBUFFER = WORK_DIR / "Xvfb_screen0"  # Xvfb's memory-mapped framebuffer
MARKER_COLOR = (200, 30, 160)


@contextmanager
def start_process(command: list[str | Path], stderr: Any = subprocess.DEVNULL) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def write_torus(rings: int, ripple: int) -> Path:
    """Writes a rippled torus of 4 * rings^2 triangles, as binary PLY."""
    path = WORK_DIR / f"runner-torus-{rings}-{ripple}.ply"
    if path.exists():
        return path
    i, j = np.meshgrid(np.arange(2 * rings), np.arange(rings), indexing="ij")
    u, v = np.pi * i / rings, 2 * np.pi * j / rings
    tube = 0.4 + 0.01 * np.sin(ripple * u) * np.sin(ripple * v)
    radius = 1 + tube * np.cos(v)
    points = np.stack([radius * np.cos(u), radius * np.sin(u), tube * np.sin(v)], -1).reshape(-1, 3)
    a, b, c, d = ((i + di) % (2 * rings) * rings + (j + dj) % rings for di, dj in [(0, 0), (1, 0), (1, 1), (0, 1)])
    faces = np.zeros(4 * rings * rings, [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"] = 3
    faces["corners"] = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    header = (f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
              "property float x\nproperty float y\nproperty float z\n"
              f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n")
    WORK_DIR.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header.encode() + points.astype("<f4").tobytes() + faces.tobytes())
    return path


def make_content(name: str, meshes: list[Path]) -> dict[str, Any]:
    return {"id": name, "reference": str(meshes[0]),
            "stimuli": [{"id": f"{name}-{i}", "file": str(mesh)} for i, mesh in enumerate(meshes[1:])]}


def run_session(protocol: dict[str, Any], query: str, keys: Sequence[str] = ("Return",),
                prepare: Callable[[Path], None] = lambda file: None,
                on_saved: Callable[[int], None] = lambda pid: None, stderr: Any = subprocess.DEVNULL) -> Rows:
    """Runs a session in which the keys are pressed repeatedly, and queries its database."""
    with tempfile.TemporaryDirectory() as temp_dir:
        file = Path(temp_dir) / "study.json"
        session = {"dummy_trials": 0, "sitting_min": 1440, "break_every_min": 0, **protocol.get("session", {})}
        file.write_text(json.dumps({"version": 1, **protocol, "session": session}))
        prepare(file)
        with start_process(["xdotool", "key", "--delay", "200", "--repeat", "10000", *keys]), \
                start_process([MESHJURY, "run", file, "--observer", "bench"], stderr) as runner:
            for _ in runner.stdout or []:
                on_saved(runner.pid)
            if runner.wait() != 0:
                raise SystemExit(f"meshjury run failed on {json.dumps(protocol)}")
        with closing(sqlite3.connect(file.with_suffix(".sqlite"))) as database:
            return database.execute(query).fetchall()


def wait_for_marker(is_shown: bool) -> None:
    """Waits until the presence of MARKER_COLOR in the framebuffer equals `is_shown`."""
    pixel = bytes(reversed(MARKER_COLOR))
    for _ in range(3000):
        if (FRAMEBUFFER.read_bytes().count(pixel) > 1000) == is_shown:
            return
        time.sleep(0.01)
    raise SystemExit(f"Timed out waiting for the marker colour (is_shown={is_shown}).")


def time_first_mesh(name: str, rings: int) -> Timing:
    """In `run`, Return is pressed through the instructions, and there is no grey interval."""
    with tempfile.TemporaryDirectory() as temp_dir:
        file = Path(temp_dir) / "study.json"
        file.write_text(json.dumps({
            "version": 1, "method": "acr",
            "contents": [make_content("torus", [write_torus(rings, 8), write_torus(rings, 12)])],
            "viewing": {"material": "unlit", "color": MARKER_COLOR, "extent_px": 300}, "timing": {"grey_s": 0},
            "session": {"dummy_trials": 0, "separate_contents": False}}))
        wait_for_marker(False)
        start_time = time.perf_counter()
        key, options = ("Return", ["--observer", "bench"]) if name == "run" else ("Shift_L", [])
        with start_process(["xdotool", "key", "--delay", "50", "--repeat", "10000", key]), \
                start_process([MESHJURY, name, file, *options]) as program:
            wait_for_marker(True)
            seconds = time.perf_counter() - start_time
            peak_kb = Path(f"/proc/{program.pid}/status").read_text().split("VmHWM:")[1].split()[0]
    return Timing(seconds, int(peak_kb) / 1024)


def time_startup() -> None:
    rows: list[list[str | float]] = []
    for name in ["run", "preview"]:
        medians = [sorted((time_first_mesh(name, rings) for _ in range(3)), key=lambda timing: timing.seconds)[1]
                   for rings in [71, 224]]
        rows.append([name, *(value for timing in medians for value in (timing.seconds, timing.peak_mb))])
    print_table(["Until a mesh is on screen", "20k triangles, s", "Peak MB", "200k triangles, s", "Peak MB"], rows)


def measure_runner_frame(protocol: dict[str, Any]) -> tuple[float, float]:
    """Returns the steady frame period and the mean frame cost, which excludes the wait for that period, in seconds."""
    with tempfile.TemporaryFile("w+") as log:
        run_session(protocol, "SELECT 1", stderr=log)
        log.seek(0)
        match = re.search(r"at ([\d.]+) frames a second \(mean frame cost ([\d.]+) ms\)", log.read())
    if not match:
        raise SystemExit("The runner kept the full refresh rate and reported no frame cost; use larger meshes.")
    return 1 / float(match[1]), float(match[2]) / 1000


def time_frames() -> None:
    subprocess.run(["cmake", "--build", BUILD_DIR, "--target", "bare_gl_loop"], check=True, stdout=subprocess.DEVNULL)
    rows: list[list[str | float]] = []
    for rings, seconds, rounds in [(30, 1, 3), (150, 5, 3), (500, 6, 1)]:
        pair = [write_torus(rings, 8), write_torus(rings, 12)]
        protocol = {"method": "forced-choice", "contents": [make_content("torus", pair)],
                    "timing": {"grey_s": 0.2, "timeout_s": seconds}}
        times: dict[str, list[float]] = {"period": [], "runner": [], "renderer": [], "plain": []}
        for _ in range(rounds):
            period_s, cost_s = measure_runner_frame(protocol)
            times["period"].append(period_s)
            times["runner"].append(cost_s)
            for loop in ["renderer", "plain"]:
                output = subprocess.check_output([BUILD_DIR / "bare_gl_loop", loop, str(seconds), *pair])
                times[loop].append(float(output))
        period, ours, same, plain = (1000 * statistics.median(samples) for samples in times.values())
        rows.append([f"2 x {4 * rings * rings:,}", ours, same, ours / same, plain, ours / plain, period])
    print_table(["Triangles, 600 px, 4x MSAA", "Runner, ms per frame", "Bare loop, same pixels", "Ratio",
                 "Bare loop, minimal shader", "Ratio", "Steady period, ms"], rows)


def measure_onsets() -> None:
    contents = [make_content(name, [write_torus(500, 8), write_torus(500, ripple)])
                for name, ripple in [("a", 12), ("b", 16)]]
    protocol = {"method": "dsis", "contents": contents, "timing": {"timeout_s": 0.1}}
    rows = run_session(protocol, """SELECT position, CASE WHEN delayed THEN 'yes' ELSE 'no' END, planned_duration_s,
                                           1000 * (duration_s - planned_duration_s)
                                    FROM trials JOIN phases ON trial = id WHERE name = 'grey'""")
    print_table(["Trial, 1M triangles", "Waited for a mesh", "Grey interval, s", "Onset late by, ms"], rows)


def add_earlier_observers(file: Path) -> None:
    """Adds 60 simulated observers, so that the sampler has the history of a study in progress."""
    path = file.with_suffix(".sqlite")
    subprocess.run([MESHJURY, "simulate", file, "--observers", "60", "--db", path], check=True, capture_output=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE study SET kind = 'people'")


def measure_adaptive_sampling() -> None:
    rows: list[list[str | float]] = []
    for conditions, sampling in [(200, "subset"), (20, "adaptive"), (200, "adaptive")]:
        noisy = [{"id": f"v{i}", "distort": {"type": "noise", "amplitude": 0.0001 * i}} for i in range(1, conditions)]
        ball = {"id": "ball", "reference": "shape:sphere", "stimuli": noisy}
        protocol = {"method": "forced-choice", "contents": [ball],
                    "sampling": {"type": sampling, "trials_per_observer": 10}, "timing": {"grey_s": 0.5},
                    "viewing": {"extent_px": 100, "rotation": {"degrees_per_second": 0}}}
        [counts] = run_session(protocol, """SELECT sum(frames), sum(dropped_frames), sum(delayed) FROM trials
                                            JOIN phases ON trial = id WHERE name = 'grey' AND observer = 'bench'""",
                               ["Left", "Return"], add_earlier_observers)
        rows.append([f"{conditions}, {sampling}", *counts])
    print_table(["Conditions, after 600 answers", "Frames in 10 grey intervals of 0.5 s", "Dropped", "Trials delayed"],
                rows)


def time_demo() -> None:
    with tempfile.TemporaryDirectory() as temp_dir:
        timing = time_once(["env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", MESHJURY, "demo", temp_dir])
    print_table(["Command", "Seconds", "Peak MB"], [["demo, with no display", timing.seconds, timing.peak_mb]])


def measure_memory() -> None:
    resident_mb: list[float] = []

    def read_memory(pid: int) -> None:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        resident_mb.append(pages * os.sysconf("SC_PAGE_SIZE") / 2**20)

    contents = [make_content(f"c{i}", [write_torus(30, 8), write_torus(30, 12)]) for i in range(10)]
    run_session({"method": "acr", "contents": contents, "viewing": {"extent_px": 100}, "session": {"repetitions": 100},
                 "timing": {"grey_s": 0, "show_s": 0.01, "timeout_s": 0.01}}, "SELECT 1", on_saved=read_memory)
    trials = [10, 100, 300, 500, 750, 1000]
    print_table(["After trial", *map(str, trials)], [["Resident MB", *(resident_mb[n - 1] for n in trials)]])


def main() -> None:
    benchmarks = {"start": time_startup, "frame": time_frames, "onsets": measure_onsets,
                  "choosing": measure_adaptive_sampling, "memory": measure_memory, "demo": time_demo}
    WORK_DIR.mkdir(parents=True, exist_ok=True)
    with start_process(["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-fbdir", WORK_DIR,
                        "-nolisten", "tcp", "-noreset"]) as server:
        os.environ["DISPLAY"] = ":" + next(server.stdout or iter([""])).strip()
        for name in sys.argv[1:] or benchmarks:
            benchmarks[name]()


if __name__ == "__main__":
    main()
