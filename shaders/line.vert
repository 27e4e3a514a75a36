// One line as a thin quad, since core OpenGL draws lines only one pixel wide.
uniform mat4 projection;
// In view space, and in front of the near plane.
uniform vec3 ends[2];
// Half the width, as a share of half the picture's width and height.
uniform vec2 half_width;

noperspective out float across;

void main() {
  vec4 a = projection * vec4(ends[0], 1);
  vec4 b = projection * vec4(ends[1], 1);
  vec2 along = normalize((b.xy / b.w - a.xy / a.w) / half_width + vec2(1e-6, 0));
  gl_Position = gl_VertexID < 2 ? a : b;
  across = gl_VertexID % 2 * 2 - 1;
  gl_Position.xy += vec2(-along.y, along.x) * 2 * half_width * gl_Position.w * across;
}
