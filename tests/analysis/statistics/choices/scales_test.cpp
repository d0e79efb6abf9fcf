#include <cmath>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/choices/observer_checks.h"
#include "analysis/statistics/choices/pwcmp_prior.h"
#include "analysis/statistics/choices/ranked.h"
#include "core/random.h"
#include "tests/helpers/checks.h"

using namespace meshjury;
using namespace meshjury::statistics;

namespace {

void check_scores(const std::vector<double>& scores, const std::vector<double>& expected, double tolerance = 1e-4) {
  REQUIRE(scores.size() == expected.size());
  for (std::size_t i = 0; i < scores.size(); ++i) CHECK(std::abs(scores[i] - expected[i]) < tolerance);
}

std::vector<double> fit_ml_scores(ChoiceModel model, std::size_t stimulus_count, std::vector<PairCount> pairs) {
  return fit_scale(make_paired_likelihood(model, stimulus_count, std::move(pairs)), {});
}

/// Each observer judges every pair once, with individual preferences that leave the panel's probabilities unchanged.
PairedPanel simulate_full_design(const std::vector<double>& truth, std::uint32_t observer_count, double preference_sd,
                                 Random& random) {
  const double noise_sd = std::sqrt(jod_sd * jod_sd - 2 * preference_sd * preference_sd);
  std::vector<PairedTrial> trials;
  for (std::uint32_t observer = 0; observer < observer_count; ++observer) {
    std::vector<double> observer_scores = truth;
    for (double& score : observer_scores) score += preference_sd * random.draw_normal();
    for (std::uint32_t a = 0; a < truth.size(); ++a) {
      for (std::uint32_t b = 0; b < a; ++b) {
        trials.push_back(
            {observer, a, b, observer_scores[a] - observer_scores[b] > noise_sd * random.draw_normal() ? 1.0 : 0.0});
      }
    }
  }
  return {truth.size(), observer_count, trials};
}

}  // namespace

TEST_CASE("Thurstone scores equal pwcmp's, with and without its prior") {
  const std::vector<PairCount> chain{{0, 1, 25, 75}, {1, 2, 25, 75}};
  check_scores(fit_ml_scores(ChoiceModel::thurstone, 3, chain), {-1, 0, 1});
  check_scores(fit_with_pwcmp_prior(3, chain).scores, {-1, 0, 1});

  const std::vector<PairCount> sparse{{0, 1, 3, 1}, {0, 2, 2, 0}, {1, 2, 2, 1}, {1, 3, 1, 0}, {2, 3, 3, 1}};
  check_scores(fit_ml_scores(ChoiceModel::thurstone, 4, sparse), {1.6818, 0.4834, -0.5285, -1.6367});
  check_scores(fit_with_pwcmp_prior(4, sparse).scores, {1.5123, 0.3855, -0.4279, -1.4699});

  const std::vector<PairCount> one_never_wins{{0, 1, 7, 3}, {1, 2, 10, 0}};
  CHECK_FALSE(has_ml_estimate(3, one_never_wins));
  CHECK(fit_with_pwcmp_prior(3, one_never_wins).finite);
  check_scores(fit_with_pwcmp_prior(3, one_never_wins).scores, {1.4818, 0.8717, -2.3534});
  CHECK_FALSE(fit_with_pwcmp_prior(2, std::vector<PairCount>{{0, 1, 10, 0}}).finite);
}

TEST_CASE("Bradley-Terry gives the log odds of one pair, with their binomial variance") {
  const ScaleLikelihood likelihood = make_paired_likelihood(ChoiceModel::bradley_terry, 2, {{0, 1, 30, 10}});
  const std::vector<double> scores = fit_scale(likelihood, {});
  CHECK(scores[0] - scores[1] == doctest::Approx(std::log(3)));
  CHECK(compute_centred_covariance(compute_scale_curvature(likelihood, {}, scores)).compute_difference_variance(0, 1) ==
        doctest::Approx(1.0 / 30 + 1.0 / 10));
}

TEST_CASE("a long chain of one-sided pairs converges, also from a distant start") {
  std::vector<PairCount> pairs;
  std::vector<double> start(300);
  for (std::uint32_t i = 0; i + 1 < start.size(); ++i) {
    pairs.push_back({i, i + 1, 999, 1});
    start[i] = i % 2 == 0 ? -30 : 30;
  }
  const std::vector<double> odds = fit_scale(make_paired_likelihood(ChoiceModel::bradley_terry, 300, pairs), {}, start);
  CHECK(odds.front() - odds.back() == doctest::Approx(299 * std::log(999)));
  const std::vector<double> jod = fit_scale(make_paired_likelihood(ChoiceModel::thurstone, 300, pairs), {}, start);
  CHECK(jod.front() - jod.back() == doctest::Approx(299 * 3.0902323 * jod_sd));
}

TEST_CASE("the estimate exists despite a unanimous pair if the graph of wins is strongly connected") {
  CHECK(has_ml_estimate(3, std::vector<PairCount>{{0, 1, 5, 0}, {1, 2, 5, 0}, {0, 2, 4, 1}}));
  CHECK_FALSE(has_ml_estimate(3, std::vector<PairCount>{{0, 1, 0, 5}, {1, 2, 3, 2}}));
  CHECK(find_connected_components(5, std::vector<PairCount>{{1, 4, 1, 0}, {0, 3, 0, 1}}) ==
        std::vector<std::size_t>{0, 1, 2, 0, 1});
}

TEST_CASE("95% intervals cover the true JOD 93-97% of the time with 15 observers") {
  Random random(5);
  for (const double preference_sd : {0.0, 0.6}) {
    constexpr int panel_count = 400;
    double covered = 0;
    for (int run = 0; run < panel_count; ++run) {
      std::vector<double> truth(6);
      for (double& score : truth) score = random.draw_uniform(0, 3);
      const PairedPanel panel = simulate_full_design(truth, 15, preference_sd, random);
      const ScaleEstimate estimate = estimate_scale(make_paired_problem(panel, ChoiceModel::thurstone), 100, run);
      for (std::size_t i = 0; i < truth.size(); ++i) {
        const auto [low, high] = estimate.compute_interval(i);
        covered +=
            low <= truth[i] - compute_mean(truth) && truth[i] - compute_mean(truth) <= high ? 1.0 / 6 / panel_count : 0;
      }
    }
    CHECK(covered > 0.93);
    CHECK(covered < 0.97);
  }
}

TEST_CASE(
    "a clear winner differs significantly, although resamples without its one dissenting observer inflate its score") {
  std::vector<PairedTrial> trials;
  for (std::uint32_t observer = 0; observer < 15; ++observer) {
    for (std::uint32_t a = 0; a < 5; ++a) {
      for (std::uint32_t b = a + 1; b < 5; ++b)
        trials.push_back({observer, a, b, (a == 0 ? observer > 0 : (observer + a * b) % 2 == 0) ? 1.0 : 0.0});
    }
  }
  const PairedPanel panel(5, 15, trials);
  const ScaleEstimate estimate = estimate_scale(make_paired_problem(panel, ChoiceModel::thurstone), 500, 1);
  // The sign test of 14 wins to 1 gives 0.001.
  for (std::size_t other = 1; other < 5; ++other) CHECK(estimate.compute_difference_p(0, other) < 0.005);
  const auto [low, high] = estimate.compute_interval(0);
  CHECK(high - estimate.scores[0] > estimate.scores[0] - low);
}

TEST_CASE("Kendall's consistency and agreement at their extremes") {
  const std::vector<PairCount> circle{{0, 1, 1, 0}, {0, 2, 0, 1}, {1, 2, 1, 0}};
  CHECK(compute_kendall_consistency(3, circle).circular_triads == 1);
  CHECK(compute_kendall_consistency(3, circle).zeta == 0);
  CHECK(compute_kendall_consistency(3, std::vector<PairCount>{{0, 1, 1, 0}, {0, 2, 1, 0}, {1, 2, 1, 0}}).zeta == 1);
  CHECK(compute_kendall_agreement(4, std::vector<PairCount>{{0, 1, 4, 0}, {0, 2, 0, 4}, {1, 2, 4, 0}}).u == 1);
  CHECK(compute_kendall_agreement(4, std::vector<PairCount>{{0, 1, 2, 2}}).u == doctest::Approx(-1.0 / 3));
}

TEST_CASE("Plackett-Luce scores maximise the likelihood, with ties and partial rankings") {
  const RankedPanel panel(4, 5,
                          {{0, {0, 1, 2, 3}, {1, 2, 3, 4}},
                           {1, {3, 1, 0, 2}, {1, 2.5, 2.5, 4}},
                           {2, {2, 0, 1, 3}, {1, 3, 3, 3}},
                           {3, {1, 3}, {1, 2}},
                           {4, {0, 2, 1}, {1.5, 1.5, 3}}});
  const ScaleLikelihood likelihood = panel.make_likelihood(std::vector<double>(5, 1));
  const std::vector<double> scores = fit_scale(likelihood, {});
  const std::vector<double> curvature = compute_scale_curvature(likelihood, {}, scores).compute_diagonal();
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const auto compute_shifted_likelihood = [&](double offset) {
      std::vector<double> other = scores;
      other[i] += offset;
      return panel.compute_log_likelihood(other);
    };
    CHECK(std::abs(compute_shifted_likelihood(1e-3) - compute_shifted_likelihood(-1e-3)) < 1e-8);
    CHECK((2 * compute_shifted_likelihood(0) - compute_shifted_likelihood(1e-3) - compute_shifted_likelihood(-1e-3)) /
              1e-6 ==
          doctest::Approx(curvature[i]).epsilon(1e-4));
  }
}

TEST_CASE("Friedman's test corrects for ties, and an observer's repeats count once") {
  std::vector<RankedTrial> trials{{0, {0, 1, 2}, {1, 2, 3}}, {1, {0, 1, 2}, {1.5, 1.5, 3}}, {2, {1, 0, 2}, {1, 2, 3}}};
  // Rank sums 4.5, 4.5 and 9: W = 12 * 13.5 / (9 * 24 - 3 * 6).
  CHECK(compute_concordance(3, 3, trials).kendall_w == doctest::Approx(162.0 / 198));
  CHECK(compute_concordance(3, 3, trials).p == doctest::Approx(std::exp(-3 * 162.0 / 198)));
  trials.push_back(trials.front());
  CHECK(compute_concordance(3, 3, trials).friedman_chi2 == doctest::Approx(6 * 162.0 / 198));
}
