#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <map>
#include <set>

#include "analysis/results/validation/columns.h"
#include "analysis/results/validation/interval_columns.h"
#include "analysis/results/validation_input.h"
#include "analysis/statistics/basic/distributions.h"
#include "analysis/tables/column_names.h"
#include "analysis/tables/near_duplicate_ids.h"
#include "analysis/tables/selection.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

constexpr const char* simulated_scores_note = "The scores are those of simulated observers.";

/// Adds to `rows` what Analysis::stimuli lacks: the part of a disconnected design, and the score and interval relative
/// to the reference.
void refine_from_scales(std::vector<ValidationRow>& rows, const std::vector<const Scale*>& scales) {
  if (scales.empty()) return;
  std::map<std::pair<std::string, std::string>, ValidationRow*> row_by_id;
  for (ValidationRow& row : rows) row_by_id[{row.content, row.stimulus}] = &row;
  for (const Scale* scale : scales) {
    for (const ScaledStimulus& stimulus : scale->stimuli) {
      ValidationRow* row = row_by_id[{scale->content, stimulus.stimulus}];
      if (!row) continue;
      if (scale->part > 0) row->part = std::to_string(scale->part);
      if (std::isnan(stimulus.from_reference)) continue;
      row->score = stimulus.from_reference;
      row->ci95 = (stimulus.from_reference_high - stimulus.from_reference_low) / 2;
    }
  }
}

std::vector<double> read_optional_numbers(const tables::Table& table, tables::ColumnAliases names) {
  const tables::Column* column = table.find_column(names);
  return column ? table.parse_responses(*column) : std::vector<double>(table.get_row_count(), undefined);
}

std::string read_optional_text(const tables::Column* column, std::size_t row) { return column ? (*column)[row] : ""; }

bool are_contents_centred(const std::vector<ValidationRow>& rows) {
  std::map<std::string, std::array<double, 2>> sums;
  for (const ValidationRow& row : rows) {
    if (std::isnan(row.score)) continue;
    sums[row.content][0] += row.score;
    sums[row.content][1] += std::abs(row.score);
  }
  return std::ranges::all_of(sums, [](const auto& sum) { return std::abs(sum.second[0]) < 0.01 * sum.second[1]; });
}

bool is_choice_score(const tables::Table& table, const tables::Column& score) {
  const tables::Column* model = table.find_column({"model"});
  return tables::make_column_key(score.name).contains("jod") ||
         (model && std::ranges::any_of(model->texts, [](const std::string& text) {
            const std::string key = tables::make_column_key(text);
            return key == "thurstone" || key == "bradleyterry" || key == "plackettluce";
          }));
}

void require_unique_stimuli(const tables::Table& table, const tables::Column& key,
                            const std::vector<ValidationRow>& rows) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!seen.emplace(rows[i].stimulus, rows[i].content).second) {
      throw InputError("{}: '{}' has a second row, but a table of scores has one row per stimulus",
                       table.format_cell_location(key, i), rows[i].stimulus);
    }
  }
}

std::vector<ValidationRow> read_score_rows(const tables::Table& table, const StimulusColumns& columns,
                                           const tables::Column& score) {
  const std::vector<double> scores = read_column_values(table, score);
  const std::vector<double> sd = read_optional_numbers(table, sd_names);
  const std::vector<double> variance = read_optional_numbers(table, {"variance"});
  const std::vector<double> standard_error = read_optional_numbers(table, standard_error_names);
  const std::vector<double> n = read_optional_numbers(table, vote_count_names);
  const std::vector<double> ci95 = read_optional_numbers(table, half_width_names);
  const std::vector<double> low = read_optional_numbers(table, {"ci95_low"});
  const std::vector<double> high = read_optional_numbers(table, {"ci95_high"});
  const tables::Column* flag = table.find_column({"is_reference"});
  const std::vector<bool> flagged = flag ? table.parse_flags(*flag) : std::vector<bool>(table.get_row_count());
  const tables::Column* part = table.find_column({"part"});
  const tables::Column* key = columns.stimulus ? columns.stimulus : columns.file;
  if (key) table.require_no_blank_cells(*key);

  std::vector<ValidationRow> rows(table.get_row_count());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ValidationRow& row = rows[i];
    row.stimulus = key ? (*key)[i] : std::format("line {}", table.lines[i]);
    row.content = read_optional_text(columns.content, i);
    row.file = read_optional_text(columns.file, i);
    row.part = read_optional_text(part, i) == "0" ? "" : read_optional_text(part, i);
    row.is_reference = flagged[i] || row.stimulus == row.content;
    row.score = scores[i];
    row.sd = std::isnan(sd[i]) ? std::sqrt(variance[i]) : sd[i];
    row.n = n[i];
    row.ci95 = std::isnan(ci95[i]) ? (high[i] - low[i]) / 2 : ci95[i];
    if (std::isnan(row.ci95)) row.ci95 = statistics::get_t_975(row.n - 1) * row.sd / std::sqrt(row.n);
    if (std::isnan(row.ci95))
      row.ci95 = (std::isnan(row.n) ? 1.96 : statistics::get_t_975(row.n - 1)) * standard_error[i];
    if (std::isnan(row.ci95)) row.ci95 = std::fmax(high[i] - row.score, row.score - low[i]);
    for (const tables::Column* factor : columns.factors) row.levels.push_back((*factor)[i]);
  }
  if (key) require_unique_stimuli(table, *key, rows);
  return rows;
}

// Names the id column "stimulus" if the header does not and only one column can be it.
void assign_id_role(tables::Table& table, const ColumnRoles& roles,
                    const std::vector<const tables::Column*>& excluded_columns) {
  std::vector<const tables::Column*> candidates = find_id_candidates(table);
  std::erase_if(candidates,
                [&](const tables::Column* column) { return std::ranges::contains(excluded_columns, column); });
  // A column that is distinct only within a content is a factor, unless metrics have to be joined by it.
  if (candidates.size() == 1 && (roles.requires_ids || candidates.front()->texts.size() == table.get_row_count())) {
    table.columns[candidates.front() - table.columns.data()].name = "stimulus";
  } else if (roles.requires_ids) {
    throw InputError(
        "{}: no column is called 'stimulus', so the metrics cannot be joined. Name it with {} stimulus={}.",
        table.source, table.get_setting_name(tables::columns_setting),
        candidates.empty() ? "NAME" : tables::format_column_argument(table, *candidates.front()));
  }
}

}  // namespace

ValidationInput make_validation_input(const Analysis& analysis) {
  if (analysis.has_details<ThresholdResults>()) {
    throw InputError("{} holds thresholds, which give no stimulus a score to correlate", analysis.source);
  }
  ValidationInput input{.factors = analysis.factors,
                        .common_origin = analysis.score.common_origin,
                        .higher_is_better = analysis.score.higher_is_better,
                        .simulated = analysis.simulated,
                        .score_label = std::format("{} ({} is better)", analysis.score.name,
                                                   analysis.score.higher_is_better ? "higher" : "lower")};
  for (const auto& [stimulus, content, is_reference, levels, estimate] : analysis.stimuli) {
    input.rows.push_back({stimulus, content, is_reference, estimate.score, estimate.get_half_width(), estimate.sd,
                          static_cast<double>(estimate.n), levels});
  }
  // The outlier ratio and RMSE* of P.1401 are defined on the unadjusted interval.
  for (std::size_t j = 0; analysis.has_details<RatingDetails>() && j < input.rows.size(); ++j)
    input.rows[j].ci95 = analysis.get_details<RatingDetails>().stimuli[j].ci95_student;
  refine_from_scales(input.rows, analysis.get_scales());
  if (analysis.pilot) input.notes.emplace_back("The scores are those of pilot runs.");
  if (analysis.simulated) input.notes.emplace_back(simulated_scores_note);
  return input;
}

ValidationInput read_scores(tables::Table table, const ColumnRoles& roles) {
  const tables::Column* score = roles.score.empty() ? find_score_column(table) : &table.require_column({roles.score});
  if (!score)
    throw InputError("{}: no column is named score, mos, dmos or jod; name it with {}", table.source,
                     table.get_setting_name(score_setting));
  if (table.get_row_count() == 0) throw InputError("{}: the table has a header but no score rows", table.source);
  std::vector<const tables::Column*> excluded_columns{score};
  for (const std::string& name : roles.factors) {
    const tables::Column* factor = &table.require_column({name, "factor_" + name});
    if (!std::ranges::contains(excluded_columns, factor)) excluded_columns.push_back(factor);
  }
  const StimulusColumns named_columns(table, excluded_columns);
  std::vector<std::string> notes = assign_interval_roles(table, *score, named_columns.metrics);
  if (!named_columns.stimulus && !named_columns.file) assign_id_role(table, roles, excluded_columns);
  StimulusColumns columns(table, excluded_columns);
  columns.factors.insert(columns.factors.end(), excluded_columns.begin() + 1, excluded_columns.end());

  ValidationInput input{.rows = read_score_rows(table, columns, *score)};
  input.notes = std::move(notes);
  input.notes.append_range(tables::report_near_duplicate_ids(table));
  for (const tables::Column* factor : columns.factors) input.factors.push_back(tables::get_factor_name(*factor));
  for (const tables::Column* metric : columns.metrics) {
    input.metrics.push_back(metric->name);
    const std::vector<double> values = read_metric_values(table, *metric);
    for (std::size_t i = 0; i < values.size(); ++i) input.rows[i].values.push_back(values[i]);
  }
  input.common_origin = !is_choice_score(table, *score) && !are_contents_centred(input.rows);
  const auto read_any_flag = [&](std::string_view name, bool default_value) {
    const tables::Column* column = table.find_column({name});
    return column ? std::ranges::contains(table.parse_flags(*column), true) : default_value;
  };
  input.higher_is_better = read_any_flag("higher_is_better", true);
  input.simulated = read_any_flag("simulated", false);
  if (input.simulated) input.notes.emplace_back(simulated_scores_note);
  input.score_label = std::format("the column '{}'", score->name);
  if (table.find_column({"higher_is_better"}))
    input.score_label += input.higher_is_better ? " (higher is better)" : " (lower is better)";
  return input;
}

}  // namespace meshjury::results
