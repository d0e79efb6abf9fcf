#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/statistics/screening/auto_choices.h"
#include "analysis/statistics/screening/auto_ratings.h"
#include "core/random.h"
#include "tests/helpers/checks.h"

using namespace meshjury;
using namespace meshjury::statistics;

namespace {

/// With `has_planted_voters`, observer 0 votes at random, 1 in reverse and 2 constantly.
Votes simulate_screening_votes(std::uint32_t observer_count, double quality_range, bool has_planted_voters,
                               Random& random) {
  Votes votes{60, observer_count};
  for (std::uint32_t i = 0; i < observer_count; ++i) {
    const double bias = 0.3 * random.draw_normal();
    const double noise = random.draw_uniform(0.4, 0.8);
    for (std::uint32_t j = 0; j < 60; ++j) {
      const double quality = 3 + quality_range * (j / 59.0 - 0.5);
      const double grade = std::clamp(std::round(quality + bias + noise * random.draw_normal()), 1.0, 5.0);
      const std::array planted{1.0 + random.draw_index(5), 6 - grade, 3.0};
      votes.list.push_back({j, i, 0, has_planted_voters && i < 3 ? planted[i] : grade});
    }
  }
  sort_votes(votes);
  return votes;
}

/// 12 observers, 8 stimuli `gap` JOD apart, 112 trials each. Planted: 0 random, 1 reversed, 2 always `a`.
std::vector<PairedTrial> simulate_screening_choices(double gap, bool has_planted_voters, Random& random) {
  std::vector<PairedTrial> trials;
  for (std::uint32_t i = 0; i < 12; ++i) {
    for (std::uint32_t t = 0; t < 128; ++t) {
      const std::uint32_t a = t % 8;
      const std::uint32_t b = t / 8 % 8;
      if (a == b) continue;
      const bool a_wins = random.draw_bernoulli(compute_win_probability(ChoiceModel::thurstone, gap * a - gap * b));
      const std::array planted{random.draw_bernoulli(0.5), !a_wins, true};
      trials.push_back({i, a, b, (has_planted_voters && i < 3 ? planted[i] : a_wins) ? 1.0 : 0.0});
    }
  }
  return trials;
}

auto count_rejections(std::span<const ScreeningVerdict> verdicts) {
  return std::ranges::count_if(verdicts, &ScreeningVerdict::is_rejected);
}

}  // namespace

TEST_CASE("auto screening finds planted raters, and rejects hardly more attentive ones than BT.500") {
  Random random(1);
  const std::array expected{RejectionReason::uncorrelated, RejectionReason::reversed, RejectionReason::constant};
  int found_count = 0;
  int extra_count = 0;
  for (int study = 0; study < 100; ++study) {
    const Votes votes = simulate_screening_votes(24, 4, true, random);
    const std::vector<ExtremeVotes> extreme_votes = count_extreme_votes(votes).observers;
    const std::vector<ScreeningVerdict> verdicts = screen_ratings(votes, extreme_votes);
    for (std::size_t i = 0; i < 3; ++i) found_count += verdicts[i].reason == expected[i] ? 1 : 0;
    for (std::size_t i = 3; i < 24; ++i)
      extra_count += verdicts[i].is_rejected() != extreme_votes[i].is_erratic(5) ? 1 : 0;
  }
  CHECK(found_count >= 0.97 * 300);
  CHECK(extra_count <= 0.005 * 2100);
}

TEST_CASE("auto screening rejects no rater for low correlation in a narrow range or a panel of three") {
  Random random(2);
  for (const double quality_range : {0.0, 0.4, 0.8}) {
    for (int study = 0; study < 20; ++study) {
      const auto verdicts = screen_ratings(simulate_screening_votes(24, quality_range, false, random), {});
      CHECK(count_rejections(verdicts) == 0);
      CHECK(verdicts[0].test == AgreementTest::narrow_range);
    }
  }
  const auto verdicts = screen_ratings(simulate_screening_votes(3, 4, true, random), {});
  CHECK(count_rejections(verdicts) == 0);
  CHECK(verdicts[0].test == AgreementTest::too_few_responses);
  CHECK(screen_ratings({}, {}).empty());
}

TEST_CASE("auto screening counts failed checks against the panel's failure rate") {
  Random random(3);
  const Votes votes = simulate_screening_votes(24, 4, false, random);
  std::vector<CheckTally> checks(24, {4, 0});
  checks[5].failure_count = 4;
  checks[6].failure_count = 1;
  const auto verdicts = screen_ratings(votes, {}, checks);
  CHECK(verdicts[5].reason == RejectionReason::failed_checks);
  CHECK(verdicts[5].checks_p / std::pow(0.05, 4) == doctest::Approx(1));
  CHECK(count_rejections(verdicts) == 1);

  for (CheckTally& tally : checks) tally.failure_count = std::max<std::size_t>(tally.failure_count, 2);
  CHECK(count_rejections(screen_ratings(votes, {}, checks)) == 0);
  CHECK(is_failed_rating_check(3, 5, 4));
  CHECK_FALSE(is_failed_rating_check(4, 5, 4));
}

TEST_CASE("auto screening finds random, reversed and one-sided choices") {
  Random random(4);
  for (int study = 0; study < 10; ++study) {
    const auto verdicts = screen_choices(8, 12, simulate_screening_choices(0.8, true, random));
    CHECK(verdicts[0].reason == RejectionReason::uncorrelated);
    CHECK(verdicts[1].reason == RejectionReason::reversed);
    CHECK(verdicts[2].reason == RejectionReason::one_sided);
    CHECK(count_rejections(verdicts) == 3);
    CHECK(count_rejections(screen_choices(8, 12, simulate_screening_choices(0.05, false, random))) == 0);
  }
}

TEST_CASE("auto screening does not take a table that lists the winner first for one-sided choices") {
  Random random(5);
  std::vector<PairedTrial> trials = simulate_screening_choices(0.8, false, random);
  for (PairedTrial& trial : trials) {
    if (trial.a_wins == 0) trial = {trial.observer, trial.b, trial.a, 1};
  }
  CHECK(count_rejections(screen_choices(8, 12, trials)) == 0);
}

TEST_CASE("auto screening finds random and reversed rankings") {
  Random random(6);
  std::vector<RankedTrial> trials;
  for (std::uint32_t t = 0; t < 12 * 15; ++t) {
    RankedTrial& trial =
        trials.emplace_back(t % 12, std::vector<std::uint32_t>{0, 1, 2, 3, 4}, std::vector<double>{1, 2, 3, 4, 5});
    const std::size_t swapped = random.draw_index(4);
    std::swap(trial.stimuli[swapped], trial.stimuli[swapped + 1]);
    if (trial.observer == 0) random.shuffle_items(trial.stimuli);
    if (trial.observer == 1) std::ranges::reverse(trial.stimuli);
  }
  const auto verdicts = screen_rankings(5, 12, trials);
  CHECK(verdicts[0].reason == RejectionReason::uncorrelated);
  CHECK(verdicts[1].reason == RejectionReason::reversed);
  CHECK(count_rejections(verdicts) == 2);
}
