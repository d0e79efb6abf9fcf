#pragma once

#include <string>

#include "core/typesetting/typesetter.h"
#include "stimuli/geometry/image.h"
#include "stimuli/viewing/viewing_conditions.h"

// Drawing operations on opaque images. Coordinates are in pixels from the top left, and drawing is clipped to the
// image.

namespace meshjury::imaging {

struct PixelRect {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

stimuli::Image make_filled_image(int width, int height, const stimuli::Rgb& color);
void fill_rect(stimuli::Image& image, const PixelRect& area, const stimuli::Rgb& color);
void blit_image(stimuli::Image& image, const stimuli::Image& source, int left, int top);
void draw_text(stimuli::Image& image, const Typesetter& typesetter, const Text& text, int left, int top,
               const stimuli::Rgb& color);

}  // namespace meshjury::imaging
