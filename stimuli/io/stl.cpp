#include "stimuli/io/stl.h"

#include <format>

#include "core/error.h"
#include "core/hash.h"
#include "core/memory.h"
#include "core/text.h"
#include "stimuli/io/common/attributes.h"
#include "stimuli/io/common/bytes.h"
#include "stimuli/io/common/sidecar_files.h"
#include "stimuli/io/common/statement_reader.h"
#include "stimuli/io/common/text_cursor.h"

namespace meshjury::stimuli {
namespace {

constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_facet_bytes = 50;

// Many binary files begin with "solid" too, but the count that ends their header holds a control character.
bool is_text_stl(std::string_view start) {
  const std::string head = convert_to_lowercase(start);
  const bool has_control = std::any_of(head.begin(), head.end(), [](char c) { return c >= 0 && c < '\t'; });
  return !has_control && head.contains("solid");
}

std::vector<Vec3> read_binary_stl_corners(std::istream& stream, std::size_t file_bytes, std::string_view name,
                                          UndrawnFeatures& features) {
  if (file_bytes < stl_header_bytes) throw InputError("{}: byte {}: the file ends inside its header", name, file_bytes);
  std::string block;
  read_byte_range(stream, 0, stl_header_bytes, block);
  const std::size_t facet_count = load_bytes<std::uint32_t>(&block[stl_header_bytes - 4]);
  // Materialise's convention: "COLOR=" and four bytes of RGBA.
  if (const std::size_t start = block.find("COLOR="); start != std::string::npos) {
    add_undrawn_feature(features, "STL header colour", derive_seed(0, std::string_view(block).substr(start, 10)));
  }
  std::uint64_t attribute_hash = 0;
  if (facet_count > max_vertices / 3) {
    throw InputError("{}: byte 80: the header announces {} facets, and the limit is {}", name, facet_count,
                     max_vertices / 3);
  }
  const std::size_t stored_count = (file_bytes - stl_header_bytes) / stl_facet_bytes;
  if (stored_count != facet_count) {
    throw InputError("{}: byte {}: the file holds {}, but its header announces {}", name, file_bytes,
                     format_count(stored_count, "facet"), facet_count);
  }
  std::vector<Vec3> corners;
  reserve_huge_pages(corners, 3 * facet_count);
  constexpr std::size_t facets_per_block = 1024;
  for (std::size_t facet = 0; facet < facet_count; ++facet) {
    const std::size_t start = stl_header_bytes + facet * stl_facet_bytes;
    if (facet % facets_per_block == 0)
      read_byte_range(stream, start, std::min(facets_per_block, facet_count - facet) * stl_facet_bytes, block);
    for (const std::size_t offset : {12, 24, 36}) {
      const char* at = &block[facet % facets_per_block * stl_facet_bytes + offset];
      const Vec3 corner(load_bytes<float>(at), load_bytes<float>(at + 4), load_bytes<float>(at + 8));
      if (!is_valid_position(corner))
        throw InputError("{}: byte {}: a vertex coordinate is not finite or exceeds 1e30", name, start + offset);
      corners.push_back(corner);
    }
    const auto attribute = load_bytes<std::uint16_t>(&block[facet % facets_per_block * stl_facet_bytes + 48]);
    if (attribute != 0) attribute_hash += combine_hash(facet, attribute);
  }
  if (attribute_hash != 0) add_undrawn_feature(features, "STL facet colours (attribute bytes)", attribute_hash);
  return corners;
}

class StlTextParser {
 public:
  StlTextParser(std::istream& stream, std::string_view name) : reader_(stream, name), name_(name) {}

  std::vector<Vec3> parse_corners() try {
    constexpr std::size_t typical_corner_bytes = 60;
    reserve_huge_pages(corners_, std::min(reader_.get_remaining_bytes() / typical_corner_bytes, max_vertices));
    do {
      expect_keyword("solid");
      cursor_.advance_line();
      while (try_consume_keyword("facet")) parse_facet();
      if (!try_consume_keyword("endsolid") && !try_consume_keyword("end"))
        cursor_.throw_unexpected_word("'facet' or 'endsolid'");
      cursor_.advance_line();
    } while (find_word());
    return std::move(corners_);
  } catch (const TextParseError& error) {
    error.throw_input_error(name_, lines_before_);
  }

 private:
  void parse_facet() {
    if (try_consume_keyword("normal")) {
      for (int axis = 0; axis < 3; ++axis) cursor_.read_word();
    }
    expect_keyword("outer");
    expect_keyword("loop");
    for (int corner = 0; corner < 3; ++corner) {
      expect_keyword("vertex");
      corners_.push_back(cursor_.read_point());
    }
    expect_keyword("endloop");
    expect_keyword("endfacet");
    if (corners_.size() > max_vertices) cursor_.throw_error(std::format("the limit is {} vertices", max_vertices));
  }

  bool find_word_in_later_block() {
    while (reader_.get_remaining_bytes() > 0) {
      lines_before_ += cursor_.get_line_number() - 1;
      cursor_ = TextCursor(reader_.read_block(block_));
      if (cursor_.find_word()) return true;
    }
    return false;
  }

  // Inlined, so that each keyword is compared as a constant.
  [[gnu::always_inline]] bool find_word() { return cursor_.find_word() || find_word_in_later_block(); }
  [[gnu::always_inline]] bool try_consume_keyword(std::string_view keyword) {
    return find_word() && cursor_.consume_keyword(keyword);
  }
  [[gnu::always_inline]] void expect_keyword(std::string_view keyword) {
    if (!try_consume_keyword(keyword)) cursor_.throw_unexpected_word(std::format("'{}'", keyword));
  }

  StatementReader reader_;
  std::string_view name_;
  std::string block_;
  TextCursor cursor_{""};
  std::size_t lines_before_ = 0;
  std::vector<Vec3> corners_;
};

}  // namespace

Mesh parse_stl(std::istream& stream, std::string_view name) {
  const std::size_t size = get_stream_size(stream);
  std::string bytes;
  const bool is_text = is_text_stl(read_byte_range(stream, 0, std::min(size, 2 * stl_header_bytes), bytes));
  Mesh mesh;
  mesh.positions = is_text ? StlTextParser(stream, name).parse_corners()
                           : read_binary_stl_corners(stream, size, name, mesh.undrawn_features);
  reserve_huge_pages(mesh.triangles, mesh.positions.size() / 3);
  for (std::uint32_t first = 0; first < mesh.positions.size(); first += 3)
    mesh.triangles.push_back({first, first + 1, first + 2});
  return mesh;
}

}  // namespace meshjury::stimuli
