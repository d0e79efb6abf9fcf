#pragma once

#include <array>
#include <bitset>
#include <string>

namespace meshjury::stimuli {

/// A difference between a version and its reference that is not a loss of quality.
enum class DifferenceKind { position, scale, orientation, color, texture, winding };

/// The values of a protocol's "intended_differences", in the order of the enumeration.
inline constexpr std::array difference_kind_names{"position", "scale", "orientation", "color", "texture", "winding"};

/// Indexed by DifferenceKind.
using DifferenceKinds = std::bitset<difference_kind_names.size()>;

struct Difference {
  DifferenceKind kind = DifferenceKind::position;
  std::string description;  ///< a predicate for the version's name: "is moved by..."
};

}  // namespace meshjury::stimuli
