#include <algorithm>
#include <format>
#include <map>

#include "core/hash.h"
#include "core/json.h"
#include "core/text.h"
#include "tests/analysis/tables/workbook.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/process.h"
#include "tests/helpers/test_paths.h"

namespace meshjury::test {
namespace faults {
namespace {

struct WritingCommand {
  const char* command;
  const char* output;   // one of the files that it writes
  const char* changes;  // further arguments that give other output
};

constexpr std::array writers{
    WritingCommand{"new m -o out/s.json", "out/s.json", nullptr},
    WritingCommand{"merge a.sqlite -o out/all.sqlite", "out/all.sqlite", "--json b.sqlite"},
    WritingCommand{"export a.sqlite -o out/v.csv", "out/v.csv", "--format excel-de"},
    WritingCommand{"analyze a.sqlite --no-meshes -o out", "out/scores.csv", "--model p910"},
    WritingCommand{"compare study.json --metric l1,dame -o out", "out/stimuli.csv", "--spatial dame --perceptual l1"},
    WritingCommand{"metrics a.sqlite --metric l1,l2,gl1 -o out/m.json", "out/m.json", "--metric gl2"},
    WritingCommand{"metrics study.json --metric l2 --maps out", "out/ball_1.l2.png", "--map-top 0.02"},
    WritingCommand{"render study.json --stimulus bäll -o out/p.png", "out/p.png", "--yaw 9"},
    WritingCommand{"render study.json --stimulus bäll --fps 0.5 -o out", "out/frame_00001.png", "--pitch 9"},
    WritingCommand{"replay a.sqlite --observer sim1-01 --trial 1 --fps 0.2 -o out", "out/frames.csv", nullptr},
    WritingCommand{"distort painted.obj -o out/p.obj", "out/p.obj.mtl", "--apply noise:amplitude=0.1"},
    WritingCommand{"morph m --representation dr --components 1 -o out", "out/morph.json", "--seed 3"},
    WritingCommand{"encode m --representation dr -o out", "out/mean.ply", "--json f/mean.ply"},
    WritingCommand{"decode f/features.npy -o out", "out/bäll.ply", "--rows 3,2,1,0"},
};

using FileHashes = std::map<std::string, std::string>;  // the hash of each path

/// A small study with two databases, at a path with special characters and under a German locale.
class FaultTestStudy {
 public:
  FaultTestStudy() {
    write_input("study.json", R"({"version": 1, "method": "dsis", "viewing": {"extent_px": 128}, "contents": [
      {"reference": "m/bäll.ply", "stimuli": [{"file": "m/bäll_{level}.ply", "id": "ball_{level}"}]}]})");
    write_input("painted.mtl", "newmtl red\nKd 1 0 0\n");
    std::string painted = "mtllib painted.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\n";
    for (int i = 0; i < 50; ++i) painted += "f 1 2 3\n";
    write_input("painted.obj", painted);
    run_expecting_success("distort shape:sphere -o m/bäll.ply");
    for (const int i : {1, 2, 3})
      run_expecting_success(std::format("distort m/bäll.ply --apply noise:amplitude=0.0{0} -o m/bäll_{0}.ply", i));
    run_expecting_success("simulate study.json --observers 3 --db a.sqlite");
    run_expecting_success("simulate study.json --observers 9 --db b.sqlite --seed 2");
    run_expecting_success("encode m --representation dr -o f");
  }

  fs::path operator/(const fs::path& name) const { return path_ / name; }
  void write_input(const fs::path& name, std::string_view bytes) const { write_file(path_ / name, bytes); }

  [[nodiscard]] Process start_command(std::string_view command, ProcessOptions options = {}) const {
    std::vector<std::string> words = split_string(command, ' ');
    words.insert(words.begin(), get_program_path());
    options.working_directory = path_;
    options.environment = {{"LC_ALL", "de_DE.UTF-8"}};
    return Process(words, options);
  }

  void run_expecting_success(std::string_view command) const {
    const ProcessResult outcome = start_command(command).wait_for_exit();
    REQUIRE_MESSAGE(outcome.exit_status == 0, command, ": ", outcome.stderr_text);
  }

  /// Checks that `command` fails, prints `message` and leaves every file unchanged.
  void check_input_error(std::string_view command, std::string_view message, const ProcessOptions& options = {}) const {
    CAPTURE(command);
    const FileHashes before = hash_all_files();
    const ProcessResult outcome = start_command(command, options).wait_for_exit();
    CHECK((outcome.exit_status == 1 || outcome.exit_status == 2));
    check_contains(outcome.stderr_text, message);
    CHECK(hash_all_files() == before);
  }

  [[nodiscard]] FileHashes hash_all_files() const {
    FileHashes found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_))
      found[entry.path().lexically_relative(path_)] = entry.is_directory() ? "" : hash_file(entry);
    return found;
  }

  [[nodiscard]] std::size_t get_largest_output_size() const {
    std::size_t bytes = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_ / "out"))
      bytes = std::max(bytes, entry.is_directory() ? 0 : entry.file_size());
    return bytes;
  }

  /// Sends SIGINT as soon as `trigger_path` exists and is not empty.
  void interrupt_command(std::string_view command, const fs::path& trigger_path = "out") const {
    fs::create_directories(path_ / "out");
    Process process = start_command(command);
    std::error_code status_error;
    while (process.is_running() && (fs::is_empty(path_ / trigger_path, status_error) || status_error)) continue;
    process.send_signal(SIGINT);
    const ProcessResult outcome = process.wait_for_exit();
    if (outcome.exit_status == 0) return;
    CHECK(outcome.exit_status == 128 + SIGINT);
    check_contains(outcome.stderr_text, "interrupted; all that was saved is kept");
  }

 private:
  TemporaryDirectory directory_;
  fs::path path_ = directory_ / "Müller & Söhne";
};

bool have_same_names(const FileHashes& a, const FileHashes& b) {
  return std::ranges::equal(a, b, {}, &FileHashes::value_type::first, &FileHashes::value_type::first);
}

void check_failed_writes(const FaultTestStudy& study, const WritingCommand& writer) {
  study.run_expecting_success(writer.command);
  const FileHashes original = study.hash_all_files();
  const std::size_t largest = study.get_largest_output_size();
  std::string rerun_command = writer.command;
  if (writer.changes) {
    rerun_command += std::string(" ") + writer.changes;
  } else {
    fs::remove(study / writer.output);
    if (rerun_command.starts_with("new")) fs::remove(study / "out/protocol.schema.json");
  }
  // Smaller files can still be written, which could leave a mixture of old and new output.
  study.check_input_error(rerun_command,
                          rerun_command.starts_with("merge") ? "the disk is full" : "cannot be written: File too large",
                          {.max_file_bytes = largest * 3 / 4});

  fs::permissions(study / "out", fs::perms::owner_write, fs::perm_options::remove);
  study.check_input_error(rerun_command, "cannot be written: Permission denied", {.enforce_permissions = true});
  fs::permissions(study / "out", fs::perms::owner_write, fs::perm_options::add);

  fs::remove_all(study / "out");
  study.interrupt_command(writer.command);
  CHECK((fs::is_empty(study / "out") || have_same_names(study.hash_all_files(), original)));
}

TEST_CASE("a full disk, a read-only directory and SIGINT leave all of a command's output or none") {
  const FaultTestStudy study;
  for (const WritingCommand& writer : writers) {
    CAPTURE(std::string(writer.command));
    check_failed_writes(study, writer);
    fs::remove_all(study / "out");
  }
  const FileHashes before = study.hash_all_files();
  // The first journal belongs to a short transaction, so several attempts are needed to interrupt it.
  for (int attempt = 0; attempt < 5; ++attempt) {
    study.interrupt_command("simulate study.json --observers 9000 --seed 3 --db a.sqlite", "a.sqlite-journal");
    fs::remove(study / "out");
    CHECK(have_same_names(study.hash_all_files(), before));
  }
}

TEST_CASE("no output overwrites a database, a protocol or a mesh, even through a symbolic link") {
  const FaultTestStudy study;
  for (const WritingCommand& writer : writers) {
    const std::string_view command = writer.command;
    for (const char* protected_file : {"b.sqlite", "study.json", "m/bäll.ply"}) {
      if (command.starts_with("merge") && get_lowercase_extension(protected_file) == ".sqlite")
        continue;  // merge is meant to add to a database
      CAPTURE(command);
      fs::create_directories(study / "out");
      fs::create_symlink(study / protected_file, study / writer.output);
      const std::string before = hash_file(study / protected_file);
      CHECK(study.start_command(command).wait_for_exit().exit_status != 1);
      CHECK(hash_file(study / protected_file) == before);
      fs::remove_all(study / "out");
    }
  }
  study.check_input_error("metrics m/bäll.ply m/bäll_1.ply --metric l1 -o study.json", "is a protocol");
  study.check_input_error("export a.sqlite -o painted.obj", "is named like a mesh");
}

TEST_CASE("every command rejects a corrupt or newer database, and leaves it unchanged") {
  const FaultTestStudy study;
  const std::string original = read_file(study / "a.sqlite", 1 << 20);
  constexpr std::size_t last_byte_of_user_version = 63;
  const std::map<std::string, std::string> corruptions{
      {"is damaged", original.substr(0, original.size() / 2)},
      {"its header is damaged", std::string(original).replace(0, 100, 100, '\0')},
      {"has format version 99", std::string(original).replace(last_byte_of_user_version, 1, 1, 99)}};
  for (const auto& [message, bytes] : corruptions) {
    study.write_input("a.sqlite", bytes);
    for (const char* command : {"status a.sqlite", "export a.sqlite", "analyze a.sqlite", "correlate a.sqlite",
                                "metrics a.sqlite", "replay a.sqlite", "forget a.sqlite --observer sim1-01",
                                "merge a.sqlite -o b.sqlite", "merge b.sqlite -o a.sqlite",
                                "simulate study.json --db a.sqlite", "compare study.json --metric l1 --db a.sqlite"}) {
      study.check_input_error(command, message);
    }
  }
}

TEST_CASE("a mesh that is changed or removed during a study is reported, and the votes keep their scores") {
  const FaultTestStudy study;
  for (const bool is_removed : {false, true}) {
    study.run_expecting_success("distort shape:cube -o m/bäll_2.ply");
    if (is_removed) fs::remove(study / "m/bäll_2.ply");
    for (const char* command :
         {"simulate study.json --db a.sqlite --seed 3", "metrics a.sqlite",
          "compare study.json --metric l1 --db a.sqlite", "replay a.sqlite --observer sim1-01 --trial 1 -o out"}) {
      study.check_input_error(command, "bäll_2.ply");
    }
    const ProcessResult outcome = study.start_command("analyze a.sqlite").wait_for_exit();
    check_contains(outcome.stderr_text, "bäll_2.ply");
    check_contains(outcome.stdout_text, "9 votes by 3 observers on 3 stimuli");
  }
}

TEST_CASE("a study from another system is measured as it is shown, and found by its ids") {
  const FaultTestStudy study;
  study.write_input("m/triangle.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  study.write_input("m/rescaled.obj", "v 5 0 0\nv 7 0 0\nv 5 2 0\nf 1 2 3\nf 1 1 2\n");
  study.write_input("study.json", R"({"version": 1, "method": "acr", "viewing": {"align": true}, "contents": [
    {"reference": "m\triangle.obj", "stimuli": [{"file": "m\rescaled.obj", "id": "gro\u0308sser"}]}]})");
  const ProcessResult measured =
      study.start_command("metrics study.json --metric hausdorff,msdm2 --json").wait_for_exit();
  CHECK(Json::parse(measured.stdout_text)["pairs"][0]["metrics"]["hausdorff"] < 1e-9);
  check_contains(measured.stderr_text, "faces without area");
  study.run_expecting_success("render study.json --stimulus grösser -o out/p.png");
  study.run_expecting_success("simulate study.json --observers 2 --db c.sqlite");
  study.write_input("mine.csv", "stimulus,mine\ngrösser,1\n");
  study.run_expecting_success("correlate c.sqlite mine.csv");
}

TEST_CASE("input that declares an excessive size is rejected within 1 GB of memory") {
  using namespace std::string_literals;
  const FaultTestStudy study;
  const std::string nested = R"({"a": )" + std::string(100'000, '[') + std::string(100'000, ']') + '}';
  std::string levels = "0.001";
  for (int i = 2; i < 200; ++i) levels += std::format(", {}e-3", i);
  const std::string noise = R"({"type": "noise", "amplitude": [)" + levels + "]}";
  const std::string shape = "{'descr': '<f4', 'fortran_order': False, 'shape': (2000000000, 2000000000, 9), }\n";
  const std::vector<std::array<std::string, 4>> cases{
      {"inspect x.ply", "x.ply", "ply\nformat ascii 1.0\nelement vertex 2000000000\nproperty float x\nend_header\n",
       "the limit is 150000000"},
      {"inspect x.off", "x.off", "OFF\n2000000000 1 0\n0 0 0\n", "the limit is 150000000"},
      {"check x.json", "x.json", nested, "nested more than 32 deep"},
      {"inspect x.gltf", "x.gltf", nested, "nested deeper than the limit"},
      {"metrics x.ppm x.ppm", "x.ppm", "P6\n100000 100000\n255\n", "x.ppm: "},
      {"analyze x.xlsx", "x.xlsx", make_workbook({{"Votes", "<row/>"}}, "", 4'000'000'000), "more than 100 MB"},
      {"decode x.npy --features f -o out", "x.npy", "\x93NUMPY\1\0"s + static_cast<char>(shape.size()) + '\0' + shape,
       "its shape is (2000000000, 2000000000, 9)"},
      {"plan x.json --observer p01", "x.json",
       R"({"version": 1, "method": "acr", "contents": [{"reference": "shape:cube", "stimuli": [{"distort": [)" +
           join_strings(std::vector(3, noise), ",") + "]}]}]}",
       "more than 10000 levels"},
      {"decode f/features.npy -o out", "f/features.json", nested, "nested"},
  };
  for (const auto& [command, file, bytes, message] : cases) {
    study.write_input(file, bytes);
    study.check_input_error(command, message, {.max_memory_bytes = 1'000'000'000});
  }
}

}  // namespace
}  // namespace faults
}  // namespace meshjury::test
