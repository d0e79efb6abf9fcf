#include "analysis/statistics/ratings/traces.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analysis/statistics/ratings/mean_scores.h"

namespace meshjury::statistics {
namespace {

constexpr double reading_interval_s = 0.5;
constexpr double segment_s = 10;

auto get_trace_key(const Vote& vote) { return std::tuple(vote.stimulus, vote.observer, vote.repetition); }

// Readings of one trace with equal times are averaged.
TimeBins group_readings(std::vector<Reading> readings, std::size_t observer_count) {
  const auto get_sort_key = [](const Reading& r) {
    return std::tuple(r.vote.stimulus, r.time_s, r.vote.observer, r.vote.repetition);
  };
  std::sort(readings.begin(), readings.end(),
            [&](const Reading& a, const Reading& b) { return get_sort_key(a) < get_sort_key(b); });
  TimeBins result{.votes = {.observer_count = observer_count}};
  for (auto next = readings.begin(); next != readings.end();) {
    const auto first = next;
    double sum = 0;
    for (; next != readings.end() && get_sort_key(*next) == get_sort_key(*first); ++next) sum += next->vote.score;
    if (result.bins.empty() || result.bins.back().stimulus != first->vote.stimulus ||
        result.bins.back().start_s != first->time_s) {
      result.bins.push_back({first->vote.stimulus, first->time_s});
    }
    result.votes.list.push_back({static_cast<std::uint32_t>(result.bins.size() - 1), first->vote.observer,
                                 first->vote.repetition, sum / (next - first)});
  }
  result.votes.stimulus_count = result.bins.size();
  return result;
}

std::vector<Reading> convert_to_readings(const TimeBins& bins) {
  std::vector<Reading> readings;
  readings.reserve(bins.votes.list.size());
  for (const Vote& vote : bins.votes.list) {
    const TimeBins::TimeBin& bin = bins.bins[vote.stimulus];
    readings.push_back({{bin.stimulus, vote.observer, vote.repetition, vote.score}, bin.start_s});
  }
  return readings;
}

}  // namespace

TimeBins bin_by_half_second(std::vector<Reading> readings, std::size_t observer_count) {
  for (Reading& reading : readings)
    reading.time_s = std::round(reading.time_s / reading_interval_s) * reading_interval_s;
  return group_readings(std::move(readings), observer_count);
}

TimeBins bin_by_segment(const TimeBins& samples) {
  // A reading covers the interval up to the next one if the clock starts at 0, and otherwise the interval since the
  // previous one.
  bool starts_at_zero = false;
  double step_s = segment_s;
  for (std::size_t i = 0; i < samples.bins.size(); ++i) {
    const TimeBins::TimeBin& sample = samples.bins[i];
    starts_at_zero = starts_at_zero || sample.start_s == 0;
    if (i == 0 || samples.bins[i - 1].stimulus != sample.stimulus) continue;
    step_s = std::min(step_s, sample.start_s - samples.bins[i - 1].start_s);
  }
  std::vector<Reading> readings = convert_to_readings(samples);
  std::map<decltype(get_trace_key({})), double> ends_s;
  for (Reading& reading : readings) {
    if (!starts_at_zero) reading.time_s -= step_s;
    ends_s[get_trace_key(reading.vote)] = reading.time_s + step_s;
    reading.time_s = std::floor(reading.time_s / segment_s) * segment_s;
  }
  std::erase_if(readings, [&](const Reading& reading) {
    return reading.time_s < segment_s || reading.time_s + segment_s > ends_s[get_trace_key(reading.vote)];
  });
  return group_readings(std::move(readings), samples.votes.observer_count);
}

TimeBins select_second_halves(const TimeBins& samples) {
  std::map<std::uint32_t, double> ends_s;
  for (const TimeBins::TimeBin& sample : samples.bins) ends_s[sample.stimulus] = sample.start_s;
  std::vector<Reading> readings = convert_to_readings(samples);
  std::erase_if(readings, [&](const Reading& reading) { return 2 * reading.time_s < ends_s[reading.vote.stimulus]; });
  return group_readings(std::move(readings), samples.votes.observer_count);
}

Votes compute_trace_means(const TimeBins& bins, std::size_t stimulus_count) {
  std::vector<Reading> readings = convert_to_readings(bins);
  for (Reading& reading : readings) reading.time_s = 0;
  TimeBins merged = group_readings(std::move(readings), bins.votes.observer_count);
  for (Vote& vote : merged.votes.list) vote.stimulus = merged.bins[vote.stimulus].stimulus;
  merged.votes.stimulus_count = stimulus_count;
  return std::move(merged.votes);
}

std::vector<TraceScreening> screen_traces(const TimeBins& segments, std::size_t stimulus_count) {
  std::vector<TraceScreening> observers;
  std::vector<bool> shifted;
  for (const ExtremeVotes& counts : count_extreme_votes(segments.votes).observers) {
    shifted.push_back(5 * std::max(counts.above_count, counts.below_count) > counts.vote_count);
    observers.push_back({.first_step = counts, .shifted = shifted.back()});
  }
  TimeBins centred{segments.bins, remove_observers(segments.votes, shifted)};
  const Votes levels = compute_trace_means(centred, stimulus_count);
  const std::vector<MeanScore> panel_levels = compute_mean_scores(levels);
  for (Vote& vote : centred.votes.list) {
    const std::uint32_t stimulus = centred.bins[vote.stimulus].stimulus;
    const auto trace_level =
        std::ranges::lower_bound(levels.list, std::tuple(stimulus, vote.observer, vote.repetition), {}, get_trace_key);
    vote.score = vote.score - trace_level->score + panel_levels[stimulus].estimate.score;
  }
  const KurtosisCounts second = count_extreme_votes(centred.votes);
  for (std::size_t i = 0; i < observers.size(); ++i) {
    observers[i].second_step = second.observers[i];
    observers[i].inverted = second.observers[i].is_erratic(10);
  }
  return observers;
}

}  // namespace meshjury::statistics
