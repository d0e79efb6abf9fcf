#include <format>

#include "core/context.h"
#include "core/random.h"
#include "experiment/methods/registry.h"
#include "experiment/planning/plan.h"
#include "tests/experiment/session_driver.h"
#include "tests/helpers/temporary_directory.h"

namespace meshjury::test {

using namespace experiment;

namespace {

constexpr const char* no_dummies = R"("timing": {"show_s": 1, "grey_s": 0.5}, "session": {"dummy_trials": 0})";

Input make_random_input(Random& random) {
  const std::vector<Input> inputs{input::Confirm{},
                                  input::Confirm{},
                                  input::SetValue{random.draw_index(4), static_cast<double>(random.draw_index(4))},
                                  input::SetValue{random.draw_index(2), random.draw_uniform(-10, 120)},
                                  input::SetValue{0, 1},
                                  input::Move{random.draw_index(4), random.draw_index(4)},
                                  input::SelectView{random.draw_index(5)},
                                  input::SelectView{},
                                  input::SetText{random.draw_index(2), "a"},
                                  input::Orbit{random.draw_normal(), random.draw_normal()},
                                  input::Zoom{random.draw_uniform(0.5, 2)},
                                  input::Focus{random.draw_bernoulli(0.9)}};
  return inputs[random.draw_index(inputs.size())];
}

}  // namespace

TEST_CASE("input from before the question, or in its first quarter second, does not count as a vote") {
  const Protocol protocol = make_cube_protocol("acr", no_dummies);
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  driver.advance_to_next_trial();
  for (int question_frame_count = 0; question_frame_count < 4;
       question_frame_count += driver.get_trial_screen().shows_question ? 1 : 0) {
    driver.send_input(input::SetValue{0, 5});
    driver.send_input(input::Confirm{});
    driver.run_frame();
  }
  CHECK_FALSE(driver.get_trial_screen().answer.values[0]);
  driver.advance_time(1);
  driver.send_input(input::SetValue{0, 2});
  for (int press = 0; press < 3; ++press) driver.send_input(input::Confirm{});
  CHECK(query_text(store, "SELECT score, round(reaction_s, 3) FROM votes, trials") == "2 1.15");
}

TEST_CASE("a grade outside the scale is ignored") {
  const Protocol protocol = make_cube_protocol("acr", no_dummies);
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  driver.submit_answer(6);
  driver.submit_answer(0);
  CHECK(driver.session.get_saved_trial_count() == 0);
}

TEST_CASE("a timeout is stored as missing, even with a grade selected") {
  const Protocol protocol =
      make_cube_protocol("acr", R"("timing": {"show_s": 1, "timeout_s": 2}, "session": {"dummy_trials": 0})");
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  driver.advance_to_question();
  driver.send_input(input::SetValue{0, 4});
  driver.advance_time(2);
  CHECK(query_text(store, "SELECT timed_out, grade IS NULL FROM trials") == "1 1");
  CHECK(query_text(store, "SELECT count(*) FROM votes") == "0");
}

TEST_CASE("nothing is confirmed before the minimum viewing time") {
  const Protocol protocol =
      make_cube_protocol("forced-choice", R"("timing": {"min_view_s": 4}, "session": {"dummy_trials": 0})");
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  driver.submit_answer(1);
  CHECK(driver.session.get_saved_trial_count() == 0);
  driver.advance_time(4);
  driver.send_input(input::Confirm{});
  CHECK(query_text(store, "SELECT winner = b FROM comparisons") == "1");
}

TEST_CASE("losing focus blanks the trial, stops its clock and flags it") {
  const Protocol protocol = make_cube_protocol("acr", no_dummies);
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  driver.advance_to_next_trial();
  driver.advance_time(1);
  driver.send_input(input::Focus{false});
  driver.advance_time(60);
  CHECK_FALSE(driver.is_in_trial());
  driver.send_input(input::Focus{true});
  driver.run_frame();
  CHECK(driver.get_trial_screen().images.size() == 1);
  driver.submit_answer(3);
  driver.submit_answer(3);
  CHECK(query_text(store, "SELECT interrupted FROM trials") == "1 0");
  CHECK(query_text(store, "SELECT round(duration_s, 3) FROM phases WHERE name = 'show'") == "1 1");
}

TEST_CASE("Escape asks before quitting") {
  const Protocol protocol = make_cube_protocol("acr", no_dummies);
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  driver.advance_to_question();
  driver.send_input(input::Cancel{});
  CHECK_FALSE(driver.get_text_screen().cancel_label.empty());
  driver.send_input(input::Cancel{});
  CHECK(driver.is_in_trial());
  driver.send_input(input::Cancel{});
  CHECK_FALSE(driver.advance_to_next_trial());
  CHECK(query_text(store, "SELECT count(*) FROM trials") == "0");
}

TEST_CASE("a ranking's shuffled starting order takes a second Confirm to become an answer") {
  const Protocol protocol = make_cube_protocol("ranking", R"("session": {"dummy_trials": 0})", 2, 3);
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  driver.advance_to_question();
  driver.send_input(input::Confirm{});
  driver.send_input(input::Confirm{});
  CHECK(driver.session.get_saved_trial_count() == 0);
  driver.advance_time(0.5);
  driver.send_input(input::Move{2, 0});
  driver.send_input(input::Confirm{});
  CHECK(query_text(store, "SELECT value FROM slots WHERE item IS NOT NULL ORDER BY item") == "2 3 1");
}

TEST_CASE("nothing is stored about someone who does not consent; the questionnaire follows consent") {
  const Protocol protocol = make_cube_protocol("acr", R"("session": {"consent": "May we?", "questionnaire": ["age"]})");
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver declining(protocol, store, "p01");
  declining.advance_time(1);
  CHECK(declining.get_text_screen().body == "May we?");
  declining.send_input(input::Cancel{});
  CHECK(store.get_observers().empty());

  SessionDriver agreeing(protocol, store, "p02");
  for (const char* age : {"", "old", " 23,5"}) {
    agreeing.advance_time(1);
    agreeing.send_input(input::SetText{0, age});
    agreeing.send_input(input::Confirm{});
  }
  CHECK(query_text(store, "SELECT observer, field, value FROM questionnaire") == "p02 age 23.5");
}

TEST_CASE(
    "a resumed session asks who it is, repeats instructions and dummies, and neither loses nor duplicates a vote") {
  const TemporaryDirectory directory;
  const Protocol protocol = make_cube_protocol("acr", R"("timing": {"show_s": 1, "grey_s": 0},
                                            "session": {"dummy_trials": 2, "instructions": "Look."})");
  {
    StudyStore store(directory / "study.sqlite", protocol, StudyKind::people, Context());
    SessionDriver driver(protocol, store);
    for (const double grade : {3, 3, 1, 2}) driver.submit_answer(grade);
    driver.advance_to_question();
  }
  StudyStore store(directory / "study.sqlite", protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store, "P01");
  driver.advance_time(1);
  check_contains(driver.get_text_screen().title, "same person");
  driver.send_input(input::Confirm{});
  CHECK(driver.get_text_screen().body == "Look.");
  for (const double grade : {3, 3, 4, 5, 4, 5}) driver.submit_answer(grade);
  CHECK_FALSE(driver.advance_to_next_trial());

  const Plan plan = plan_trials(protocol, "p01", 0);
  const std::vector grades{1, 2, 4, 5, 4, 5};
  for (std::size_t i = 0; i < grades.size(); ++i) {
    const std::string& id = protocol.stimuli[plan[i + 2].stimuli[0]].id;
    CHECK(query_text(store, std::format("SELECT observer, score FROM votes WHERE stimulus = '{}'", id)) ==
          std::format("p01 {}", grades[i]));
  }
  CHECK(query_text(store, "SELECT sum(warm_up), count(*) FROM trials") == "2 10");
  CHECK(query_text(store, "SELECT gap_s IS NOT NULL FROM sittings") == "0 1");
}

TEST_CASE("when a write fails, the screen does not advance and no save is reported") {
  const Protocol protocol = make_cube_protocol("acr", no_dummies);
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  driver.submit_answer(3);
  store.get_database().execute_script(
      "CREATE TRIGGER fault BEFORE INSERT ON phases BEGIN SELECT RAISE(FAIL, 'fault'); END");
  CHECK_THROWS(driver.submit_answer(4));
  CHECK(driver.session.get_saved_trial_count() == 1);
  CHECK(query_text(store, "SELECT count(*) FROM trials") == "1");
}

TEST_CASE("with random input, every method ends with each trial stored once and every vote on its scale") {
  for (const Method* method : get_all_methods()) {
    const std::string name(method->name);
    CAPTURE(name);
    const std::string timing = method->view == "traces" ? R"({"show_s": 20})" : R"({"grey_s": 0.5})";
    const std::string extra_keys = name == "threshold" ? R"(, "threshold": {"trials_per_content": 3})" : "";
    const Protocol protocol = make_cube_protocol(
        name, std::format(R"("session": {{"dummy_trials": 0}}, "timing": {}{})", timing, extra_keys), 2, 3);
    StudyStore store({}, protocol, StudyKind::people, Context());
    SessionDriver driver(protocol, store, "p01", 0.5);
    Random random(7);
    while (!std::holds_alternative<Finished>(driver.session.get_screen())) {
      driver.send_input(make_random_input(random));
      if (random.draw_bernoulli(0.5)) driver.run_frame();
    }
    CHECK(query_text(store, "SELECT count(*), max(position) FROM trials") ==
          std::format("{0} {0}", driver.session.get_total_trial_count()));
    const double low = name == "dscqs" ? -100 : protocol.scale.low;
    CHECK(query_text(store, std::format("SELECT count(*) FROM votes WHERE score NOT BETWEEN {} AND {}", low,
                                        protocol.scale.high)) == "0");
  }
}

}  // namespace meshjury::test
