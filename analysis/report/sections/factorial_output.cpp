#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <vector>

#include "analysis/report/plots/text_format.h"
#include "analysis/report/sections/factorial.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

std::vector<std::string> get_factor_names(const Factorial& factorial, const std::vector<std::size_t>& factors) {
  return factors | std::views::transform([&](std::size_t factor) { return factorial.input.factors[factor]; }) |
         std::ranges::to<std::vector>();
}

std::string format_measure_legend(const Factorial& factorial) {
  std::vector<std::string> parts;
  std::map<std::string, std::vector<std::string>> by_unit;
  std::vector<std::string> higher_is_better_names;
  for (const Measure& measure : factorial.input.measures) {
    if (convert_to_lowercase(measure.title) != measure.name) parts.push_back(measure.name + ": " + measure.title);
    if (!measure.unit.empty()) by_unit[measure.unit].push_back(measure.name);
    if (measure.higher_is_better) higher_is_better_names.push_back(measure.name);
  }
  std::string key = higher_is_better_names.empty()
                        ? "Lower is better."
                        : "Lower is better, except for " + join_with_and(higher_is_better_names) + '.';
  if (!parts.empty()) key += "\n" + join_strings(parts, "; ") + '.';
  for (const auto& [unit, names] : by_unit) key += std::format("\n{}: {}.", join_with_and(names), unit);
  return key;
}

std::string format_best_phrase(const Factorial& factorial) {
  return factorial.blocks.size() > 1
             ? "The best within each " + join_strings(get_factor_names(factorial, factorial.blocking), " and ")
             : "The best";
}

}  // namespace

Table make_factorial_table(const Factorial& factorial) {
  const FactorialInput& input = factorial.input;
  const bool has_front = factorial.spatial && factorial.perceptual;
  Table table{"comparison", std::format("Means over the stimuli of each condition. {} is in bold. {}",
                                        format_best_phrase(factorial), format_measure_legend(factorial))};
  std::vector<std::size_t> factors = factorial.blocking;
  factors.append_range(factorial.competing);
  for (const std::size_t factor : factors) table.columns.emplace_back(input.factors[factor]);
  table.columns.emplace_back("n");
  for (const Measure& measure : input.measures) table.columns.emplace_back(measure.name, NumberFormat::significant);
  if (has_front) table.columns.emplace_back("Pareto");
  table.priority = Table::Priority::main;
  for (const Block& block : factorial.blocks) {
    if (!table.rows.empty()) table.ruled_rows.insert(table.rows.size());
    for (const Condition& condition : block.conditions) {
      std::vector<Cell>& row = table.rows.emplace_back();
      for (const std::size_t factor : factors) row.emplace_back(condition.levels[factor]);
      row.emplace_back(static_cast<double>(condition.members.size()));
      for (std::size_t measure = 0; measure < input.measures.size(); ++measure) {
        if (condition.best[measure]) table.bold.emplace(table.rows.size() - 1, row.size());
        row.emplace_back(condition.means[measure]);
      }
      if (has_front) row.emplace_back(condition.on_pareto_front ? "yes" : "no");
    }
  }
  return table;
}

std::string format_as_text(const Factorial& factorial) {
  const Table table = make_factorial_table(factorial);
  TextTable text = convert_to_text_table(table);
  for (std::size_t row = 0; row < text.rows.size(); ++row) {
    for (std::size_t column = 0; column < text.columns.size(); ++column) {
      Cell& cell = text.rows[row][column];
      if (table.columns[column].digits != NumberFormat::significant) continue;
      const double mean = std::get<double>(cell);
      cell = std::isnan(mean) ? "-" : std::format("{:#.3g}{}", mean, table.bold.contains({row, column}) ? " *" : "");
    }
  }
  std::string result = std::format("{}\n* {}. {}\n", format_aligned_text(text), format_best_phrase(factorial),
                                   format_measure_legend(factorial));
  if (factorial.spatial && factorial.perceptual) {
    result += std::format("Pareto: no other condition is better in {} or {} without being worse in the other.\n",
                          factorial.input.measures[*factorial.spatial].name,
                          factorial.input.measures[*factorial.perceptual].name);
  }
  for (const std::string& note : factorial.notes) result += note + '\n';
  return result;
}

}  // namespace meshjury::report
