// Sources that name a built-in field: builtin:NAME[:SIZE[:PERIODS]]
#pragma once

#include "inkvis/analysis/builtin.hpp"
#include "scene/scene.hpp"
#include "volume/volume.hpp"

namespace inkvis {

inline constexpr std::string_view kBuiltinPrefix = "builtin:";

inline bool is_builtin(std::string_view file) { return file.starts_with(kBuiltinPrefix); }

struct Builtin {
  FieldInfo field;
  double periods = 1;
  VolumeInfo info;

  /// Throws Error.
  explicit Builtin(const Source& source);
};

}  // namespace inkvis
