#include "stimuli/io/ply/ply_columns.h"

#include <algorithm>
#include <format>
#include <set>

#include "stimuli/io/common/text_cursor.h"

namespace meshjury::stimuli::ply {
namespace {

std::set<Slot> list_used_slots(const PlyHeader& header, const PlyElement& element, bool uses_scanner_texture) {
  std::set<Slot> slots;
  const auto add_if_complete = [&](std::initializer_list<Slot> group) {
    if (std::ranges::all_of(group, [&](Slot slot) { return has_property(element, slot); })) slots.insert(group);
  };
  if (element.name == "vertex") {
    slots = {x, y, z};
    if (has_property(element, nx)) slots.insert({nx, ny, nz});
    add_if_complete({red, green, blue});
    add_if_complete({u, v});
  } else if (element.name == "face") {
    slots = {corners, corner_uvs, corner_normals};
    add_if_complete({red, green, blue});
    if (!uses_scanner_texture) slots.insert(texture);
    const auto is_material_list = [](const PlyElement& other) { return other.name == "material" && other.count > 0; };
    if (std::ranges::any_of(header.elements, is_material_list)) slots.insert(material);
  } else if (element.name == "tristrips") {
    slots = {corners};
  } else if (element.name == "material" && has_property(header, "face", material)) {
    slots = {texture, wrap_u, wrap_v, multiplies_vertex_colors};
    add_if_complete({red, green, blue});
  } else if (element.name == "multi_texture_vertex" && uses_scanner_texture) {
    slots = {image_index, u, v};
  } else if (element.name == "multi_texture_face" && uses_scanner_texture) {
    slots = {image_index, face_index, uv_indices};
  }
  return slots;
}

}  // namespace

std::vector<Column> make_columns(const PlyHeader& header, const PlyElement& element, bool uses_scanner_texture) {
  std::set<Slot> free_slots = list_used_slots(header, element, uses_scanner_texture);
  std::vector<Column> columns(element.properties.size());
  // Of two properties for one slot, such as red and diffuse_red, the later one is used.
  for (std::size_t i = columns.size(); i-- > 0;) {
    const PlyProperty& property = element.properties[i];
    const Slot slot = find_property_slot(property);
    columns[i] = {free_slots.erase(slot) > 0 ? slot : unused, property.type, property.count_type};
  }
  return columns;
}

void add_unused_columns(UndrawnFeatures& features, const PlyElement& element, std::span<const Column> columns) {
  const bool is_element_unused = std::ranges::all_of(columns, [](const Column& c) { return c.slot == unused; });
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].slot != unused) continue;
    const std::string& property = element.properties[i].name;
    std::string name = std::format("PLY {} property '{}'", format_excerpt(element.name), format_excerpt(property));
    if (is_element_unused) {
      name = std::format("PLY element '{}'", format_excerpt(element.name));
    } else if (property == "alpha" || property == "diffuse_alpha" || property == "a") {
      if (columns[i].is_opaque) continue;
      name = std::format("{} alpha", format_excerpt(element.name));
    }
    add_undrawn_feature(features, name, combine_hash(columns[i].hash, is_element_unused ? i : 0));
  }
}

}  // namespace meshjury::stimuli::ply
