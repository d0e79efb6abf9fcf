#include "stimuli/io/obj/polypaint.h"

#include <algorithm>
#include <charconv>
#include <memory>

#include "core/hash.h"
#include "core/text.h"
#include "stimuli/io/common/attributes.h"

namespace meshjury::stimuli {
namespace {

constexpr std::uint32_t polypaint_color_mask = 0xFF'FFFF;

Color unpack_polypaint_color(std::uint32_t value) {
  return Color(value >> 16 & 255, value >> 8 & 255, value & 255) / 255.0F;
}

}  // namespace

void Polypaint::add_run(Run run) {
  if (runs_.empty() || runs_.back().vertex_count != run.vertex_count) runs_.push_back({run.vertex_count, 0});
  runs_.back().value_count += run.value_count;
}

void Polypaint::add_line(std::string_view digits, std::size_t vertex_count) {
  constexpr std::size_t value_digit_count = 8;
  const std::size_t previous_count = values_.size();
  for (digits = trim_whitespace(digits); digits.size() >= value_digit_count;
       digits = trim_whitespace(digits.substr(value_digit_count))) {
    std::uint32_t value = 0;
    const char* end = std::to_address(digits.begin() + value_digit_count);
    if (std::from_chars(std::to_address(digits.begin()), end, value, 16).ptr != end) break;
    values_.push_back(value);
  }
  if (!digits.empty()) malformed_hash_ += derive_seed(0, digits);
  add_run({vertex_count, values_.size() - previous_count});
}

void Polypaint::append_lines(const Polypaint& later, std::size_t vertex_count) {
  values_.insert(values_.end(), later.values_.begin(), later.values_.end());
  for (const Run& run : later.runs_) add_run({vertex_count + run.vertex_count, run.value_count});
  malformed_hash_ += later.malformed_hash_;
}

// Returns no colours if the values cannot be matched with vertices.
std::vector<Color> Polypaint::assign_colors(const Mesh& mesh) const {
  std::vector<Color> colors(mesh.positions.size(), missing_color);
  if (values_.size() == colors.size()) {
    std::ranges::transform(values_, colors.begin(), unpack_polypaint_color);
    return colors;
  }
  // Some objects are unpainted. Each run then belongs to the vertices directly before it.
  auto value = values_.begin();
  std::size_t previous_end = 0;
  for (const Run& run : runs_) {
    if (run.value_count > run.vertex_count - previous_end) return {};
    for (std::size_t v = run.vertex_count - run.value_count; v < run.vertex_count; ++v) {
      colors[v] = unpack_polypaint_color(*value++);
    }
    previous_end = run.vertex_count;
  }
  // A triangle with both painted and unpainted corners shows that a run is incomplete.
  const auto is_partly_painted = [&](const Triangle& triangle) {
    return std::ranges::count_if(triangle, [&](std::uint32_t v) { return colors[v] == missing_color; }) % 3 != 0;
  };
  if (std::ranges::any_of(mesh.triangles, is_partly_painted)) return {};
  return colors;
}

void Polypaint::apply_colors(Mesh& mesh) const {
  std::uint64_t color_hash = malformed_hash_;
  std::uint64_t mask_hash = 0;
  bool is_painted = malformed_hash_ != 0;
  bool is_masked = false;
  for (const std::uint32_t value : values_) {
    color_hash = combine_hash(color_hash, value & polypaint_color_mask);
    mask_hash = combine_hash(mask_hash, value >> 24);
    is_painted = is_painted || (value & polypaint_color_mask) != polypaint_color_mask;
    is_masked = is_masked || value >> 24 != values_.front() >> 24;
  }
  if (is_masked) add_undrawn_feature(mesh.undrawn_features, "#MRGB mask", mask_hash);
  if (!is_painted) return;
  if (!mesh.vertex_colors.empty()) {
    return add_undrawn_feature(mesh.undrawn_features, "#MRGB colours in addition to vertex colours", color_hash);
  }
  if (malformed_hash_ == 0) mesh.vertex_colors = assign_colors(mesh);
  if (mesh.vertex_colors.empty()) {
    add_undrawn_feature(mesh.undrawn_features, "#MRGB colours that are malformed or do not match the vertex count",
                        color_hash);
  }
}

}  // namespace meshjury::stimuli
