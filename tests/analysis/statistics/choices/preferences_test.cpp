#include "analysis/statistics/choices/preferences.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/basic/distributions.h"
#include "core/random.h"
#include "tests/helpers/checks.h"

using namespace meshjury;
using namespace meshjury::statistics;

namespace {

/// Content c has level 0 at index 2 c and level 1 at index 2 c + 1.
std::vector<FactorStimulus> make_two_level_stimuli(std::uint32_t content_count) {
  std::vector<FactorStimulus> stimuli(2 * content_count);
  for (std::uint32_t i = 0; i < stimuli.size(); ++i) stimuli[i] = {i / 2, i % 2};
  return stimuli;
}

/// Each content has 60 trials by 20 observers, of which level 0 wins `win_counts[content]`.
Preference estimate_from_win_counts(const std::vector<std::uint32_t>& win_counts) {
  std::vector<PairedTrial> trials;
  for (std::uint32_t c = 0; c < win_counts.size(); ++c) {
    for (std::uint32_t t = 0; t < 60; ++t)
      trials.push_back({(t + 5 * c) % 20, 2 * c + 1, 2 * c, t < win_counts[c] ? 0.0 : 1.0});
  }
  return estimate_preferences(trials, make_two_level_stimuli(win_counts.size())).at(0);
}

}  // namespace

TEST_CASE("a preference in 168 of 240 trials generalises if the contents agree") {
  const Preference consistent = estimate_from_win_counts({45, 38, 44, 41});
  CHECK(consistent.trial_count == 240);
  CHECK(consistent.a_preferred == doctest::Approx(0.7));
  CHECK(consistent.scope == PreferenceScope::observers_and_contents);
  // SciPy: 2 t.sf(0.2 / (sem(fractions) sqrt(0.25 / 0.21)), 3)
  CHECK(consistent.test.p == doctest::Approx(0.006095548179077868));
  CHECK(consistent.test.ci95_low > 0.5);

  const Preference inconsistent = estimate_from_win_counts({60, 58, 30, 20});
  CHECK(inconsistent.test.p > 0.05);
  CHECK(inconsistent.test_for_fixed_contents.p < 0.001);
}

TEST_CASE("a preference has an interval if unanimous, and none from a single trial") {
  const Preference unanimous = estimate_from_win_counts({60});
  CHECK(unanimous.scope == PreferenceScope::observers);
  CHECK(unanimous.test.ci95_high == doctest::Approx(1));
  CHECK(unanimous.test.ci95_low == doctest::Approx(60 / (60 + 2.093024 * 2.093024)));  // Wilson, with t(0.975, 19)
  const Preference single =
      estimate_preferences(std::vector<PairedTrial>{{0, 0, 1, 1}}, make_two_level_stimuli(1)).at(0);
  CHECK(single.scope == PreferenceScope::trials);
  CHECK(std::isnan(single.test.p));
}

TEST_CASE("a preference counts pairs within a stratum, and a ranking as one trial") {
  const std::vector<FactorStimulus> stimuli = {{0, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {0}};
  const std::vector<RankedTrial> rankings = {{0, {4, 0, 1, 2, 3}, {1, 2, 3, 4, 5}},
                                             {1, {4, 1, 0, 2, 3}, {1, 2.5, 2.5, 4, 5}}};
  const std::vector<Preference> preferences = estimate_preferences(rankings, stimuli);
  REQUIRE(preferences.size() == 1);
  CHECK(preferences[0].is_matched);
  CHECK(preferences[0].trial_count == 2);
  CHECK(preferences[0].pair_count == 4);
  CHECK(preferences[0].a_wins == 3.5);
  CHECK_FALSE(estimate_preferences(std::vector<PairedTrial>{{0, 0, 3, 1}}, stimuli).at(0).is_matched);
}

TEST_CASE("without a true preference the test rejects in at most 6% of studies, despite differing tastes") {
  Random random(1);
  int rejection_count = 0;
  constexpr int study_count = 2000;
  for (int study = 0; study < study_count; ++study) {
    std::vector<double> content_effects(2 + study % 5);
    for (double& effect : content_effects) effect = 0.5 * random.draw_normal();
    std::vector<PairedTrial> trials;
    for (std::uint32_t observer = 0; observer < 10; ++observer) {
      const double taste = 0.5 * random.draw_normal();
      for (std::size_t t = 0; t < 10; ++t) {
        const std::uint32_t c = random.draw_index(content_effects.size());
        trials.push_back({observer, 2 * c, 2 * c + 1,
                          random.draw_bernoulli(compute_normal_cdf(taste + content_effects[c])) ? 1.0 : 0.0});
      }
    }
    const PreferenceTest test = estimate_preferences(trials, make_two_level_stimuli(6)).at(0).test;
    CHECK((test.p < 0.05) == (test.ci95_low > 0.5 || test.ci95_high < 0.5));
    rejection_count += test.p < 0.05 ? 1 : 0;
  }
  CHECK(rejection_count <= 0.06 * study_count);
}
