#pragma once

#include <span>
#include <vector>

#include "core/context.h"
#include "src/workflows/imaging/stimulus_loader.h"
#include "stimuli/render/renderer.h"
#include "stimuli/render/windowless_context.h"

namespace meshjury::imaging {

/// Renders images without a window, exactly as the runner shows them. Construction takes about 0.1 s and throws if
/// there is no GL driver. Use it on the thread that created it; meshes may be prepared on any thread (StimulusLoader,
/// prepare_mesh).
class OffscreenRenderer {
 public:
  OffscreenRenderer() = default;
  ~OffscreenRenderer() { context_.make_current(); }

  /// Returns one image per pose, `side_px` square; 0 means the extent in the viewing conditions.
  std::vector<stimuli::Image> render_poses(render::PreparedMesh mesh, std::span<const stimuli::Pose> poses,
                                           int side_px = 0);

  /// Renders `mesh` framed by `reference`, which may be the same mesh.
  stimuli::Image render_image(const stimuli::Mesh& mesh, const stimuli::Mesh& reference,
                              const stimuli::ViewingConditions& viewing, const stimuli::Pose& pose, int side_px = 0);

  /// Renders `stimuli` of a protocol in their first pose. Throws InputError if one cannot be loaded.
  std::vector<stimuli::Image> render_thumbnails(const experiment::Protocol& protocol,
                                                std::span<const std::size_t> stimuli, int side_px,
                                                const Context& context);

  /// Makes this object's GL context current, and returns its renderer.
  render::Renderer& activate_renderer() {
    context_.make_current();
    return renderer_;
  }

 private:
  render::WindowlessContext context_;
  render::Renderer renderer_;
};

}  // namespace meshjury::imaging
