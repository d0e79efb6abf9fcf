#pragma once

#include <functional>
#include <string>

#include "experiment/session/session.h"
#include "experiment/storage/study_store.h"
#include "tests/helpers/checks.h"

namespace meshjury::test {

/// Returns the text of a protocol with contents a, b, c... of noisy cubes. `extra_keys` is additional JSON, such as
/// `"seed": 2`.
std::string make_cube_protocol_text(const std::string& method, const std::string& extra_keys = "",
                                    int content_count = 3, int version_count = 2);

experiment::Protocol make_cube_protocol(const std::string& method, const std::string& extra_keys = "",
                                        int content_count = 3, int version_count = 2);

/// Drives a session frame by frame, as a window does.
class SessionDriver {
 public:
  SessionDriver(const experiment::Protocol& protocol, experiment::StudyStore& store,
                const std::string& observer = "p01", double frame_s = 0.05);

  void run_frame();
  void advance_time(double seconds);
  void wait_until(const std::function<bool(const experiment::TrialScreen&)>& predicate);
  void send_input(const experiment::Input& input) { session.handle_input(input, now_s); }

  /// Confirms pages until a trial is on screen. Returns false if the session ends first.
  bool advance_to_next_trial();
  /// Advances until the trial accepts an answer.
  void advance_to_question();
  /// Answers the next trial with the grade or choice `value`.
  void submit_answer(double value);

  [[nodiscard]] bool is_in_trial() const {
    return std::holds_alternative<experiment::TrialScreen>(session.get_screen());
  }
  [[nodiscard]] experiment::TrialScreen get_trial_screen() const {
    return std::get<experiment::TrialScreen>(session.get_screen());
  }
  [[nodiscard]] experiment::TextScreen get_text_screen() const {
    return std::get<experiment::TextScreen>(session.get_screen());
  }

  experiment::Session session;
  double frame_s;
  double now_s = 1000;
  bool meshes_ready = true;
};

/// Returns all cells of a query's result, separated by spaces.
std::string query_text(experiment::StudyStore& store, std::string_view sql);
double query_number(experiment::StudyStore& store, std::string_view sql);

}  // namespace meshjury::test
