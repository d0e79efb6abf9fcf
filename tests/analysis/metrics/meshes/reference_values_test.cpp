#include <algorithm>
#include <map>

#include "analysis/metrics/registry/registry.h"
#include "core/context.h"
#include "stimuli/io/mesh_file.h"
#include "tests/analysis/metrics/meshes/sample_meshes.h"
#include "tests/helpers/json_checks.h"
#include "tests/helpers/process.h"
#include "tests/helpers/test_paths.h"

namespace meshjury::test {
namespace {

struct Expected {
  std::string metric, peer, key;
  double tolerance;
};

/// Returns the number of values compared.
std::size_t check_pair(const metrics::MeshScorer& scorer, const Mesh& distorted, const Json& pair) {
  static const std::vector<Expected> table{{"hausdorff", "hausdorff_cgal", "symmetric", 2e-6},
                                           {"msdm", "msdm_mepp1", "value", 1e-6},
                                           {"msdm2", "msdm2_mepp2", "symmetric", 1e-3},
                                           {"fmpd", "fmpd", "value", 1e-7},
                                           {"vertex_rms", "formula_only", "vertex_rms", 1e-9},
                                           {"gl1", "formula_only", "gl1", 1e-9},
                                           {"gl2", "formula_only", "gl2", 1e-9},
                                           {"dame", "formula_only", "dame_area_weighted", 1e-9}};
  std::size_t comparison_count = 0;
  for (const Expected& expected : table) {
    if (!pair.contains(expected.peer) || !pair[expected.peer].contains(expected.key)) continue;
    CAPTURE(expected.metric);
    const double value = scorer.score_mesh(distorted, std::span(&expected.metric, 1))[0].value.value();
    check_close(value, pair[expected.peer][expected.key], expected.tolerance);
    ++comparison_count;
  }
  if (!pair.contains("distance_libigl")) return comparison_count;
  const std::vector<std::string> names{"mean", "rms"};
  const auto scores = scorer.score_mesh(distorted, names);
  for (std::size_t i = 0; i < names.size(); ++i) {
    // These are sums over centroids, which underestimate the integrals by up to half a percent.
    const auto get_directed_distance = [&](const char* direction) {
      return pair["distance_libigl"][direction]["area_" + names[i]].get<double>();
    };
    check_close(
        scores[i].value.value() / std::max(get_directed_distance("ref_to_dist"), get_directed_distance("dist_to_ref")),
        1.003, 0.003);
    ++comparison_count;
  }
  return comparison_count;
}

void check_expected_values(const std::string& file, const std::string& option, const std::string& value,
                           std::size_t expected_comparison_count) {
  CAPTURE(file);
  const TemporaryDirectory directory;
  const ProcessResult generator_result = Process({"python3", get_reference_data_path("tools/make_pairs.py").string(),
                                                  directory.get_path().string(), option, value})
                                             .wait_for_exit();
  REQUIRE_MESSAGE(generator_result.exit_status == 0, generator_result.stderr_text);
  const Json expected = Json::parse(read_file(get_reference_data_path("metrics/expected/" + file), 1 << 20));
  std::map<std::string, std::vector<Json>> by_reference;
  for (const Json& pair : expected["pairs"]) by_reference[pair["reference"]].push_back(pair);
  std::size_t comparison_count = 0;
  for (const auto& [name, pairs] : by_reference) {
    const Mesh reference = stimuli::read_mesh(directory / name, Context());
    const metrics::MeshScorer scorer(reference);
    for (const Json& pair : pairs) {
      const std::string distorted = pair["distorted"];
      CAPTURE(distorted);
      comparison_count += check_pair(scorer, stimuli::read_mesh(directory / distorted, Context()), pair);
    }
  }
  CHECK(comparison_count == expected_comparison_count);
}

TEST_CASE("mesh metrics match their authors' programs on generated pairs" * doctest::skip(!has_reference_data())) {
  check_expected_values("generated-seed1.json", "--level", "5", 95);
  check_expected_values("generated-seed1-level6.json", "--level", "6", 75);
}

TEST_CASE("mesh metrics match their authors' programs on real models" * doctest::skip(!has_reference_data())) {
  for (const std::string model : {"cat", "demosthenes"}) {
    check_expected_values("real-" + model + ".json", "--mesh",
                          get_reference_data_path("meshes/models/" + model + ".obj").string(), 30);
  }
}

}  // namespace
}  // namespace meshjury::test
