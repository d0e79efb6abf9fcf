#include <cmath>

#include "core/context.h"
#include "tests/experiment/session_driver.h"

namespace meshjury::test {

using namespace experiment;

namespace {

constexpr const char* short_rotation_settings = R"("timing": {"show_s": 2, "grey_s": 1}, "session": {"dummy_trials": 0},
                                         "viewing": {"rotation": {"degrees_per_second": 36}})";

bool shows_images(const TrialScreen& screen) { return !screen.images.empty(); }

}  // namespace

TEST_CASE("a phase's length and its final angle do not depend on the frame rate") {
  const Protocol protocol = make_cube_protocol("acr", short_rotation_settings);
  for (const double hz : {60.0, 144.0, 2000.0}) {
    CAPTURE(hz);
    StudyStore store({}, protocol, StudyKind::people, Context());
    SessionDriver driver(protocol, store, "p01", 1 / hz);
    driver.advance_to_next_trial();
    driver.wait_until(shows_images);
    const double first_deg = driver.get_trial_screen().pose.yaw_deg;
    double last_deg = first_deg;
    for (; shows_images(driver.get_trial_screen()); driver.run_frame())
      last_deg = driver.get_trial_screen().pose.yaw_deg;
    driver.submit_answer(3);
    CHECK(std::abs(std::abs(last_deg - first_deg) - 72) <= 1.01 * 36 / hz);
    CHECK(std::abs(query_number(store, "SELECT duration_s FROM phases WHERE name = 'show'") - 2) <= 0.51 / hz);
    CHECK(query_number(store, "SELECT frames FROM phases WHERE name = 'show'") == 2 * hz);
    CHECK(query_text(store, "SELECT sum(dropped_frames) FROM phases") == "0");
  }
}

TEST_CASE("a stall of 100 ms is counted on its own trial and phase, which still ends on time") {
  const Protocol protocol = make_cube_protocol("acr", short_rotation_settings);
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store, "p01", 1.0 / 60);
  driver.submit_answer(3);
  driver.wait_until(shows_images);
  driver.now_s += 0.1;
  driver.submit_answer(3);
  CHECK(query_text(store, "SELECT trial, name, dropped_frames FROM phases WHERE dropped_frames > 0") == "2 show 6");
  CHECK(query_text(store, "SELECT round(duration_s, 3) FROM phases WHERE name = 'show'") == "2 2");
}

TEST_CASE("DSCQS variant II plays A, B, A, B with grey between, and takes marks from the second run") {
  const Protocol protocol = make_cube_protocol("dscqs", R"("session": {"dummy_trials": 0})");
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store, "p01", 0.25);
  driver.advance_to_next_trial();
  const bool reference_first = protocol.stimuli[driver.session.get_current_trial()->stimuli[0]].is_reference;
  driver.advance_time(26);
  CHECK_FALSE(driver.get_trial_screen().shows_question);
  driver.advance_time(30);
  CHECK(driver.get_trial_screen().answer.values == std::vector<std::optional<double>>(2));
  driver.send_input(input::SetValue{0, 80});
  driver.send_input(input::Confirm{});
  CHECK(driver.session.get_saved_trial_count() == 0);
  driver.send_input(input::SetValue{1, 35});
  driver.send_input(input::Confirm{});
  CHECK(query_text(store, "SELECT name, onset_s FROM phases") ==
        "grey 0 show 3 grey 13 show 16 grey 26 show 29 grey 39 show 42 vote 52");
  CHECK(query_number(store, "SELECT score FROM votes") == (reference_first ? 45 : -45));
}

TEST_CASE("meshes that are late lengthen the grey interval and flag the trial, but never shorten the showing") {
  const Protocol protocol = make_cube_protocol("acr", short_rotation_settings);
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  driver.advance_to_next_trial();
  driver.meshes_ready = false;
  driver.advance_time(5);
  CHECK_FALSE(shows_images(driver.get_trial_screen()));
  driver.meshes_ready = true;
  driver.submit_answer(3);
  driver.submit_answer(3);
  CHECK(query_text(store, "SELECT delayed FROM trials") == "1 0");
  CHECK(query_text(store, "SELECT round(duration_s, 3) FROM phases WHERE name = 'show'") == "2 2");
}

TEST_CASE("the photodiode patch toggles on each onset frame and on no other") {
  const Protocol protocol =
      make_cube_protocol("acr", short_rotation_settings + std::string(R"(, "presentation": {"photodiode": true})"));
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  driver.advance_to_next_trial();
  bool lit = driver.get_trial_screen().photodiode_lit;
  bool showing = false;
  for (int frame = 0; frame < 80; ++frame) {
    driver.run_frame();
    const TrialScreen screen = driver.get_trial_screen();
    CHECK((std::exchange(lit, screen.photodiode_lit) != screen.photodiode_lit) ==
          (std::exchange(showing, shows_images(screen)) != shows_images(screen)));
  }
}

TEST_CASE("a trace is sampled twice per second, and has no value before the first input") {
  const Protocol protocol = make_cube_protocol("sdsce", R"("timing": {"show_s": 20}, "session": {"dummy_trials": 0})");
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  driver.advance_to_next_trial();
  driver.wait_until(shows_images);
  driver.advance_time(1.2);
  driver.send_input(input::SetValue{0, 70});
  driver.advance_time(10);
  driver.send_input(input::SetValue{0, 30});
  driver.advance_time(10);
  CHECK(query_text(store, "SELECT count(*) FROM trace_samples") == "40");
  CHECK(query_text(store, "SELECT score, min(time_s), max(time_s) FROM traces GROUP BY score") ==
        "30 11.5 20 70 1.5 11");
}

TEST_CASE("a naming time runs from the object's onset to the key, and the name is judged in any letter case") {
  const Protocol protocol = make_cube_protocol("naming");
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver driver(protocol, store);
  for (const bool is_correct : {true, false}) {
    driver.advance_to_next_trial();
    const auto capital = static_cast<char>('A' + driver.get_trial_screen().content);
    driver.wait_until(shows_images);
    driver.advance_time(0.8);
    driver.send_input(input::Confirm{});
    driver.advance_time(3);
    CHECK_FALSE(shows_images(driver.get_trial_screen()));
    driver.send_input(input::SetText{0, is_correct ? std::string{capital, ' '} : "椅子"});
    driver.send_input(input::Confirm{});
  }
  CHECK(query_text(store, "SELECT round(time_s, 3), correct FROM namings") == "0.8 1 0.8 0");
  CHECK(query_text(store, "SELECT typed_name FROM namings WHERE NOT correct") == "椅子");
}

}  // namespace meshjury::test
