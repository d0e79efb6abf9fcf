#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "analysis/statistics/choices/lapses.h"
#include "core/random.h"
#include "tests/helpers/checks.h"

using namespace meshjury;
using namespace meshjury::statistics;

TEST_CASE("intervals of plain scores allow for lapses that the trials do not prove") {
  constexpr ChoiceModel model = ChoiceModel::thurstone;
  constexpr int study_count = 60;
  const auto get_true_score = [](std::uint32_t stimulus) { return 0.7 * (stimulus - 3.5); };
  Random random(1);
  std::array<int, 2> covered_counts{};  // without and with the lapse uncertainty
  for (int study = 0; study < study_count; ++study) {
    std::vector<PairedTrial> trials;
    for (std::uint32_t k = 0; k < 24 * 64; ++k) {
      const std::uint32_t a = k % 8;
      const std::uint32_t b = k / 8 % 8;
      const double probability = compute_win_probability(model, get_true_score(a) - get_true_score(b), 0.05);
      if (a < b) trials.push_back({k / 64, a, b, random.draw_bernoulli(probability) ? 1.0 : 0.0});
    }
    const std::array panels{PairedPanel(8, 24, trials)};
    ScaleProblem problem = make_paired_problem(panels[0], model);
    for (int& covered_count : covered_counts) {
      const ScaleEstimate estimate = estimate_scale(problem, 50, study);
      for (std::uint32_t i = 0; i < 8; ++i) {
        const auto [low, high] = estimate.compute_interval(i);
        covered_count += low <= get_true_score(i) && get_true_score(i) <= high ? 1 : 0;
      }
      CHECK((estimate.compute_difference_p(4, 3) < 0.05) == (estimate.compute_interval(4, 3)[0] > 0));
      problem.uncertainty = get_lapse_uncertainty(estimate_lapse_rate(panels, model), 0, 0);
    }
  }
  CHECK(covered_counts[0] < 0.88 * 8 * study_count);
  CHECK(covered_counts[1] >= 0.93 * 8 * study_count);
}
