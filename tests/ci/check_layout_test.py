"""Runs .ci/check_layout.py on temporary source trees."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / ".ci/check_layout.py"


def run_layout_check(includes):
    """Checks a tree in which each key of `includes` is a file that includes the value."""
    with tempfile.TemporaryDirectory() as root:
        for name, header in includes.items():
            path = Path(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"#pragma once\n#include {header}\n")
        return subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True, check=False)


class LayoutCheckTest(unittest.TestCase):
    def assert_violation(self, includes, expected_message):
        result = run_layout_check(includes)
        self.assertEqual(result.returncode, 1)
        self.assertIn(expected_message, result.stderr)

    def test_accepts_valid_includes(self):
        result = run_layout_check({"src/cli/a.cpp": '"core/a.h"', "src/cli/b.cpp": "<print>",
                                   "core/a.h": '"core/b.h"', "core/b.cpp": '"resources.inc"'})
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_rejects_include_of_later_layer(self):
        self.assert_violation({"core/a.h": '"src/cli/a.h"'}, "core/a.h:2: core may not include src/cli/a.h")

    def test_rejects_include_of_forbidden_earlier_layer(self):
        self.assert_violation({"experiment/model/a.h": '"stimuli/render/a.h"'}, "may not include stimuli/render/a.h")

    def test_rejects_restricted_library(self):
        self.assert_violation({"core/a.cpp": "<sqlite3.h>"}, "core may not include <sqlite3.h>")

    def test_rejects_relative_include(self):
        for header in ["b.h", "core/../src/cli/a.h"]:
            self.assert_violation({"core/a.h": f'"{header}"'}, f"core may not include {header}")

    def test_rejects_file_outside_layers(self):
        self.assert_violation({"src/a.cpp": "<string>"}, "src/a.cpp: the file is in no layer")

    def test_rejects_directory_cycle(self):
        self.assert_violation({"core/a/x.h": '"core/b/x.h"', "core/b/y.h": '"core/c/x.h"',
                               "core/c/y.h": '"core/a/y.h"'}, "in a cycle: core/")


if __name__ == "__main__":
    unittest.main()
