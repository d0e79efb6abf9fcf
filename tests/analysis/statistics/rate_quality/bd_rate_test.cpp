// Expected deltas are from the Python package bjontegaard, with method="pchip".

#include "analysis/statistics/rate_quality/bd_rate.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/rate_quality/bd_summary.h"
#include "analysis/statistics/ratings/mean_scores.h"
#include "core/random.h"
#include "tests/helpers/checks.h"

using namespace meshjury;
using namespace meshjury::statistics;

namespace {

using RateCurve = std::vector<RatePoint>;

const RateCurve anchor_rate_curve = {{100, 30.1}, {220, 33.4}, {480, 35.2}, {1000, 38.9}};

void check_bd_value(const BdDelta& delta, double expected) {
  CHECK(delta.status == BdStatus::ok);
  CHECK(delta.value == doctest::Approx(expected).epsilon(1e-10));
}

}  // namespace

TEST_CASE("BD-rate and BD-quality equal an independent implementation") {
  struct Case {
    RateCurve test;
    double rate, quality;
  };
  for (const auto& [test, rate, quality] : std::vector<Case>{
           {{{80, 30.9}, {150, 31.2}, {400, 36}, {700, 38.8}, {1300, 39.1}}, -12.350804880721988, 0.5190098730891535},
           {{{90, 29}, {800, 39.5}}, -16.078507632386653, 0.6391190186160631},
           {{{900, 37}, {120, 31}, {300, 36.5}}, -41.05093436967697, 1.2963833297255933}}) {
    check_bd_value(compute_bd_rate(anchor_rate_curve, test, true), rate);
    check_bd_value(compute_bd_quality(anchor_rate_curve, test), quality);
    std::vector<RateCurve> negated = {anchor_rate_curve, test};
    for (RateCurve& curve : negated) {
      for (RatePoint& point : curve) point.quality = -point.quality;
    }
    check_bd_value(compute_bd_rate(negated[0], negated[1], false), rate);
  }
}

TEST_CASE("BD-rate merges non-monotonic points, and BD-quality interpolates them") {
  const BdDelta merged = compute_bd_rate(anchor_rate_curve, RateCurve{{80, 31}, {150, 35}, {400, 34}, {700, 37}}, true);
  check_bd_value(merged, -26.881102407464784);  // with the middle points replaced by (sqrt(150 x 400), 34.5)
  CHECK(merged.merged_point_count == 1);
  check_bd_value(compute_bd_quality(anchor_rate_curve, RateCurve{{80, 31}, {150, 36}, {400, 30.5}, {700, 37}}),
                 -0.07936943871611243);
  check_bd_value(compute_bd_quality(anchor_rate_curve, RateCurve{{80, 31}, {150, 31.2}, {160, 30}, {700, 37}}),
                 -2.0426226471707047);
}

TEST_CASE("BD-rate gives a reason and no value for unusable curves") {
  const auto check_status = [](const RateCurve& test, BdStatus expected) {
    const BdDelta delta = compute_bd_rate(anchor_rate_curve, test, true);
    CHECK(delta.status == expected);
    CHECK(std::isnan(delta.value));
  };
  check_status({{100, 31}, {100, 35}, {0, 30}, {200, undefined}}, BdStatus::too_few_points);
  check_status({{100, 35}, {200, 33}, {400, 33}}, BdStatus::not_increasing);
  check_status({{100, 40}, {200, 45}}, BdStatus::no_overlap);
  check_status({{100, 38}, {200, 45}}, BdStatus::insufficient_overlap);
}

TEST_CASE("a metric's overall BD-rate is the mean over the usable contents") {
  std::vector<ContentCurves> contents;
  for (const double ratio : {0.8, 0.7, 0.9, 0.65}) contents.push_back({{{0, 1}, {1, 4}}, {{0, ratio}, {1, 4 * ratio}}});
  contents.push_back({{{0, 1}, {1, 4}}, {}});
  const DeltaSummary summary = summarize_bd(contents, std::vector{30.0, 40.0}, true).rate;
  CHECK(summary.contents[4].delta.status == BdStatus::too_few_points);
  CHECK(std::isnan(summary.contents[0].ci95_low));
  CHECK(summary.overall.n == 4);
  CHECK(summary.overall.score == doctest::Approx(-23.75));
  // SciPy: 76.25 exp(+-t.ppf(0.975, 3) sem(percents) / 76.25) - 100
  CHECK(summary.overall.ci95_low == doctest::Approx(-39.4994191557827));
  CHECK(summary.overall.ci95_high == doctest::Approx(-3.9007160117916015));
}

TEST_CASE("the BD-rate of scores has a seeded interval that covers the true saving") {
  Random random(1);
  std::vector<ContentCurves> contents(1);
  for (std::size_t j = 0; j < 4; ++j) {
    contents[0].anchor.push_back({j, std::exp2(j)});
    contents[0].test.push_back({4 + j, 0.75 * std::exp2(j)});
  }
  int covered_count = 0;
  for (int study = 0; study < 400; ++study) {
    Votes votes{8, 15};
    for (std::uint32_t k = 0; k < 8 * 15; ++k) {
      const std::uint32_t stimulus = k / 15;
      votes.list.push_back({stimulus, k % 15, 0, stimulus % 4 + 0.6 * random.draw_normal()});
    }
    std::vector<double> scores;
    for (const MeanScore& score : compute_mean_scores(votes)) scores.push_back(score.estimate.score);
    const ResampledScores resampled = resample_scores(votes, scores, 50, study);
    if (study == 0) CHECK(resampled.samples == resample_scores(votes, scores, 50, 0).samples);
    const Estimate overall = summarize_bd(contents, scores, true, resampled).rate.overall;
    covered_count += overall.ci95_low <= -25 && -25 <= overall.ci95_high ? 1 : 0;
  }
  CHECK(std::abs(covered_count / 4.0 - 95) <= 3);
}
