// Two-sided lighting. The same lights and material are in kernels/film/colour.hpp.
in vec3 view_normal;
#ifdef CAPPED
in vec3 index;
#endif
#ifdef BY_VALUE
in float vertex_value;
#endif
#ifdef SORTED
flat in int surface;
#else
uniform int surface;
#endif

uniform vec4 surface_colours[MAX_SURFACES];
// A scale and an offset.
uniform vec4 pixel_to_eye;
uniform mat3 normal_to_view;
uniform vec3 box_low;
uniform vec3 box_high;

layout(binding = 1) uniform sampler1D colour_map;
// Take a value, or a triangle's number, to its place in the colour map.
uniform vec2 map_scale_and_offset;

out vec4 pixel;

vec3 mapped(float value) {
  return isnan(value) ? vec3(0.5) : texture(colour_map, value * map_scale_and_offset.x + map_scale_and_offset.y).rgb;
}

void main() {
  vec3 to_eye = normalize(vec3(gl_FragCoord.xy * pixel_to_eye.xy + pixel_to_eye.zw, 1));
  vec3 normal = normalize(gl_FrontFacing ? view_normal : -view_normal);
#ifdef CAPPED
  // A cap shares its rim with the surface, whose normals would smear it.
  vec3 on_face = vec3(lessThan(min(abs(index - box_low), abs(index - box_high)), vec3(0.0005)));
  if (dot(on_face, on_face) == 1) {
    normal = normalize(normal_to_view * on_face);
    normal = faceforward(normal, -to_eye, normal);
  }
#endif

#if defined(BY_ORDER)
  vec3 colour = mapped(gl_PrimitiveID);
#elif defined(BY_VALUE)
  vec3 colour = mapped(vertex_value);
#else
  vec3 colour = surface_colours[surface].rgb;
#endif
  // The inner side is darker and redder, so that cuts and holes read as such.
  if (!gl_FrontFacing) colour *= vec3(0.8, 0.68, 0.66);

  const vec3 key = normalize(vec3(-0.45, 0.6, 0.66));
  const vec3 fill = normalize(vec3(0.75, -0.15, 0.45));
  float diffuse = 0.17 + 0.09 * normal.y + 0.16 * max(dot(normal, fill), 0) + 0.12 * abs(dot(normal, to_eye)) +
                  0.68 * max(dot(normal, key), 0);
  float highlight = pow(max(dot(normal, normalize(key + to_eye)), 0), 64);
  vec3 lit = sqrt(min(colour * colour * diffuse + 0.22 * highlight, 1));
  pixel = vec4(lit, 1) * surface_colours[surface].a;
}
