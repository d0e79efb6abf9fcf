#include "src/runner/scene/canvas.h"

#include <glad/gl.h>

#include <cstdint>

#include <imgui.h>
#include <imgui_impl_opengl3.h>

namespace meshjury::runner {
namespace {

ImVec2 make_imgui_point(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }

ImU32 pack_imgui_color(Rgb color) { return IM_COL32(color[0], color[1], color[2], 255); }

ImTextureID make_imgui_texture_id(unsigned texture) {
  return (ImTextureID) static_cast<std::uintptr_t>(texture);  // NOLINT(performance-no-int-to-ptr): ImGui's way
}

void add_box(ImDrawList& list, const Box& box, Rect area) {
  const ImVec2 low = make_imgui_point(area.x, area.y);
  const ImVec2 high = make_imgui_point(area.get_right(), area.get_bottom());
  const auto radius = static_cast<float>(box.radius);
  if (box.stroke == 0) return list.AddRectFilled(low, high, pack_imgui_color(box.color), radius);
  const float inset = static_cast<float>(box.stroke - 1) / 2;
  list.AddRect({low.x + inset, low.y + inset}, {high.x - inset, high.y - inset}, pack_imgui_color(box.color), radius, 0,
               static_cast<float>(box.stroke));
}

}  // namespace

Canvas::Canvas() {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Canvas::~Canvas() {
  clear_textures();
  ImGui_ImplOpenGL3_Shutdown();
  ImGui::DestroyContext();
}

void Canvas::clear_textures() {
  for (const auto& [text, texture] : textures_) glDeleteTextures(1, &texture.id);
  textures_.clear();
}

const Canvas::TextTexture& Canvas::get_text_texture(const Text& text) {
  TextTexture& texture = textures_[text];
  if (texture.id != 0) return texture;
  const TextBitmap bitmap = typesetter_.rasterise_text(text);
  texture = {0, {bitmap.width, bitmap.height}, bitmap.margin};
  glGenTextures(1, &texture.id);
  glBindTexture(GL_TEXTURE_2D, texture.id);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, bitmap.width, bitmap.height, 0, GL_RED, GL_UNSIGNED_BYTE,
               bitmap.coverage.data());
  constexpr std::array<GLint, 4> white_with_coverage{GL_ONE, GL_ONE, GL_ONE, GL_RED};
  glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_RGBA, white_with_coverage.data());
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  return texture;
}

void Canvas::add_label(ImDrawList& list, const Label& label, Rect area) {
  const TextTexture& texture = get_text_texture(label.text);
  const auto [width, height] = texture.size;
  const int x = area.x - texture.margin;
  if (label.upward) {
    const int y = area.get_bottom() + texture.margin;
    list.AddImageQuad(make_imgui_texture_id(texture.id), make_imgui_point(x, y), make_imgui_point(x, y - width),
                      make_imgui_point(x + height, y - width), make_imgui_point(x + height, y), {0, 0}, {1, 0}, {1, 1},
                      {0, 1}, pack_imgui_color(label.color));
  } else {
    const int y = area.y - texture.margin;
    list.AddImage(make_imgui_texture_id(texture.id), make_imgui_point(x, y), make_imgui_point(x + width, y + height),
                  {0, 0}, {1, 1}, pack_imgui_color(label.color));
  }
}

void Canvas::paint_drawing(const Drawing& drawing, const ViewTexture& view_texture) {
  constexpr std::size_t max_textures = 256;
  if (textures_.size() > max_textures) clear_textures();
  ImGui::GetIO().DisplaySize = make_imgui_point(drawing.size.width, drawing.size.height);
  ImGui_ImplOpenGL3_NewFrame();
  ImGui::NewFrame();
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  for (const auto& [primitive, area, clip] : drawing.elements) {
    list.PushClipRect(make_imgui_point(clip.x, clip.y), make_imgui_point(clip.get_right(), clip.get_bottom()));
    if (const auto* box = std::get_if<Box>(&primitive)) add_box(list, *box, area);
    if (const auto* label = std::get_if<Label>(&primitive)) add_label(list, *label, area);
    if (const auto* view = std::get_if<View>(&primitive)) {
      list.AddImage(make_imgui_texture_id(view_texture(*view, area.width)), make_imgui_point(area.x, area.y),
                    make_imgui_point(area.get_right(), area.get_bottom()), {0, 1}, {1, 0});
    }
    list.PopClipRect();
  }
  ImGui::Render();
  clear_window(drawing.background);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void clear_window(Rgb color) {
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  // Colours are already display-encoded, and must reach the screen unchanged.
  glDisable(GL_FRAMEBUFFER_SRGB);
  glDisable(GL_DITHER);
  glClearColor(color[0] / 255.0F, color[1] / 255.0F, color[2] / 255.0F, 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

}  // namespace meshjury::runner
