// Without `centroid`, attributes are extrapolated for a triangle that misses the pixel centre, which causes bright
// artefacts on dense meshes. Derivatives of a centroid input are unreliable, so they use non-centroid inputs.
layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec3 vertex_color;
uniform mat3 rotation;
uniform mat4 projection;
out vec3 position;
centroid out vec3 normal;
centroid out vec3 color;
#if TEXTURED
out vec2 uv;
centroid out vec2 covered_uv;
#endif

void main() {
  position = rotation * world_position;
  normal = rotation * world_normal;
  color = vertex_color;
#if TEXTURED
  covered_uv = uv = vertex_uv;
#endif
  gl_Position = projection * vec4(position, 1.0);
}
