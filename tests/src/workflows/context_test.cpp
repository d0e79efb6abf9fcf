#include "core/context.h"

#include <atomic>
#include <format>
#include <future>
#include <string>
#include <vector>

#include "core/warning_recorder.h"
#include "src/workflows/mesh_files/inspect.h"
#include "src/workflows/modelling/morph.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/temporary_directory.h"

namespace meshjury::test {
namespace {

/// Requests cancellation when the first step of a task is complete.
class CancellingContext : public Context {
 public:
  void report_progress(const ProgressState& /*state*/) const override { is_cancelled_ = true; }
  [[nodiscard]] bool is_cancelled() const override { return is_cancelled_; }

 private:
  mutable std::atomic<bool> is_cancelled_ = false;
};

std::string format_tetrahedron_obj(int height) {
  return std::format("v 0 0 0\nv 4 0 0\nv 0 5 0\nv 0 0 {}\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n", height);
}

TEST_CASE("a cancelled workflow throws CancelledError and leaves no output") {
  const TemporaryDirectory directory;
  modelling::MorphRequest request{
      .representations = {"euclidean"}, .component_counts = {1}, .output_directory = directory / "model"};
  for (int height = 1; height <= 8; ++height) {
    request.paths.push_back(directory.create_file(std::format("{}.obj", height), format_tetrahedron_obj(height)));
  }

  CHECK_THROWS_AS(modelling::fit_morphable_models(request, CancellingContext()), CancelledError);
  CHECK(std::distance(fs::directory_iterator(directory.get_path()), {}) == std::ssize(request.paths));

  CHECK(fs::exists(modelling::fit_morphable_models(request, Context()).protocol_file));
}

TEST_CASE("two contexts that are used concurrently each receive only their own warnings") {
  const TemporaryDirectory directory;
  const auto collect_warnings = [&](const std::string& name) {
    const fs::path file =
        directory.create_file(name + ".obj", std::format("mtllib {}.mtl\n{}", name, format_tetrahedron_obj(1)));
    const Context parent;
    const WarningRecorder recorder(parent);
    mesh_files::inspect_mesh({.source = file.string()}, recorder);
    return recorder.get_warnings();
  };
  std::future<std::vector<std::string>> pending = std::async(std::launch::async, collect_warnings, "first");
  const std::vector<std::string> second = collect_warnings("second");
  const std::vector<std::string> first = pending.get();

  REQUIRE(first.size() == 1);
  REQUIRE(second.size() == 1);
  check_contains(first[0], "first.mtl is absent");
  check_contains(second[0], "second.mtl is absent");
}

}  // namespace
}  // namespace meshjury::test
