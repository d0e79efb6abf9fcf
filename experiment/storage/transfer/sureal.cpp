#include "experiment/storage/transfer/sureal.h"

#include <format>
#include <map>

#include "core/context.h"
#include "core/error.h"
#include "core/text.h"
#include "experiment/model/method.h"
#include "experiment/storage/transfer/export_tables.h"

namespace meshjury::experiment {
namespace {

// A JSON string is also a Python string, so quoting prevents an id from injecting code.
class StringLiteralCache {
 public:
  explicit StringLiteralCache(const Database& database) : database_(database) {}

  const std::string& operator()(const std::string& text) {
    const auto [entry, is_new] = literals_.try_emplace(text);
    if (is_new) entry->second = format_cell(database_.query_value("SELECT json_quote(?)", {text}));
    return entry->second;
  }

 private:
  const Database& database_;
  std::map<std::string, std::string> literals_;
};

// The entries of the "os" (opinion scores) object, keyed by stimulus id.
using Opinions = std::map<std::string, std::vector<std::string>>;

Opinions collect_vote_opinions(const TextTable& votes, StringLiteralCache& literals) {
  const std::size_t stimulus = find_column_index(votes, "stimulus");
  const std::size_t score = find_column_index(votes, "score");
  std::map<std::string, std::map<std::string, std::vector<std::string>>> scores;
  for (const auto& row : votes.rows)
    scores[format_cell(row[stimulus])][format_cell(row[0])].push_back(format_cell(row[score]));
  Opinions opinions;
  for (const auto& [id, by_observer] : scores) {
    for (const auto& [observer, values] : by_observer) {
      opinions[id].push_back(literals(observer) + ": " +
                             (values.size() == 1 ? values[0] : '[' + join_strings(values, ", ") + ']'));
    }
  }
  return opinions;
}

// sureal stores one answer per observer and pair, so each repetition gets a separate observer name.
Opinions collect_comparison_opinions(const TextTable& comparisons, const Protocol& protocol,
                                     StringLiteralCache& literals) {
  const std::size_t a = find_column_index(comparisons, "a");
  const std::size_t b = find_column_index(comparisons, "b");
  const std::size_t winner = find_column_index(comparisons, "winner");
  Opinions opinions;
  for (const auto& row : comparisons.rows) {
    for (const std::size_t side : {a, b}) opinions.try_emplace(format_cell(row[side]));
  }
  std::map<std::string, std::size_t> assets;
  for (const Stimulus& stimulus : protocol.stimuli) {
    if (opinions.contains(stimulus.id)) assets.emplace(stimulus.id, assets.size());
  }
  std::map<std::vector<Cell>, int> repetition_counts;
  for (const auto& row : comparisons.rows) {
    const int repetition = ++repetition_counts[{row[0], std::min(row[a], row[b]), std::max(row[a], row[b])}];
    const std::string observer = format_cell(row[0]) + (repetition == 1 ? "" : std::format(" (repeat {})", repetition));
    const std::string loser = format_cell(row[row[winner] == row[a] ? b : a]);
    opinions[format_cell(row[winner])].push_back(std::format("({}, {}): 1", literals(observer), assets.at(loser)));
  }
  return opinions;
}

}  // namespace

std::string format_sureal_dataset(const Database& database, const TextTable& responses, SurealSyntax syntax,
                                  const Context& context) {
  const Protocol protocol = database.load_stored_protocol({}, context);
  const Method& method = *protocol.method;
  const std::string name = database.get_file().string();
  const bool has_votes = method.view == "votes";
  if (!has_votes && method.view != "comparisons") {
    throw InputError("{}: sureal reads ratings and paired comparisons, and this is a {} study", name, method.name);
  }
  if (!has_votes && syntax == SurealSyntax::json) {
    throw InputError("{}: sureal reads paired comparisons only from Python; name an output that ends in .py", name);
  }
  StringLiteralCache literals(database);
  const Opinions opinions = has_votes ? collect_vote_opinions(responses, literals)
                                      : collect_comparison_opinions(responses, protocol, literals);
  std::map<std::size_t, std::size_t> content_ids;
  std::vector<std::string> references;
  std::vector<std::string> assets;
  for (const Stimulus& stimulus : protocol.stimuli) {
    const auto stimulus_opinions = opinions.find(stimulus.id);
    if (stimulus_opinions == opinions.end()) continue;
    const auto [content, is_new] = content_ids.try_emplace(stimulus.content, content_ids.size());
    if (is_new) {
      references.push_back(std::format(R"({{"content_id": {0}, "content_name": {1}, "path": {1}}})", content->second,
                                       literals(protocol.contents[stimulus.content].id)));
    }
    assets.push_back(std::format(R"({{"asset_id": {}, "content_id": {}, "path": {}, "os": {{{}}}}})", assets.size(),
                                 content->second, literals(stimulus.id),
                                 join_strings(stimulus_opinions->second, ", ")));
  }
  std::vector<std::string> entries;
  const bool in_json = syntax == SurealSyntax::json;
  const auto add_entry = [&](const char* key, const std::string& value) {
    entries.push_back(in_json ? std::format("\"{}\": {}", key, value) : std::format("{} = {}", key, value));
  };
  add_entry("dataset_name", literals(protocol.title));
  add_entry("method", literals(std::string(method.name)));
  add_entry("simulated", database.get_kind() == StudyKind::simulated ? "1" : "0");
  if (database.get_kind() == StudyKind::pilot) add_entry("pilot", "1");
  add_entry("higher_is_better", method.higher_is_better ? "1" : "0");
  if (method.rates_every_reference) add_entry("ref_score", format_cell(protocol.scale.high));
  add_entry("ref_videos", "[\n  " + join_strings(references, ",\n  ") + "\n]");
  add_entry("dis_videos", "[\n  " + join_strings(assets, ",\n  ") + "\n]");
  return in_json ? "{\n" + join_strings(entries, ",\n") + "\n}\n" : join_strings(entries, "\n") + '\n';
}

}  // namespace meshjury::experiment
