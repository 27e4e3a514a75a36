// Fields that inkvis makes itself, in the device's memory and at any size.
#pragma once

#include <span>
#include <string_view>

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/volume_view.hpp"

namespace inkvis {

class Backend;
class Device;

enum class Field { vortex, gyroid, sphere, marschner_lobb, noise };

struct FieldInfo {
  Field field;
  std::string_view name;
  std::string_view summary;
  /// Shows the field well, as a share of the type's full scale.
  double level;
};

std::span<const FieldInfo> builtin_fields();

/// Fields run from 0 to 1. Integer types hold that times their greatest value, truncated.
double full_scale(SampleType type);

/// `periods` is how often the gyroid repeats along each axis.
Buffer generate_field(Device& device, Field field, Extent extent, SampleType type, double periods = 1);

}  // namespace inkvis
