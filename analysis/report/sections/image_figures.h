#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/report/page/page.h"

namespace meshjury::report {

struct ErrorMaps {
  std::string label;                ///< the metric, with its unit
  double max_value = 0;             ///< the value at the light end of the colours
  std::vector<std::string> images;  ///< one for each id; empty where there is none
};

/// The report renders no mesh itself. Either function may be unset, and returns no images if rendering is unavailable.
struct ImageProvider {
  std::function<std::vector<std::string>(std::span<const std::string> ids)> render_thumbnails;
  std::function<ErrorMaps(std::span<const std::string> ids, const std::string& metric)> render_error_maps;
};

struct GalleryItem {
  std::string id;
  std::string label;
  std::string remark;
};

struct GalleryGroup {
  std::string heading;
  std::vector<GalleryItem> stimuli;
};

/// Returns an empty drawing if there are no images.
Drawing draw_thumbnails(const ImageProvider& source, const std::vector<GalleryGroup>& groups, std::size_t column_count);

/// All maps use one colour scale. `selection` is a sentence that says which stimuli are shown, and in what order.
Figure make_error_map_figure(const ImageProvider& source, const std::string& metric,
                             const std::vector<GalleryGroup>& groups, std::size_t column_count,
                             const std::string& selection);

}  // namespace meshjury::report
