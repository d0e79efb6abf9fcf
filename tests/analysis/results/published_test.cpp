// Compares the JSON output for published votes with independently computed results.

#include <map>

#include "analysis/report/output/output.h"
#include "core/files.h"
#include "core/json.h"
#include "tests/analysis/option_context.h"
#include "tests/analysis/results/helpers.h"
#include "tests/helpers/test_paths.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

class PublishedVotes {
 public:
  PublishedVotes(const std::string& data, const std::string& name)
      : expected(Json::parse(read_file(get_reference_data_path("ratings/expected/" + name + ".json"), 1 << 24))),
        table_(tables::read_table(get_reference_data_path("ratings/data/" + data), test::option_context)) {}

  void run_analysis(const results::Options& options) {
    actual = Json::parse(report::format_as_json(test::analyze_table(table_, options)));
    REQUIRE(actual["stimuli"].size() == expected["stimuli"].size());
    REQUIRE(actual["observers"].size() == expected["observers"].size());
    by_id_.clear();
    for (const Json& row : actual["stimuli"]) by_id_["stimuli" + row["stimulus"].get<std::string>()] = &row;
    for (const Json& row : actual["observers"]) by_id_["observers" + row["observer"].get<std::string>()] = &row;
  }

  [[nodiscard]] const Json& find_row(const std::string& list, const Json& id) const {
    return *by_id_.at(list + id.get<std::string>());
  }

  static void check_close(const Json& actual_value, const Json& expected_value, double tolerance = 1e-9) {
    REQUIRE(actual_value.is_number());
    CHECK(std::abs(actual_value.get<double>() - expected_value.get<double>()) <= tolerance);
  }

  /// A key that ends in "_high" is compared as its distance from `centre`.
  void check_values(const std::string& list, const std::string& key, const Json& values, double tolerance = 1e-9,
                    const std::string& centre = {}) const {
    CAPTURE(key);
    REQUIRE(values.size() == expected[list].size());
    double max_error = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Json& actual_row = find_row(list, expected[list][i]);
      const double value = actual_row.at(Json::json_pointer("/" + key)).get<double>() -
                           (centre.empty() ? 0 : actual_row.at(centre).get<double>());
      const double error = std::abs(value - values[i].get<double>());
      if (!(error <= max_error)) max_error = std::isnan(error) ? HUGE_VAL : error;
    }
    CHECK(max_error <= tolerance);
  }

  void check_means(const Json& means) const {
    check_values("stimuli", "votes", means["n"]);
    check_values("stimuli", "score", means["mean"]);
    check_values("stimuli", "sd_of_votes", means["sd"]);
    if (has_repetitions()) return;
    check_values("stimuli", "n", means["n"]);
    check_values("stimuli", "sd", means["sd"]);
    check_values("stimuli", "ci95_normal", means["ci95_normal"]);
    // The expected values have SciPy 1.10's t quantiles, which are good to about 1e-9 of their size.
    check_values("stimuli", "ci95_student", means["ci95_t"], expected["scale"].is_null() ? 2e-8 : 2e-9);
  }

  void check_rejected_observers(const Json& ids) const {
    std::size_t rejected_count = 0;
    for (const Json& observer : actual["observers"]) rejected_count += observer["rejected"].get<bool>() ? 1 : 0;
    CHECK(rejected_count == ids.size());
    for (const Json& id : ids) CHECK(find_row("observers", id)["reason"].is_string());
  }

  void check_kurtosis(const Json& screening) const {
    check_values("observers", "p", screening["P"], 0);
    check_values("observers", "q", screening["Q"], 0);
    check_rejected_observers(screening["rejected"]);
    check_close(actual["unanimous_presentations"], screening["unanimous_presentations"]);
    check_means(screening["after"]);
  }

  [[nodiscard]] bool has_repetitions() const {
    return expected["data"].get<std::string>().ends_with("repetitions.csv");
  }

  const Json expected;
  Json actual;

 private:
  tables::Table table_;
  std::map<std::string, const Json*> by_id_;
};

void check_plain_means(PublishedVotes& votes) {
  const Json& expected = votes.expected;
  votes.run_analysis({.screening = "none"});
  votes.check_close(votes.actual["responses"], expected["votes"]);
  CHECK(votes.actual["scale"] == expected["scale"]);
  votes.check_means(expected["mos"]);
  if (expected.contains("sos_a")) votes.check_close(votes.actual["sos_a"], expected["sos_a"]);
  for (const char* part : {"reliability", "observers_needed"}) {
    if (!expected.contains(part)) continue;
    for (const auto& item : expected[part].items()) votes.check_close(votes.actual[part][item.key()], item.value());
  }
  if (!expected.contains("dmos")) return;
  votes.run_analysis({.model = "dmos", .screening = "none"});
  votes.check_means(expected["dmos"]);
  votes.run_analysis({.model = "dmos", .screening = "none", .crush = true});
  votes.check_means(expected["dmos"]["crushed"]);
}

void check_screenings(PublishedVotes& votes) {
  const Json& expected = votes.expected;
  votes.run_analysis({.screening = "bt500"});
  votes.check_kurtosis(expected["bt500_kurtosis"]);
  votes.check_values("stimuli", "before_screening/score", expected["mos"]["mean"]);

  const Json& correlation = expected["bt500_correlation"];
  for (const auto& [key, cap] : {std::pair("mct_0.7", 0.7), std::pair("mct_0.85", 0.85)}) {
    votes.run_analysis({.screening = "correlation", .threshold = cap});
    votes.check_close(votes.actual["screening_threshold"], correlation[key]["threshold"]);
    votes.check_rejected_observers(correlation[key]["rejected"]);
  }
  votes.check_values("observers", "pearson", correlation["pearson"]);
  votes.check_values("observers", "spearman", correlation["spearman"]);
  votes.check_close(votes.actual["correlation_mean_minus_sd"], correlation["mean_minus_sd"]);

  votes.run_analysis({.screening = "p913"});
  const Json& removed = expected["p913_annex_a1"]["rejected_in_order"];
  votes.check_rejected_observers(removed);
  for (std::size_t i = 0; i < removed.size(); ++i) {
    votes.check_close(votes.find_row("observers", removed[i])["rejected_in_round"], i + 1);
    votes.check_close(votes.find_row("observers", removed[i])["pearson_when_rejected"],
                      expected["p913_annex_a1"]["r_when_rejected"][i]);
  }
}

void check_observer_models(PublishedVotes& votes) {
  const Json& removal = votes.expected["p913_bias_removal"];
  votes.run_analysis({.model = "bias-removed", .screening = "none"});
  votes.check_values("observers", "bias", removal["bias"]);
  votes.check_means(removal);
  votes.run_analysis({.model = "bias-removed", .screening = "bt500"});
  votes.check_kurtosis(removal["then_bt500_kurtosis"]);

  const Json& model = votes.expected["p910_annex_e"];
  votes.run_analysis({.model = "p910"});
  votes.check_close(votes.actual["p910_iterations"], model["iterations"]);
  for (const char* key : {"score", "se", "ci95_joint"}) votes.check_values("stimuli", key, model[key], 1e-6);
  votes.check_values("stimuli", "ci95_annex_e", model["ci95"], 1e-6);
  for (const char* key : {"bias", "inconsistency", "inconsistency_low", "inconsistency_high"}) {
    votes.check_values("observers", key, model[key], 1e-6);
  }
  votes.check_values("observers", "bias_high", model["bias_ci95"], 1e-6, "bias");
}

}  // namespace

TEST_CASE("published votes give the expected statistics" * doctest::skip(!has_reference_data())) {
  const std::map<std::string, std::string> files = {
      {"vqeg-hd3.csv", "vqeg-hd3"},
      {"nflx-public.csv", "nflx-public"},
      {"vqeg-frtv1-625-high.csv", "vqeg-frtv1-625-high"},
      {"avt-uhd1-test1.csv", "avt-uhd1-test1"},
      {"basics-pointcloud.csv", "basics-pointcloud"},
      {"fixtures/nflx-4-scrambled.csv", "nflx-4-scrambled"},
      {"fixtures/bt500-sample-repetitions.csv", "bt500-sample-repetitions"},
      {"as-published/test_1_per_user.csv", "avt-uhd1-test1"},
      {"as-published/image_quality_lab_per_user.csv", "avt-image-lab"},
      {"as-published/BASICS_testset_indv_scores.csv", "basics-pointcloud"}};
  for (const auto& file : files) {
    CAPTURE(file.first);
    PublishedVotes votes(file.first, file.second);
    check_plain_means(votes);
    check_screenings(votes);
    check_observer_models(votes);
  }
}
