#include <format>
#include <optional>
#include <utility>

#include "core/context.h"
#include "tests/experiment/session_driver.h"

namespace meshjury::test {

using namespace experiment;

namespace {

/// Plays frames as the runner does, each lasting what the session asks for, until the question is on screen.
/// The frame at `stall_index` among those with pictures lasts `stall_s` longer.
void play_until_question(SessionDriver& sitter, double period_s, int stall_index = -1, double stall_s = 0) {
  REQUIRE(sitter.advance_to_next_trial());
  double duration_s = sitter.frame_s;
  for (int frame_index = 0; !sitter.get_trial_screen().shows_question;) {
    sitter.session.advance_clock(sitter.now_s, true);
    sitter.session.set_steady_period(period_s);
    sitter.now_s += std::exchange(duration_s, sitter.session.get_frame_duration_s());
    sitter.session.record_frame(sitter.now_s);
    if (!sitter.get_trial_screen().images.empty() && frame_index++ == stall_index) duration_s += stall_s;
  }
}

constexpr const char* two_second_showings = R"("timing": {"show_s": 2, "grey_s": 1}, "session": {"dummy_trials": 0})";

}  // namespace

TEST_CASE("steady period: pictures follow it, grey follows the refresh, and phases keep their exact length") {
  const Protocol protocol = make_cube_protocol("dsis", two_second_showings);
  for (const int divisor : {1, 2, 3, 7, 50, 200}) {
    CAPTURE(divisor);
    StudyStore store({}, protocol, StudyKind::people, Context());
    SessionDriver sitter(protocol, store, "p01", 1.0 / 60);
    play_until_question(sitter, divisor / 60.0);
    sitter.submit_answer(3);
    CHECK(query_text(store, "SELECT round(duration_s, 6), frames FROM phases WHERE name <> 'vote'") ==
          std::format("1 60 2 {0} 1 60 2 {0}", (120 + divisor - 1) / divisor));
    CHECK(query_text(store, "SELECT sum(dropped_frames) FROM phases") == "0");
  }
}

TEST_CASE("steady period: dropped frames are counted against it, and a grey frame held on purpose drops none") {
  const Protocol protocol = make_cube_protocol("acr", two_second_showings);
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver sitter(protocol, store, "p01", 1.0 / 60);
  sitter.advance_to_next_trial();
  sitter.run_frame();
  sitter.now_s += 0.5;
  sitter.session.extend_frame(0.5);
  play_until_question(sitter, 0.1, 4, 0.3);
  sitter.submit_answer(3);
  CHECK(query_text(store, "SELECT name, frames, dropped_frames FROM phases WHERE dropped_frames > 0") == "show 17 3");
  CHECK(query_text(store, "SELECT delayed FROM trials") == "0");
}

TEST_CASE("steady period: a last frame that is timed early adds no frame after it") {
  const Protocol protocol = make_cube_protocol("acr", two_second_showings);
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver sitter(protocol, store, "p01", 1.0 / 60);
  play_until_question(sitter, 0.5, 2, -0.05);
  sitter.submit_answer(3);
  CHECK(query_text(store, "SELECT frames FROM phases WHERE name = 'show'") == "4");
}

TEST_CASE("steady period: a calibration that outlasts the grey interval flags the trial as delayed") {
  const Protocol protocol = make_cube_protocol("acr", two_second_showings);
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver sitter(protocol, store);
  sitter.advance_to_next_trial();
  sitter.run_frame();
  sitter.now_s += 1.5;
  sitter.session.extend_frame(1.5);
  sitter.submit_answer(3);
  CHECK(query_text(store, "SELECT delayed FROM trials") == "1");
}

TEST_CASE("steady period: the first frame of a showing is known in advance, also after the observer has zoomed") {
  const Protocol protocol =
      make_cube_protocol("dsis", R"("viewing": {"interactive": true}, "session": {"dummy_trials": 0})");
  StudyStore store({}, protocol, StudyKind::people, Context());
  SessionDriver sitter(protocol, store);
  sitter.advance_to_next_trial();
  for (const double zoom : {1, 2}) {
    CHECK(sitter.session.is_in_first_phase() == (zoom == 1));
    const std::optional<OnsetView> onset = sitter.session.get_next_onset_view();
    REQUIRE(onset);
    sitter.wait_until([](const TrialScreen& screen) { return !screen.images.empty(); });
    CHECK(sitter.get_trial_screen().pose == onset->pose);
    CHECK(sitter.get_trial_screen().extent_px == onset->extent_px);
    CHECK(onset->pose.zoom == zoom);
    if (zoom == 2) break;
    sitter.send_input(input::Zoom{2});
    sitter.wait_until([](const TrialScreen& screen) { return screen.images.empty(); });
  }
}

}  // namespace meshjury::test
