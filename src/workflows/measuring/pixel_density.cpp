#include "src/workflows/measuring/pixel_density.h"

#include <algorithm>
#include <format>

#include "analysis/metrics/images/image_metric.h"
#include "experiment/storage/database.h"
#include "experiment/storage/monitors.h"

namespace meshjury::measuring {
namespace {

constexpr double usual_viewing_distance_cm = 60;

PixelDensity compute_screen_density(const stimuli::ScreenGeometry& screen, PixelDensity::Origin origin) {
  return {std::clamp(screen.convert_to_pixels(1), metrics::min_pixels_per_degree, metrics::max_pixels_per_degree),
          origin};
}

}  // namespace

PixelDensity get_default_pixel_density() { return {metrics::default_pixels_per_degree}; }

PixelDensity get_pixel_density(const experiment::Protocol& protocol, const stimuli::ViewingConditions& viewing) {
  if (viewing.screen) return compute_screen_density(*viewing.screen, PixelDensity::Origin::protocol);
  if (protocol.recorded_screen)
    return compute_screen_density(*protocol.recorded_screen, PixelDensity::Origin::recorded_monitor);
  return {lab_pixels_per_degree, PixelDensity::Origin::lab_default};
}

std::optional<stimuli::ScreenGeometry> find_recorded_screen(const experiment::Database& database) {
  const std::optional<experiment::MonitorWidth> monitor = experiment::find_median_monitor(database);
  if (!monitor) return {};
  return stimuli::ScreenGeometry{monitor->width_mm / 10, monitor->width_px, usual_viewing_distance_cm};
}

std::string describe_pixel_density(const PixelDensity& density, const std::string& metric_names) {
  const std::string start =
      std::format("For {}, {:.0f} pixels per degree are", metric_names, density.pixels_per_degree);
  switch (density.origin) {
    case PixelDensity::Origin::protocol:
      return start + " used, from viewing.screen.";
    case PixelDensity::Origin::recorded_monitor:
      return std::format("{} used, from the recorded monitor at an assumed distance of {} cm.", start,
                         usual_viewing_distance_cm);
    case PixelDensity::Origin::lab_default:
      return std::format(
          "{} assumed, as on a 24-inch Full HD monitor at {} cm, since there is neither viewing.screen nor a "
          "recorded monitor of plausible size.",
          start, usual_viewing_distance_cm);
    case PixelDensity::Origin::flip_default:
      break;
  }
  return start + " assumed, which is FLIP's default.";
}

}  // namespace meshjury::measuring
