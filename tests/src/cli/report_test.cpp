#include <cmath>
#include <cstdlib>
#include <format>

#include <unistd.h>

#include "core/json.h"
#include "core/text.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/json_checks.h"
#include "tests/helpers/process.h"

using namespace meshjury;

namespace {

fs::path find_program_on_path(const char* name) noexcept {
  const char* directories = std::getenv("PATH");
  for (const std::string& directory : split_string(directories == nullptr ? "" : directories, ':')) {
    if (std::error_code status_error; fs::exists(fs::path(directory) / name, status_error))
      return fs::path(directory) / name;
  }
  return {};
}

// Returns an octahedron whose top vertex is moved up by `displacement`, in units of `size`.
std::string make_displaced_octahedron_obj(double size, double displacement) {
  return std::format(
      "v {0} 0 0\nv -{0} 0 0\nv 0 {1} 0\nv 0 -{0} 0\nv 0 0 {0}\nv 0 0 -{0}\n"
      "f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n",
      size, size * (1 + displacement));
}

// Two contents, one a hundred times the size of the other, with the same relative errors.
class ReportTestStudy {
 public:
  explicit ReportTestStudy(const std::string& method, const Json& session = Json::object()) {
    Json protocol = {{"version", 1},
                     {"title", "<script>alert(1)</script> & 50%"},
                     {"method", method},
                     {"session", session},
                     {"viewing", {{"extent_px", 64}}}};
    for (const auto& [content, size] : {std::pair{"small", 1.0}, {"large", 100.0}}) {
      directory.create_file(std::format("{}.obj", content), make_displaced_octahedron_obj(size, 0));
      Json stimuli;
      for (const auto& [codec, step] : {std::pair{"fine", 0.01}, {"=coarse_&<i>", 0.05}}) {
        for (const int level : {1, 2, 3}) {
          const std::string id = std::format("{}_{}{}", content, step < 0.02 ? "fine" : "coarse", level);
          directory.create_file(id + ".obj", make_displaced_octahedron_obj(size, step * level));
          stimuli.push_back({{"id", id}, {"file", id + ".obj"}, {"factors", {{"codec", codec}, {"level", level}}}});
        }
      }
      protocol["contents"].push_back(
          {{"id", content}, {"reference", std::format("{}.obj", content)}, {"stimuli", stimuli}});
    }
    directory.create_file("study.json", protocol.dump());
  }

  [[nodiscard]] test::ProcessResult run_command(const std::vector<std::string>& arguments) const {
    return test::run_meshjury(arguments, make_process_options());
  }
  Json run_json(const std::vector<std::string>& arguments) const {
    return test::run_meshjury_json(arguments, make_process_options());
  }
  void simulate_observers() const { run_json({"simulate", "study.json", "--observers", "12", "--db", "panel.sqlite"}); }

  test::TemporaryDirectory directory;

 private:
  [[nodiscard]] test::ProcessOptions make_process_options() const {
    return {directory.get_path(), {{"MESHJURY_CACHE", (directory / "cache").string()}}};
  }
};

Json find_metric_entry(const Json& validation, const std::string& name) {
  return test::find_matching_element(validation.at("metrics"), {{"metric", name}});
}

}  // namespace

TEST_CASE("analyze -o correlates a database's metrics, marks it as simulated, and writes what correlate reads") {
  const ReportTestStudy study("dsis", {{"reference_checks", 2}, {"repeat_checks", 2}});
  study.simulate_observers();
  study.directory.create_file(
      "mine.csv", "file,mine\nsmall_fine1.obj,1\nsmall_fine3.obj,2\nsmall_coarse1.obj,3\nlarge_coarse3.obj,4\n");
  const Json analysis = study.run_json({"analyze", "panel.sqlite", "-o", "out", "--metrics", "mine.csv"});
  const Json hausdorff = find_metric_entry(analysis["validation"], "hausdorff");
  CHECK(hausdorff["n"] == 12);
  CHECK(hausdorff["spearman"] < -0.8);  // in model units, the contents' sizes would dominate
  CHECK(find_metric_entry(analysis["validation"], "mine")["n"] == 4);

  const Json again = study.run_json({"correlate", "out/scores.csv", "out/metrics.csv"});
  CHECK(again["metrics"].size() == analysis["validation"]["metrics"].size());
  CHECK(find_metric_entry(again, "hausdorff")["pearson"].get<double>() ==
        doctest::Approx(hausdorff["pearson"].get<double>()));

  const std::string page = study.directory.read_contents("out/report.html");
  CHECK(page.find("<script") == std::string::npos);
  CHECK(page.find("<i>") == std::string::npos);
  for (const char* fragment :
       {"These correlations are circular", "Reference checks", "Mean change in score", "data:image/jpeg",
        "No person took part", "[fill in: ", "figures/levels.svg", "figures/error-maps-"}) {
    CHECK_MESSAGE(page.find(fragment) != std::string::npos, fragment);
  }
  for (const auto& entry : fs::recursive_directory_iterator(study.directory / "out")) {
    if (!entry.is_regular_file() || entry.path().filename() == ".meshjury-report") continue;
    CHECK_MESSAGE(study.directory.read_contents(entry.path()).find("imulated") != std::string::npos, entry.path());
  }

  const std::string terminal = study.run_command({"analyze", "panel.sqlite"}).stdout_text;
  test::check_contains(terminal, "hausdorff");
  test::check_contains(terminal, "circular");

  const Json chosen = study.run_json({"analyze", "panel.sqlite", "-o", "out", "--metric", "l1"});
  CHECK(chosen["validation"]["metrics"].size() == 1);
  CHECK(study.run_command({"analyze", "panel.sqlite", "--metric", "l7"}).exit_status == 2);

  study.run_json({"analyze", "panel.sqlite", "-o", "out", "--no-meshes"});
  CHECK_FALSE(fs::exists(study.directory / "out/figures/metrics.svg"));
  CHECK_FALSE(fs::exists(study.directory / "out/metrics.csv"));
}

TEST_CASE("analyze omits the metrics of meshes that are missing or have changed, and reports them") {
  const ReportTestStudy study("acr");
  study.simulate_observers();
  fs::remove(study.directory / "small_fine1.obj");
  study.directory.create_file("large_fine2.obj", make_displaced_octahedron_obj(100, 0.5));
  const test::ProcessResult outcome = study.run_command({"analyze", "panel.sqlite", "-o", "out", "--json"});
  REQUIRE(outcome.exit_status == 0);
  CHECK(find_metric_entry(Json::parse(outcome.stdout_text)["validation"], "rms")["n"] == 10);
  for (const std::string& text : {outcome.stderr_text, study.directory.read_contents("out/report.html")}) {
    test::check_contains(text, "small_fine1.obj is missing");
    test::check_contains(text, "large_fine2.obj has changed");
  }

  fs::create_directory(study.directory / "empty");
  const Json without = study.run_json({"analyze", "panel.sqlite", "--meshes", "empty", "-o", "out"});
  CHECK_FALSE(without.contains("validation"));
  CHECK(without["stimuli"].size() >= 12);
}

TEST_CASE("compare gives each condition's mean without votes, and the observers' scores once there are some") {
  const ReportTestStudy study("forced-choice");
  const Json plain = study.run_json({"compare", "study.json"});
  REQUIRE(plain["conditions"].size() == 6);
  for (const Json& condition : plain["conditions"]) {
    const bool fine = condition["levels"]["codec"] == "fine";
    const double displacement = (fine ? 0.01 : 0.05) * std::stod(condition["levels"]["level"].get<std::string>());
    CHECK(condition["metrics"]["hausdorff"].get<double>() ==
          doctest::Approx(displacement / std::sqrt(12.0)).epsilon(1e-5));
    CHECK(condition["pareto"] == (displacement == 0.01));
    CHECK_FALSE(condition["metrics"].contains("score"));
  }

  study.simulate_observers();
  const Json joined = study.run_json({"compare", "study.json", "--db", "panel.sqlite", "-o", "out"});
  CHECK(joined["simulated"] == true);
  CHECK(joined["conditions"][2]["metrics"]["score"] < joined["conditions"][3]["metrics"]["score"]);
  test::check_contains(study.directory.read_contents("out/figures/pareto.svg"), "Pareto front");
  test::check_contains(study.directory.read_contents("out/tables/comparison.tex"), "Simulated observers");
  CHECK(fs::exists(study.directory / "out/figures/error-maps-l1.svg"));

  study.directory.create_file("large_fine2.obj", make_displaced_octahedron_obj(100, 0.5));
  const test::ProcessResult stale = study.run_command({"compare", "study.json", "--db", "panel.sqlite"});
  CHECK(stale.exit_status == 2);
  test::check_contains(stale.stderr_text, "other meshes");
}

TEST_CASE("the report opens in Chromium with no error and no request" *
          doctest::skip(find_program_on_path("chromium").empty())) {
  const ReportTestStudy study("dscqs");
  study.simulate_observers();
  study.run_json({"analyze", "panel.sqlite", "-o", "out"});
  const fs::path page = study.directory / "alone.html";
  fs::rename(study.directory / "out/report.html", page);
  std::vector<std::string> command{find_program_on_path("chromium").string(),
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--user-data-dir=" + (study.directory / "profile").string(),
                                   "--enable-logging=stderr",
                                   "--window-size=1366,768",
                                   "--dump-dom",
                                   "file://" + page.string()};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  const test::ProcessResult outcome = test::Process(command).wait_for_exit();
  REQUIRE(outcome.exit_status == 0);
  // The page's own policy forbids every request, so an attempt would be on the console, as malformed SVG would.
  test::check_contains(outcome.stdout_text, "default-src 'none'; img-src data:;");
  CHECK_MESSAGE(outcome.stderr_text.find("CONSOLE") == std::string::npos, outcome.stderr_text);
  test::check_contains(outcome.stdout_text, "<h1>&lt;script&gt;alert(1)&lt;/script&gt; &amp; 50%</h1>");
  test::check_contains(outcome.stdout_text, "<h2>Methods</h2>");
}

TEST_CASE("the report's tables compile with LaTeX" * doctest::skip(find_program_on_path("pdflatex").empty())) {
  const ReportTestStudy study("acr-hr");
  study.simulate_observers();
  study.run_json({"analyze", "panel.sqlite", "-o", "out", "--no-meshes"});
  std::string document = "\\documentclass{article}\\usepackage{booktabs,graphicx,longtable}\\begin{document}\n";
  for (const auto& entry : fs::directory_iterator(study.directory / "out/tables")) {
    if (entry.path().extension() == ".tex")
      document += std::format("\\input{{out/tables/{}}}\\clearpage\n", entry.path().filename().string());
  }
  REQUIRE(document.find("\\input") != std::string::npos);
  study.directory.create_file("paper.tex", document + "\\end{document}\n");
  const test::ProcessResult outcome =
      test::Process({find_program_on_path("pdflatex").string(), "-interaction=nonstopmode", "-draftmode", "paper.tex"},
                    {study.directory.get_path()})
          .wait_for_exit();
  CHECK_MESSAGE(outcome.exit_status == 0, outcome.stdout_text);
}
