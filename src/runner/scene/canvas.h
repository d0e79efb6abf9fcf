#pragma once

#include <functional>
#include <map>

#include "src/runner/scene/scene.h"

struct ImDrawList;

namespace meshjury::runner {

/// Paints drawings into the current GL context's back buffer, with Dear ImGui's draw lists.
class Canvas {
 public:
  /// Returns the GL texture of `view` at `extent_px`: display-encoded values, bottom row first.
  using ViewTexture = std::function<unsigned(const View& view, int extent_px)>;

  Canvas();
  ~Canvas();
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;

  void paint_drawing(const Drawing& drawing, const ViewTexture& view_texture);

 private:
  struct TextTexture {
    unsigned id = 0;
    gui::Size size;
    int margin = 0;
  };

  const TextTexture& get_text_texture(const Text& text);
  void clear_textures();
  void add_label(ImDrawList& list, const Label& label, Rect area);

  Typesetter typesetter_;
  std::map<Text, TextTexture> textures_;
};

/// Binds the default framebuffer and clears it to `color`.
void clear_window(Rgb color);

}  // namespace meshjury::runner
