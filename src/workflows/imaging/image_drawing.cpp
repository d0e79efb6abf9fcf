#include "src/workflows/imaging/image_drawing.h"

#include <algorithm>

namespace meshjury::imaging {
namespace {

/// Calls paint(pixel, index) for each pixel of `area` that is inside `image`. `index` is row-major in the unclipped
/// area.
template <typename Paint>
void for_each_pixel(stimuli::Image& image, const PixelRect& area, Paint paint) {
  for (int y = std::max(area.top, 0); y < std::min(area.top + area.height, image.height); ++y) {
    for (int x = std::max(area.left, 0); x < std::min(area.left + area.width, image.width); ++x) {
      paint(&image.rgba[4 * (static_cast<std::size_t>(y) * image.width + x)],
            static_cast<std::size_t>(y - area.top) * area.width + (x - area.left));
    }
  }
}

}  // namespace

stimuli::Image make_filled_image(int width, int height, const stimuli::Rgb& color) {
  stimuli::Image image{width, height, std::vector<std::uint8_t>(std::size_t{4} * width * height, 255)};
  fill_rect(image, {0, 0, width, height}, color);
  return image;
}

void fill_rect(stimuli::Image& image, const PixelRect& area, const stimuli::Rgb& color) {
  for_each_pixel(image, area, [&](std::uint8_t* pixel, std::size_t) { std::copy_n(color.begin(), 3, pixel); });
}

void blit_image(stimuli::Image& image, const stimuli::Image& source, int left, int top) {
  for_each_pixel(image, {left, top, source.width, source.height},
                 [&](std::uint8_t* pixel, std::size_t index) { std::copy_n(&source.rgba[4 * index], 3, pixel); });
}

void draw_text(stimuli::Image& image, const Typesetter& typesetter, const Text& text, int left, int top,
               const stimuli::Rgb& color) {
  const TextBitmap bitmap = typesetter.rasterise_text(text);
  for_each_pixel(image, {left - bitmap.margin, top - bitmap.margin, bitmap.width, bitmap.height},
                 [&](std::uint8_t* pixel, std::size_t index) {
                   for (int c = 0; c < 3; ++c) {
                     pixel[c] =
                         static_cast<std::uint8_t>(pixel[c] + (color[c] - pixel[c]) * bitmap.coverage[index] / 255);
                   }
                 });
}

}  // namespace meshjury::imaging
