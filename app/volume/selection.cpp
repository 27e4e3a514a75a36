#include "volume/selection.hpp"

#include <numeric>

#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

void apply_spacing(Source& source, const std::optional<Double3>& spacing) {
  Geometry& geometry = source.info.geometry;
  if (!spacing) {
    if (!source.has_spacing)
      source.note({"The file gives no spacing, or not for every axis, so 1 is assumed; --spacing sets it."});
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const double step = (*spacing)[source.axis_order[axis]];
    if (!std::isfinite(step) || step <= 0)
      fail({"the spacing ", step, " is no length; give --spacing numbers above 0"});
    if (!geometry.tables[axis].empty()) {
      geometry.origin = geometry.origin + geometry.axes.column[axis] * geometry.tables[axis][0];
      geometry.tables[axis].clear();
    }
    geometry.axes.column[axis] = normalized(geometry.axes.column[axis]) * step;
  }
  if (!spans_volume(geometry.axes)) fail({"the spacing is too small or too large to compute with; change its unit"});
}

std::optional<int> choose_component(Source& source, const LoadOptions& options) {
  const int count = source.components;
  if (options.magnitude) return std::nullopt;
  if (options.component) {
    if (*options.component >= 0 && *options.component < count) return options.component;
    fail({"it has no component ", *options.component, "; give --component from 0 to ", count - 1});
  }
  if (count == 1) return 0;
  if (source.is_vector) {
    source.note({"Showing the magnitude of ", count, " components; --component picks one."});
    return std::nullopt;
  }
  source.note({"Showing the first of ", count, " channels; --component picks another."});
  return 0;
}

bool is_usable(Rescale rescale) { return std::isnormal(rescale.slope) && std::isfinite(rescale.intercept); }

/// Leaves `slice_rescales` empty unless they differ.
void settle_rescale(Source& source) {
  auto& slices = source.slice_rescales;
  const auto like_first = [&](Rescale r) { return r.slope == slices[0].slope && r.intercept == slices[0].intercept; };
  if (!slices.empty() && std::all_of(slices.begin(), slices.end(), like_first)) {
    source.info.rescale = slices[0];
    slices.clear();
  }
  if (!is_usable(source.info.rescale)) {
    source.info.rescale = {};
    source.note({"The file's slope or intercept is unusable, so stored values are shown."});
  }
}

void crop_and_bin(Selection& selection, const LoadOptions& options) {
  VolumeInfo& info = selection.info;
  const Box box = options.crop.value_or(Box::whole(info.extent)).within(Box::whole(info.extent));
  if (box.high.x < box.low.x || box.high.y < box.low.y || box.high.z < box.low.z) {
    fail({"the crop box holds none of its ", describe(info.extent), " samples; give --crop indices within that size"});
  }
  if (options.bin < 1) fail({"blocks of ", options.bin, " samples cannot be averaged; give --bin 1 or more"});
  selection.low = box.low;
  selection.bin = lesser(box.extent(), Int3{options.bin, options.bin, options.bin});

  Geometry& geometry = info.geometry;
  for (int axis = 0; axis < 3; ++axis) {
    const int bin = selection.bin[axis];
    info.extent[axis] = box.extent()[axis] / bin;
    if (std::vector<double>& table = geometry.tables[axis]; table.empty()) {
      geometry.origin = geometry.origin + geometry.axes.column[axis] * (box.low[axis] + (bin - 1) / 2.0);
      geometry.axes.column[axis] = geometry.axes.column[axis] * bin;
    } else {
      for (int i = 0; i < info.extent[axis]; ++i) {
        const auto block = table.begin() + box.low[axis] + i * bin;
        table[i] = std::accumulate(block, block + bin, 0.0) / bin;
      }
      table.resize(info.extent[axis]);
    }
  }
  if (selection.bin == Int3{1, 1, 1}) return;
  const bool whole = info.extent * selection.bin == box.extent();
  info.notes.push_back(join({"Blocks of ", describe(selection.bin), " samples are averaged",
                             whole ? "." : "; the last samples, which fill no block, are left out."}));
}

}  // namespace

Selection select(Source& source, const LoadOptions& options) {
  VolumeInfo& info = source.info;
  check_step(info.times.size(), options.time);
  checked_piece(source.row_bytes());
  if (info.arrays.empty()) {
    info.arrays = {{"values", std::string(name_of(source.type)), source.components}};
    choose_array(info.arrays, options.array);
  }
  if (info.series.empty() && !options.series.empty()) fail({"it holds no series to choose from; leave out --series"});
  complete_geometry(source);
  apply_spacing(source, options.spacing);
  settle_rescale(source);

  Selection selection;
  selection.component = choose_component(source, options);
  selection.applies_rescale = !selection.component || !source.slice_rescales.empty();
  selection.info = info;
  selection.info.type = widened(source.type);
  if (selection.applies_rescale) {
    selection.info.rescale = {};
    if (selection.info.type != SampleType::float64) selection.info.type = SampleType::float32;
  }
  crop_and_bin(selection, options);
  return selection;
}

}  // namespace inkvis::io
