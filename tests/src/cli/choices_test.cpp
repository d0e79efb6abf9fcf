
#include <format>

#include "tests/helpers/json_checks.h"
#include "tests/helpers/process.h"
#include "tests/helpers/test_paths.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

Json load_expected_choices(const std::string& name) {
  return Json::parse(read_file(get_reference_data_path("comparisons/expected/" + name + ".json"), 1 << 20));
}

void check_per_stimulus(const Json& actual, const std::string& content, const char* key, const Json& expected,
                        double tolerance) {
  for (const auto& [stimulus, value] : expected.items()) {
    INFO(content, " ", stimulus, " ", key);
    check_close(find_matching_element(actual["stimuli"], {{"content", content}, {"stimulus", stimulus}})[key], value,
                tolerance);
  }
}

void check_kendall(const Json& actual, const Json& expected) {
  CHECK(actual["kendall_agreement"].is_null() != expected.contains("kendall_agreement"));
  if (!expected.contains("kendall_agreement")) return;
  for (const auto& [key, value] : expected["kendall_agreement"].items())
    check_close(actual["kendall_agreement"][key], value, 1e-6);
  for (const auto& [observer, expected_values] : expected["kendall_consistency"].items()) {
    const Json& entry = find_matching_element(actual["kendall_consistency"], {{"observer", observer}});
    for (const auto& [key, value] : expected_values.items()) check_close(entry[key], value, 1e-6);
  }
}

/// Rows of observer,content,a,b,winner for each of three observers.
std::string make_three_observer_csv(const std::vector<std::string>& rows) {
  std::string text = "observer,content,a,b,winner\n";
  for (const char* observer : {"o1", "o2", "o3"}) {
    for (const std::string& row : rows) text += std::format("{},{}\n", observer, row);
  }
  return text;
}

ProcessResult run_analyze_on_rows(const std::string& text, const std::string& option = "--json") {
  const TemporaryDirectory directory;
  return run_meshjury({"analyze", directory.create_file("answers.csv", text).string(), option});
}

Json analyze_rows_as_json(const std::string& text) {
  const ProcessResult outcome = run_analyze_on_rows(text);
  REQUIRE_MESSAGE(outcome.exit_status == 0, outcome.stderr_text);
  return Json::parse(outcome.stdout_text);
}

void check_analysis_note(const std::string& rows, std::string_view expected_note) {
  const std::string text = run_analyze_on_rows(rows, "--all").stdout_text;
  check_contains(text, expected_note);
  CHECK(text.find("nan") == std::string::npos);
}

}  // namespace

TEST_CASE("choices equal pwcmp, BradleyTerry2 and eba" * doctest::skip(!has_reference_data())) {
  for (const std::string name : {"tone-mapping", "sharpening", "hdr-video"}) {
    const std::string file = get_reference_data_path("comparisons/data/" + name + ".csv").string();
    const Json expected = load_expected_choices(name);
    const Json plain = run_meshjury_json({"analyze", file, "--screening", "none", "--bootstrap", "0"});
    const Json prior =
        run_meshjury_json({"analyze", file, "--screening", "none", "--bootstrap", "0", "--prior", "pwcmp"});
    const Json logit =
        run_meshjury_json({"analyze", file, "--screening", "none", "--bootstrap", "0", "--model", "bradley-terry"});
    for (const auto& [content, expected_values] : expected["contents"].items()) {
      const Json& actual = find_matching_element(plain["contents"], {{"content", content}});
      for (const char* key : {"comparisons", "observers", "pairs_compared", "unanimous_pairs", "ml_estimate_exists"}) {
        CHECK(actual[key] == expected_values[key]);
      }
      check_per_stimulus(plain, content, "score", expected_values["jod_no_prior"], 1e-4);
      check_per_stimulus(prior, content, "score", expected_values["jod_pwcmp_prior"], 1e-4);
      check_per_stimulus(logit, content, "score", expected_values["bt_log_strength"], 1e-4);
      check_per_stimulus(logit, content, "standard_error", expected_values["bt_standard_error"], 1e-4);
      check_close(find_matching_element(prior["contents"], {{"content", content}})["pwcmp_prior_objective"],
                  expected_values["pwcmp_prior_objective"], 1e-6);
      check_close(actual["deviance"], expected_values["thurstone_deviance"]["value"], 1e-6);
      CHECK(actual["deviance_df"] == expected_values["thurstone_deviance"]["df"]);
      check_kendall(actual, expected_values);
    }
    const Json outliers = expected.value("outliers", Json::object());
    for (const auto& [observer, expected_values] : outliers.items()) {
      const Json& entry = find_matching_element(plain["observers"], {{"observer", observer}});
      check_close(entry["log10_likelihood"], expected_values["log10_likelihood"], 1e-4);
      check_close(entry["outlier_score"], expected_values["score"], 2e-4);
    }
  }
}

TEST_CASE("pwcmp's own file reads as published, and its intervals roughly agree" *
          doctest::skip(!has_reference_data())) {
  const Json actual = run_meshjury_json(
      {"analyze", get_reference_data_path("comparisons/data/as-published/ex3_tmo_cmp_data.csv").string(), "--prior",
       "pwcmp"});
  const Json expected = load_expected_choices("tone-mapping");
  for (const auto& [content, expected_values] : expected["contents"].items()) {
    check_per_stimulus(actual, content, "score", expected_values["jod_pwcmp_prior"], 1e-4);
    for (const auto& [stimulus, interval] : expected_values["bootstrap_95"].items()) {
      const Json& entry = find_matching_element(actual["stimuli"], {{"content", content}, {"stimulus", stimulus}});
      const double ratio = (entry["ci95_high"].get<double>() - entry["ci95_low"].get<double>()) /
                           (interval["high"].get<double>() - interval["low"].get<double>());
      CHECK(ratio > 0.75);
      CHECK(ratio < 1.6);
    }
  }
}

TEST_CASE("rankings equal R's PlackettLuce and friedman.test" * doctest::skip(!has_reference_data())) {
  const std::string file = get_reference_data_path("comparisons/data/shirt-ranking.csv").string();
  const Json expected = load_expected_choices("shirt-ranking")["contents"]["shirt"];
  const Json actual = run_meshjury_json({"analyze", file, "--screening", "none"});
  check_per_stimulus(actual, "shirt", "score", expected["pl_log_worth"], 1e-5);
  check_per_stimulus(actual, "shirt", "worth", expected["pl_worth"], 1e-5);
  check_per_stimulus(actual, "shirt", "standard_error", expected["pl_log_worth_standard_error"], 1e-5);
  check_per_stimulus(actual, "shirt", "mean_rank", expected["mean_rank"], 1e-5);
  check_per_stimulus(run_meshjury_json({"analyze", file, "--screening", "none", "--prior", "pseudo"}), "shirt", "score",
                     expected["pl_log_worth_pseudo_half"], 1e-4);
  const Json& content = actual["contents"][0];
  check_close(content["kendall_w"], expected["kendall_w"], 1e-6);
  check_close(content["log_likelihood"], expected["pl_log_likelihood"], 1e-6);
  check_close(content["friedman"]["chi2"], expected["friedman"]["chi2"], 1e-6);
  CHECK(content["friedman"]["p"].get<double>() / expected["friedman"]["p"].get<double>() == doctest::Approx(1));
}

TEST_CASE("degenerate panels of choices get a note") {
  const std::string unanimous = make_three_observer_csv({"cat,x,y,x", "cat,z,y,y"});
  check_analysis_note(unanimous, "No maximum-likelihood estimate exists for cat");
  const Json top = analyze_rows_as_json(unanimous)["stimuli"][0];
  CHECK(top["ci95_high"].get<double>() - top["ci95_low"].get<double>() > 4);

  const std::string disconnected = make_three_observer_csv({"cat,p,q,p", "cat,p,q,q", "cat,x,y,x", "cat,x,y,y"});
  check_analysis_note(disconnected, "disconnected");
  CHECK(analyze_rows_as_json(disconnected)["contents"].size() == 2);
  CHECK(analyze_rows_as_json(disconnected)["stimuli"][0]["ci95_high"].get<double>() > 0.3);

  const std::string single_observer =
      "observer,content,a,b,winner\no1,cat,x,y,x\no1,cat,x,y,x\no1,cat,y,x,x\no1,cat,x,y,y\n";
  check_analysis_note(single_observer, "Only one observer");
  CHECK(analyze_rows_as_json(single_observer)["stimuli"][0]["ci95_low"].is_null());
  check_close(analyze_rows_as_json(single_observer)["stimuli"][0]["score"], 0.5, 1e-5);

  std::string one_sided = make_three_observer_csv({"cat,x,y,x", "cat,y,x,x"});
  for (int i = 0; i < 6; ++i) one_sided += "lefty,cat,x,y,x\nlefty,cat,y,x,y\n";
  check_analysis_note(one_sided, "lefty (a in 12 of 12 trials, 6 expected)");
  check_analysis_note("observer,stimulus,rank\no1,x,1\no1,y,2\no2,x,1\no2,y,2\n", "No maximum-likelihood estimate");
}

TEST_CASE("a winner is an id, a side or a tie, and anything else names its cell") {
  for (const auto& rows :
       std::vector<std::vector<std::string>>{{"c,007,7,007", "c,007,7,007", "c,7,007,007", "c,007,7,7"},
                                             {"c,007,7,A", "c,007,7,a", "c,7,007,B", "c,007,7,b"},
                                             {"c,007,7,1", "c,007,7,1", "c,7,007,2", "c,007,7,2"},
                                             {"c,007,7,007", "c,007,7,tie", "c,007,7,", "c,7,007,NA"}}) {
    check_close(find_matching_element(analyze_rows_as_json(make_three_observer_csv(rows))["stimuli"],
                                      {{"stimulus", "007"}})["score"],
                0.5, 1e-5);
  }
  const ProcessResult outcome = run_analyze_on_rows(make_three_observer_csv({"c,x,y,x", "c,x,y,z"}));
  CHECK(outcome.exit_status == 2);
  check_contains(outcome.stderr_text, "answers.csv:3");
  check_contains(outcome.stderr_text, "'z' is neither 'x' nor 'y'");
}

TEST_CASE("blank answers are counted, and rankings may have a column for each stimulus") {
  check_analysis_note(make_three_observer_csv({"c,x,y,x", "c,x,y,y", "c,x,y,"}), "Left out as blank or NA: 3 answers");
  const TemporaryDirectory directory;
  const Json wide = run_meshjury_json(
      {"analyze", directory.create_file("ranks.csv", "Subject;x;y;z\no1;1;2;3\no2;2;3;1\n"), "--method", "ranking"});
  CHECK(find_matching_element(wide["stimuli"], {{"stimulus", "x"}})["mean_rank"] == 1.5);
  CHECK(find_matching_element(wide["stimuli"], {{"stimulus", "y"}})["mean_rank"] == 2.5);
}

TEST_CASE("a threshold is the 75% level in either direction, or a note says that there is none") {
  const auto make_answers_csv = [](bool rising, const std::vector<int>& correct_percentages) {
    std::string text = "observer,content,level,correct,higher_is_worse\n";
    for (int step = 0; step < 5; ++step) {
      for (int trial = 0; trial < 100; ++trial) {
        text += std::format("o1,cat,{},{:d},{:d}\n", rising ? 1 << step : 16 >> step, trial < correct_percentages[step],
                            rising);
      }
    }
    return text;
  };
  // A Weibull curve of slope 2 that is 75% at the second level.
  for (const bool rising : {true, false}) {
    const Json found = analyze_rows_as_json(make_answers_csv(rising, {58, 75, 96, 99, 99}))["contents"][0];
    CHECK(found["threshold"].get<double>() == doctest::Approx(rising ? 2 : 8).epsilon(0.04));
    CHECK(found["ci95_low"] < found["threshold"]);
    CHECK(found["ci95_high"] > found["threshold"]);
  }
  check_analysis_note(make_answers_csv(true, {50, 48, 53, 51, 49}), "even the strongest level shown was not seen");
  CHECK(analyze_rows_as_json(make_answers_csv(true, {100, 100, 100, 100, 100}))["contents"][0]["threshold"].is_null());
}
