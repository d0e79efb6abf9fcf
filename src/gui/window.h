#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "src/gui/event_queue.h"
#include "src/gui/refresh.h"

namespace meshjury::gui {

struct Monitor {
  std::string name;
  Size size_px;
  Size size_mm;
  double nominal_hz = 0;  ///< 0 if the system does not report it
};

/// The connection to the desktop. Only one may exist at a time, on the main thread.
class Desktop {
 public:
  /// Throws InputError if there is no display.
  Desktop();
  ~Desktop();
  Desktop(const Desktop&) = delete;
  Desktop& operator=(const Desktop&) = delete;

  static bool is_available();

  /// Returns the monitor with the given name or 1-based number, or the primary one if `name` is empty. Throws
  /// InputError, listing all monitors, if none or several match.
  [[nodiscard]] Monitor get_monitor(const std::string& name) const;
};

/// A full-screen window with a current GL 3.3 core context. It changes neither the video mode nor the gamma table.
class Window {
 public:
  /// Throws InputError if the graphics driver cannot give such a context.
  Window(const Desktop& desktop, const std::string& monitor_name);

  [[nodiscard]] const Monitor& get_monitor() const { return monitor_; }
  [[nodiscard]] Size get_size_px() const;
  /// For Dear ImGui's GLFW backend, which chains the callbacks.
  [[nodiscard]] GLFWwindow* get_handle() const { return window_.get(); }

  static double get_time_s();

  /// Returns the events since the last call. Waits up to `timeout_s`, which may be infinite, for the first event.
  std::vector<Event> poll_events(double timeout_s = 0);

  /// Swaps the buffers and waits for the flip; on native Wayland, for that of the previous frame. Afterwards the back
  /// buffer's contents are undefined.
  void present_frame();

  /// Measures the refresh timing by swapping buffers for about half a second, showing GL's current clear colour.
  RefreshTiming measure_refresh();

  void show_pointer(bool shown);

 private:
  std::vector<double> measure_swap_intervals_s(int swap_interval, std::size_t count);

  Monitor monitor_;
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
  EventQueue queue_;
  std::function<void()> swap_barrier_;
  bool pointer_shown_ = true;
};

}  // namespace meshjury::gui
