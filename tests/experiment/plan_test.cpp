#include "experiment/planning/plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/context.h"
#include "experiment/protocol/protocol_file.h"
#include "tests/experiment/session_driver.h"

namespace meshjury::test {

using namespace experiment;

namespace {

std::size_t count_consecutive_repeats(const Protocol& protocol, const Plan& plan) {
  std::size_t repeats = 0;
  for (std::size_t i = 1; i < plan.size(); ++i) {
    repeats += protocol.contents[plan[i].content].object == protocol.contents[plan[i - 1].content].object ? 1 : 0;
  }
  return repeats;
}

Plan filter_scored_trials(Plan plan) {
  std::erase_if(plan, [](const PlannedTrial& trial) { return trial.role != Role::scored; });
  return plan;
}

// Returns how many more times each stimulus is in the first slot than in the last.
std::map<std::size_t, int> compute_side_imbalances(const Plan& plan) {
  std::map<std::size_t, int> imbalance;
  for (const PlannedTrial& trial : filter_scored_trials(plan)) {
    ++imbalance[trial.stimuli.front()];
    --imbalance[trial.stimuli.back()];
  }
  return imbalance;
}

int compute_count_range(const std::map<std::size_t, int>& counts) {
  std::set<int> values;
  for (const auto& [stimulus, count] : counts) values.insert(count);
  return *values.rbegin() - *values.begin();
}

}  // namespace

TEST_CASE("over 10,000 seeds no content repeats in consecutive trials and the reference comes first half the time") {
  // Two contents constrain the order most tightly; three of odd size constrain the sides most tightly.
  std::vector protocols{make_cube_protocol("dscqs", "", 2, 3),
                        make_cube_protocol("dscqs", R"("session": {"reference_checks": 2})", 3, 3),
                        make_cube_protocol("dscqs", R"("session": {"sitting_min": 9, "repeat_checks": 1})", 4, 2)};
  std::size_t repeats = 0;
  std::size_t unbalanced = 0;
  std::size_t incomplete = 0;
  for (std::uint64_t seed = 0; seed < 10'000; ++seed) {
    Protocol& protocol = protocols[seed % protocols.size()];
    protocol.seed = seed;
    const Plan plan = plan_trials(protocol, "p01", 0);
    repeats += count_consecutive_repeats(protocol, plan);
    const std::map<std::size_t, int> imbalance = compute_side_imbalances(plan);
    int reference_imbalance = 0;
    for (const Content& content : protocol.contents) reference_imbalance += imbalance.at(content.reference);
    unbalanced += std::abs(reference_imbalance) > 1 ? 1 : 0;
    incomplete += imbalance.size() != protocol.stimuli.size() ? 1 : 0;
  }
  CHECK(repeats == 0);
  CHECK(unbalanced == 0);
  CHECK(incomplete == 0);
}

TEST_CASE("forced choice shows every pair once, and each stimulus on either side equally often") {
  Protocol protocol = make_cube_protocol("forced-choice", "", 2, 5);
  for (protocol.seed = 0; protocol.seed < 200; ++protocol.seed) {
    const Plan plan = filter_scored_trials(plan_trials(protocol, "p01", 0));
    std::set<std::pair<std::size_t, std::size_t>> pairs;
    for (const PlannedTrial& trial : plan) pairs.insert(std::minmax(trial.stimuli[0], trial.stimuli[1]));
    CHECK(plan.size() == 30);
    CHECK(pairs.size() == 30);
    CHECK(std::ranges::all_of(compute_side_imbalances(plan),
                              [](const auto& imbalance) { return std::abs(imbalance.second) <= 1; }));
  }
}

TEST_CASE("no stimulus is favoured by the order or by the sides") {
  const Protocol protocol = make_cube_protocol("dscqs", R"("session": {"dummy_trials": 0})");
  std::map<std::size_t, int> first_trial_counts;
  std::map<std::size_t, int> imbalance;
  for (int observer = 0; observer < 3000; ++observer) {
    const Plan plan = plan_trials(protocol, std::to_string(observer), 0);
    ++first_trial_counts[std::ranges::max(plan.front().stimuli)];
    for (const auto& [stimulus, count] : compute_side_imbalances(plan)) imbalance[stimulus] += count;
  }
  // Four standard deviations of the binomial counts.
  for (const auto& [stimulus, count] : first_trial_counts) CHECK(std::abs(count - 500) < 82);
  for (const auto& [stimulus, count] : imbalance) CHECK(std::abs(count) < 220);
}

TEST_CASE("subsets cover all stimuli equally across observers") {
  const Protocol protocol =
      make_cube_protocol("acr", R"("sampling": {"type": "subset", "trials_per_observer": 7})", 4, 5);
  std::map<std::size_t, int> votes;
  for (std::size_t slot = 0; slot < 11; ++slot) {
    const Plan plan = plan_trials(protocol, "p", slot);
    CHECK(count_consecutive_repeats(protocol, plan) == 0);
    for (const PlannedTrial& trial : filter_scored_trials(plan)) ++votes[trial.stimuli[0]];
  }
  CHECK(votes.size() == 20);
  CHECK(compute_count_range(votes) == 1);
}

TEST_CASE("in a naming study each observer sees each object once, and the panel every version") {
  const Protocol protocol =
      make_cube_protocol("naming", R"("training": [{"reference": "shape:gear"}, {"reference": "shape:vase"}])");
  std::map<std::size_t, int> exposure_counts;
  for (std::size_t slot = 0; slot < 3; ++slot) {
    const Plan plan = plan_trials(protocol, "p", slot);
    std::set<std::size_t> objects;
    for (const PlannedTrial& trial : plan) {
      CHECK(objects.insert(trial.content).second);
      CHECK(protocol.contents[trial.content].is_training == (trial.role != Role::scored));
    }
    for (const PlannedTrial& trial : filter_scored_trials(plan)) ++exposure_counts[trial.stimuli[0]];
  }
  CHECK(exposure_counts.size() == 9);
  CHECK(compute_count_range(exposure_counts) == 0);
}

TEST_CASE("a long study is split into sittings of at most 30 minutes that each begin with dummies") {
  const Plan plan = plan_trials(make_cube_protocol("dscqs", "", 5, 16), "p01", 0);
  std::map<int, double> seconds;
  std::map<int, int> dummies;
  for (const PlannedTrial& trial : plan) {
    if (!seconds.contains(trial.sitting)) CHECK(trial.role == Role::dummy);
    seconds[trial.sitting] += trial.expected_s;
    dummies[trial.sitting] += trial.role == Role::dummy ? 1 : 0;
  }
  CHECK(dummies == std::map<int, int>{{1, 5}, {2, 3}, {3, 3}});
  for (const auto& [sitting, length_s] : seconds) CHECK(length_s <= 1800);
  CHECK(std::ranges::count(plan, true, &PlannedTrial::break_before) == 3);
}

TEST_CASE("with three contents or more, every observer has the same number of trials") {
  const Protocol protocol = make_cube_protocol("dscqs", "", 5, 16);
  for (int observer = 0; observer < 100; ++observer)
    CHECK(plan_trials(protocol, std::to_string(observer), 0).size() == 91);
}

TEST_CASE("a single content is accepted, and an unsatisfiable ordering constraint is rejected with the reason") {
  CHECK(plan_trials(make_cube_protocol("dsis", "", 1, 4), "p01", 0).size() == 9);
  const std::string unbalanced_protocol = R"({"version": 1, "method": "acr", "contents": [
    {"reference": "shape:cube", "stimuli": [{"distort": {"type": "noise", "amplitude": [0.1, 0.2, 0.3]}}]},
    {"reference": "shape:gear", "stimuli": [{"distort": {"type": "noise", "amplitude": 0.1}}]}]})";
  check_contains(capture_error_message([&] { parse_protocol(unbalanced_protocol, "study.json", Context()); }),
                 "'cube' would have 3 of an observer's 4");
}

}  // namespace meshjury::test
