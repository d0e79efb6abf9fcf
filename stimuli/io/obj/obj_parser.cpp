#include <algorithm>
#include <format>
#include <istream>
#include <map>
#include <optional>
#include <utility>

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "core/context.h"
#include "core/error.h"
#include "core/memory.h"
#include "stimuli/io/common/attributes.h"
#include "stimuli/io/common/statement_reader.h"
#include "stimuli/io/obj/obj.h"
#include "stimuli/io/obj/obj_block.h"

namespace meshjury::stimuli {
namespace {

// Concatenates the parsed blocks in file order.
class ObjAssembler {
 public:
  ObjAssembler(std::string_view name, const Context& context) : name_(name), context_(context) {}

  // `remaining_blocks` is an estimate, used to reserve capacity so that the arrays are not reallocated as they grow.
  void append_block(ObjBlock& block, double remaining_blocks) {
    if (block.error) block.error->throw_input_error(name_, line_count_);
    if (block.first_unsupported && !std::exchange(warned_, true)) {
      context_.report_warning(std::format("{}:{}: '{}' is skipped; only polygons are read", name_,
                                          line_count_ + block.first_unsupported->line, block.first_unsupported->cause));
    }
    remaining_blocks_ = remaining_blocks;
    Mesh& mesh = contents_.mesh;
    const std::size_t first_triangle = indices_[0].triangles.size();
    const std::array<std::size_t, 3> defined = get_element_counts();
    for (std::size_t kind = 0; kind < 3; ++kind)
      append_indices(kind, block.indices[kind], defined[kind], first_triangle);
    if (!block.colors.empty()) mesh.vertex_colors.resize(mesh.positions.size(), missing_color);
    extend_array(mesh.vertex_colors, block.colors);
    alpha_.add_values(block.alpha);
    polypaint_.append_lines(block.polypaint, mesh.positions.size());
    for (const auto& [name, feature] : block.undrawn_features) {
      add_undrawn_feature(mesh.undrawn_features, name, feature.hash, feature.cause);
    }
    extend_array(mesh.positions, block.positions);
    extend_array(uvs_, block.uvs);
    extend_array(normals_, block.normals);
    for (Polygon& polygon : block.polygons) polygon.first_triangle += first_triangle;
    extend_array(polygons_, block.polygons);
    for (const auto& change : block.material_changes) {
      changes_.push_back({first_triangle + change.first_triangle, change.name});
    }
    contents_.libraries.insert(contents_.libraries.end(), block.libraries.begin(), block.libraries.end());
    line_count_ += block.line_count;
    if (std::max({mesh.positions.size(), polypaint_.get_color_count(), uvs_.size() / 2, normals_.size() / 2}) >
            max_vertices ||
        indices_[0].triangles.size() > max_triangles) {
      throw InputError("{}: is over the limit of {} vertices or {} triangles", name_, max_vertices, max_triangles);
    }
  }

  ObjContents finish_contents() {
    Mesh& mesh = contents_.mesh;
    for (std::size_t kind = 0; kind < 3; ++kind) {
      const ObjIndices::IndexExtremum& max_index = indices_[kind].max_index;
      if (static_cast<std::size_t>(max_index.value) > get_element_counts()[kind]) {
        report_invalid_index(kind, max_index.line,
                             std::format("a face uses {} {}, but the file has {}", element_names[kind], max_index.value,
                                         get_element_counts()[kind]));
      }
    }
    mesh.triangles = std::move(indices_[0].triangles);
    if (const std::optional<TextParseError>& fault = index_faults_[1]) {
      // If a material has a texture, validate_textures() makes this an error.
      if (!uvs_.empty()) {
        context_.report_warning(
            std::format("{}:{}: {}; the texture coordinates are ignored", name_, fault->line, fault->cause));
      }
      add_undrawn_feature(mesh.undrawn_features, "texture coordinates with invalid indices", hash_array(uvs_));
    } else {
      mesh.corner_uvs = resolve_corner_values(uvs_, indices_[1]);
    }
    if (index_faults_[2]) {
      add_undrawn_feature(mesh.undrawn_features, "normals with invalid indices", hash_array(normals_));
    } else {
      mesh.corner_normals = resolve_corner_values(normals_, indices_[2]);
    }
    alpha_.record_feature(mesh.undrawn_features, feature_names::vertex_alpha);
    polypaint_.apply_colors(mesh);
    retriangulate_concave_polygons(mesh, polygons_);
    replace_invalid_normals(mesh);
    normalize_colors(mesh.vertex_colors, mesh.positions.size());
    if (changes_.size() > 1) assign_material_indices();
    return std::move(contents_);
  }

 private:
  static constexpr std::array<std::string_view, 3> element_names{"vertex", "texture vertex", "normal"};

  [[nodiscard]] std::array<std::size_t, 3> get_element_counts() const {
    return {contents_.mesh.positions.size(), uvs_.size(), normals_.size()};
  }

  /// Throws for a vertex index. Other attributes are discarded instead, since the geometry is complete without them.
  void report_invalid_index(std::size_t kind, std::size_t line, std::string cause) {
    if (!index_faults_[kind]) index_faults_[kind] = TextParseError{line, std::move(cause)};
    if (kind == 0) index_faults_[kind]->throw_input_error(name_);
  }

  template <typename Value>
  void extend_array(std::vector<Value>& destination, const std::vector<Value>& source) const {
    const std::size_t required_size = destination.size() + source.size();
    if (required_size > destination.capacity()) {
      const auto expected = static_cast<std::size_t>(1.15 * remaining_blocks_ * static_cast<double>(source.size()));
      reserve_huge_pages(destination,
                         required_size + std::max(destination.size() / 2, std::min(expected, max_triangles / 4)));
    }
    destination.insert(destination.end(), source.begin(), source.end());
  }

  void append_indices(std::size_t kind, ObjIndices& source, std::size_t defined, std::size_t first_triangle) {
    if (source.triangles.empty()) return;
    if (static_cast<std::size_t>(source.max_lookback.value) > defined) {
      report_invalid_index(kind, line_count_ + source.max_lookback.line,
                           std::format("a negative index reaches back past the first {}", element_names[kind]));
    }
    if (source.zero_line != 0)
      report_invalid_index(kind, line_count_ + source.zero_line, std::string(obj_zero_index_message));
    ObjIndices& destination = indices_[kind];
    if (source.max_index.value > destination.max_index.value)
      destination.max_index = {source.max_index.value, line_count_ + source.max_index.line};
    if (source.has_relative) {
      for (Triangle& triangle : source.triangles) {
        for (std::uint32_t& index : triangle) {
          if (index > ObjIndices::missing_index) index += static_cast<std::uint32_t>(defined) - ObjIndices::block_start;
        }
      }
    }
    destination.triangles.resize(first_triangle,
                                 {ObjIndices::missing_index, ObjIndices::missing_index, ObjIndices::missing_index});
    extend_array(destination.triangles, source.triangles);
  }

  template <typename Value>
  std::vector<Value> resolve_corner_values(const std::vector<Value>& values, const ObjIndices& indices) const {
    if (indices.triangles.empty()) return {};
    std::vector<Value> corners;
    reserve_huge_pages(corners, 3 * contents_.mesh.triangles.size());
    for (const Triangle& triangle : indices.triangles) {
      for (const std::uint32_t index : triangle)
        corners.push_back(index == ObjIndices::missing_index ? Value(0) : values[index]);
    }
    corners.resize(3 * contents_.mesh.triangles.size(), Value(0));
    return corners;
  }

  void assign_material_indices() {
    Mesh& mesh = contents_.mesh;
    std::map<std::string, std::uint32_t> index_by_name;
    for (std::size_t i = 0; i < changes_.size(); ++i) {
      const std::size_t end = i + 1 < changes_.size() ? changes_[i + 1].first_triangle : mesh.triangles.size();
      if (end == changes_[i].first_triangle) continue;
      const auto [entry, is_new] = index_by_name.emplace(changes_[i].name, index_by_name.size());
      if (is_new) contents_.material_names.push_back(changes_[i].name);
      mesh.triangle_materials.resize(end, entry->second);
    }
    if (index_by_name.size() > max_materials)
      throw InputError("{}: is over the limit of {} materials", name_, max_materials);
  }

  std::string_view name_;
  const Context& context_;
  ObjContents contents_;
  std::vector<glm::vec2> uvs_;
  std::vector<glm::vec3> normals_;
  std::array<ObjIndices, 3> indices_;
  std::array<std::optional<TextParseError>, 3> index_faults_;
  AlphaHash alpha_;
  Polypaint polypaint_;
  std::vector<Polygon> polygons_;
  std::vector<ObjBlock::MaterialChange> changes_{{0, ""}};
  std::size_t line_count_ = 0;
  double remaining_blocks_ = 0;
  bool warned_ = false;
};

}  // namespace

ObjContents parse_obj(std::istream& stream, std::string_view name, const Context& context) {
  struct Job {
    std::string buffer;
    std::string_view text;
    double remaining_blocks = 0;
    ObjBlock block;
  };
  StatementReader reader(stream, name);
  ObjAssembler assembler(name, context);
  // Jobs finish in the order in which they start, so a job is free by the time it is reused.
  std::vector<Job> jobs(std::min(2 * tbb::this_task_arena::max_concurrency(), 16));
  std::size_t started_count = 0;
  const auto read_job = [&](tbb::flow_control& control) -> Job* {
    if (reader.get_remaining_bytes() == 0) {
      control.stop();
      return nullptr;
    }
    Job& job = jobs[started_count++ % jobs.size()];
    job.text = reader.read_block(job.buffer);
    job.remaining_blocks = static_cast<double>(reader.get_remaining_bytes()) / static_cast<double>(job.text.size() + 1);
    return &job;
  };
  const auto parse_job = [](Job* job) {
    parse_obj_block(job->text, job->block);
    return job;
  };
  const auto merge_job = [&](Job* job) { assembler.append_block(job->block, job->remaining_blocks); };
  // Isolate the pipeline, so that a waiting thread does not start on another mesh while its caller may hold a lock.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_pipeline(jobs.size(), tbb::make_filter<void, Job*>(tbb::filter_mode::serial_in_order, read_job) &
                                            tbb::make_filter<Job*, Job*>(tbb::filter_mode::parallel, parse_job) &
                                            tbb::make_filter<Job*, void>(tbb::filter_mode::serial_in_order, merge_job));
  });
  return assembler.finish_contents();
}

std::vector<std::string> scan_obj_libraries(std::istream& stream, std::string_view name) {
  constexpr std::string_view keyword = "mtllib";
  std::vector<std::string> libraries;
  StatementReader reader(stream, name);
  std::string buffer;
  while (reader.get_remaining_bytes() > 0) {
    const std::string_view text = reader.read_block(buffer);
    for (std::size_t at = text.find(keyword); at != std::string_view::npos;) {
      TextCursor line(text.substr(text.find_last_of("\r\n", at) + 1));
      const bool is_statement = line.read_word() == keyword;
      const std::string_view names = line.read_rest_of_line();
      if (is_statement) libraries.emplace_back(names);
      at = text.find(keyword, std::max(at + 1, text.size() - line.get_remaining_text().size()));
    }
  }
  return libraries;
}

}  // namespace meshjury::stimuli
