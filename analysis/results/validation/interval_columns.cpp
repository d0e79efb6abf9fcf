#include "analysis/results/validation/interval_columns.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "analysis/metrics/metric.h"
#include "analysis/metrics/registry/registry.h"
#include "analysis/results/validation/columns.h"
#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/basic/distributions.h"
#include "analysis/tables/column_names.h"
#include "analysis/tables/numbers.h"
#include "analysis/tables/selection.h"
#include "core/error.h"

namespace meshjury::results {
namespace {

struct CandidateColumn {
  const tables::Column* column = nullptr;
  std::vector<double> values;
  std::vector<std::string> words;  ///< of its name
  double rounding_error = 0;
  // Of the rows that have both a value and a score:
  std::vector<double> paired_values, paired_scores, gaps;
  bool is_assigned = false;

  [[nodiscard]] bool has_word(tables::ColumnAliases names) const {
    return std::ranges::any_of(words, [&](const std::string& word) { return std::ranges::contains(names, word); });
  }
  [[nodiscard]] bool has_interval_word() const {
    return has_word({"ci", "conf", "confidence", "confint", "interval", "halfwidth", "moe", "lcl", "ucl", "±"});
  }
  /// Whether no value lies on the other side of the score: `sign` is 1 for above and -1 for below.
  [[nodiscard]] bool is_bound(double sign) const {
    return std::ranges::all_of(gaps, [&](double gap) { return sign * gap >= -rounding_error; }) &&
           std::ranges::any_of(gaps, [&](double gap) { return sign * gap > 0; });
  }
};

double estimate_rounding_error(const std::vector<double>& values) {
  int decimal_count = 1;
  for (const double value : values) decimal_count = std::max(decimal_count, tables::count_decimals(value));
  return 0.5 * std::pow(10.0, -decimal_count) + 1e-9;
}

class IntervalClassifier {
 public:
  IntervalClassifier(tables::Table& table, const tables::Column& score,
                     const std::vector<const tables::Column*>& columns)
      : table_(table),
        score_(score),
        scores_(table.parse_responses(score)),
        score_error_(estimate_rounding_error(scores_)) {
    for (const tables::Column* column : columns) {
      const auto is_built_in = [&](const metrics::Metric* metric) {
        return tables::matches_alias(column->name, {metric->name});
      };
      if (table.is_confirmed(column->name) || std::ranges::any_of(metrics::list_metrics(), is_built_in)) continue;
      CandidateColumn candidate{column, table.parse_responses(*column), tables::split_words(column->name)};
      candidate.rounding_error = estimate_rounding_error(candidate.values);
      for (std::size_t row = 0; row < table.get_row_count(); ++row) {
        if (std::isnan(candidate.values[row] - scores_[row])) continue;
        candidate.paired_values.push_back(candidate.values[row]);
        candidate.paired_scores.push_back(scores_[row]);
        candidate.gaps.push_back(candidate.values[row] - scores_[row]);
      }
      // "psnr_std" describes the column "psnr", not the score.
      const bool describes_metric = std::ranges::any_of(columns, [&](const tables::Column* other) {
        return other != column && candidate.words.size() > 1 &&
               tables::matches_alias(other->name, {candidate.words.front()}) &&
               !tables::matches_alias(other->name, {"conf", "confidence", "interval", "lower", "upper"});
      });
      if (candidate.gaps.size() >= 3 && !describes_metric) candidates_.push_back(std::move(candidate));
    }
  }

  std::vector<std::string> assign_roles() {
    assign_bound_pairs();
    for (CandidateColumn& candidate : candidates_) assign_named_spread(candidate);
    for (CandidateColumn& candidate : candidates_) assign_derived_spread(candidate);
    for (const CandidateColumn& candidate : candidates_) {
      if (!candidate.is_assigned) reject_if_uncertain(candidate);
    }
    return std::move(notes_);
  }

 private:
  static double get_score_range(const CandidateColumn& candidate) {
    const auto [min, max] = std::ranges::minmax(candidate.paired_scores);
    return max - min;
  }

  static bool tracks_score(const CandidateColumn& candidate, double max_gap_fraction) {
    return std::abs(statistics::compute_mean(candidate.gaps)) <= max_gap_fraction * get_score_range(candidate) &&
           statistics::compute_pearson(candidate.paired_values, candidate.paired_scores) > 0.7;
  }

  void assign_role(CandidateColumn& candidate, tables::ColumnAliases role, std::string_view description) {
    const bool is_duplicate = table_.find_column(role) != nullptr;
    tables::Column& column = table_.columns[candidate.column - table_.columns.data()];
    notes_.push_back(std::format("The column '{:.40}' is {}, not a metric.", column.name, description));
    column.name = is_duplicate ? "" : *role.begin();
    candidate.is_assigned = true;
  }

  [[nodiscard]] bool is_symmetric(const CandidateColumn& low, const CandidateColumn& high) const {
    const double tolerance = low.rounding_error + high.rounding_error + 2 * score_error_;
    std::size_t count = 0;
    for (std::size_t row = 0; row < scores_.size(); ++row)
      count += std::abs(low.values[row] + high.values[row] - 2 * scores_[row]) <= tolerance ? 1 : 0;
    // Bounds may be clipped at the ends of the scale.
    return count >= 3 && 4 * count >= 3 * low.gaps.size();
  }

  void assign_bound_pairs() {
    std::vector<CandidateColumn*> lows;
    std::vector<CandidateColumn*> highs;
    for (CandidateColumn& candidate : candidates_) {
      if (!candidate.has_interval_word() && !tracks_score(candidate, 0.6)) continue;
      if (candidate.is_bound(1)) highs.push_back(&candidate);
      if (candidate.is_bound(-1) && tracks_score(candidate, 0.6) && !is_half_width(candidate))
        lows.push_back(&candidate);
    }
    for (CandidateColumn* low : lows) {
      for (CandidateColumn* high : highs) {
        if (low->is_assigned || high->is_assigned || low == high) continue;
        const bool is_named = low->has_interval_word() && high->has_interval_word();
        if (!is_named && !is_symmetric(*low, *high)) continue;
        if (low->has_word({"sd", "std", "se"}) || (table_.find_column({"ci95_low"}) && !is_named))
          reject_bounds(*low, *high);
        assign_role(*low, {"ci95_low"}, "the lower bound of the score's 95% interval");
        assign_role(*high, {"ci95_high"}, "the upper bound of the score's 95% interval");
      }
    }
    std::erase_if(lows, [](const CandidateColumn* candidate) { return candidate->is_assigned; });
    std::erase_if(highs, [](const CandidateColumn* candidate) { return candidate->is_assigned; });
    for (const CandidateColumn* low : lows) {
      for (const CandidateColumn* high : highs) {
        const double ratio = statistics::compute_mean(high->gaps) / -statistics::compute_mean(low->gaps);
        if (low->gaps.size() >= 6 && ratio > 0.4 && ratio < 2.5) reject_bounds(*low, *high);
      }
    }
  }

  [[noreturn]] void reject_bounds(const CandidateColumn& low, const CandidateColumn& high) const {
    throw InputError(
        "{0}: the columns '{1:.40}' and '{2:.40}' enclose the score in every row, so they may not be metrics. Pass {5} "
        "ci95_low={3},ci95_high={4} for its 95% interval, {6} {3},{4} to leave them out, or {7} {3},{4} for metrics.",
        table_.source, low.column->name, high.column->name, tables::format_column_argument(table_, *low.column),
        tables::format_column_argument(table_, *high.column), table_.get_setting_name(tables::columns_setting),
        table_.get_setting_name(tables::ignore_setting), table_.get_setting_name(tables::keep_setting));
  }

  // A half-width is not negative, and is closer to 0 than to the score.
  static bool is_half_width(const CandidateColumn& candidate) {
    return std::ranges::min(candidate.paired_values) >= 0 &&
           statistics::compute_mean(candidate.paired_values) < 0.3 * get_score_range(candidate);
  }

  void assign_named_spread(CandidateColumn& candidate) {
    if (candidate.is_assigned || std::ranges::min(candidate.paired_values) < 0) return;
    const double range = get_score_range(candidate);
    const double mean = statistics::compute_mean(candidate.paired_values);
    const bool is_integer = std::ranges::all_of(candidate.paired_values, [](double v) { return v == std::floor(v); });
    const bool names_side = candidate.has_word({"low", "lower", "lo", "min", "high", "upper", "hi", "max", "width"}) &&
                            !candidate.has_word({"half"});
    if ((candidate.has_interval_word() || (candidate.has_word({"half"}) && candidate.has_word({"width"}))) &&
        !names_side) {
      if (is_half_width(candidate))
        assign_role(candidate, half_width_names, "the half-width of the score's 95% interval");
    } else if (is_integer &&
               candidate.has_word({"votes", "ratings", "observers", "obs", "subjects", "raters", "participants"})) {
      assign_role(candidate, vote_count_names, "the number of votes");
    } else if (candidate.words.size() > 1 && !candidate.has_word({"mos", "dmos", "jod", "score", "scores", "vote",
                                                                  "votes", "rating", "ratings", "standard", "std"})) {
      return;
    } else if (mean < range && (candidate.has_word({"se", "sem", "stderr"}) ||
                                (candidate.has_word({"std", "standard"}) && candidate.has_word({"err", "error"})))) {
      assign_role(candidate, standard_error_names, "the score's standard error");
    } else if (mean < range &&
               (candidate.has_word({"sd", "stdev", "stddev", "sigma", "sos"}) ||
                (candidate.has_word({"std", "standard"}) &&
                 (candidate.has_word({"dev", "deviation", "score", "mos", "dmos", "votes", "rating"}))))) {
      assign_role(candidate, sd_names, "the standard deviation of the votes");
    } else if (mean < range * range && candidate.has_word({"var", "variance"})) {
      assign_role(candidate, {"variance"}, "the variance of the votes");
    }
  }

  void assign_derived_spread(CandidateColumn& candidate) {
    const tables::Column* sd_column = table_.find_column(sd_names);
    const tables::Column* count_column = table_.find_column(vote_count_names);
    if (candidate.is_assigned || !sd_column) return;
    const std::vector<double> sds = table_.parse_responses(*sd_column);
    const std::vector<double> counts =
        count_column ? table_.parse_responses(*count_column) : std::vector<double>(sds.size(), statistics::undefined);
    const double sd_error = estimate_rounding_error(sds);
    const auto equals = [&](auto compute_expected) {
      std::size_t match_count = 0;
      for (std::size_t row = 0; row < sds.size(); ++row) {
        if (std::isnan(candidate.values[row] - sds[row])) continue;
        const double expected = compute_expected(sds[row], counts[row]);
        const double tolerance =
            candidate.rounding_error + compute_expected(sds[row] + sd_error, counts[row]) - expected;
        if (!(std::abs(candidate.values[row] - expected) <= tolerance + 1e-3 * expected)) return false;
        ++match_count;
      }
      return match_count >= 3;
    };
    if (equals([](double sd, double n) { return 1.96 * sd / std::sqrt(n); }) ||
        equals([](double sd, double n) { return statistics::get_t_975(n - 1) * sd / std::sqrt(n); })) {
      assign_role(candidate, half_width_names, "the half-width of the score's 95% interval");
    } else if (equals([](double sd, double n) { return sd / std::sqrt(n); })) {
      assign_role(candidate, standard_error_names, "the score's standard error");
    } else if (equals([](double sd, double) { return sd * sd; })) {
      assign_role(candidate, {"variance"}, "the variance of the votes");
    }
  }

  void reject_if_uncertain(const CandidateColumn& candidate) const {
    const double mean = statistics::compute_mean(candidate.paired_values);
    const double range = get_score_range(candidate);
    const bool has_interval = table_.find_column(half_width_names) || table_.find_column({"ci95_low"}) ||
                              table_.find_column(standard_error_names) ||
                              (table_.find_column(sd_names) && table_.find_column(vote_count_names));
    // A half-width varies little and is largest in the middle of the scale. A useful metric follows the score.
    const bool resembles_half_width =
        !has_interval && candidate.gaps.size() >= 8 && is_half_width(candidate) && mean > 0.015 * range &&
        mean < 0.17 * range && statistics::compute_sd(candidate.paired_values) < 0.45 * mean &&
        std::abs(statistics::compute_spearman(candidate.paired_values, candidate.paired_scores)) < 0.6;
    const bool resembles_bound = (candidate.is_bound(1) || candidate.is_bound(-1)) && tracks_score(candidate, 0.3) &&
                                 candidate.has_word({"low", "lower", "min", "high", "upper", "max", "bound"});
    if (!resembles_half_width && !resembles_bound && !candidate.has_interval_word()) return;
    throw InputError(
        "{0}: the column '{1:.40}' may describe the uncertainty of '{2:.40}' and not be a metric. Pass {4} ci95={3} "
        "for the half-width of the 95% interval (or ci95_low, ci95_high, sd, se), {5} {3} to leave it out, or {6} {3} "
        "for a metric.",
        table_.source, candidate.column->name, score_.name, tables::format_column_argument(table_, *candidate.column),
        table_.get_setting_name(tables::columns_setting), table_.get_setting_name(tables::ignore_setting),
        table_.get_setting_name(tables::keep_setting));
  }

  tables::Table& table_;
  const tables::Column& score_;
  std::vector<double> scores_;
  double score_error_;
  std::vector<CandidateColumn> candidates_;
  std::vector<std::string> notes_;
};

}  // namespace

std::vector<std::string> assign_interval_roles(tables::Table& table, const tables::Column& score,
                                               const std::vector<const tables::Column*>& candidates) {
  return IntervalClassifier(table, score, candidates).assign_roles();
}

}  // namespace meshjury::results
