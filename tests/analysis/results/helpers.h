#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>

#include "analysis/report/output/output.h"
#include "analysis/results/analysis.h"
#include "core/text.h"
#include "experiment/methods/registry.h"
#include "tests/analysis/option_context.h"
#include "tests/helpers/checks.h"

namespace meshjury::test {

inline results::Analysis analyze_table(const tables::Table& table, results::Options options = {}) {
  options.known_methods = experiment::describe_all_methods();
  return results::analyze_responses(table, options);
}

inline results::Analysis analyze_text(std::string_view csv, const results::Options& options = {}) {
  return test::analyze_table(tables::parse_table(csv, "votes.csv", test::option_context), options);
}

inline void check_has_note(const results::Analysis& analysis, std::string_view fragment) {
  check_contains(join_strings(report::format_notes(analysis), " "), fragment);
}

inline const results::Grouping& require_grouping(const results::Analysis& analysis, std::string_view name) {
  const auto found = std::ranges::find(analysis.groupings, name, &results::Grouping::name);
  REQUIRE(found != analysis.groupings.end());
  return *found;
}

}  // namespace meshjury::test
