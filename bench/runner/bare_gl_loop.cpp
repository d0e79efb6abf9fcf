// A minimal loop that shows rotating meshes side by side at 600 px with 4x MSAA, with no text and no session. "plain"
// uses one draw call per mesh and a minimal lit shader; "renderer" draws the same pixels as the runner. Prints the
// seconds per frame.
//     bare_gl_loop plain|renderer SECONDS MESH...

#include <glad/gl.h>

#include <cstddef>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include <glm/trigonometric.hpp>

#include "core/context.h"
#include "src/gui/window.h"
#include "stimuli/generation/mesh_source.h"
#include "stimuli/render/renderer.h"

namespace {

using namespace meshjury;

constexpr int side_px = 600;

constexpr const char* vertex_shader = R"(#version 330 core
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform vec3 angle_scale_perspective;
out vec3 rotated_normal;
void main() {
  vec3 u = angle_scale_perspective;
  mat3 rotation = mat3(cos(u.x), 0, -sin(u.x), 0, 1, 0, sin(u.x), 0, cos(u.x));
  vec3 p = rotation * position;
  rotated_normal = rotation * normal;
  gl_Position = vec4(p.xy * u.y, -p.z * 0.5, 1 - u.z * p.z);
})";

constexpr const char* fragment_shader = R"(#version 330 core
in vec3 rotated_normal;
out vec4 color;
void main() {
  float light = 0.04 + max(dot(normalize(rotated_normal), vec3(-0.5, 0.6, 0.62)), 0.0);
  color = vec4(pow(vec3(0.84, 0.76, 0.64) * light, vec3(1 / 2.2)), 1);
})";

GLuint use_program() {
  const GLuint program = glCreateProgram();
  for (const auto& [kind, source] :
       {std::pair(GL_VERTEX_SHADER, vertex_shader), std::pair(GL_FRAGMENT_SHADER, fragment_shader)}) {
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  glUseProgram(program);
  return program;
}

GLuint make_framebuffer(int samples) {
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  for (const auto& [format, attachment] :
       {std::pair(GL_RGBA8, GL_COLOR_ATTACHMENT0), std::pair(GL_DEPTH_COMPONENT24, GL_DEPTH_ATTACHMENT)}) {
    GLuint buffer = 0;
    glGenRenderbuffers(1, &buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, side_px, side_px);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
  }
  return framebuffer;
}

template <typename T>
void fill_buffer(GLenum target, const std::vector<T>& items) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(target, buffer);
  glBufferData(target, static_cast<GLsizeiptr>(items.size() * sizeof(T)), items.data(), GL_STATIC_DRAW);
}

struct Model {
  GLuint vertex_array = 0;
  GLsizei index_count = 0;
  stimuli::SceneFraming framing;
};

render::PreparedMesh load_prepared_mesh(const char* source) {
  const stimuli::Mesh mesh = stimuli::load_mesh(stimuli::parse_mesh_source(source), Context());
  return render::prepare_mesh(mesh, stimuli::compute_scene_framing(mesh, {}));
}

Model load_model(const char* source) {
  const render::PreparedMesh prepared = load_prepared_mesh(source);
  Model model{0, static_cast<GLsizei>(prepared.indices.size()), prepared.framing};
  glGenVertexArrays(1, &model.vertex_array);
  glBindVertexArray(model.vertex_array);
  fill_buffer(GL_ARRAY_BUFFER, prepared.vertices);
  fill_buffer(GL_ELEMENT_ARRAY_BUFFER, prepared.indices);
  glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(render::Vertex), nullptr);
  glVertexAttribPointer(
      1, 3, GL_SHORT, GL_TRUE, sizeof(render::Vertex),
      reinterpret_cast<void*>(offsetof(render::Vertex, normal)));  // NOLINT(performance-no-int-to-ptr)
  glEnableVertexAttribArray(0);
  glEnableVertexAttribArray(1);
  return model;
}

void copy_image(GLuint from, GLuint to, int left_px) {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
  glBlitFramebuffer(0, 0, side_px, side_px, left_px, 0, left_px + side_px, side_px, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

template <typename Draw>
double measure_frame_time_s(gui::Window& window, double seconds, const Draw& draw) {
  const auto show = [&](double time_s) {
    window.poll_events();
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glClearColor(0.5, 0.5, 0.5, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    draw(36 * time_s);
    window.present_frame();
  };
  show(0);  // compiles the shaders
  const double start_s = gui::Window::get_time_s();
  int frames = 0;
  for (; gui::Window::get_time_s() - start_s < seconds; ++frames) show(gui::Window::get_time_s() - start_s);
  return (gui::Window::get_time_s() - start_s) / frames;
}

double time_plain_shader(gui::Window& window, double seconds, std::span<char*> sources) {
  std::vector<Model> models;
  for (const char* source : sources) models.push_back(load_model(source));
  const GLint uniform = glGetUniformLocation(use_program(), "angle_scale_perspective");
  const GLuint samples = make_framebuffer(4);
  const GLuint resolved = make_framebuffer(0);
  glViewport(0, 0, side_px, side_px);
  glEnable(GL_DEPTH_TEST);
  return measure_frame_time_s(window, seconds, [&](double yaw_deg) {
    int left_px = 0;
    for (const Model& model : models) {
      glBindFramebuffer(GL_FRAMEBUFFER, samples);
      glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
      glUniform3f(uniform, static_cast<float>(glm::radians(yaw_deg)),
                  static_cast<float>(model.framing.radius_px * 2 / side_px),
                  static_cast<float>(model.framing.get_inverse_camera_distance()));
      glBindVertexArray(model.vertex_array);
      glDrawElements(GL_TRIANGLES, model.index_count, GL_UNSIGNED_INT, nullptr);
      copy_image(samples, resolved, 0);
      copy_image(resolved, 0, left_px);
      left_px += side_px;
    }
  });
}

double time_renderer(gui::Window& window, double seconds, std::span<char*> sources) {
  render::Renderer renderer;
  std::vector<render::GpuMesh> meshes;
  for (const char* source : sources) meshes.emplace_back(load_prepared_mesh(source)).upload_data();
  std::vector<render::RenderTarget> views(meshes.size());
  return measure_frame_time_s(window, seconds, [&](double yaw_deg) {
    for (std::size_t i = 0; i < meshes.size(); ++i) renderer.draw_mesh(meshes[i], {.yaw_deg = yaw_deg}, views[i]);
    for (std::size_t i = 0; i < meshes.size(); ++i) views[i].blit_to_window(static_cast<int>(i) * side_px, 0, side_px);
  });
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const gui::Desktop desktop;
  gui::Window window(desktop, {});
  const auto time = std::string(argv[1]) == "plain" ? time_plain_shader : time_renderer;
  std::printf("%g\n", time(window, std::stod(argv[2]), std::span(argv + 3, argv + argc)));
}
