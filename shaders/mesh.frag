// Two-sided, and in linear light, as `Lighting::reflect` in kernels/film/lighting.hpp is.
in vec3 view_normal;
#ifdef BAKED
in vec3 vertex_blocked;
#endif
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

// Each is a direction and a strength.
uniform vec4 key, fill, above;
uniform float ambient, headlight, gloss, shininess;
uniform vec3 inner_tint;
// What is left of the outer sky, the inner sky and the sun where none of it is blocked, and where all is.
uniform vec3 open_daylight, blocked_daylight;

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
  vec3 daylight = open_daylight;
#ifdef BAKED
  daylight = mix(open_daylight, blocked_daylight, vertex_blocked);
#endif
#ifdef CAPPED
  // A cap shares its rim with the surface, whose normals would smear it.
  vec3 on_face = vec3(lessThan(min(abs(index - box_low), abs(index - box_high)), vec3(0.0005)));
  if (dot(on_face, on_face) == 1) {
    normal = normalize(normal_to_view * on_face);
    normal = faceforward(normal, -to_eye, normal);
    daylight.xz = open_daylight.xz;
  }
#endif

#if defined(BY_ORDER)
  vec3 colour = mapped(gl_PrimitiveID);
#elif defined(BY_VALUE)
  vec3 colour = mapped(vertex_value);
#else
  vec3 colour = surface_colours[surface].rgb;
#endif
  colour *= colour * (gl_FrontFacing ? vec3(1) : inner_tint);

  float sky = gl_FrontFacing ? daylight.x : daylight.y;
  float diffuse = sky * (ambient + above.w * dot(normal, above.xyz) + fill.w * max(dot(normal, fill.xyz), 0) +
                         headlight * abs(dot(normal, to_eye))) +
                  daylight.z * key.w * max(dot(normal, key.xyz), 0);
  float root = max(1 - shininess / 4 * (1 - dot(normal, normalize(key.xyz + to_eye))), 0);
  pixel = vec4(colour * diffuse + daylight.z * gloss * root * root * root * root, 1) * surface_colours[surface].a;
}
