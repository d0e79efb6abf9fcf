#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <ranges>
#include <vector>

#include "analysis/results/validation/rows.h"
#include "analysis/statistics/basic/descriptive.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

/// Returns the index of the factor `requested_name` or, if that is empty, of the first whose name contains `word`.
/// Returns the factor count if there is none.
std::size_t find_factor(const ValidationInput& input, const std::string& requested_name, std::string_view word) {
  const auto matches_name = [&](const std::string& name) {
    return requested_name.empty() ? convert_to_lowercase(name).contains(word)
                                  : convert_to_lowercase(name) == convert_to_lowercase(requested_name);
  };
  return std::ranges::find_if(input.factors, matches_name) - input.factors.begin();
}

}  // namespace

void add_pan_fit(Validation& validation, RowSet rows) {
  const ValidationInput& input = validation.input;
  std::array factors{find_factor(input, input.geometry_factor, "geometry"),
                     find_factor(input, input.texture_factor, "texture")};
  if (std::ranges::max(factors) == input.factors.size()) {
    // The levels of the built-in simplification and texture reduction.
    factors = {find_factor(input, "keep", ""), find_factor(input, "scale", "")};
  }
  if (std::ranges::max(factors) == input.factors.size() || factors[0] == factors[1]) return;
  const auto parse_level = [](const ValidationRow* row, std::size_t factor) {
    std::string level = row->levels[factor];
    std::ranges::replace(level, ',', '.');
    return parse_number(level).value_or(statistics::undefined);
  };
  std::erase_if(rows, [&](const ValidationRow* row) {
    return std::isnan(parse_level(row, factors[0]) + parse_level(row, factors[1]));
  });
  if (rows.empty()) return;
  const std::vector<double> scores =
      rows | std::views::transform(&ValidationRow::score) | std::ranges::to<std::vector>();
  bool can_fit = rows.size() > 3 && input.higher_is_better && input.common_origin && std::ranges::min(scores) > 0;
  std::array<std::vector<double>, 2> resolutions;
  for (std::size_t i = 0; can_fit && i < 2; ++i) {
    std::vector<double> levels =
        rows | std::views::transform([&](const ValidationRow* row) { return parse_level(row, factors[i]); }) |
        std::ranges::to<std::vector>();
    const double trend = statistics::compute_pearson(levels, scores);
    can_fit = !std::isnan(trend);
    if (trend < 0) std::ranges::transform(levels, levels.begin(), std::negate());
    resolutions[i] = statistics::normalize_to_unit_range(levels);
  }
  if (!can_fit) {
    validation.notes.emplace_back(
        "Pan's model is not fitted: it needs positive ratings that rise with quality, and "
        "several numeric levels of both geometry and texture.");
    return;
  }
  const auto& [geometry, texture] = resolutions;
  const statistics::PanModel model = statistics::fit_pan_model(geometry, texture, scores);
  std::vector<double> predicted(rows.size());
  std::ranges::transform(geometry, texture, predicted.begin(), model);
  validation.pan = {input.factors[factors[0]],
                    input.factors[factors[1]],
                    model,
                    compute_row_errors(rows, predicted, 3),
                    geometry,
                    texture,
                    scores};
}

}  // namespace meshjury::results
