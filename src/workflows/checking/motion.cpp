#include "src/workflows/checking/motion.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <numbers>

#include "core/text.h"
#include "src/workflows/measuring/pixel_density.h"

namespace meshjury::checking {
namespace {

/// From Bulbul, Capin, Lavoue and Preda (2011). It is a visual angle, but studies also apply it to the object's
/// rotation.
constexpr double tracking_limit_deg_per_s = 80;

/// The fastest turn, and the speed across the screen that it gives the nearest point of the bounding sphere.
struct AngularSpeeds {
  double rotation_deg_per_s = 0;
  double visual_deg_per_s = 0;
};

AngularSpeeds compute_max_speeds(const stimuli::ViewingConditions& viewing) {
  const double radius_px = viewing.extent_px / 2.0;
  const double radius_deg =
      viewing.screen ? viewing.screen->convert_to_degrees(radius_px) : radius_px / measuring::lab_pixels_per_degree;
  AngularSpeeds fastest;
  const auto update_max_speeds = [&](double deg_per_s, double zoom) {
    fastest = {std::max(fastest.rotation_deg_per_s, deg_per_s),
               std::max(fastest.visual_deg_per_s, deg_per_s * std::numbers::pi / 180 * radius_deg * zoom)};
  };
  update_max_speeds(std::abs(viewing.degrees_per_second), viewing.initial_view.zoom);
  for (std::size_t i = 1; i < viewing.path.size(); ++i) {
    const stimuli::Keyframe& from = viewing.path[i - 1];
    const stimuli::Keyframe& to = viewing.path[i];
    const double rotation_deg =
        std::hypot(to.pose.yaw_deg - from.pose.yaw_deg, to.pose.pitch_deg - from.pose.pitch_deg);
    update_max_speeds(rotation_deg / (to.time_s - from.time_s), std::max(from.pose.zoom, to.pose.zoom));
  }
  return fastest;
}

}  // namespace

std::vector<std::string> collect_motion_warnings(const experiment::Protocol& protocol) {
  std::map<std::string, std::vector<std::string>> contents_by_message;
  for (const experiment::Content& content : protocol.contents) {
    const AngularSpeeds speeds = compute_max_speeds(content.viewing);
    if (std::max(speeds.rotation_deg_per_s, speeds.visual_deg_per_s) <= tracking_limit_deg_per_s) continue;
    const std::string message = std::format(
        "the rotation reaches {:.0f} degrees a second, or about {:.0f} of visual angle on the surface; the eye tracks "
        "at most {}, and speed hides artefacts",
        speeds.rotation_deg_per_s, speeds.visual_deg_per_s, tracking_limit_deg_per_s);
    contents_by_message[message].push_back(content.id);
  }
  std::vector<std::string> warnings;
  warnings.reserve(contents_by_message.size());
  for (const auto& [message, ids] : contents_by_message) warnings.push_back(join_truncated(ids) + ": " + message);
  return warnings;
}

}  // namespace meshjury::checking
