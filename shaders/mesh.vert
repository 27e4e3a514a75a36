// Takes index-space vertices to the view. Matrices are made in double precision relative to the eye.
layout(location = 0) in vec3 index_position;
layout(location = 1) in vec2 packed_normal;
layout(location = 2) in float value;
// The shares of the outer sky, the inner sky and the sun that do not reach the vertex.
layout(location = 3) in vec4 blocked;

uniform mat4 grid_to_view;
uniform mat3 normal_to_view;
uniform mat4 projection;
// In view space; keeps where the dot product is positive.
uniform vec4 clip_plane;

// The coordinates of uneven axes, end to end. A size of zero marks an even axis.
layout(binding = 0) uniform samplerBuffer tables;
uniform ivec3 table_starts;
uniform ivec3 table_sizes;

// Sorted triangles come from all surfaces at once, so a vertex finds its own by its number.
uniform int surface_count;
uniform int surface_starts[MAX_SURFACES];

out vec3 view_normal;
#ifdef BAKED
out vec3 vertex_blocked;
#endif
#ifdef CAPPED
out vec3 index;
#endif
#ifdef BY_VALUE
out float vertex_value;
#endif
#ifdef SORTED
flat out int surface;
#endif

vec3 unpack_normal(vec2 uv) {
  float z = 1 - abs(uv.x) - abs(uv.y);
  return vec3(uv - max(-z, 0) * vec2(uv.x < 0 ? -1 : 1, uv.y < 0 ? -1 : 1), z);
}

void main() {
  vec3 grid = index_position;
  vec3 normal = unpack_normal(packed_normal);
#ifdef UNEVEN
  for (int axis = 0; axis < 3; ++axis) {
    if (table_sizes[axis] == 0) continue;
    int i = clamp(int(index_position[axis]), 0, table_sizes[axis] - 2);
    float low = texelFetch(tables, table_starts[axis] + i).r;
    float width = texelFetch(tables, table_starts[axis] + i + 1).r - low;
    grid[axis] = low + width * (index_position[axis] - i);
    normal[axis] /= width;
  }
#endif
  vec4 in_view = grid_to_view * vec4(grid, 1);
  gl_Position = projection * in_view;
  view_normal = normalize(normal_to_view * normal);
#ifdef BAKED
  vertex_blocked = blocked.xyz;
#endif
#ifdef CLIPPED
  gl_ClipDistance[0] = dot(clip_plane, in_view);
#endif
#ifdef CAPPED
  index = index_position;
#endif
#ifdef BY_VALUE
  vertex_value = value;
#endif
#ifdef SORTED
  for (surface = 0; surface + 1 < surface_count && gl_VertexID >= surface_starts[surface + 1];) ++surface;
#endif
}
