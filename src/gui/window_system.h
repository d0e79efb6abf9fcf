#pragma once

#include <functional>
#include <string>

// What differs between window systems. GLFW must be initialised.

namespace meshjury::gui {

/// Returns whether the window is a native Wayland one, as opposed to an X11 window on a Wayland desktop.
bool is_native_wayland();

/// Returns "X11", "X11 in a Wayland session", "Wayland", "Win32" or "Cocoa".
std::string describe_window_system();

/// Returns a function that blocks until the current context's pending swaps are displayed, or an empty one if the
/// driver lacks GLX_OML_sync_control.
std::function<void()> load_swap_barrier();

}  // namespace meshjury::gui
