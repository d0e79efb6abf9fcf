#include <algorithm>
#include <cmath>
#include <format>

#include "analysis/report/output/output.h"

namespace meshjury::report {

std::string format_range_and_direction(const results::ScoreDescription& score) {
  const char* direction = score.higher_is_better ? "higher is better" : "lower is better";
  if (std::isnan(score.min_score)) return std::format("no fixed range, {}", direction);
  if (std::isnan(score.max_score)) return std::format("from {:.4g}, {}", score.min_score, direction);
  return std::format("{:.4g} to {:.4g}, {}", score.min_score, score.max_score, direction);
}

TextTable make_scores_table(const results::Analysis& analysis) {
  TextTable table{.columns = {"stimulus", "content", "is_reference"}};
  for (const std::string& factor : analysis.factors) table.columns.push_back("factor_" + factor);
  table.columns.insert(table.columns.end(),
                       {"n", "score", "sd", "ci95_low", "ci95_high", "model", "higher_is_better", "simulated"});
  std::vector<double> parts;
  for (const results::Scale* scale : analysis.get_scales())
    parts.insert(parts.end(), scale->stimuli.size(), static_cast<double>(scale->part));
  const bool has_parts = std::ranges::any_of(parts, [](double part) { return part != 0; });
  if (has_parts) table.columns.emplace_back("part");
  for (const results::StimulusResult& stimulus : analysis.stimuli) {
    const statistics::Estimate& estimate = stimulus.estimate;
    std::vector<Cell> row = {stimulus.stimulus, stimulus.content, stimulus.is_reference ? 1.0 : 0.0};
    row.append_range(stimulus.levels);
    row.insert(row.end(),
               {static_cast<double>(estimate.n), estimate.score, estimate.sd, estimate.ci95_low, estimate.ci95_high,
                analysis.model, analysis.score.higher_is_better ? 1.0 : 0.0, analysis.simulated ? 1.0 : 0.0});
    if (has_parts) row.emplace_back(parts[table.rows.size()]);
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace meshjury::report
