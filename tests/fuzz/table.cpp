// Parses the input as a table, analyses it with each kind of analysis, and formats the results.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "analysis/report/output/output.h"
#include "core/error.h"
#include "core/json.h"
#include "experiment/methods/registry.h"
#include "tests/analysis/option_context.h"
#include "tests/analysis/tables/workbook.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace meshjury;
  std::string bytes(data, data + size);
  // A mutated zip fails its checksum, so raw rows are packed into a workbook here to reach the sheet reader.
  if (bytes.starts_with("<row")) bytes = test::make_workbook({{"Votes", bytes}}, "<si><t>observer</t></si>");
  constexpr std::array models = {"", "", "dmos", "bias-removed", "p910"};
  constexpr std::array screenings = {"", "correlation", "p913"};
  try {
    const tables::Table table = tables::parse_table(bytes, "fuzz", test::option_context);
    results::Options options{.model = models[size % models.size()]};
    if (!options.model.empty()) options.screening = screenings[size % screenings.size()];
    options.known_methods = experiment::describe_all_methods();
    options.choices.bootstrap_sample_count = 20;
    const results::Analysis analysis = results::analyze_responses(table, options);
    report::format_as_text(analysis, {test::option_context});
    if (!Json::accept(report::format_as_json(analysis))) std::abort();
    report::make_scores_table(analysis);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): rejecting the input is valid
  }
  return 0;
}
