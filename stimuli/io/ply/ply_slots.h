#pragma once

#include <algorithm>
#include <map>

#include "stimuli/io/ply/ply_header.h"

namespace meshjury::stimuli::ply {

/// Where the properties of one vertex, face or material go. The last four are lists.
enum Slot {
  unused,
  x,
  y,
  z,
  nx,
  ny,
  nz,
  red,
  green,
  blue,
  u,
  v,
  texture,
  material,
  wrap_u,
  wrap_v,
  multiplies_vertex_colors,
  image_index,
  face_index,
  corners,
  corner_uvs,
  corner_normals,
  uv_indices,
  slot_count
};

inline Slot find_property_slot(const PlyProperty& property) {
  static const std::map<std::string_view, Slot> slots{{"x", x},
                                                      {"y", y},
                                                      {"z", z},
                                                      {"nx", nx},
                                                      {"ny", ny},
                                                      {"nz", nz},
                                                      {"normal_x", nx},
                                                      {"normal_y", ny},
                                                      {"normal_z", nz},
                                                      {"red", red},
                                                      {"green", green},
                                                      {"blue", blue},
                                                      {"r", red},
                                                      {"g", green},
                                                      {"b", blue},
                                                      {"diffuse_red", red},
                                                      {"diffuse_green", green},
                                                      {"diffuse_blue", blue},
                                                      {"u", u},
                                                      {"v", v},
                                                      {"s", u},
                                                      {"t", v},
                                                      {"texture_u", u},
                                                      {"texture_v", v},
                                                      {"texture_s", u},
                                                      {"texture_t", v},
                                                      {"texnumber", texture},
                                                      {"material_index", material},
                                                      {"wrap_u", wrap_u},
                                                      {"wrap_v", wrap_v},
                                                      {"multiply_vertex_colors", multiplies_vertex_colors},
                                                      {"tx", image_index},
                                                      {"tn", face_index},
                                                      {"texture_vertex_indices", uv_indices},
                                                      {"vertex_indices", corners},
                                                      {"vertex_index", corners},
                                                      {"texcoord", corner_uvs},
                                                      {"corner_normals", corner_normals}};
  const auto found = slots.find(property.name);
  return found != slots.end() && (found->second >= corners) == property.count_type.has_value() ? found->second : unused;
}

inline bool has_property(const PlyElement& element, Slot slot) {
  return std::ranges::contains(element.properties, slot, find_property_slot);
}

/// Whether a non-empty element called `element_name` has a property for `slot`.
inline bool has_property(const PlyHeader& header, std::string_view element_name, Slot slot) {
  return std::ranges::any_of(header.elements, [&](const PlyElement& element) {
    return element.name == element_name && element.count > 0 && has_property(element, slot);
  });
}

}  // namespace meshjury::stimuli::ply
