#include "stimuli/io/ply/ply_header.h"

#include <format>
#include <istream>

#include "core/error.h"
#include "core/text.h"
#include "stimuli/io/common/limits.h"
#include "stimuli/io/common/sidecar_files.h"
#include "stimuli/io/common/text_cursor.h"

namespace meshjury::stimuli {
namespace {

ScalarType parse_ply_type(std::string_view word, const TextCursor& cursor) {
  constexpr auto names =
      std::to_array<std::string_view>({"char", "uchar", "short", "ushort", "int", "uint", "float", "double", "int8",
                                       "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"});
  const auto* const found = std::find(names.begin(), names.end(), convert_to_lowercase(word));
  if (found == names.end()) cursor.throw_error(std::format("'{}' is not a PLY number type", format_excerpt(word)));
  return static_cast<ScalarType>((found - names.begin()) % 8);
}

PlyProperty parse_ply_property(TextCursor& cursor) {
  PlyProperty property;
  std::string_view word = cursor.read_word();
  if (convert_to_lowercase(word) == "list") {
    property.count_type = parse_ply_type(cursor.read_word(), cursor);
    word = cursor.read_word();
  }
  property.type = parse_ply_type(word, cursor);
  property.name = convert_to_lowercase(cursor.read_word());
  return property;
}

PlyElement parse_ply_element(TextCursor& cursor) {
  PlyElement element{.name = convert_to_lowercase(cursor.read_word())};
  const std::int64_t count = cursor.read_integer();
  const std::size_t limit = element.name == "face"       ? max_triangles
                            : element.name == "material" ? max_materials
                                                         : max_vertices;
  if (count < 0 || static_cast<std::size_t>(count) > limit) {
    cursor.throw_error(std::format("the header announces {} of '{}', and the limit is {}", count,
                                   format_excerpt(element.name), limit));
  }
  element.count = count;
  return element;
}

std::optional<std::endian> parse_ply_byte_order(TextCursor& cursor) {
  const std::string format = convert_to_lowercase(cursor.read_word());
  if (format == "binary_little_endian") return std::endian::little;
  if (format == "binary_big_endian") return std::endian::big;
  if (format != "ascii") cursor.throw_error(std::format("'{}' is not a PLY format", format_excerpt(format)));
  return std::nullopt;
}

// Parses the header up to the end of the "end_header" line.
PlyHeader parse_ply_statements(TextCursor& cursor) {
  if (convert_to_lowercase(cursor.read_word()) != "ply") cursor.throw_error("a PLY file begins with 'ply'");
  PlyHeader header;
  bool has_format = false;
  for (cursor.advance_line(); cursor.find_word(); cursor.advance_line()) {
    const std::string keyword = convert_to_lowercase(cursor.read_word());
    if (keyword == "end_header") {
      if (!has_format) cursor.throw_error("the header has no 'format' line");
      while (cursor.consume_char(' ')) continue;
      return header;
    }
    if (keyword == "format") {
      header.byte_order = parse_ply_byte_order(cursor);
      has_format = true;
    } else if (keyword == "element") {
      header.elements.push_back(parse_ply_element(cursor));
    } else if (keyword == "property") {
      if (header.elements.empty()) cursor.throw_error("a property comes before any element");
      header.elements.back().properties.push_back(parse_ply_property(cursor));
    } else if (keyword == "comment") {
      const std::string tag = convert_to_lowercase(cursor.read_word());
      if (tag == "texturefile") header.texture_files.emplace_back(cursor.read_rest_of_line());
      if (tag == "texturenormalfile") header.normal_map_files.emplace_back(cursor.read_rest_of_line());
    } else if (keyword != "obj_info" && !header.elements.empty()) {  // old Blender wrote a bare comment at the top
      cursor.throw_error(std::format("'{}' does not belong in a PLY header", format_excerpt(keyword)));
    }
  }
  cursor.throw_error(
      std::format("the header has no 'end_header' line, or is over the limit of {} bytes", max_header_bytes));
}

void validate_ply_file_size(const PlyHeader& header, std::string_view name) {
  std::size_t min_bytes = header.header_bytes;
  for (const PlyElement& element : header.elements) {
    for (const PlyProperty& property : element.properties) {
      min_bytes +=
          element.count * (header.byte_order ? get_scalar_size(property.count_type.value_or(property.type)) : 2);
    }
    if (min_bytes > header.file_bytes + (header.byte_order ? 0 : 1)) {
      throw InputError("{}: byte {}: the file ends too soon for the {} of '{}' that its header announces", name,
                       header.file_bytes, element.count, format_excerpt(element.name));
    }
  }
}

}  // namespace

PlyHeader read_ply_header(std::istream& stream, std::string_view name) {
  const std::size_t file_bytes = get_stream_size(stream);
  std::string head;
  read_byte_range(stream, 0, std::min(file_bytes, max_header_bytes), head);
  const std::string_view text = strip_byte_order_mark(head, name);
  TextCursor cursor(text);
  try {
    PlyHeader header = parse_ply_statements(cursor);
    // Binary data may begin with a byte that looks like a line ending, so consume exactly one line ending.
    const bool has_cr_line_endings = text.starts_with("ply\r") && !text.starts_with("ply\r\n");
    if (!cursor.consume_char('\r') || !has_cr_line_endings) cursor.consume_char('\n');
    header.line_count = cursor.get_line_number();
    header.header_bytes = head.size() - cursor.get_remaining_text().size();
    header.file_bytes = file_bytes;
    validate_ply_file_size(header, name);
    stream.seekg(static_cast<std::streamoff>(header.header_bytes));
    return header;
  } catch (const TextParseError& error) {
    error.throw_input_error(name);
  }
}

}  // namespace meshjury::stimuli
