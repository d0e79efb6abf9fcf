#pragma once

#include <optional>
#include <string>

#include "experiment/model/protocol.h"

namespace meshjury::experiment {
class Database;
}

namespace meshjury::measuring {

/// A 24-inch Full HD monitor at 60 cm.
inline constexpr double lab_pixels_per_degree = 38;

/// The pixels per degree of visual angle, for the image metrics that model the eye.
struct PixelDensity {
  enum class Origin { flip_default, protocol, recorded_monitor, lab_default };

  double pixels_per_degree = 0;
  Origin origin = Origin::flip_default;

  bool operator==(const PixelDensity&) const = default;
};

/// For files that belong to no study.
PixelDensity get_default_pixel_density();

/// From viewing.screen, else from Protocol::recorded_screen, else that of a usual lab screen.
PixelDensity get_pixel_density(const experiment::Protocol& protocol, const stimuli::ViewingConditions& viewing);

/// Returns the monitor of median pixel pitch among the sittings whose monitor has a plausible size, at the usual
/// viewing distance.
std::optional<stimuli::ScreenGeometry> find_recorded_screen(const experiment::Database& database);

/// Returns a sentence that gives the value and its origin. `metric_names` are the metrics that use it.
std::string describe_pixel_density(const PixelDensity& density, const std::string& metric_names);

}  // namespace meshjury::measuring
