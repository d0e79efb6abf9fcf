#include <string>

#include "tests/helpers/json_checks.h"
#include "tests/src/cli/data/small_study.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

// Runs `check` on a study with training and five dummies, so that only `settings` can cause a departure.
Json check_settings(const std::string& method, const std::string& settings, const std::string& observer_count = "24") {
  Json merged_settings = Json::parse(R"({"session": {"dummy_trials": 5}, "viewing": {"extent_px": 64},
    "training": [{"id": "cow", "reference": "mesh.obj", "stimuli": [{"distort": {"type": "noise", "amplitude": [0.002, 0.008]}}]}]})");
  merged_settings.merge_patch(Json::parse(settings));
  const SmallStudy study(method, 1, merged_settings.dump());
  const ProcessResult outcome =
      study.run_command({"check", "study.json", "--screen", "1920x1080", "--observers", observer_count, "--json"});
  return Json::parse(outcome.stdout_text);
}

}  // namespace

TEST_CASE("departures: P.910's own timing differs from our defaults and is no departure") {
  const Json result = check_settings("dsis", R"({"timing": {"grey_s": 2, "timeout_s": 10}})");
  CHECK(result["recommendation"] == "ITU-T P.910 (09/1999)");
  CHECK(result["departures"] == Json::array());
  CHECK(result["changed_defaults"] == Json::array({"timing.grey_s is 2; meshjury's default is 3",
                                                   "timing.timeout_s is 10; meshjury's default is none"}));
}

TEST_CASE("departures: defaults that differ from the recommendation are listed, and so is a panel below 24") {
  const Json result = check_settings("forced-choice", "{}", "23");
  CHECK(result["changed_defaults"] == Json::array());
  CHECK(result["departures"] ==
        Json::array({"self-paced viewing; ITU-T P.910 (09/1999) has showings of about 10 s",
                     "unlimited voting time; ITU-T P.910 (09/1999) has at most 10 s",
                     "23 observers, fewer than the 24 that ITU-T P.913 (01/2014) asks for after screening"}));
}

TEST_CASE("departures: each method is judged by its own recommendation") {
  CHECK(check_settings("samviq", "{}")["departures"] == Json::array());
  CHECK(check_settings("ranking", "{}")["recommendation"].is_null());
  const std::string departures =
      check_settings("acr", R"({"viewing": {"interactive": true}, "scale": {"low": 1, "high": 9}})")["departures"]
          .dump();
  check_contains(departures, "self-paced viewing");
  check_contains(departures, "under the observer's control");
  CHECK_FALSE(departures.contains("scale"));
}
