#include "analysis/report/sections/factorial.h"

#include <cmath>

#include "tests/helpers/checks.h"

using namespace meshjury;

namespace {

// L1 and DAME on the training set, from table 1 of Kosk et al. (2024).
report::FactorialInput make_published_comparison() {
  const std::vector<std::string> models{"FeaStNet", "Neural3DMM", "SpiralNet++", "MeshAutoencoder", "LSA-3DMM"};
  const std::vector<std::string> forms{"euclidean", "euclidean-std", "dr", "dr-norm"};
  const double l1[4][5] = {{9.27, 6.595, 4.777, 2.602, 6.881},
                           {2.022, 1.714, 1.353, 2.364, 1.325},
                           {6.889, 3.127, 5.218, 4.012, 3.55},
                           {16.538, 13.291, 11.767, 4.769, 3.843}};
  const double dame[4][5] = {{31.542, 15.306, 22.990, 6.036, 2.85},
                             {5.296, 3.839, 5.349, 4.9, 2.719},
                             {2.27, 2.092, 2.296, 2.767, 2.104},
                             {7.735, 7.109, 6.66, 3.045, 2.57}};
  report::FactorialInput input{{"model", "representation"}, {{"l1", "L1"}, {"dame", "DAME"}}};
  for (std::size_t form = 0; form < 4; ++form) {
    for (std::size_t model = 0; model < 5; ++model) {
      input.stimuli.push_back(
          {models[model] + forms[form], "face", {models[model], forms[form]}, {l1[form][model], dame[form][model]}});
    }
  }
  return input;
}

template <typename Predicate>
std::vector<std::string> find_conditions(const report::Factorial& factorial, Predicate predicate) {
  std::vector<std::string> names;
  for (const report::Block& block : factorial.blocks) {
    for (const report::Condition& condition : block.conditions) {
      if (predicate(condition)) names.push_back(block.name + '/' + condition.name);
    }
  }
  return names;
}

}  // namespace

TEST_CASE("factorial: the Pareto front holds the two combinations that the paper names") {
  const report::Factorial factorial = report::compare_factors(make_published_comparison());
  CHECK(find_conditions(factorial, [](const auto& condition) { return condition.on_pareto_front; }) ==
        std::vector<std::string>{"/LSA-3DMM, euclidean-std", "/Neural3DMM, dr"});
  CHECK(report::make_factorial_table(factorial).bold.size() == 2);
  test::check_contains(report::format_as_text(factorial), "2.09 *");
}

TEST_CASE("factorial: within each model, the deformation representation has the lowest DAME, as in the paper") {
  report::FactorialInput input = make_published_comparison();
  input.within = {"model"};
  const auto best =
      find_conditions(report::compare_factors(input), [](const auto& condition) -> bool { return condition.best[1]; });
  REQUIRE(best.size() == 5);
  for (const std::string& name : best) CHECK(name.ends_with("/dr"));

  input.within = {"modle"};
  test::check_contains(test::capture_error_message([&] { report::compare_factors(input); }), "Did you mean 'model'");
}

TEST_CASE("factorial: a split of the contents is a block, numbers sort by value, and higher can be better") {
  const report::Factorial factorial = report::compare_factors({{"bits", "split"},
                                                               {{"rms", "RMS"}, {"score", "MOS", "", true}},
                                                               {{"a10", "a", {"10", "train"}, {1, 4}},
                                                                {"a8", "a", {"8", "train"}, {4, 2}},
                                                                {"b10", "b", {"10", "train"}, {2, NAN}},
                                                                {"b8", "b", {"8", "train"}, {6, 3}},
                                                                {"c10", "c", {"10", "test"}, {9, NAN}},
                                                                {"c8", "c", {"8", "test"}, {7, NAN}}}});
  CHECK(find_conditions(factorial, [](const auto& condition) -> bool { return condition.best[0]; }) ==
        std::vector<std::string>{"split test/bits 8", "split train/bits 10"});
  CHECK(find_conditions(factorial, [](const auto& condition) -> bool { return condition.best[1]; }) ==
        std::vector<std::string>{"split train/bits 10"});
  CHECK(factorial.blocks[1].conditions[0].means == std::vector<double>{5, 2.5});
  CHECK(std::isnan(factorial.blocks[0].conditions[0].means[1]));
  REQUIRE(factorial.notes.size() == 1);
  test::check_contains(factorial.notes[0], "score are not over the same contents");
}
