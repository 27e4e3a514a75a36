#include "volume/chunks/missing_values.hpp"

#include "volume/io/parallel.hpp"

namespace inkvis::io {
namespace {

constexpr uint64_t kPassBytes = uint64_t{32} << 20;

/// What the NetCDF library leaves where nothing was written. Bytes have none that readers may rely on.
std::vector<double> default_fill(Stored type) {
  switch (type) {
    case Stored::int16: return {-32767};
    case Stored::uint16: return {65535};
    case Stored::int32: return {-2147483647};
    case Stored::uint32: return {4294967295};
    case Stored::int64: return {-0x1p63};
    case Stored::uint64: return {0x1p64};
    case Stored::float32:
    case Stored::float64: return {0x1.ep122};
    default: return {};
  }
}

/// In stored values.
class Missing {
 public:
  /// `type` is the variable's own, or that without its sign.
  Missing(const Variable& variable, bool is_netcdf, Stored type) {
    const auto as_stored = [&](std::vector<double> values) {
      for (double& value : values) {
        if (type == Stored::float32) value = static_cast<float>(value);
        if (type != variable.type && value < 0) value += std::ldexp(1, static_cast<int>(8 * size_of(type)));
      }
      return values;
    };
    const auto declared = [&](const char* name) { return as_stored(variable.numbers(name)); };
    values_ = declared("_FillValue");
    if (values_.empty() && is_netcdf) values_ = as_stored(default_fill(variable.type));
    for (const double value : declared("missing_value")) values_.push_back(value);
    has_nan_ = std::ranges::any_of(values_, [](double value) { return std::isnan(value); });
    // Against the conventions, many files give the range of packed integers in the unpacked unit.
    const Rescale packing = packing_of(variable);
    const auto bounds = [&](const char* name) {
      std::vector<double> values = variable.numbers(name);
      if (!is_integer(widened(type)) || !variable.holds_reals(name) || (packing.slope == 1 && packing.intercept == 0))
        return as_stored(values);
      for (double& value : values) value = std::round(packing.to_sample(value));
      return values;
    };
    if (const auto range = bounds("valid_range"); range.size() == 2)
      std::tie(low_, high_) = std::minmax(range[0], range[1]);
    for (const double value : bounds("valid_min")) low_ = value;
    for (const double value : bounds("valid_max")) high_ = value;
  }

  bool is_declared() const { return !values_.empty() || low_ > -HUGE_VAL || high_ < HUGE_VAL; }

  bool holds(double value) const {
    return value < low_ || value > high_ || (has_nan_ && std::isnan(value)) ||
           std::ranges::find(values_, value) != values_.end();
  }

 private:
  std::vector<double> values_;
  bool has_nan_ = false;
  double low_ = -HUGE_VAL, high_ = HUGE_VAL;
};

std::optional<BitGrid> find_missing(const RowSource& source, Tile wanted, const Missing& missing, Progress& progress) {
  std::optional<BitGrid> hidden;
  std::once_flag made;
  Buffer stored;
  for (const Tile& tile : source.chunks->cut(wanted, {1, 1, 1}, kPassBytes)) {
    source.chunks->read(tile, stored, kPassBytes, progress);
    const Extent extent = tile.box.extent();
    // Rows share no word of bits.
    run_tasks(static_cast<size_t>(extent.y) * extent.z, usable_cores(), [&](size_t row, size_t /*worker*/) {
      const Int3 first = tile.box.low - wanted.box.low + position_of(row * extent.x, extent);
      std::vector<double> values(extent.x);
      for (int component = 0; component < tile.components; ++component) {
        to_doubles(source.type,
                   stored.data() + (component * sample_count(extent) + row * extent.x) * size_of(source.type), 1,
                   values);
        for (int x = 0; x < extent.x; ++x) {
          if (!missing.holds(values[x])) continue;
          std::call_once(made, [&] { hidden.emplace(wanted.box.extent()); });
          hidden->set(first + Int3{x, 0, 0});
        }
      }
    });
  }
  return hidden;
}

}  // namespace

void hide_missing_values(const Request& request, const Variable& variable, bool is_netcdf, RowSource& source) {
  const LoadOptions& options = request.options;
  const Missing missing(variable, is_netcdf, source.type);
  const Box whole = Box::whole(source.info.extent), box = options.crop.value_or(whole).within(whole);
  const bool takes_all = options.magnitude || (source.is_vector && !options.component);
  const Tile wanted{box, takes_all ? 0 : options.component.value_or(0), takes_all ? source.components : 1};
  // Options that do not fit are reported later.
  if (!missing.is_declared() || lesser(box.low, box.high) != box.low || wanted.first >= source.components) return;
  const auto hidden =
      request.made_once({request.path}, [&] { return find_missing(source, wanted, missing, request.progress); });
  source.hidden_low = box.low;
  if (*hidden) source.hidden_samples = {hidden, &**hidden};
}

}  // namespace inkvis::io
