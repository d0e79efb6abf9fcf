#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <unordered_map>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/tables/series.h"

namespace meshjury::tables {
namespace {

struct SeriesProfile {
  double count = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  double fractional_count = 0;  ///< values that are not multiples of 0.5
  double precise_count = 0;     ///< values with more than two decimals
  double increment_count = 0;   ///< values that exceed the previous one by 1
  double previous = statistics::undefined;
};

bool is_multiple(double value, double steps_per_unit) {
  const double steps = std::abs(value) * steps_per_unit;
  // The cast truncates, and is faster than a rounding function on processors without SSE4.1.
  constexpr double tolerance = 1e-6;
  return steps - static_cast<double>(static_cast<long long>(steps + tolerance)) < tolerance;
}

class SeriesComparison {
 public:
  explicit SeriesComparison(const SeriesSet& set) : set_(set), profiles_(set.names.size()), reasons_(set.names.size()) {
    for (const statistics::Vote& vote : set.votes) {
      SeriesProfile& profile = profiles_[set.get_series(vote)];
      ++profile.count;
      profile.min = std::min(profile.min, vote.score);
      profile.max = std::max(profile.max, vote.score);
      profile.increment_count += vote.score == profile.previous + 1 ? 1 : 0;
      profile.previous = vote.score;
      if (is_multiple(vote.score, 2)) continue;
      ++profile.fractional_count;
      profile.precise_count += is_multiple(vote.score, 100) ? 0 : 1;
    }
    has_numbered_ = std::ranges::contains(set.is_numbered, true);
    std::vector<double> mins;
    std::vector<double> maxes;
    for (std::size_t i = 0; i < profiles_.size(); ++i) {
      if (profiles_[i].count == 0 || (has_numbered_ && !set.is_numbered[i])) continue;
      mins.push_back(profiles_[i].min);
      maxes.push_back(profiles_[i].max);
    }
    if (mins.empty()) return;
    // The lower median is a value of the votes even if half of the series are metrics.
    const std::size_t middle = (maxes.size() - 1) / 2;
    std::ranges::nth_element(mins, mins.begin() + static_cast<std::ptrdiff_t>(middle));
    std::ranges::nth_element(maxes, maxes.begin() + static_cast<std::ptrdiff_t>(middle));
    typical_min_ = mins[middle];
    typical_max_ = maxes[middle];
  }

  std::vector<SeriesFinding> find_series() {
    if (std::isnan(typical_max_)) return {};
    flag_out_of_range();
    std::vector<SeriesFinding> findings;
    const std::vector<std::string> range_reasons = reasons_;
    flag_finer_resolution(&SeriesProfile::fractional_count);
    flag_finer_resolution(&SeriesProfile::precise_count);
    flag_off_grid();
    for (const std::uint32_t series : set_.order) {
      if (reasons_[series].empty()) reasons_[series] = describe_other_anomaly(series);
      if (reasons_[series].empty()) continue;
      const bool is_certain = has_numbered_ && !set_.is_numbered[series] && !range_reasons[series].empty();
      findings.push_back({series, reasons_[series], is_certain});
    }
    return findings;
  }

 private:
  // Flags the series with mostly anomalous values, provided that the other series have almost none.
  void flag_exceptions(const std::vector<double>& anomaly_counts, double min_count, std::size_t min_regular_count,
                       std::string_view reason) {
    const auto is_exception = [&](std::size_t i) { return 2 * anomaly_counts[i] > profiles_[i].count; };
    double regular_value_count = 0;
    double regular_anomaly_count = 0;
    std::size_t regular_series_count = 0;
    std::size_t exception_count = 0;
    for (std::size_t i = 0; i < profiles_.size(); ++i) {
      if (profiles_[i].count == 0 || !reasons_[i].empty()) continue;
      ++(is_exception(i) ? exception_count : regular_series_count);
      if (is_exception(i)) continue;
      regular_value_count += profiles_[i].count;
      regular_anomaly_count += anomaly_counts[i];
    }
    // A few regular series among many exceptions are observers who round or who always give one vote.
    if (regular_series_count < min_regular_count || (regular_series_count < exception_count && !has_numbered_) ||
        regular_anomaly_count > 0.02 * regular_value_count) {
      return;
    }
    const auto is_numbered_exception = [&](std::uint32_t i) { return set_.is_numbered[i] && is_exception(i); };
    if (static_cast<std::size_t>(std::ranges::count_if(set_.order, is_numbered_exception)) > regular_series_count)
      return;
    for (std::size_t i = 0; i < profiles_.size(); ++i) {
      if (!reasons_[i].empty() || !is_exception(i) || anomaly_counts[i] < min_count) continue;
      reasons_[i] = std::format("has values from {:g} to {:g}, {}", profiles_[i].min, profiles_[i].max, reason);
    }
  }

  void flag_out_of_range() {
    const double magnitude = std::max(std::abs(typical_min_), std::abs(typical_max_));
    const double limit = magnitude <= 10 ? 10 : magnitude <= 100 ? 100 : 10 * magnitude;
    if (std::ranges::all_of(profiles_, [&](const auto& p) { return p.max <= limit && p.min >= -limit; })) return;
    std::vector<double> counts(profiles_.size());
    for (const statistics::Vote& vote : set_.votes)
      counts[set_.get_series(vote)] += std::abs(vote.score) > limit ? 1 : 0;
    flag_exceptions(counts, 2, 2, std::format("while the others stay within {:g}", limit));
  }

  void flag_finer_resolution(double SeriesProfile::* member) {
    std::vector<double> counts;
    counts.reserve(profiles_.size());
    for (const SeriesProfile& profile : profiles_) counts.push_back(profile.min < profile.max ? profile.*member : 0);
    // Laboratories of one study may record different numbers of decimals, so only a few unlike series count.
    constexpr std::size_t max_exception_count = 8;
    std::size_t exception_count = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (2 * counts[i] <= profiles_[i].count) continue;
      if (set_.is_numbered[i] || ++exception_count > max_exception_count) return;
    }
    flag_exceptions(counts, 3, 2, "with more decimals than the others");
  }

  // Detects integers such as 22, 27, 32 among categories that are coded as 15, 35, 55, 75, 95.
  void flag_off_grid() {
    constexpr std::size_t max_category_count = 11;
    if (!set_.is_by_observer || typical_max_ <= 10) return;
    struct Usage {
      std::uint32_t first_series = 0;
      bool is_shared = false;
    };
    std::unordered_map<double, Usage> usages;
    std::size_t shared_count = 0;
    for (const statistics::Vote& vote : set_.votes) {
      Usage& usage = usages.try_emplace(vote.score, Usage{vote.observer}).first->second;
      if (usages.size() > 10'000) return;
      if (usage.is_shared || usage.first_series == vote.observer) continue;
      usage.is_shared = true;
      if (++shared_count > max_category_count) return;
    }
    std::vector<double> counts(profiles_.size());
    for (const statistics::Vote& vote : set_.votes) {
      const SeriesProfile& profile = profiles_[vote.observer];
      counts[vote.observer] += usages[vote.score].is_shared || profile.min == profile.max ? 0 : 1;
    }
    flag_exceptions(counts, 5, 3, std::format("which are not among the {} values that the others use", shared_count));
  }

  [[nodiscard]] std::string describe_other_anomaly(std::uint32_t series) {
    const SeriesProfile& profile = profiles_[series];
    if (profiles_.size() < 3) return {};
    if (set_.names[series].contains('?')) {
      if (question_count_ == 0)
        question_count_ = std::ranges::count_if(set_.names, [](const auto& name) { return name.contains('?'); });
      if (2 * question_count_ < set_.names.size()) return "is a question, unlike most others";
    }
    if (profile.count < 4 || profile.min == profile.max) return {};
    if (profile.count >= 8 && profile.increment_count == profile.count - 1) return "counts up in steps of 1";
    const bool is_unit_interval = profile.max < 1 && 2 * profile.fractional_count > profile.count;
    const bool is_far_below = set_.is_by_observer && profile.max <= 0.1 * typical_max_ && profile.count >= 6;
    const bool is_narrow = set_.is_by_observer && has_numbered_ && !set_.is_numbered[series] && profile.count >= 6 &&
                           profile.max - profile.min < 0.3 * (typical_max_ - typical_min_) && typical_max_ > 10;
    if ((is_unit_interval && typical_min_ >= 1 && typical_max_ <= 10 && set_.is_by_observer) ||
        (is_far_below && typical_max_ > 40) || is_narrow) {
      return std::format("has values from {:g} to {:g}, while the others typically run from {:g} to {:g}", profile.min,
                         profile.max, typical_min_, typical_max_);
    }
    return {};
  }

  const SeriesSet& set_;
  std::vector<SeriesProfile> profiles_;
  std::vector<std::string> reasons_;  ///< by series index; empty for votes
  bool has_numbered_ = false;
  std::size_t question_count_ = 0;
  double typical_min_ = statistics::undefined;
  double typical_max_ = statistics::undefined;
};

}  // namespace

std::vector<SeriesFinding> find_foreign_series(const SeriesSet& set) { return SeriesComparison(set).find_series(); }

}  // namespace meshjury::tables
