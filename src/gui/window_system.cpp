#include "src/gui/window_system.h"

#include <cstdint>
#include <cstdlib>

#include "core/text.h"
#include "src/gui/glfw.h"

namespace meshjury::gui {
namespace {

std::string get_platform_name() {
#ifdef GLFW_PLATFORM_WAYLAND
  switch (glfwGetPlatform()) {
    case GLFW_PLATFORM_WAYLAND:
      return "Wayland";
    case GLFW_PLATFORM_X11:
      return "X11";
    case GLFW_PLATFORM_WIN32:
      return "Win32";
    case GLFW_PLATFORM_COCOA:
      return "Cocoa";
    default:
      return "unknown";
  }
#else
  // GLFW 3.3 is built for one platform, which follows the version number: "3.3.8 X11 GLX EGL".
  return split_string(glfwGetVersionString(), ' ').at(1);
#endif
}

template <typename Function>
Function* load_function(const char* name) {
  return reinterpret_cast<Function*>(glfwGetProcAddress(name));
}

}  // namespace

bool is_native_wayland() { return get_platform_name() == "Wayland"; }

std::string describe_window_system() {
  const std::string name = get_platform_name();
  const char* wayland_display = std::getenv("WAYLAND_DISPLAY");
  const bool is_wayland_session = wayland_display != nullptr && *wayland_display != '\0';
  return name == "X11" && is_wayland_session ? "X11 in a Wayland session" : name;
}

std::function<void()> load_swap_barrier() {
  if (!glfwExtensionSupported("GLX_OML_sync_control")) return {};
  using Drawable = unsigned long;  // GLXDrawable
  auto* const get_display = load_function<void*()>("glXGetCurrentDisplay");
  auto* const get_drawable = load_function<Drawable()>("glXGetCurrentDrawable");
  auto* const wait_for_swap_count =
      load_function<int(void*, Drawable, std::int64_t, std::int64_t*, std::int64_t*, std::int64_t*)>(
          "glXWaitForSbcOML");
  if (!get_display || !get_drawable || !wait_for_swap_count) return {};
  return [=] {
    constexpr std::int64_t all_pending_swaps = 0;
    std::int64_t system_time = 0;
    std::int64_t refresh_count = 0;
    std::int64_t swap_count = 0;
    wait_for_swap_count(get_display(), get_drawable(), all_pending_swaps, &system_time, &refresh_count, &swap_count);
  };
}

}  // namespace meshjury::gui
