// Simulated panels with known truth. Run with --success to see the figures that docs/statistics.md lists.

#include <algorithm>
#include <cmath>
#include <format>

#include "analysis/statistics/basic/distributions.h"
#include "analysis/statistics/ratings/group_means.h"
#include "analysis/statistics/ratings/mean_scores.h"
#include "analysis/statistics/ratings/observer_model.h"
#include "analysis/statistics/ratings/screening.h"
#include "core/random.h"
#include "tests/helpers/checks.h"

using namespace meshjury;
using namespace meshjury::statistics;

namespace {

constexpr double panel_bias_sd = 0.3;
constexpr double vote_noise_sd = 0.6;

// Returns the population's mean grade for a stimulus whose perceived quality is `quality`.
double compute_true_mos(double quality) {
  double mos = 1;
  for (const double step : {1.5, 2.5, 3.5, 4.5})
    mos += compute_normal_cdf((quality - step) / std::hypot(panel_bias_sd, vote_noise_sd));
  return mos;
}

double find_quality_for_mos(double mos) {
  double low = -5;
  double high = 11;
  for (int i = 0; i < 50; ++i) (compute_true_mos((low + high) / 2) < mos ? low : high) = (low + high) / 2;
  return low;
}

Votes simulate_grades(const std::vector<double>& qualities, std::uint32_t observer_count,
                      std::uint32_t repetition_count, double rated_fraction, Random& random) {
  Votes votes{qualities.size(), observer_count};
  for (std::uint32_t i = 0; i < observer_count; ++i) {
    const double bias = panel_bias_sd * random.draw_normal();
    for (std::uint32_t j = 0; j < qualities.size(); ++j) {
      for (std::uint32_t r = 0; r < repetition_count; ++r) {
        const double grade =
            std::clamp(std::round(qualities[j] + bias + vote_noise_sd * random.draw_normal()), 1.0, 5.0);
        if (random.draw_bernoulli(rated_fraction)) votes.list.push_back({j, i, r, grade});
      }
    }
  }
  sort_votes(votes);
  return votes;
}

struct Coverage {
  double covered_count = 0;
  double interval_count = 0;

  void add_interval(const Estimate& estimate, double truth) {
    covered_count += estimate.ci95_low <= truth && truth <= estimate.ci95_high ? 1 : 0;
    ++interval_count;
  }
  [[nodiscard]] double get_percent() const { return 100 * covered_count / interval_count; }
  void check_nominal_coverage(const std::string& description) const {
    CHECK_MESSAGE(std::abs(get_percent() - 95) <= 2, description, ": ", get_percent(), "%");
  }
};

// Returns 60 qualities over the full scale, of which the middle 30 count as mid-scale.
std::vector<double> make_even_qualities() {
  std::vector<double> qualities(60);
  for (std::size_t j = 0; j < qualities.size(); ++j) qualities[j] = find_quality_for_mos(1.2 + 3.6 * j / 59);
  return qualities;
}

}  // namespace

TEST_CASE("95% intervals cover a mid-scale MOS 93-97% of the time, and less often at the end of the scale") {
  Random random(1);
  for (const std::uint32_t observer_count : {15, 24, 40}) {
    for (const double mos : {3.0, 3.5, 4.0, 4.5, 4.7, 4.9}) {
      const std::vector<double> quality = {find_quality_for_mos(mos)};
      Coverage coverage;
      for (int panel = 0; panel < 5000; ++panel) {
        coverage.add_interval(compute_mean_score(simulate_grades(quality, observer_count, 1, 1, random).list).estimate,
                              mos);
      }
      const std::string description = std::format("MOS {}, {} observers", mos, observer_count);
      if (mos <= 4) coverage.check_nominal_coverage(description);
      if (mos > 4) CHECK_MESSAGE(coverage.get_percent() > 75, description, ": ", coverage.get_percent(), "%");
    }
  }
}

TEST_CASE("coverage holds with uneven repetitions, and for group means of incomplete designs") {
  Random random(2);
  const std::vector<std::size_t> all = {0, 1, 2, 3, 4, 5};
  Coverage repeated;
  Coverage grouped;
  for (int panel = 0; panel < 3000; ++panel) {
    repeated.add_interval(compute_mean_score(simulate_grades({3}, 15, 4, 0.7, random).list).estimate, 3);
    const Votes votes = simulate_grades({2, 2.4, 2.8, 3.2, 3.6, 4}, 24, 1, 0.5, random);
    std::vector<double> scores;
    for (const MeanScore& score : compute_mean_scores(votes)) scores.push_back(score.estimate.score);
    grouped.add_interval(GroupAverager(votes, scores).compute_group_mean(all).estimate, 3);
  }
  repeated.check_nominal_coverage("uneven repetitions");
  grouped.check_nominal_coverage("mean of six stimuli, half rated");
}

TEST_CASE("coverage holds after screening, and the bias models cover a score's distance from the study's mean") {
  Random random(3);
  const std::vector<double> qualities = make_even_qualities();
  for (const std::uint32_t observer_count : {15, 24}) {
    Coverage screened;
    Coverage unbiased;
    Coverage modelled;
    for (int panel = 0; panel < 200; ++panel) {
      const Votes votes = simulate_grades(qualities, observer_count, 1, 1, random);
      std::vector<bool> rejected;
      for (const ExtremeVotes& extreme_votes : count_extreme_votes(votes).observers)
        rejected.push_back(extreme_votes.is_erratic(5));
      const auto after = compute_mean_scores(remove_observers(votes, rejected));
      const auto corrected = compute_mean_scores(remove_biases(votes, compute_observer_biases(votes)));
      const ObserverModel model = fit_observer_model(votes);
      double panel_offset = -3;
      for (const MeanScore& score : corrected) panel_offset += score.estimate.score / 60;
      for (std::size_t j = 15; j < 45; ++j) {
        const double truth = compute_true_mos(qualities[j]);
        screened.add_interval(after[j].estimate, truth);
        unbiased.add_interval(corrected[j].estimate, truth + panel_offset);
        modelled.add_interval(model.stimuli[j].estimate, truth + panel_offset);
      }
    }
    screened.check_nominal_coverage(std::format("after BT.500 screening, {} observers", observer_count));
    unbiased.check_nominal_coverage(std::format("bias removed, {} observers", observer_count));
    CHECK_MESSAGE(modelled.get_percent() > 88, "Annex E, ", observer_count, " observers: ", modelled.get_percent(),
                  "%");
  }
}
