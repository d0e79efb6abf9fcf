#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stimuli/io/common/bytes.h"

namespace meshjury::stimuli {

struct PlyProperty {
  std::string name;  ///< in lower case
  ScalarType type = ScalarType::float32;
  std::optional<ScalarType> count_type;  ///< set only for a list property
};

struct PlyElement {
  std::string name;  ///< in lower case
  std::size_t count = 0;
  std::vector<PlyProperty> properties;
};

struct PlyHeader {
  std::optional<std::endian> byte_order;  ///< nullopt for text
  std::vector<PlyElement> elements;       ///< the file is long enough for their counts
  std::vector<std::string> texture_files;
  std::vector<std::string> normal_map_files;
  std::size_t line_count = 0;
  std::size_t header_bytes = 0;
  std::size_t file_bytes = 0;
};

/// Leaves the stream at the first byte of the data.
PlyHeader read_ply_header(std::istream& stream, std::string_view name);

}  // namespace meshjury::stimuli
