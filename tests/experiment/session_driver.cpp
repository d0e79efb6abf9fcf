#include "tests/experiment/session_driver.h"

#include <format>

#include "core/context.h"
#include "core/text.h"
#include "experiment/protocol/protocol_file.h"

namespace meshjury::test {

using namespace experiment;

std::string make_cube_protocol_text(const std::string& method, const std::string& extra_keys, int content_count,
                                    int version_count) {
  std::vector<std::string> levels;
  for (int level = 1; level <= version_count; ++level) levels.push_back(std::format("{}", level / 1000.0));
  std::vector<std::string> entries;
  entries.reserve(static_cast<std::size_t>(content_count));
  for (int content = 0; content < content_count; ++content) {
    entries.push_back(std::format(
        R"({{"id": "{:c}", "reference": "shape:cube", "stimuli": [{{"distort": {{"type": "noise", "amplitude": [{}]}}}}]}})",
        'a' + content, join_strings(levels, ", ")));
  }
  return std::format(R"({{"version": 1, "method": "{}", "contents": [{}]{}{}}})", method, join_strings(entries, ", "),
                     extra_keys.empty() ? "" : ", ", extra_keys);
}

Protocol make_cube_protocol(const std::string& method, const std::string& extra_keys, int content_count,
                            int version_count) {
  return parse_protocol(make_cube_protocol_text(method, extra_keys, content_count, version_count), "study.json",
                        Context());
}

SessionDriver::SessionDriver(const Protocol& protocol, StudyStore& store, const std::string& observer, double period_s)
    : session(protocol, store, {.observer = observer, .frame_s = period_s}), frame_s(period_s) {}

void SessionDriver::run_frame() {
  session.advance_clock(now_s, meshes_ready);
  now_s += frame_s;
  session.record_frame(now_s);
}

void SessionDriver::advance_time(double seconds) {
  for (const double end_s = now_s + seconds - 1e-9; now_s < end_s;) run_frame();
}

void SessionDriver::wait_until(const std::function<bool(const TrialScreen&)>& predicate) {
  for (const double end_s = now_s + 600; !predicate(get_trial_screen()); run_frame()) REQUIRE(now_s < end_s);
}

bool SessionDriver::advance_to_next_trial() {
  for (int page_count = 0; !is_in_trial(); ++page_count) {
    REQUIRE(page_count < 20);
    if (std::holds_alternative<Finished>(session.get_screen())) return false;
    advance_time(0.5);
    send_input(input::Confirm{});
  }
  return true;
}

void SessionDriver::advance_to_question() {
  REQUIRE(advance_to_next_trial());
  wait_until([](const TrialScreen& screen) { return screen.shows_question; });
  advance_time(0.5);
}

void SessionDriver::submit_answer(double value) {
  advance_to_question();
  send_input(input::SetValue{0, value});
  send_input(input::Confirm{});
}

std::string query_text(StudyStore& store, std::string_view sql) {
  std::vector<std::string> cells;
  for (const auto& row : store.get_database().query_table(sql).rows) {
    for (const Cell& cell : row) cells.push_back(format_cell(cell));
  }
  return join_strings(cells, " ");
}

double query_number(StudyStore& store, std::string_view sql) {
  return cell_to_double(store.get_database().query_value(sql));
}

}  // namespace meshjury::test
