#include "engine/builtin.hpp"

#include <algorithm>

#include "engine/input.hpp"
#include "inkvis/analysis/builtin.hpp"
#include "volume/io/numbers.hpp"
#include "volume/subset.hpp"

namespace inkvis {
namespace {

using io::fail;

/// 64, or 64x64x32.
Extent extent_from(std::string_view text) {
  const std::vector<std::string_view> sides = split(text, 'x');
  Extent extent;
  for (size_t axis = 0; axis < 3; ++axis) {
    const int64_t side =
        sides.size() == 1 || sides.size() == 3 ? io::to_integer(sides[axis % sides.size()]).value_or(0) : 0;
    if (side < 1) fail("{} is not a size such as 256 or 256x256x128", quote(text));
    extent[static_cast<int>(axis)] = static_cast<int>(std::min<int64_t>(side, kMaxAxis + 1));
  }
  if (std::max({extent.x, extent.y, extent.z}) > kMaxAxis || sample_count(extent) > 1ULL << 40)
    fail("that size is beyond the limit; choose a smaller one");
  return extent;
}

class FieldReader final : public RegionReader {
 public:
  FieldReader(Field field, double periods, VolumeInfo info)
      : field_(field), periods_(periods), info_(std::move(info)) {}

  VolumeInfo info() const override { return info_; }

  std::optional<Buffer> generate(Device& device) override {
    return generate_field(device, field_, info_.extent, info_.type, periods_);
  }

  /// The host holds the whole field meanwhile.
  void read(int first, int count, std::byte* out) override {
    if (!cpu_) cpu_ = make_cpu_device();
    if (!samples_) samples_ = generate(*cpu_);
    const size_t layer_bytes = samples_->size() / info_.extent.z;
    cpu_->copy(out, samples_->data() + first * layer_bytes, count * layer_bytes);
  }

 private:
  Field field_;
  double periods_;
  VolumeInfo info_;
  std::unique_ptr<Device> cpu_;
  std::optional<Buffer> samples_;
};

class FieldSource final : public ArraySource {
 public:
  FieldSource(std::string_view name, const LoadOptions& options) {
    const auto parts = split(name.substr(kBuiltinPrefix.size()), ':');
    const auto found = std::ranges::find(builtin_fields(), parts[0], &FieldInfo::name);
    if (found == builtin_fields().end() || parts.size() > 3) {
      std::vector<std::string> names;
      for (const FieldInfo& known : builtin_fields()) names.emplace_back(known.name);
      fail("there is no such field; write builtin:NAME[:SIZE] with one of {}", join(names, ", "));
    }
    field_ = *found;
    info_.extent = extent_from(parts.size() > 1 ? parts[1] : "256");
    if (parts.size() > 2) periods_ = io::to_real(parts[2]).value_or(NAN);
    if (!std::isfinite(periods_)) fail("{} is not a number of periods", quote(parts[2]));

    const auto type = sample_type_named(options.type.empty() ? "float32" : options.type);
    if (!type) fail("built-in fields have 8, 16 or 32-bit integers, float32 or float64; choose one of those types");
    if (options.crop || options.bin != 1) fail("a built-in field is not loaded, so give a box or another size instead");
    info_.format = "built-in field";
    info_.type = *type;
    info_.own_level = field_.level * full_scale(*type);
    info_.arrays = {{std::string(field_.name), std::string(name_of(*type))}};
    for (int axis = 0; options.spacing && axis < 3; ++axis)
      info_.geometry.axes.column[axis][axis] = (*options.spacing)[axis];
    io::check_scale(info_);
  }

  std::unique_ptr<RegionReader> open(const Region& region, Progress& /*progress*/) const override {
    if (region.time != 0 || region.component.value_or(0) != 0 || !(region.array.empty() || region.array == field_.name))
      fail("a built-in field has one array, component and time step; leave those options out");
    VolumeInfo info = info_;
    for (int axis = 0; axis < 3 && region.bin > 1; ++axis) {
      const int samples = info.extent[axis] = std::max(info_.extent[axis] / region.bin, 1);
      if (samples > 1) info.geometry.axes.column[axis][axis] *= (info_.extent[axis] - 1.0) / (samples - 1);
    }
    return std::make_unique<FieldReader>(field_.field, periods_, std::move(info));
  }

  bool is_stored() const override { return false; }

 private:
  FieldInfo field_{};
  double periods_ = 1;
  VolumeInfo info_;
};

}  // namespace

SharedSource open_builtin(std::string_view name, const LoadOptions& options) {
  return std::make_shared<FieldSource>(name, options);
}

}  // namespace inkvis
