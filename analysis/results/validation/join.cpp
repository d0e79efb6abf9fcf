#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "analysis/results/validation/columns.h"
#include "analysis/results/validation/interval_columns.h"
#include "analysis/results/validation_input.h"
#include "core/error.h"
#include "core/shortest_number.h"
#include "core/text.h"
#include "core/unicode.h"

namespace meshjury::results {
namespace {

/// An id or a path. Only a known extension is split off, because ids such as noise_0.01 hold dots too.
struct StimulusName {
  std::vector<std::string> directories;
  std::string stem, extension;

  explicit StimulusName(std::string_view text) {
    constexpr auto known = std::to_array<std::string_view>({".obj", ".ply", ".off", ".stl", ".glb", ".gltf", ".drc",
                                                            ".png", ".jpg", ".bmp", ".mp4", ".mkv", ".avi", ".yuv"});
    std::string path = fold_case(text);
    std::ranges::replace(path, '\\', '/');
    directories = split_string(path, '/');
    if (directories.empty()) return;
    stem = std::move(directories.back());
    directories.pop_back();
    const auto* matched_extension =
        std::ranges::find_if(known, [&](std::string_view end) { return stem.ends_with(end); });
    if (matched_extension == known.end()) return;
    extension = *matched_extension;
    stem.resize(stem.size() - extension.size());
  }

  /// Compares two names with equal stems. Returns 0 if the extensions differ, and a higher value for each matching
  /// directory, from the innermost outwards.
  [[nodiscard]] int compute_similarity(const StimulusName& other) const {
    if (!extension.empty() && !other.extension.empty() && extension != other.extension) return 0;
    const auto differ =
        std::mismatch(directories.rbegin(), directories.rend(), other.directories.rbegin(), other.directories.rend());
    return 1 + 2 * static_cast<int>(differ.first - directories.rbegin());
  }
};

struct RowMatch {
  std::size_t row = 0;
  int similarity = 0;
  std::optional<std::size_t> tied_row;  ///< another row with the same similarity
};

class StimulusIndex {
 public:
  explicit StimulusIndex(const std::vector<ValidationRow>& rows) : rows_(rows) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      contents_.insert(rows[row].content);
      for (const std::string* text : {&rows[row].stimulus, &rows[row].file}) {
        if (text->empty()) continue;
        StimulusName name(*text);
        by_stem_[name.stem].emplace_back(row, name);
      }
    }
  }

  /// Updates `best` if `key` matches a row better. If `content` occurs in the scores, rows of other contents are
  /// excluded.
  void update_best_match(const std::string& key, const std::string& content, RowMatch& best) const {
    constexpr int exact_id_similarity = 1000;
    const StimulusName name(key);
    const auto found = by_stem_.find(name.stem);
    if (found == by_stem_.end()) return;
    const bool known_content = !content.empty() && contents_.contains(content);
    for (const auto& [row, candidate] : found->second) {
      if (known_content && rows_[row].content != content) continue;
      int similarity = rows_[row].stimulus == key ? exact_id_similarity : name.compute_similarity(candidate);
      if (similarity == 0) continue;
      if (known_content || std::ranges::contains(name.directories, fold_case(rows_[row].content))) ++similarity;
      if (similarity > best.similarity) best = {row, similarity};
      if (similarity == best.similarity && row != best.row) best.tied_row = row;
    }
  }

 private:
  const std::vector<ValidationRow>& rows_;
  std::unordered_set<std::string> contents_;
  std::unordered_map<std::string, std::vector<std::pair<std::size_t, StimulusName>>> by_stem_;
};

struct MetricSource {
  const tables::Table& table;
  StimulusColumns columns;
  const tables::Column* key = nullptr;
  std::vector<RowMatch> matches;

  MetricSource(tables::Table& metric_table, const StimulusIndex& index)
      : table(metric_table), columns(metric_table, {}) {
    key = columns.stimulus ? columns.stimulus : columns.file;
    if (!key) {
      const std::vector<const tables::Column*> candidates = find_id_candidates(table);
      key = &table.columns.front();
      if (key->texts.size() < table.get_row_count() && candidates.size() == 1) key = candidates.front();
      std::erase(columns.metrics, key);
    }
    // In a table of metrics, a column called "score" is the researcher's metric.
    const tables::Column* score = table.find_column({"score"});
    if (columns.metrics.empty() && score) columns.metrics.push_back(score);
    if (columns.metrics.empty() && table.get_row_count() > 0) {
      throw InputError("{}: no column holds a metric's values", table.source);
    }
    matches.resize(table.get_row_count());
    for (std::size_t row = 0; row < matches.size(); ++row) {
      const std::string content = columns.content ? (*columns.content)[row] : "";
      index.update_best_match((*key)[row], content, matches[row]);
      if (columns.file && columns.file != key) index.update_best_match((*columns.file)[row], content, matches[row]);
    }
  }
};

std::size_t find_or_add_metric(ValidationInput& input, const std::string& name) {
  const auto known = std::ranges::find(input.metrics, tables::make_column_key(name),
                                       [](const std::string& metric) { return tables::make_column_key(metric); });
  if (known != input.metrics.end()) return known - input.metrics.begin();
  input.metrics.push_back(name);
  for (ValidationRow& row : input.rows) row.values.push_back(undefined);
  return input.metrics.size() - 1;
}

void copy_metric(const MetricSource& source, const tables::Column& column, ValidationInput& input) {
  const std::size_t metric = find_or_add_metric(input, column.name);
  const std::vector<double> values = read_metric_values(source.table, column);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (source.matches[i].similarity == 0 || std::isnan(values[i])) continue;
    ValidationRow& row = input.rows[source.matches[i].row];
    double& value = row.values[metric];
    if (std::abs(value - values[i]) > 1e-6 * std::abs(value)) {
      throw InputError("{}: {} of '{}' is {} here, but it already has the value {}. Rename the column to keep both.",
                       source.table.format_cell_location(column, i), column.name, row.stimulus,
                       format_shortest(values[i]), format_shortest(value));
    }
    value = values[i];
  }
}

/// Drops a match if another row matches the same stimulus better: for the content dog, dog/noise.obj wins over
/// cat/noise.obj.
void drop_inferior_matches(std::vector<MetricSource>& sources, std::size_t stimulus_count) {
  std::unordered_map<std::string, std::vector<int>> best_for_metric;
  const auto get_best_similarities = [&](const MetricSource& source) -> std::vector<int>& {
    const std::string metric = source.columns.metrics.empty() ? "" : source.columns.metrics.front()->name;
    return best_for_metric.try_emplace(metric, stimulus_count).first->second;
  };
  for (const MetricSource& source : sources) {
    std::vector<int>& best = get_best_similarities(source);
    for (const RowMatch& match : source.matches) best[match.row] = std::max(best[match.row], match.similarity);
  }
  for (MetricSource& source : sources) {
    const std::vector<int>& best = get_best_similarities(source);
    for (RowMatch& match : source.matches) {
      if (match.similarity < best[match.row]) match = {};
    }
  }
}

}  // namespace

void add_metric_tables(ValidationInput& input, std::vector<tables::Table> metric_tables) {
  if (metric_tables.empty()) return;
  if (input.rows.empty()) throw InputError("there is no scored stimulus to join the metrics to");
  const StimulusIndex index(input.rows);
  std::vector<MetricSource> sources;
  sources.reserve(metric_tables.size());
  for (tables::Table& table : metric_tables) {
    if (const tables::Column* score = table.find_column({"mos", "dmos", "jod"}); score && table.is_numeric(*score))
      input.notes.append_range(assign_interval_roles(table, *score, StimulusColumns(table, {}).metrics));
    sources.emplace_back(table, index);
  }
  drop_inferior_matches(sources, input.rows.size());

  bool any_matched = false;
  std::vector<std::string> unmatched_rows;
  for (const MetricSource& source : sources) {
    unmatched_rows.clear();
    for (std::size_t i = 0; i < source.matches.size(); ++i) {
      const RowMatch& match = source.matches[i];
      if (match.tied_row) {
        const ValidationRow& one = input.rows[match.row];
        const ValidationRow& other = input.rows[*match.tied_row];
        throw InputError(
            "{}: '{}' matches both '{}' of content '{}' and '{}' of content '{}'. Add a content column, or "
            "use the stimulus ids.",
            source.table.format_cell_location(*source.key, i), (*source.key)[i], one.stimulus, one.content,
            other.stimulus, other.content);
      }
      if (match.similarity == 0)
        unmatched_rows.push_back(std::format("'{}' (line {})", (*source.key)[i], source.table.lines[i]));
    }
    any_matched = any_matched || unmatched_rows.size() < source.matches.size();
    if (!unmatched_rows.empty()) {
      input.notes.push_back(std::format("{}: no scored stimulus matches {}: {}.", source.table.source,
                                        format_count(unmatched_rows.size(), "row"),
                                        join_truncated(unmatched_rows, 20)));
    }
    for (const tables::Column* column : source.columns.metrics) copy_metric(source, *column, input);
  }
  if (!any_matched) {
    throw InputError("{}: no row matches a scored stimulus, such as '{}'. Its rows are {}.",
                     sources.back().table.source, input.rows.front().stimulus,
                     unmatched_rows.empty() ? "missing" : join_truncated(unmatched_rows, 3));
  }
}

}  // namespace meshjury::results
