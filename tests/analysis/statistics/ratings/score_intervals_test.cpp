#include "analysis/statistics/ratings/score_intervals.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/basic/distributions.h"
#include "core/random.h"
#include "tests/helpers/checks.h"

using namespace meshjury;
using namespace meshjury::statistics;

namespace {

constexpr ScoreDomain five_grade_domain{1, 5, 1};

double round_to_grade(double quality) { return std::clamp(std::round(quality), 1.0, 5.0); }

/// Returns the mean of round_to_grade(quality + sd N(0, 1)).
double compute_population_grade(double quality, double sd) {
  double grade = 1;
  for (const double limit : {1.5, 2.5, 3.5, 4.5}) grade += compute_normal_cdf((quality - limit) / sd);
  return grade;
}

template <typename DrawVote>
double measure_adjusted_coverage(std::size_t observer_count, const ScoreDomain& domain, double truth,
                                 DrawVote draw_vote) {
  constexpr int panel_count = 2000;
  int covered_count = 0;
  std::vector<double> votes(observer_count);
  for (int panel = 0; panel < panel_count; ++panel) {
    std::ranges::generate(votes, draw_vote);
    const Estimate estimate = adjust_interval(estimate_mean(votes), domain);
    covered_count += estimate.ci95_low <= truth && truth <= estimate.ci95_high ? 1 : 0;
  }
  return 100.0 * covered_count / panel_count;
}

}  // namespace

TEST_CASE("adjusted intervals are Wilson's for a unanimous panel and Student's for a spread one") {
  constexpr double wilson_bound = 0.20388330103584862;  // SciPy: binomtest(0, 15).proportion_ci(method="wilson")
  const Estimate top = adjust_interval(estimate_mean(std::vector(15, 5.0)), five_grade_domain);
  CHECK(top.ci95_low == doctest::Approx(5 - wilson_bound));
  CHECK(top.ci95_high == 5);
  const Estimate unbounded = adjust_interval(estimate_mean(std::vector(15, 0.0)), {.step = 1});
  CHECK(unbounded.get_half_width() == doctest::Approx(wilson_bound));

  const Estimate student = estimate_mean(std::vector<double>{2, 3, 3, 4, 2, 3, 4, 5, 3, 3, 2, 4});
  CHECK(adjust_interval(student, five_grade_domain).ci95_low == student.ci95_low);
  CHECK(adjust_interval(student, five_grade_domain).ci95_high == student.ci95_high);
  CHECK(std::isnan(adjust_interval(estimate_mean(std::vector{5.0}), five_grade_domain).ci95_low));
}

TEST_CASE("adjusted intervals cover at least 93% on both scales, and at most 97% mid-scale") {
  Random random(1);
  for (const std::size_t observer_count : {15, 24}) {
    for (const double quality : {0.6, 3.0, 3.5, 4.7, 5.1, 5.4, 5.7}) {
      const double coverage =
          measure_adjusted_coverage(observer_count, five_grade_domain, compute_population_grade(quality, 0.67),
                                    [&] { return round_to_grade(quality + 0.67 * random.draw_normal()); });
      CHECK_MESSAGE(coverage >= 93, "quality ", quality);
      if (std::abs(quality - 3) < 1) CHECK(coverage <= 97);
    }
    // Half of the marks are 100, and the mean of the others' distance from it is that of a half-normal variable.
    CHECK(measure_adjusted_coverage(observer_count, {0, 100, 15}, 100 - 15 * 0.3989422804,
                                    [&] { return std::min(100.0, 100 + 15 * random.draw_normal()); }) >= 93);
  }
}

TEST_CASE("the vote step is one grade, or the pooled sd of a continuous scale") {
  CHECK(estimate_vote_step({2, 2, {{0, 0, 0, 5}, {0, 1, 0, 5}, {1, 0, 0, 3}, {1, 1, 0, 4}}}) == 1);
  CHECK(estimate_vote_step({2, 2, {{0, 0, 0, 50}, {0, 1, 0, 80}, {1, 0, 0, 81}, {1, 1, 0, 41}}}) ==
        doctest::Approx(25));
  CHECK(estimate_vote_step({1, 2, {{0, 0, 0, 5}, {0, 1, 0, 5}}}) == 0);
}

TEST_CASE("the observer model's half-widths cover 93-97% with equal and unequal observers") {
  Random random(2);
  for (const double log_noise_sd : {0.0, 0.5}) {
    double absolute_count = 0;
    double relative_count = 0;
    for (int study = 0; study < 100; ++study) {
      Votes votes{40, 15};
      double mean_bias = 0;
      for (std::uint32_t i = 0; i < 15; ++i) {
        const double bias = 0.3 * random.draw_normal();
        const double noise = 0.6 * std::exp(log_noise_sd * random.draw_normal());
        mean_bias += bias / 15;
        for (std::uint32_t j = 0; j < 40; ++j) votes.list.push_back({j, i, 0, j + bias + noise * random.draw_normal()});
      }
      sort_votes(votes);
      const ObserverModel model = fit_observer_model(votes);
      const std::vector<ModelHalfWidths> half_widths = compute_model_half_widths(votes, model);
      for (std::uint32_t j = 0; j < 40; ++j) {
        const double error = model.stimuli[j].estimate.score - j;
        absolute_count += std::abs(error) <= half_widths[j].absolute ? 1 : 0;
        relative_count += std::abs(error - mean_bias) <= half_widths[j].relative ? 1 : 0;
      }
    }
    CHECK(std::abs(absolute_count / 40 - 95) <= 2);
    CHECK(std::abs(relative_count / 40 - 95) <= 2);
  }
}
