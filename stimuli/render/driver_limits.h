#pragma once

namespace meshjury::render {

// Each function throws InputError if its argument exceeds the limit of the current context's driver.
void require_texture_side(int side_px, const char* description);
void require_anisotropy(int anisotropy);

}  // namespace meshjury::render
