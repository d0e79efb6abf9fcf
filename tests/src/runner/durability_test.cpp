#include <algorithm>
#include <array>
#include <format>

#include "core/json.h"
#include "core/random.h"
#include "core/text.h"
#include "tests/helpers/checks.h"
#include "tests/src/runner/ui_driver.h"

namespace meshjury::test {
namespace {

/// Returns the N of the last "saved N/TOTAL" in `output`, or 0.
int parse_last_saved_count(const std::string& output) {
  const std::size_t offset = output.rfind("saved ");
  return offset == std::string::npos ? 0 : std::stoi(output.substr(offset + 6));
}

/// Starts a process that repeatedly presses `answer_key` and Return, which answers every screen as early as possible.
Process start_key_repeater(const VirtualDisplay& display, const std::string& answer_key) {
  return Process({"xdotool", "key", "--delay", "30", "--repeat", "100000", answer_key, "Return"},
                 display.get_process_options());
}

ProcessResult kill_program(Process& program) {
  program.send_signal(SIGKILL);
  ProcessResult result = program.wait_for_exit();
  REQUIRE_MESSAGE(result.exit_status == 128 + SIGKILL, result.stderr_text);
  return result;
}

const std::string endless_study = R"({
  "timing": {"show_s": 0.02, "grey_s": 0.02}, "viewing": {"extent_px": 100},
  "session": {"repetitions": 1000, "sitting_min": 1440, "break_every_min": 0}})";

struct KillCounts {
  int journal_count = 0;
  int vote_count = 0;
};

/// Kills the program `kill_count` times, alternately at a random time during the trials, inside a commit, and during
/// startup.
KillCounts kill_repeatedly(int kill_count, std::uint64_t seed) {
  const Study study(endless_study);
  const VirtualDisplay display({.size = {640, 480}});
  const Process key_repeater = start_key_repeater(display, "3");
  const fs::path journal = study.get_database_path().string() + "-journal";
  Random random(seed);
  KillCounts counts;
  for (int kill = 0; kill < kill_count; ++kill) {
    Process program(study.make_run_command(), display.get_process_options());
    if (kill % 3 != 2) REQUIRE_MESSAGE(program.wait_for_output("saved"), program.read_stderr());
    if (kill % 3 == 1) {
      for (const double until_s = get_time_s() + 3; !fs::exists(journal) && get_time_s() < until_s;)
        sleep_seconds(0.0002);
    }
    sleep_seconds(random.draw_uniform(0, kill % 3 == 1 ? 0.002 : 0.8));
    const int expected_count = std::max(counts.vote_count, parse_last_saved_count(kill_program(program).stdout_text));
    if (fs::exists(journal)) ++counts.journal_count;

    REQUIRE(study.query_text("PRAGMA integrity_check") == "ok");
    counts.vote_count = std::stoi(study.query_text("SELECT count(*) FROM trials"));
    // One more vote may have reached the disk before its message was printed.
    CHECK((counts.vote_count == expected_count || counts.vote_count == expected_count + 1));
    CHECK(
        study.query_text("SELECT count(DISTINCT position), max(position), (SELECT count(*) FROM votes WHERE score = 3) "
                         "FROM trials") == std::format("{0} {0} {0}", counts.vote_count));
  }
  return counts;
}

}  // namespace

TEST_CASE("a DSCQS session that is killed resumes in the same order, with no vote lost or duplicated") {
  const Study study(
      std::format(R"({{"method": "dscqs", "session": {{"dummy_trials": 1}}, {}}})", make_sphere_contents(3)));
  const auto submit_marks = [](UiDriver& observer, int a, int b) {
    observer.set_mark(0, a);
    observer.set_mark(1, b);
    observer.confirm_answer();
  };
  {
    const VirtualDisplay display;
    UiDriver observer(display, study.make_run_command(), InputDevice::mouse);
    observer.leave_screen();
    submit_marks(observer, 10, 20);
    submit_marks(observer, 81, 35);
    observer.set_mark(0, 99);
    kill_program(observer.get_program());
  }
  const VirtualDisplay display;
  UiDriver observer(display, study.make_run_command(), InputDevice::mouse);
  observer.leave_screen();  // is this the same person?
  check_contains(observer.get_program().read_stderr(), "p01 (2/4)");
  observer.leave_screen();  // the instructions again
  submit_marks(observer, 40, 60);
  submit_marks(observer, 64, 77);
  submit_marks(observer, 5, 95);
  check_contains(observer.finish_session().stdout_text, "saved 4/4\n");

  CHECK(study.query_text(
            "SELECT role, warm_up, group_concat(CAST(value AS INTEGER), '-') FROM trials JOIN slots ON trial = "
            "id GROUP BY id") == "dummy 0 10-20; scored 0 81-35; dummy 1 40-60; scored 0 64-77; scored 0 5-95");
  CHECK(study.query_text("SELECT gap_s > 0 FROM sittings ORDER BY id") == "; 1");
  // Reference minus test, whichever came first.
  CHECK(study.query_text(R"(SELECT count(*) FROM votes v JOIN slots test ON test.stimulus = v.stimulus
                       JOIN slots ref ON ref.trial = test.trial AND ref.stimulus = 'ball' JOIN trials t ON t.id = ref.trial
                       WHERE t.role = 'scored' AND v.score = ref.value - test.value)") == "3");
  std::vector<std::string> planned;
  const Json plan = run_meshjury_json({"plan", study.get_protocol_path(), "--observer", "p01"});
  for (const Json& trial : plan["trials"]) {
    for (const Json& stimulus : trial["stimuli"]) planned.push_back(stimulus);
  }
  CHECK(study.query_text(
            "SELECT stimulus FROM trials JOIN slots ON trial = id WHERE NOT warm_up ORDER BY position, slot") ==
        join_strings(planned, "; "));
}

TEST_CASE("adaptive forced choice and thresholds survive a kill") {
  const auto run_kill_scenario = [](const std::string& changes, const std::string& view) {
    const Study study(std::format(R"({{"timing": {{"show_s": null}}, {}, {}}})", changes, make_sphere_contents(4)));
    const VirtualDisplay display;
    const std::string shown = "SELECT stimulus FROM trials JOIN slots ON trial = id ORDER BY position, slot";
    {
      UiDriver observer(display, study.make_run_command());
      observer.leave_screen();
      for (const std::size_t item : {0, 1, 1}) {
        observer.select_choice(item);
        observer.confirm_answer();
      }
      observer.select_choice(0);
      kill_program(observer.get_program());
    }
    const std::string before = study.query_text(shown);
    const Process key_repeater = start_key_repeater(display, "Left");
    Process resumed(study.make_run_command(), display.get_process_options());
    REQUIRE(resumed.wait_for_output("saved 8/8"));
    CHECK(resumed.read_stdout().starts_with("saved 4/8\n"));
    CHECK(study.query_text(shown).starts_with(before));
    CHECK(study.query_text("SELECT count(*), (SELECT count(*) FROM sittings) FROM " + view) == "8 2");
  };
  run_concurrently(
      {[&] {
         run_kill_scenario(R"("method": "forced-choice", "sampling": {"type": "adaptive", "trials_per_observer": 8})",
                           "comparisons");
       },
       [&] { run_kill_scenario(R"("method": "threshold", "threshold": {"trials_per_content": 8})", "thresholds"); }});
}

TEST_CASE(
    "killed 100 times at random moments, the database holds every response that was reported as saved, exactly once") {
  std::array<KillCounts, 4> counts;
  std::vector<std::function<void()>> jobs;
  jobs.reserve(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) jobs.emplace_back([&, i] { counts[i] = kill_repeatedly(25, i); });
  run_concurrently(jobs);
  KillCounts total;
  for (const KillCounts& partial : counts)
    total = {total.journal_count + partial.journal_count, total.vote_count + partial.vote_count};
  MESSAGE(total.journal_count, " kills left a journal behind; ", total.vote_count, " votes were stored");
}

TEST_CASE("a full disk halts the run with a clear message, and responses reported as saved are kept") {
  const Study study(endless_study);
  const VirtualDisplay display({.size = {640, 480}});
  const Process key_repeater = start_key_repeater(display, "3");
  REQUIRE(Process(study.make_run_command("p00"), display.get_process_options()).wait_for_output("saved"));
  REQUIRE(study.query_text("PRAGMA integrity_check") == "ok");
  ProcessOptions size_limited_options = display.get_process_options();
  size_limited_options.max_file_bytes = fs::file_size(study.get_database_path());
  const ProcessResult result = Process(study.make_run_command("p01"), size_limited_options).wait_for_exit();
  CHECK(result.exit_status == 1);
  check_contains(result.stderr_text, "study.sqlite");
  check_contains(result.stderr_text, "full");
  CHECK(study.query_text("PRAGMA integrity_check") == "ok");
  REQUIRE(parse_last_saved_count(result.stdout_text) > 0);
  CHECK(study.query_text("SELECT count(*) FROM trials WHERE observer = 'p01'") ==
        std::to_string(parse_last_saved_count(result.stdout_text)));
}

TEST_CASE("the monitor and both its rates are stored, missing vsync is reported, and a stall is flagged on its phase") {
  const Study study(R"({"timing": {"show_s": null, "min_view_s": 0.01}})");
  const VirtualDisplay display;
  std::vector<std::string> command = study.make_run_command();
  command.insert(command.end(), {"--monitor", "Screen"});
  UiDriver observer(display, command);
  observer.leave_screen();
  observer.wait_for_screen("the model", shows_model);
  observer.get_program().send_signal(SIGSTOP);
  sleep_seconds(0.1);
  observer.get_program().send_signal(SIGCONT);
  observer.select_grade(2, 5, "3");
  observer.confirm_answer();
  check_contains(observer.get_program().read_stderr(), "no vsync");
  CHECK(
      study.query_text("SELECT monitor, width_px, height_px, nominal_hz IS NOT NULL, measured_hz > 0, vsync, gl_driver "
                       "LIKE '%OpenGL%' FROM sittings") == "screen 1280 720 1 1 0 1");
  // Without its frame limit, the loop would draw thousands of frames.
  CHECK(study.query_text("SELECT dropped_frames >= 4, frames <= 2 + 60 * duration_s FROM phases WHERE name = 'show'") ==
        "1 1");
}

}  // namespace meshjury::test
