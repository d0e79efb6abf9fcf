#pragma once

#include <cstddef>
#include <string>

namespace meshjury::results {

/// Returns a phrase that names the recommended panel sizes that `observer_count`, after screening, falls short of, such
/// as "fewer than the 24 that ITU-T P.913 (01/2014) asks for after screening". Empty if it meets them all.
inline std::string describe_panel_shortfall(std::size_t observer_count) {
  if (observer_count >= 24) return {};
  const std::string shortfall = "fewer than the 24 that ITU-T P.913 (01/2014) asks for after screening";
  return observer_count >= 15 ? shortfall
                              : shortfall + " and the 15 below which ITU-R BT.500-15 (05/2023) calls a study informal";
}

}  // namespace meshjury::results
