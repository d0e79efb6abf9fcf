#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/typesetting/typesetter.h"
#include "experiment/model/protocol.h"
#include "stimuli/geometry/image.h"

namespace meshjury::checking {

inline constexpr int tile_side_px = 256;

struct Tile {
  std::size_t stimulus = 0;
  stimuli::Image image;  ///< empty if the stimulus cannot be shown
  bool has_warning = false;
};

/// Labelled images in rows, with a new row for each content. Each page is written as soon as it is full; later pages
/// are named NAME-2.png and so on.
class ContactSheet {
 public:
  ContactSheet(const experiment::Protocol& protocol, std::filesystem::path file)
      : protocol_(&protocol), file_(std::move(file)) {}

  void add_tile(Tile tile);

  /// Writes the last page and returns all files written. A write failure only adds to `warnings`, since the study does
  /// not need the sheet.
  std::vector<std::filesystem::path> finish_pages(std::vector<std::string>& warnings);

 private:
  void paint_tile(stimuli::Image& page, const Tile& tile, int left, int top) const;
  void write_page();

  const experiment::Protocol* protocol_;
  std::filesystem::path file_;
  Typesetter typesetter_;
  std::vector<std::vector<Tile>> rows_;
  std::vector<std::filesystem::path> written_;
  std::string error_message_;
};

}  // namespace meshjury::checking
