#include "experiment/protocol/inferred_factors.h"

#include <set>

namespace meshjury::experiment {

std::map<std::string, Cell> FactorInference::infer_factors(std::size_t stimulus, const std::string& types,
                                                           const Level& level, const Json& explicit_factors) {
  const bool is_undescribed = explicit_factors.empty() && !level.distortions.empty();
  if (is_undescribed) undescribed_[types].push_back({stimulus, level.settings});
  std::map<std::string, Cell> factors = level.factors;
  if (is_undescribed || !factors.empty()) factors["distortion"] = types;
  for (const auto& factor : explicit_factors.items()) factors[factor.key()] = convert_json_to_cell(factor.value());
  return factors;
}

void FactorInference::add_distinguishing_settings(std::vector<Stimulus>& stimuli) const {
  for (const auto& [types, cases] : undescribed_) {
    std::map<std::string, std::multiset<Cell>> values;
    for (const auto& [stimulus, settings] : cases) {
      for (const auto& [name, value] : settings) values[name].insert(value);
    }
    for (const auto& [stimulus, settings] : cases) {
      for (const auto& [name, value] : settings) {
        const std::multiset<Cell>& setting_values = values[name];
        const bool same_in_all =
            setting_values.size() == cases.size() && *setting_values.begin() == *setting_values.rbegin();
        if (!same_in_all) stimuli[stimulus].factors[name] = value;
      }
    }
  }
}

}  // namespace meshjury::experiment
