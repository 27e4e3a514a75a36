#include "scene/builtin.hpp"

#include <algorithm>

#include "scene/spelling.hpp"

namespace inkvis {

Builtin::Builtin(const Source& source) try {
  const auto parts = split(std::string_view(source.file).substr(kBuiltinPrefix.size()), ':');
  const auto found = std::ranges::find(builtin_fields(), parts[0], &FieldInfo::name);
  if (found == builtin_fields().end() || parts.size() > 3) {
    std::vector<std::string> names;
    for (const FieldInfo& known : builtin_fields()) names.emplace_back(known.name);
    throw Error("there is no such field; write builtin:NAME[:SIZE] with one of " + join(names, ", "));
  }
  field = *found;
  const std::string size(parts.size() > 1 ? parts[1] : "256");
  info.extent = parse<Extent>(size.find('x') != std::string::npos ? size : size + "x" + size + "x" + size);
  if (std::max({info.extent.x, info.extent.y, info.extent.z}) > kMaxAxis || sample_count(info.extent) > 1ULL << 40) {
    throw Error("that size is beyond the limit; choose a smaller one");
  }
  if (parts.size() > 2) periods = parse<double>(parts[2]);

  const LoadOptions& load = source.load;
  const auto type = sample_type_named(load.type.empty() ? "float32" : load.type);
  if (!type) throw Error("built-in fields have 8, 16 or 32-bit integers, float32 or float64; change --type");
  if (load.crop || load.bin != 1) throw Error("a built-in field is not loaded, so use --box or another size");
  if (load.time != 0 || load.component.value_or(0) != 0 || !(load.array.empty() || load.array == field.name)) {
    throw Error("a built-in field has one array, component and time step; leave those options out");
  }
  info.format = "built-in field";
  info.type = *type;
  info.arrays = {{std::string(field.name), std::string(name_of(*type))}};
  for (int axis = 0; load.spacing && axis < 3; ++axis) info.geometry.axes.column[axis][axis] = (*load.spacing)[axis];
} catch (const Error& error) {
  throw Error(source.file + ": " + error.what());
}

}  // namespace inkvis
