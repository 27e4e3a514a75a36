// Lays a traced picture over what was drawn. Pixels with a depth go in one draw, and those without in another.
in vec2 place;

layout(binding = 0) uniform sampler2D colours;
layout(binding = 1) uniform sampler2D depths;
uniform bool with_depth;
uniform mat4 projection;

out vec4 pixel;

void main() {
  pixel = texture(colours, place);
  float depth = texture(depths, place).r;
  if (pixel.a == 0 || isinf(depth) == with_depth) discard;
  vec4 clip = projection * vec4(0, 0, -depth, 1);
  gl_FragDepth = with_depth ? clip.z / clip.w * 0.5 + 0.5 : 0;
}
