#include "tests/src/runner/virtual_display.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <memory>
#include <mutex>

#include <doctest/doctest.h>
#include <xcb/xcb.h>

#include "core/text.h"

namespace meshjury::test {
namespace {

constexpr std::uint32_t color_bits = 0xFFFFFF;

template <typename Reply>
std::unique_ptr<Reply, void (*)(void*)> adopt_reply(Reply* reply) {
  return {reply, std::free};
}

/// Flood-fills the region that contains `start`, one run of pixels at a time, and returns its bounding box.
Rect erase_region(std::uint32_t* pixels, Size size, Point start, std::uint32_t color) {
  Point low = start;
  Point high = start;
  for (std::vector<Point> seeds{start}; !seeds.empty();) {
    const auto [x, y] = seeds.back();
    seeds.pop_back();
    std::uint32_t* row = pixels + y * size.width;
    int left = x;
    int right = x;
    if (row[x] != color) continue;
    while (left > 0 && row[left - 1] == color) --left;
    while (right + 1 < size.width && row[right + 1] == color) ++right;
    for (int i = left; i <= right; ++i) row[i] = ~color;
    low = {std::min(low.x, left), std::min(low.y, y)};
    high = {std::max(high.x, right), std::max(high.y, y)};
    for (const int next_y : {y - 1, y + 1}) {
      if (next_y < 0 || next_y >= size.height) continue;
      const std::uint32_t* next = pixels + next_y * size.width;
      for (int i = left; i <= right; ++i) {
        const bool starts_run = next[i] == color && (i == left || next[i - 1] != color);
        if (starts_run) seeds.push_back({i, next_y});
      }
    }
  }
  return {low.x, low.y, high.x - low.x + 1, high.y - low.y + 1};
}

}  // namespace

Rgb Screenshot::get_pixel(Point point) const {
  const std::uint32_t pixel = pixels[point.y * size.width + point.x];
  return {static_cast<std::uint8_t>(pixel >> 16), static_cast<std::uint8_t>(pixel >> 8),
          static_cast<std::uint8_t>(pixel)};
}

std::vector<Rect> Screenshot::find_color_regions(Rgb color) const {
  const std::uint32_t target_color = color[0] << 16 | color[1] << 8 | color[2];
  const int noise_threshold_px = size.height / 50;
  std::vector<std::uint32_t> copy = pixels;
  std::uint32_t* unvisited = copy.data();
  std::vector<Rect> boxes;
  for (int y = 0; y < size.height; y += 3) {
    for (int x = 0; x < size.width; x += 3) {
      if (unvisited[y * size.width + x] != target_color) continue;
      const Rect box = erase_region(unvisited, size, {x, y}, target_color);
      if (std::max(box.width, box.height) > noise_threshold_px) boxes.push_back(box);
    }
  }
  std::stable_sort(boxes.begin(), boxes.end(), [](Rect a, Rect b) { return a.x < b.x; });
  return boxes;
}

stimuli::Image Screenshot::crop_image(Rect area) const {
  stimuli::Image image{area.width, area.height, std::vector<std::uint8_t>(std::size_t{4} * area.width * area.height)};
  std::uint8_t* out = image.rgba.data();
  for (int y = area.y; y < area.get_bottom(); ++y) {
    const std::uint32_t* pixel = &pixels[y * size.width + area.x];
    for (int x = 0; x < area.width; ++x, ++pixel) {
      *out++ = *pixel >> 16;
      *out++ = *pixel >> 8;
      *out++ = *pixel;
      *out++ = 255;
    }
  }
  return image;
}

VirtualDisplay::VirtualDisplay(const Setup& setup)
    : size_(setup.size),
      server_({"Xvfb", "-displayfd", "1", "-screen", "0", std::format("{}x{}x24", size_.width, size_.height), "-dpi",
               std::to_string(setup.dots_per_inch), "-ardelay", setup.held_keys_repeat ? "100" : "60000", "-nolisten",
               "tcp", "-noreset", "-nocursor"}) {
  REQUIRE_MESSAGE(server_.wait_for_output("\n"), server_.read_stderr());
  name_ = ":" + std::string(trim_whitespace(server_.read_stdout()));
  static std::mutex connect_mutex;  // libXau keeps its file's name in a static buffer
  const std::lock_guard lock(connect_mutex);
  connection_ = xcb_connect(name_.c_str(), nullptr);
  REQUIRE(xcb_connection_has_error(connection_) == 0);
  root_ = xcb_setup_roots_iterator(xcb_get_setup(connection_)).data->root;
  const std::uint32_t ping_reply_mask = XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY;
  xcb_change_window_attributes(connection_, root_, XCB_CW_EVENT_MASK, &ping_reply_mask);
}

VirtualDisplay::~VirtualDisplay() {
  xcb_disconnect(connection_);
  server_.send_signal(SIGTERM);  // lets it remove its socket
  server_.wait_for_exit();
}

std::string VirtualDisplay::run_program(const std::vector<std::string>& command) const {
  const ProcessResult result = Process(command, get_process_options()).wait_for_exit();
  REQUIRE_MESSAGE(result.exit_status == 0, command[0], ": ", result.stderr_text);
  return result.stdout_text;
}

void VirtualDisplay::run_xdotool(const std::string& commands) const {
  run_program(split_string("xdotool " + commands, ' '));
}

Screenshot VirtualDisplay::capture_screenshot() const {
  const auto request =
      xcb_get_image(connection_, XCB_IMAGE_FORMAT_Z_PIXMAP, root_, 0, 0, size_.width, size_.height, color_bits);
  const auto image = adopt_reply(xcb_get_image_reply(connection_, request, nullptr));
  if (!image) FAIL("the X server returned no image");
  const auto* pixels = reinterpret_cast<const std::uint32_t*>(xcb_get_image_data(image.get()));
  return {size_, {pixels, pixels + size_.width * size_.height}};
}

std::uint32_t VirtualDisplay::intern_atom(std::string_view name) const {
  const auto request = xcb_intern_atom(connection_, 0, name.size(), name.data());
  return adopt_reply(xcb_intern_atom_reply(connection_, request, nullptr))->atom;
}

void VirtualDisplay::send_ping(std::uint32_t window) const {
  xcb_client_message_event_t message{
      .response_type = XCB_CLIENT_MESSAGE, .format = 32, .window = window, .type = intern_atom("WM_PROTOCOLS")};
  message.data.data32[0] = intern_atom("_NET_WM_PING");
  xcb_send_event(connection_, 0, window, XCB_EVENT_MASK_NO_EVENT, reinterpret_cast<const char*>(&message));
  xcb_flush(connection_);
}

bool VirtualDisplay::has_ping_reply() const {
  constexpr int kind_bits = 0x7F;
  while (const auto event = adopt_reply(xcb_poll_for_event(connection_))) {
    if ((event->response_type & kind_bits) != XCB_CLIENT_MESSAGE) continue;
    // A window manager's own pings name the window in their third word.
    const auto& words = reinterpret_cast<const xcb_client_message_event_t&>(*event).data.data32;
    if (words[0] == intern_atom("_NET_WM_PING") && words[2] == 0) return true;
  }
  return false;
}

}  // namespace meshjury::test
