#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

/// ZBrush's vertex colours, which it writes after each object's vertices as comments "#MRGB MMRRGGBB...".
class Polypaint {
 public:
  /// Parses what follows "#MRGB" on a line that `vertex_count` vertices precede.
  void add_line(std::string_view digits, std::size_t vertex_count);

  /// Appends the lines of a later part of the file, which `vertex_count` vertices precede.
  void append_lines(const Polypaint& later, std::size_t vertex_count);

  [[nodiscard]] std::size_t get_color_count() const { return values_.size(); }

  /// Sets mesh.vertex_colors. The colours become an undrawn feature if the vertices have colours already, if a line is
  /// malformed, or if their count does not match the vertices.
  void apply_colors(Mesh& mesh) const;

 private:
  /// Consecutive values with no vertex between them.
  struct Run {
    std::size_t vertex_count = 0;  ///< before the run
    std::size_t value_count = 0;
  };

  void add_run(Run run);
  [[nodiscard]] std::vector<Color> assign_colors(const Mesh& mesh) const;

  std::vector<std::uint32_t> values_;
  std::vector<Run> runs_;
  std::uint64_t malformed_hash_ = 0;  ///< 0 if all lines are well formed
};

}  // namespace meshjury::stimuli
