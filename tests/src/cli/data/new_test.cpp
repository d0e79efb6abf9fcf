#include <algorithm>
#include <format>
#include <set>

#include "core/json.h"
#include "core/text.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/process.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

// `new` reads only file names, so the files may be empty.
void create_empty_files(const TemporaryDirectory& directory, const std::vector<std::string>& files) {
  for (const std::string& file : files) directory.create_file(file, "");
}

std::size_t count_file_entries(const TemporaryDirectory& directory) {
  return std::ranges::count_if(split_string(directory.read_contents("study.json"), '\n'),
                               [](const std::string& line) { return line.contains("\"file\""); });
}

std::set<std::string> get_planned_stimuli(const fs::path& protocol) {
  std::set<std::string> ids;
  const Json plan = run_meshjury_json({"plan", protocol, "--observer", "p01"});
  for (const Json& trial : plan["trials"]) ids.insert(trial["stimuli"].back().get<std::string>());
  return ids;
}

}  // namespace

TEST_CASE("new covers a full design in one pattern, however the lab has named and nested it") {
  // {0} is the model, {1} the codec and {2} the level.
  const std::vector<std::pair<const char*, const char*>> layouts{{"{0}.ply", "{0}_{1}_{2}.ply"},
                                                                 {"{0}.obj", "{0}-{1}-q{2}.PLY"},
                                                                 {"{0}_ref_0.obj", "{0}_{1}_{2}%.obj"},
                                                                 {"{0}_ref.obj", "{0}_{1}_{2}bit.obj"},
                                                                 {"Original {0}.glb", "{1} {2} {0}.glb"},
                                                                 {"references/{0}.obj", "distorted/{0}_{1}_{2}.ply"},
                                                                 {"models/{0}.obj", "{0}.{1}.q{2}.ply"},
                                                                 {"{0}/reference.obj", "{0}/{1}/{2}.obj"},
                                                                 {"{0}/{0}.obj", "{0}/{1}_{2}.obj"},
                                                                 {"{0}/{0}.obj", "{0}/{1}/{0}_{1}_{2}.obj"},
                                                                 {"{0}/model.obj", "{0}/{1}_{2}/model.obj"},
                                                                 {"{0}/{0}.obj", "{0}_{1}_{2}/{0}_{1}_{2}.obj"},
                                                                 {"source/{0}.stl", "{1}/qp{2}/{0}.stl"},
                                                                 {"{0}.off", "{1}/{2}/{0}.off"}};
  const std::vector<std::string> models{"007", "Bunny", "marble_bust", "椅子"};
  for (const auto& layout : layouts) {
    CAPTURE(std::string(layout.second));
    const TemporaryDirectory directory;
    create_empty_files(directory, {"notes.txt", "._Bunny.ply", ".git/Bunny_old_1.ply"});
    for (const std::string& model : models) {
      directory.create_file(std::vformat(layout.first, std::make_format_args(model)), "");
      for (const char* codec : {"draco", "mpeg4"}) {
        for (const char* level : {"0.5", "8", "10"})
          directory.create_file(std::vformat(layout.second, std::make_format_args(model, codec, level)), "");
      }
    }
    const Json summary = run_meshjury_json({"new", directory.get_path()});
    CHECK(summary["contents"] == Json(models));
    CHECK(summary["factors"] == Json::parse(R"({"codec": ["draco", "mpeg4"], "level": ["0.5", "8", "10"]})"));
    CHECK(summary["left_out"].empty());
    CHECK(count_file_entries(directory) == 1);
    CHECK(get_planned_stimuli(directory / "study.json").size() == 24);
  }
}

TEST_CASE("new reads 0_5 as one half, unless the two numbers are crossed") {
  const auto infer_factors = [](const std::vector<std::string>& levels) {
    const TemporaryDirectory directory;
    for (const std::string model : {"cat", "dog"}) {
      directory.create_file(model + ".obj", "");
      for (const std::string& level : levels) directory.create_file(std::format("{}_noise_{}.obj", model, level), "");
    }
    return run_meshjury_json({"new", directory.get_path()})["factors"];
  };
  CHECK(infer_factors({"0_5", "1_0", "1_5", "2"}) == Json::parse(R"({"level": ["0.5", "1", "1.5", "2"]})"));
  CHECK(infer_factors({"0_005", "0_01", "0_2"}) == Json::parse(R"({"level": ["0.005", "0.01", "0.2"]})"));
  CHECK(infer_factors({"0_5", "0_8", "1_5", "1_8"}) == Json::parse(R"({"level": ["0", "1"], "level2": ["5", "8"]})"));
}

TEST_CASE("new distinguishes models whose names overlap, and codecs whose levels are spelt differently") {
  const TemporaryDirectory directory;
  for (const std::string model : {"cat", "cat_big", "cathedral"}) {
    create_empty_files(directory, {model + ".obj", model + "_draco_qp8.obj", model + "_draco_qp10.obj",
                                   model + "_simplify_50.obj", model + "_simplify_25.obj"});
  }
  const Json summary = run_meshjury_json({"new", directory.get_path()});
  CHECK(summary["contents"] == Json{"cat", "cat_big", "cathedral"});
  CHECK(summary["factors"] == Json::parse(R"({"codec": ["draco", "simplify"], "level": ["8", "10", "25", "50"]})"));
  CHECK(summary["versions"] == 12);
  CHECK(count_file_entries(directory) == 2);
}

TEST_CASE("new reads levels whose decimal point is left out or spelt p") {
  const TemporaryDirectory directory;
  for (const std::string model : {"cat", "dog"}) {
    for (const char* ending :
         {"", "-Noise0005", "-Noise001", "-NoiseRough0p5", "-NoiseRough1p5", "-Smooth01", "-Smooth02"}) {
      directory.create_file(model + ending + ".obj", "");
    }
  }
  CHECK(run_meshjury_json({"new", directory.get_path()})["factors"]["level"] ==
        Json{"0.005", "0.01", "0.5", "1", "1.5", "2"});
  CHECK(count_file_entries(directory) <= 6);
}

TEST_CASE("new does not treat versions as references when the references are missing") {
  const TemporaryDirectory directory;
  create_empty_files(directory, {"cat_0.ply", "cat_1.ply", "dog_0.ply", "dog_1.ply"});
  check_contains(run_meshjury({"new", directory.get_path()}).stderr_text, "which meshes are the references");
  CHECK(run_meshjury_json({"new", directory.get_path(), "--reference", "{content}_0.ply"})["versions"] == 2);
}

TEST_CASE("new reports the files that it omits and the versions that are missing") {
  const TemporaryDirectory directory;
  create_empty_files(directory, {"cat.obj", "catNoise1.ply", "catNoise2.ply", "catSmooth1.ply", "catSmooth2.ply",
                                 "dog.ply", "dogNoise1.ply", "dogNoise2.ply", "dogSmooth2.ply", "foxNoise1.ply",
                                 "training/cow.obj", "training/cow_1.obj", "training/cow_2.obj"});
  const Json summary = run_meshjury_json({"new", directory.get_path()});
  CHECK(summary["factors"] == Json::parse(R"({"distortion": ["Noise", "Smooth"], "level": ["1", "2"]})"));
  CHECK(summary["left_out"] == Json{"foxNoise1.ply"});
  CHECK(summary["missing"] == Json{"Smooth 1 of dog"});
  CHECK(summary["training"] == Json{"cow"});
  CHECK(run_meshjury({"plan", directory / "study.json", "--observer", "p"}).stderr_text.empty());
}

TEST_CASE("new makes a study of one model, and of models without versions") {
  const TemporaryDirectory directory;
  create_empty_files(directory, {"vase/ref.obj", "vase/noise_low.obj", "vase/noise_high.obj", "vase/smooth.obj",
                                 "bare/face1.obj", "bare/face10.obj"});
  CHECK(run_meshjury_json({"new", directory / "vase"})["contents"] == Json{"vase"});
  CHECK(get_planned_stimuli(directory / "vase/study.json") ==
        std::set<std::string>{"noise_high", "noise_low", "smooth"});
  for (const std::string method :
       {"acr-hr", "dscqs", "forced-choice", "naming", "ranking", "samviq", "sdsce", "threshold"}) {
    const Json summary = run_meshjury_json(
        {"new", directory / "bare", "--method", method, "-o", directory / ("für uns/" + method + ".json")});
    CHECK(summary["contents"] == Json{"face1", "face10"});
    CHECK(summary["generated"] == true);
  }
  check_contains(directory.read_contents("für uns/naming.json"), "\"../bare/{content}.obj\"");
}

TEST_CASE("new follows the user's patterns, and asks for them where the names are ambiguous") {
  const TemporaryDirectory directory;
  for (const std::string model : {"cat", "dog"})
    create_empty_files(directory, {"a/" + model + ".ply", "b/" + model + ".ply", "c/" + model + ".ply"});
  const ProcessResult ambiguous = run_meshjury({"new", directory.get_path()});
  CHECK(ambiguous.exit_status == 2);
  check_contains(ambiguous.stderr_text, "--reference");
  check_contains(run_meshjury({"new", directory.get_path(), "--reference", "x/{content}.ply"}).stderr_text,
                 "matches no mesh");
  CHECK(!fs::exists(directory / "study.json"));
  const Json summary = run_meshjury_json(
      {"new", directory.get_path(), "--reference", "a\\{content}.ply", "--pattern", "{encoder}/{content}.ply"});
  CHECK(summary["factors"] == Json::parse(R"({"encoder": ["b", "c"]})"));
  CHECK(get_planned_stimuli(directory / "study.json") == std::set<std::string>{"b_cat", "b_dog", "c_cat", "c_dog"});
}

TEST_CASE("new overwrites nothing, and writes a self-contained schema") {
  const TemporaryDirectory directory;
  create_empty_files(directory, {"O'Brien.obj", "=1+1.obj", "a \"b\" & 50%.obj", "<script>.obj"});
  CHECK(run_meshjury_json({"new", directory.get_path()})["contents"].size() == 4);
  const std::string schema =
      directory.read_contents(Json::parse(directory.read_contents("study.json"))["$schema"].get<std::string>());
  check_contains(schema, "extent_px");
  CHECK(schema.find("$ref") == std::string::npos);

  directory.create_file("study.json", "mine");
  directory.create_file("protocol.schema.json", "mine");
  CHECK(run_meshjury({"new", directory.get_path()}).exit_status == 2);
  CHECK(run_meshjury({"new", directory.get_path(), "-o", directory / "second.json"}).exit_status == 0);
  CHECK(directory.read_contents("study.json") + directory.read_contents("protocol.schema.json") == "minemine");
}
