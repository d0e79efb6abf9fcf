#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/runner/scene/scene.h"
#include "stimuli/geometry/image.h"
#include "tests/helpers/process.h"

struct xcb_connection_t;

namespace meshjury::test {

using gui::Point;
using gui::Size;
using runner::Rect;
using runner::Rgb;

struct Screenshot {
  Size size;
  std::vector<std::uint32_t> pixels;  ///< 0xRRGGBB, top row first

  [[nodiscard]] Rgb get_pixel(Point point) const;
  /// Returns the bounding boxes of the connected regions of exactly `color`, left to right. Very small regions are
  /// ignored.
  [[nodiscard]] std::vector<Rect> find_color_regions(Rgb color) const;
  [[nodiscard]] stimuli::Image crop_image(Rect area) const;
};

/// A private X server with no window manager.
class VirtualDisplay {
 public:
  struct Setup {
    Size size{1280, 720};
    int dots_per_inch = 96;
    bool held_keys_repeat = false;  ///< if so, a tap can turn into several on a busy machine
  };

  VirtualDisplay() : VirtualDisplay(Setup()) {}
  explicit VirtualDisplay(const Setup& setup);
  ~VirtualDisplay();
  VirtualDisplay(const VirtualDisplay&) = delete;
  VirtualDisplay& operator=(const VirtualDisplay&) = delete;

  /// Returns the options for a process that should use this display.
  [[nodiscard]] ProcessOptions get_process_options() const { return {.environment = {{"DISPLAY", name_}}}; }

  /// Runs `command` on this display to completion, requires success and returns its standard output.
  std::string run_program(const std::vector<std::string>& command) const;  // NOLINT(modernize-use-nodiscard)
  /// `commands` are separated by spaces.
  void run_xdotool(const std::string& commands) const;

  [[nodiscard]] Screenshot capture_screenshot() const;

  /// Sends _NET_WM_PING to `window`, as window managers do. Its program replies when it next reads its events.
  void send_ping(std::uint32_t window) const;
  [[nodiscard]] bool has_ping_reply() const;

 private:
  [[nodiscard]] std::uint32_t intern_atom(std::string_view name) const;

  Size size_;
  Process server_;
  std::string name_;
  xcb_connection_t* connection_ = nullptr;
  std::uint32_t root_ = 0;
};

}  // namespace meshjury::test
