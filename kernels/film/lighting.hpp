// Lights and materials, which triangles, traced surfaces and volumes all shade with. shaders/mesh.frag is given the
// same values.
#pragma once

#include "inkvis/film/colour.hpp"

namespace inkvis {

struct Material {
  /// The strength of the highlight, which is white, and its exponent in Blinn's model.
  float gloss = 0.22F;
  float shininess = 64;
  /// Multiplies the linear colour of a mesh's inner side, so that holes read as such.
  Float3 inner_tint{0.64F, 0.46F, 0.44F};
};

/// How much of the key light reaches a point, and how much of all the other light.
struct Daylight {
  float sun = 1;
  float sky = 1;

  /// These two take the share of the light's directions that are blocked. Some light is left in the dark, for what
  /// would have bounced there, and open places get more to make up.
  INKVIS_HD static float sun_left(float blocked) { return 1 - 0.9F * blocked; }
  INKVIS_HD static float sky_left(float blocked) { return 1.3F - 1.15F * blocked; }
};

/// What a point sends to the eye: `diffuse` times its colour, and `highlight` times white.
struct Reflection {
  float diffuse;
  float highlight;

  INKVIS_HD Float3 of(Float3 colour) const { return colour * diffuse + Float3{highlight, highlight, highlight}; }
};

struct Lighting {
  /// The radius of the key light, in radians, which softens its shadows.
  static constexpr float kKeyRadius = 0.1F;
  /// How far away something can shut out the sky, as a share of the diagonal of the box in view.
  static constexpr float kOcclusionReach = 0.12F;
  /// Fainter surfaces cast no shadow.
  static constexpr float kCastingOpacity = 0.5F;

  struct Light {
    /// A unit vector.
    Float3 towards;
    float strength;
  };

  /// The lights move with the eye, so they are given in view space: x to the right, y up, and z towards the eye.
  Light key{{-0.4504F, 0.6006F, 0.6606F}, 0.68F};
  Light fill{{0.8452F, -0.169F, 0.5071F}, 0.16F};
  /// Added to the ambient light on faces that look up, and taken from it on those that look down.
  Light above{{0, 1, 0}, 0.09F};
  float ambient = 0.17F;
  float headlight = 0.12F;

  /// In world space. The columns of `view` are its axes there.
  Lighting turned(const Matrix3<double>& view) const {
    Lighting world = *this;
    for (Light* light : {&world.key, &world.fill, &world.above})
      light->towards = (view * light->towards.as<double>()).as<float>();
    return world;
  }

  /// `normal` faces the eye.
  INKVIS_HD Reflection reflect(const Material& material, Float3 normal, Float3 to_eye, Daylight daylight = {}) const {
    const auto from = [&](const Light& light) { return light.strength * dot(normal, light.towards); };
    const float diffuse = daylight.sky * (ambient + from(above) + positive_part(from(fill)) +
                                          headlight * std::fabs(dot(normal, to_eye))) +
                          daylight.sun * positive_part(from(key));
    const Float3 sum = key.towards + to_eye;
    const Float3 halfway = sum * quick_inverse_root(dot(sum, sum));
    // The fourth power of this is close to Blinn's power of the cosine, and takes no logarithm.
    const float root = positive_part(1 - material.shininess / 4 * (1 - dot(normal, halfway)));
    return {diffuse, daylight.sun * material.gloss * (root * root) * (root * root)};
  }

 private:
  INKVIS_HD static float positive_part(float value) {
#ifdef __CUDA_ARCH__
    return fmaxf(value, 0);
#else
    return greater(value, 0.0F);
#endif
  }
};

}  // namespace inkvis
