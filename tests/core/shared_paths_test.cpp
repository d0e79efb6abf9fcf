#include "core/shared_paths.h"

#include <vector>

#include "core/files.h"
#include "tests/helpers/checks.h"

using namespace meshjury;

TEST_CASE("a shared path is relative and names no user") {
  CHECK(format_shared_path("/home/ann/study/m/a.obj", "/home/ann/study") == "m/a.obj");
  CHECK(format_shared_path("/home/ann/meshes/a.obj", "/home/ann/study") == "../meshes/a.obj");
  CHECK(format_shared_path("/home/ann/meshes/a.obj", "/home/bob/study") == "meshes/a.obj");
  CHECK(format_shared_path("/media/ann/usb/a.obj", "/srv/study") == "usb/a.obj");
  CHECK(format_shared_path("/home/ann/a.obj", "/") == "a.obj");
  CHECK(format_shared_path("../m/a.obj", "/srv") == "../m/a.obj");
  CHECK(remove_home_directory(R"(C:\Users\ann\m\a.obj)") == R"(m\a.obj)");
}

TEST_CASE("directories are removed from messages, and other slashes stay") {
  const std::vector<fs::path> directories{"/home/ann/a, b", ""};
  CHECK(remove_directories("/home/ann/a, b/m/x.obj is missing, /opt/my data/y.obj has changed", directories) ==
        "m/x.obj is missing, y.obj has changed");
  CHECK(remove_directories(R"(no match: 'C:\Users\ann\z.obj' (line 4))", directories) == "no match: 'z.obj' (line 4)");
  CHECK(remove_directories("draco / 10 and 1/2", directories) == "draco / 10 and 1/2");
}
