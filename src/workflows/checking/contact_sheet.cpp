#include "src/workflows/checking/contact_sheet.h"

#include <algorithm>
#include <format>

#include "core/files.h"
#include "src/workflows/imaging/frames.h"
#include "src/workflows/imaging/image_drawing.h"
#include "stimuli/io/image/image_file.h"

namespace meshjury::checking {
namespace {

constexpr std::size_t max_tiles_per_row = 10;
constexpr std::size_t rows_per_page = 16;
constexpr int gap_px = 12;
constexpr int label_px = 28;
constexpr int column_px = tile_side_px + gap_px;
constexpr int row_px = tile_side_px + label_px + gap_px;

constexpr stimuli::Rgb sheet_background_color{255, 255, 255};
constexpr stimuli::Rgb sheet_text_color{32, 32, 32};
constexpr stimuli::Rgb sheet_warning_color{213, 94, 0};

/// Returns a row length that fills the rows of `content` about equally.
std::size_t compute_tiles_per_row(const experiment::Content& content) {
  const std::size_t version_count = content.versions.size();
  return version_count / (version_count / max_tiles_per_row + 1) + 1;
}

}  // namespace

void ContactSheet::add_tile(Tile tile) {
  const std::size_t tiles_per_row = compute_tiles_per_row(protocol_->get_stimulus_content(tile.stimulus));
  if (rows_.empty() || rows_.back().size() == tiles_per_row || protocol_->stimuli[tile.stimulus].is_reference) {
    if (rows_.size() == rows_per_page) write_page();
    rows_.emplace_back();
  }
  rows_.back().push_back(std::move(tile));
}

std::vector<fs::path> ContactSheet::finish_pages(std::vector<std::string>& warnings) {
  write_page();
  if (!error_message_.empty()) warnings.push_back("the contact sheet is missing or incomplete: " + error_message_);
  return written_;
}

void ContactSheet::paint_tile(stimuli::Image& page, const Tile& tile, int left, int top) const {
  constexpr int border_px = 4;
  const experiment::Stimulus& stimulus = protocol_->stimuli[tile.stimulus];
  const bool is_missing = tile.image.rgba.empty();
  const bool is_marked = tile.has_warning || is_missing;
  if (is_marked) {
    const int side_px = tile_side_px + 2 * border_px;
    imaging::fill_rect(page, {left - border_px, top - border_px, side_px, side_px}, sheet_warning_color);
  }
  imaging::blit_image(page, tile.image, left, top);
  Text text{.utf8_text = stimulus.id,
            .size_px = 14,
            .bold = stimulus.is_reference,
            .width_px = tile_side_px,
            .one_line = true};
  imaging::draw_text(page, typesetter_, text, left, top + tile_side_px + border_px,
                     is_marked ? sheet_warning_color : sheet_text_color);
  text.utf8_text = "cannot be shown";
  if (is_missing)
    imaging::draw_text(page, typesetter_, text, left + gap_px, top + (tile_side_px - label_px) / 2,
                       sheet_background_color);
}

void ContactSheet::write_page() {
  const std::vector<std::vector<Tile>> rows = std::exchange(rows_, {});
  if (!error_message_.empty()) return;
  std::size_t column_count = 0;
  for (const std::vector<Tile>& row : rows) column_count = std::max(column_count, row.size());
  stimuli::Image page =
      imaging::make_filled_image(gap_px + static_cast<int>(column_count) * column_px,
                                 gap_px + static_cast<int>(rows.size()) * row_px, sheet_background_color);
  for (int y = 0; y < std::ssize(rows); ++y) {
    for (int x = 0; x < std::ssize(rows[y]); ++x)
      paint_tile(page, rows[y][x], gap_px + x * column_px, gap_px + y * row_px);
  }
  fs::path file = file_;
  if (!written_.empty()) file.replace_filename(std::format("{}-{}.png", file_.stem().string(), written_.size() + 1));
  try {
    if (!written_.empty()) imaging::validate_image_output_paths(*protocol_, {&file, 1});
    write_file(file, stimuli::encode_png(page));
    written_.push_back(file);
  } catch (const std::runtime_error& error) {
    error_message_ = error.what();
  }
}

}  // namespace meshjury::checking
