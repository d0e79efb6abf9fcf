#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "analysis/metrics/metric.h"

namespace meshjury::test {

using stimuli::Mesh;
using stimuli::Vec3;

std::vector<std::string> list_mesh_metric_names();
metrics::Score compute_mesh_score(const Mesh& reference, const Mesh& distorted, const std::string& name);

/// Returns the value of the metric `name`. The test fails if the metric is not applicable.
double compute_metric_value(const Mesh& reference, const Mesh& distorted, const std::string& name);

/// Returns the score and map of every mesh metric.
std::vector<metrics::Score> compute_all_scores(const Mesh& reference, const Mesh& distorted);

Mesh transform_positions(Mesh mesh, const std::function<Vec3(const Vec3&)>& transform);

/// Returns the unit square in the plane z = 0, with `subdivisions` x `subdivisions` cells.
Mesh make_grid_square(int subdivisions);

/// Returns an irregularly sampled, approximately unit sphere with colours and UVs, smooth where y < 0 and rough where y
/// > 0.
Mesh make_half_rough_ball(int subdivisions = 12);

/// Displaces vertices radially and perturbs their colours where `is_selected` holds, and perturbs all UVs.
Mesh add_radial_noise(Mesh mesh, double amplitude, std::uint64_t seed,
                      const std::function<bool(const Vec3&)>& is_selected = {});

/// Returns `mesh` with three separate vertices per triangle, as in an STL file.
Mesh convert_to_soup(const Mesh& mesh);

}  // namespace meshjury::test
