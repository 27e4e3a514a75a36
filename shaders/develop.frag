// Lays a traced picture over what was drawn.
in vec2 place;

layout(binding = 0) uniform sampler2D colours;
layout(binding = 1) uniform sampler2D depths;
uniform mat4 projection;

out vec4 pixel;

void main() {
  pixel = texture(colours, place);
  float depth = texture(depths, place).r;
  vec4 clip = projection * vec4(0, 0, -depth, 1);
  gl_FragDepth = isinf(depth) ? 1 : clip.z / clip.w * 0.5 + 0.5;
}
