#include "stimuli/render/driver_limits.h"

#include <glad/gl.h>

#include "core/error.h"

namespace meshjury::render {

void require_texture_side(int side_px, const char* description) {
  GLint driver_limit = 0;
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &driver_limit);
  if (side_px > driver_limit)
    throw InputError("{} of {} px is beyond this graphics driver's {} px", description, side_px, driver_limit);
}

void require_anisotropy(int anisotropy) {
  GLint driver_limit = 1;
  if (GLAD_GL_EXT_texture_filter_anisotropic != 0) glGetIntegerv(GL_MAX_TEXTURE_MAX_ANISOTROPY_EXT, &driver_limit);
  if (anisotropy > driver_limit) {
    throw InputError("viewing.anisotropy is {}, but this graphics driver gives at most {}", anisotropy, driver_limit);
  }
}

}  // namespace meshjury::render
