// Tone-maps the meshes' linear light, as `tone_mapped` in kernels/film/colour.hpp does. Both are premultiplied.
layout(binding = 0) uniform sampler2D film;

out vec4 pixel;

void main() {
  vec4 light = texelFetch(film, ivec2(gl_FragCoord.xy), 0);
  float peak = max(light.r, max(light.g, light.b));
  float share = peak > light.a ? light.a / peak : 1;
  pixel = vec4(sqrt(max(light.rgb * share * share + light.a * (1 - share), 0) * light.a), light.a);
}
