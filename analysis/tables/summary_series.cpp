#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <iterator>
#include <limits>
#include <optional>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/basic/distributions.h"
#include "analysis/tables/column_names.h"
#include "analysis/tables/numbers.h"
#include "analysis/tables/series.h"

namespace meshjury::tables {
namespace {

using statistics::undefined;

constexpr std::size_t max_sample_count = 40;
constexpr std::size_t max_summary_count = 10;
constexpr std::size_t max_small_set_size = 200;

// `selection` statistics take values that votes take too, so an observer can equal one by chance.
enum class StatisticKind { mean, spread, bound, sum, count, selection };

struct Statistic {
  std::string_view name;
  StatisticKind kind;
};

constexpr auto known_statistics = std::to_array<Statistic>({
    {"mean", StatisticKind::mean},
    {"sum", StatisticKind::sum},
    {"count", StatisticKind::count},
    {"median", StatisticKind::selection},
    {"minimum", StatisticKind::selection},
    {"maximum", StatisticKind::selection},
    {"range", StatisticKind::selection},
    {"standard deviation", StatisticKind::spread},
    {"standard deviation", StatisticKind::spread},
    {"variance", StatisticKind::spread},
    {"variance", StatisticKind::spread},
    {"standard error", StatisticKind::spread},
    {"95% interval", StatisticKind::spread},
    {"95% interval", StatisticKind::spread},
    {"lower 95% bound", StatisticKind::bound},
    {"lower 95% bound", StatisticKind::bound},
    {"upper 95% bound", StatisticKind::bound},
    {"upper 95% bound", StatisticKind::bound},
});

struct SampleStatistics {
  std::vector<double> votes;
  std::array<double, known_statistics.size()> values{};  ///< in the order of known_statistics
};

SampleStatistics compute_statistics(std::span<const double> cells) {
  SampleStatistics result;
  std::vector<double>& votes = result.votes;
  std::ranges::copy_if(cells, std::back_inserter(votes), [](double value) { return !std::isnan(value); });
  if (votes.size() < 2) return result;
  const auto n = static_cast<double>(votes.size());
  const double mean = statistics::compute_mean(votes);
  const double variance = statistics::compute_variance(votes);
  const double population_variance = variance * (n - 1) / n;
  const double error = std::sqrt(variance / n);
  const double normal_width = 1.96 * error;
  const double student_width = statistics::get_t_975(n - 1) * error;
  const auto [min, max] = std::ranges::minmax(votes);
  const double median = votes.size() <= max_small_set_size ? statistics::compute_quantile(votes, 0.5) : undefined;
  result.values = {mean,
                   mean * n,
                   n,
                   median,
                   min,
                   max,
                   max - min,
                   std::sqrt(variance),
                   std::sqrt(population_variance),
                   variance,
                   population_variance,
                   error,
                   normal_width,
                   student_width,
                   mean - normal_width,
                   mean - student_width,
                   mean + normal_width,
                   mean + student_width};
  return result;
}

// The values of all series, in the table's order, at a bounded number of positions.
using Samples = std::vector<std::vector<double>>;

Samples take_samples(const SeriesSet& set) {
  const std::size_t stride = (set.position_count + max_sample_count - 1) / max_sample_count;
  Samples samples((set.position_count + stride - 1) / stride, std::vector<double>(set.order.size(), undefined));
  std::vector<std::vector<double>*> sample_of_position(set.position_count);
  for (std::size_t i = 0; i < samples.size(); ++i) sample_of_position[i * stride] = &samples[i];
  std::vector<std::uint32_t> ranks(set.names.size());
  for (std::uint32_t rank = 0; rank < set.order.size(); ++rank) ranks[set.order[rank]] = rank;
  for (const statistics::Vote& vote : set.votes) {
    if (auto* sample = sample_of_position[set.get_position(vote)]) (*sample)[ranks[set.get_series(vote)]] = vote.score;
  }
  return samples;
}

struct SeriesFormat {
  int decimal_count = 0;
  bool is_constant = true;
};

std::vector<SeriesFormat> measure_formats(const Samples& samples) {
  std::vector<SeriesFormat> formats(samples.front().size());
  for (std::size_t rank = 0; rank < formats.size(); ++rank) {
    if (formats.size() > max_small_set_size && rank == max_summary_count) rank = formats.size() - max_summary_count;
    double previous = undefined;
    for (const std::vector<double>& sample : samples) {
      if (std::isnan(sample[rank])) continue;
      formats[rank].decimal_count = std::max(formats[rank].decimal_count, count_decimals(sample[rank]));
      if (!std::isnan(previous) && sample[rank] != previous) formats[rank].is_constant = false;
      previous = sample[rank];
    }
  }
  return formats;
}

struct StatisticMatch {
  double chance = 1;  ///< estimated probability that an observer matches in all these samples
  std::size_t sample_count = 0;
  std::size_t mismatch_count = 0;
  std::size_t unshared_count = 0;  ///< matches that no vote of the sample equals
  std::size_t above_range_count = 0;
};

// The hypothesis that the series with ranks in [begin, end) are the votes.
class VoteBlock {
 public:
  VoteBlock(const SeriesSet& set, const Samples& samples, const std::vector<SeriesFormat>& formats, std::size_t begin,
            std::size_t end)
      : set_(set), samples_(samples), formats_(formats), begin_(begin), end_(end), statistics_(samples.size()) {}

  /// Returns the findings for the series outside the block; none if they do not support the hypothesis.
  std::vector<SeriesFinding> find_summaries() {
    std::vector<SeriesFinding> findings;
    std::vector<std::uint32_t> unexplained;
    double chance = 1;
    for (std::size_t rank = 0; rank < set_.order.size(); ++rank) {
      if (rank == begin_) rank = end_;
      if (rank == set_.order.size()) break;
      if (std::optional<SeriesFinding> finding = classify_series(rank, known_statistics.size(), chance)) {
        findings.push_back(std::move(*finding));
      } else {
        unexplained.push_back(set_.order[rank]);
      }
    }
    if (std::ranges::any_of(findings, &SeriesFinding::is_certain)) {
      for (SeriesFinding& finding : findings) finding.is_certain |= is_block_confirmed_;
      return findings;
    }
    // Each further series may match any of several statistics.
    chance *= std::pow(10.0, static_cast<double>(findings.size()) - 1);
    // The worst stimulus is every observer's minimum, so only observers are judged by such evidence.
    const bool is_numbered = std::ranges::any_of(findings, [&](const auto& f) { return set_.is_numbered[f.series]; });
    if ((!set_.is_by_observer && !has_value_unlike_votes_) || !unexplained.empty() || is_numbered ||
        end_ - begin_ < 3 || chance > 1e-4)
      return {};
    return findings;
  }

  /// A mean between the votes leaves the mean of the whole block unchanged.
  std::vector<SeriesFinding> find_interior_means() {
    std::vector<SeriesFinding> findings;
    for (std::size_t rank = begin_; rank < end_; ++rank) {
      double chance = 1;
      const std::optional<SeriesFinding> finding = classify_series(rank, 1, chance);
      if (finding && finding->is_certain) findings.push_back(*finding);
    }
    return findings.size() == 1 ? findings : std::vector<SeriesFinding>();
  }

 private:
  const SampleStatistics& get_statistics(std::size_t sample) {
    if (!statistics_[sample])
      statistics_[sample] = compute_statistics(std::span(samples_[sample]).subspan(begin_, end_ - begin_));
    return *statistics_[sample];
  }

  std::optional<StatisticMatch> match_statistic(std::size_t rank, std::size_t statistic, int decimal_count) {
    // Summaries along the other axis, such as a last row of standard deviations, do not match.
    const std::size_t max_mismatch_count = decimal_count == 0 ? 0 : std::min<std::size_t>(samples_.size() / 4, 4);
    const double rounding_error = 0.5 * std::pow(10.0, -decimal_count) + 1e-9;
    const std::size_t self_count = rank >= begin_ && rank < end_ ? 1 : 0;
    std::vector<std::size_t> matching_samples;
    StatisticMatch match;
    for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
      const double value = samples_[sample][rank];
      if (std::isnan(value) || get_statistics(sample).votes.size() < 2 + self_count) continue;
      const double expected = get_statistics(sample).values[statistic];
      if (std::abs(value - expected) <= rounding_error + 1e-4 * std::abs(expected)) {
        matching_samples.push_back(sample);
      } else if (++match.mismatch_count > max_mismatch_count) {
        return std::nullopt;
      }
    }
    match.sample_count = matching_samples.size();
    if (match.sample_count < 2 || 3 * match.mismatch_count > match.sample_count) return std::nullopt;
    double max_vote = -std::numeric_limits<double>::infinity();
    for (const std::size_t sample : matching_samples)
      max_vote = std::max(max_vote, std::ranges::max(get_statistics(sample).votes));
    for (const std::size_t sample : matching_samples) {
      const double value = samples_[sample][rank];
      const std::vector<double>& votes = get_statistics(sample).votes;
      const std::size_t equal_count = std::ranges::count(votes, value) - self_count;
      const bool has_finer_resolution =
          count_decimals(value) > count_decimals(std::ranges::max(votes, {}, count_decimals));
      match.chance *= has_finer_resolution ? 0.01 : (equal_count + 1.0) / (static_cast<double>(votes.size()) + 1.5);
      match.unshared_count += equal_count == 0 ? 1 : 0;
      match.above_range_count += value > max_vote ? 1 : 0;
    }
    return match;
  }

  // Tests the first `statistic_count` known statistics, and multiplies `chance` by that of the match.
  std::optional<SeriesFinding> classify_series(std::size_t rank, std::size_t statistic_count, double& chance) {
    const auto [decimal_count, is_constant] = formats_[rank];
    const std::uint32_t series = set_.order[rank];
    for (std::size_t statistic = 0; statistic < statistic_count; ++statistic) {
      const auto [name, kind] = known_statistics[statistic];
      const bool is_derived = kind == StatisticKind::spread || kind == StatisticKind::bound;
      if ((is_derived && decimal_count == 0) || (is_constant && kind != StatisticKind::count)) continue;
      const std::optional<StatisticMatch> match = match_statistic(rank, statistic, decimal_count);
      if (!match) continue;
      const bool is_unlike_votes = kind == StatisticKind::sum
                                       ? 2 * match->above_range_count > match->sample_count
                                       : (is_derived || kind == StatisticKind::mean) && decimal_count > 0 &&
                                             3 * match->unshared_count > match->sample_count;
      const bool is_conclusive = is_unlike_votes && match->chance < 1e-5;
      has_value_unlike_votes_ = has_value_unlike_votes_ || is_unlike_votes;
      is_block_confirmed_ = is_block_confirmed_ || is_conclusive;
      const bool has_matching_name = matches_alias(set_.names[series], {name, name.substr(0, 3)});
      chance *= match->chance;
      return SeriesFinding{series, std::format("equals the {} of the others", name), is_conclusive || has_matching_name,
                           true};
    }
    return std::nullopt;
  }

  const SeriesSet& set_;
  const Samples& samples_;
  const std::vector<SeriesFormat>& formats_;
  std::size_t begin_;
  std::size_t end_;
  std::vector<std::optional<SampleStatistics>> statistics_;
  bool is_block_confirmed_ = false;
  bool has_value_unlike_votes_ = false;
};

}  // namespace

std::vector<SeriesFinding> find_summary_series(const SeriesSet& set) {
  const std::size_t size = set.order.size();
  // In a sparse design no series spans the others, and the samples would outgrow the votes.
  if (size < 3 || set.position_count < 2 ||
      size * std::min(set.position_count, max_sample_count) > 20 * set.votes.size())
    return {};
  const Samples samples = take_samples(set);
  const std::vector<SeriesFormat> formats = measure_formats(samples);
  const auto get_support = [](const std::vector<SeriesFinding>& findings) {
    return std::pair(std::ranges::count_if(findings, &SeriesFinding::is_certain), findings.size());
  };
  std::vector<SeriesFinding> best;
  const bool is_small = size <= max_small_set_size;
  for (std::size_t outside_count = 1; outside_count <= std::min(max_summary_count, size - 2); ++outside_count) {
    for (std::size_t begin = 0; begin <= outside_count; begin += is_small ? 1 : outside_count) {
      auto findings = VoteBlock(set, samples, formats, begin, size - (outside_count - begin)).find_summaries();
      if (get_support(findings) > get_support(best)) best = std::move(findings);
    }
  }
  return best.empty() && is_small ? VoteBlock(set, samples, formats, 0, size).find_interior_means() : best;
}

}  // namespace meshjury::tables
