#include "experiment/simulation/simulation.h"

#include <cmath>
#include <format>

#include "core/context.h"
#include "experiment/methods/registry.h"
#include "tests/experiment/session_driver.h"

namespace meshjury::test {

using namespace experiment;

namespace {

// Requires contents with one version each.
GroundTruth make_two_level_truth(const Protocol& protocol, double reference, double version) {
  GroundTruth truth;
  for (const Stimulus& stimulus : protocol.stimuli)
    truth.scores.push_back({stimulus.is_reference ? reference : version});
  return truth;
}

GroundTruth make_monotonic_truth(const Protocol& protocol) {
  std::vector<std::vector<double>> errors;
  errors.reserve(protocol.stimuli.size());
  for (std::size_t i = 0; i < protocol.stimuli.size(); ++i) {
    errors.push_back({static_cast<double>(i - protocol.get_stimulus_content(i).reference)});
  }
  return derive_truth_from_errors(protocol, errors);
}

}  // namespace

TEST_CASE("model observers complete every method and its variants") {
  std::vector<std::pair<std::string, std::string>> studies{
      {"dscqs", R"("presentation": {"variant": 1})"},
      {"dsis", R"("presentation": {"variant": 2, "review_reference": true})"},
      {"dsis", R"("presentation": {"side_by_side": true}, "viewing": {"interactive": true})"},
      {"forced-choice", R"("presentation": {"side_by_side": false, "show_reference": true})"},
      {"forced-choice", R"("sampling": {"type": "adaptive", "trials_per_observer": 8})"},
      {"threshold", R"("threshold": {"procedure": "staircase", "trials_per_content": 8})"},
      {"comparison", R"("presentation": {"all_pairs": true})"},
      {"ranking", R"("presentation": {"items_per_screen": 2})"},
      {"acr", R"("timing": {"min_view_s": 3}, "session": {"consent": "Yes?", "questionnaire": ["age", "glasses"],
                 "sitting_min": 1, "reference_checks": 1, "repeat_checks": 1})"}};
  for (const Method* method : get_all_methods()) studies.emplace_back(method->name, "");
  for (const auto& study : studies) {
    CAPTURE(study.first);
    CAPTURE(study.second);
    const Protocol protocol = make_cube_protocol(study.first, study.second, 2, 4);
    StudyStore store({}, protocol, StudyKind::simulated, Context());
    simulate_panel(protocol, make_monotonic_truth(protocol), {.observer_count = 2}, store, Context());
    CHECK(query_text(store, "SELECT count(*), sum(timed_out) FROM trials") ==
          query_text(store, "SELECT sum(planned_trials), 0 FROM observers"));
    CHECK(query_text(store, std::format("SELECT DISTINCT observer FROM {} ORDER BY 1", protocol.method->view)) ==
          "sim1-01 sim1-02");
    CHECK(store.get_database().read_trials(protocol).size() ==
          cell_to_size(store.get_database().query_value("SELECT count(*) FROM trials")));
  }
}

TEST_CASE("a panel's mean matches the ground truth, with the sign that each method defines") {
  const auto simulate_mean_score = [](const std::string& method, double reference, double version) {
    const Protocol protocol = make_cube_protocol(method, R"("session": {"dummy_trials": 0})", 4, 1);
    StudyStore store({}, protocol, StudyKind::simulated, Context());
    simulate_panel(protocol, make_two_level_truth(protocol, reference, version), {.observer_count = 100, .bias = 0},
                   store, Context());
    return query_number(store, "SELECT avg(score) FROM votes WHERE NOT is_reference");
  };
  // Within four standard errors of 400 votes.
  CHECK(std::abs(simulate_mean_score("acr", 5, 3.3) - 3.3) < 0.12);
  CHECK(std::abs(simulate_mean_score("dscqs", 0, 30) - 30) < 2.5);
  CHECK(std::abs(simulate_mean_score("samviq", 90, 40) - 40) < 2.5);
  CHECK(std::abs(simulate_mean_score("comparison", 0, -1) + 1) < 0.16);
}

TEST_CASE("a stimulus that is 1 JOD better wins three choices in four, and half from careless observers") {
  const Protocol protocol =
      make_cube_protocol("forced-choice", R"("session": {"dummy_trials": 0, "repetitions": 100})", 2, 1);
  for (const std::size_t careless_count : {0U, 10U}) {
    StudyStore store({}, protocol, StudyKind::simulated, Context());
    simulate_panel(protocol, make_two_level_truth(protocol, 0, -1),
                   {.observer_count = 10, .careless_count = careless_count}, store, Context());
    const double fraction = query_number(store, "SELECT avg(winner = content) FROM comparisons");
    CHECK(std::abs(fraction - (careless_count == 0 ? 0.75 : 0.5)) < 0.04);
  }
}

TEST_CASE("a seed gives the same panel again, never twice, and another seed adds other observers") {
  const Protocol protocol = make_cube_protocol("dsis");
  const GroundTruth truth = make_monotonic_truth(protocol);
  StudyStore first({}, protocol, StudyKind::simulated, Context());
  StudyStore second({}, protocol, StudyKind::simulated, Context());
  for (StudyStore* store : {&first, &second, &second})
    simulate_panel(protocol, truth, {.observer_count = 3}, *store, Context());
  CHECK(query_text(first, "SELECT * FROM votes") == query_text(second, "SELECT * FROM votes"));
  simulate_panel(protocol, truth, {.observer_count = 3, .seed = 2}, first, Context());
  CHECK(first.get_observers().size() == 6);
}

}  // namespace meshjury::test
