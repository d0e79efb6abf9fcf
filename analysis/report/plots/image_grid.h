#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/report/plots/legend.h"

namespace meshjury::report {

struct Tile {
  std::string image;  ///< a square PNG or JPEG; empty leaves a gap
  std::string label;
  std::string remark;
};

/// A group of tiles, which starts a new row.
struct TileGroup {
  std::string heading;
  std::vector<Tile> tiles;
};

Drawing draw_image_grid(const std::vector<TileGroup>& groups, std::size_t column_count,
                        const std::optional<ColorScale>& scale = {});

}  // namespace meshjury::report
