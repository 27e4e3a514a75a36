#include "python/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "engine/held_source.hpp"
#include "inkvis/analysis/masks.hpp"
#include "inkvis/core/assert.hpp"
#include "scene/layers.hpp"
#include "volume/subset.hpp"

namespace inkvis::python {

Layout Layout::of(const Array& array) {
  std::array order{2, 1, 0};
  // The stride of an axis with one sample means nothing, and one of zero repeats a sample.
  const bool tells =
      std::ranges::all_of(order, [&](int axis) { return array.extent[axis] > 1 && array.strides[axis] != 0; });
  if (!tells) return {};
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return std::abs(array.strides[a]) < std::abs(array.strides[b]); });
  const auto runs_back = [&](int axis) { return array.strides[order[axis]] < 0 ? 1 : 0; };
  return {{order[0], order[1], order[2]}, {runs_back(0), runs_back(1), runs_back(2)}};
}

Array Layout::on_grid(Array array) const {
  const Extent shape = array.extent;
  const Array::Strides strides = array.strides;
  for (int axis = 0; axis < 3; ++axis) {
    array.extent[axis] = shape[order[axis]];
    array.strides[axis] = strides[order[axis]];
    if (is_reversed[axis] == 0) continue;
    array.data = static_cast<const std::byte*>(array.data) + array.strides[axis] * (array.extent[axis] - 1);
    array.strides[axis] *= -1;
  }
  return array;
}

Box Layout::on_grid(Box box, Extent extent) const {
  Box own;
  for (int axis = 0; axis < 3; ++axis) {
    const int last = extent[axis] - 1, low = box.low[order[axis]], high = std::min(box.high[order[axis]], last);
    own.low[axis] = is_reversed[axis] != 0 ? last - high : low;
    own.high[axis] = is_reversed[axis] != 0 ? last - low : high;
  }
  return own;
}

Geometry Layout::on_grid(Geometry geometry, Extent extent) const {
  const Matrix3<double> axes = geometry.axes;
  for (int axis = 0; axis < 3; ++axis) {
    const Double3 step = axes.column[order[axis]];
    geometry.axes.column[axis] = is_reversed[axis] != 0 ? -step : step;
    if (is_reversed[axis] != 0) geometry.origin = geometry.origin + step * (extent[axis] - 1);
  }
  return geometry;
}

Opened Source::opened(Input input) const {
  input.file = name;
  return {std::move(input), held_source(samples, info)};
}

SharedVolume open_file(Worker& worker, const std::string& path, const Keywords& keywords, Notes& notes,
                       Progress& progress) {
  const Scene scene = scene_from({{path, keywords}});
  SharedVolume volume = load_volume(worker.cpu(), open_input(scene.first().input, progress), progress);
  if (scene.layers.size() > 1) {
    notes.push_back(fmt::format("{} has {} layers, and only the first, {}, is read. For another, open its own file.",
                                path, scene.layers.size(), quote(name_of(scene.first()))));
  }
  add_notes(volume->info, notes);
  return volume;
}

bool must_read_labels_again(const Volume& file) {
  const VolumeInfo& info = file.info;
  const bool is_wide = !info.arrays.empty() && info.arrays[info.array].type.ends_with("int64");
  return info.is_segmentation || is_wide || info.hidden_cells || file.input.load.bin > 1;
}

Source take_array(Worker& worker, const ForeignArray& given, const Geometry& geometry, bool as_labels) {
  Source source{.layout = Layout::of(given.array)};
  source.samples = worker.bring(source.layout.on_grid(given.array));
  if (as_labels && given.foreign && size_of(given.array.type) == sizeof(int64_t)) {
    source.info.wide_integers = given.foreign == ForeignType::int64 ? WideIntegers::int64 : WideIntegers::uint64;
  } else if (given.foreign) {
    source.samples = widened(worker.device(), source.samples, *given.foreign);
  }
  source.info.extent = source.samples.extent;
  source.info.type = source.samples.type;
  source.info.geometry = source.layout.on_grid(geometry, source.info.extent);
  source.info.users_index = [layout = source.layout, extent = source.info.extent](Int3 stored) {
    Int3 index;
    for (int axis = 0; axis < 3; ++axis)
      index[layout.order[axis]] = layout.is_reversed[axis] != 0 ? extent[axis] - 1 - stored[axis] : stored[axis];
    return index;
  };
  try {
    io::check_scale(source.info);
  } catch (const Error& error) {
    throw Error(source.name + ": " + message_of(error));
  }
  return source;
}

Source take_file(Worker& worker, const SharedVolume& file) {
  Source source{worker.bring(file->samples), file->info, {}, file, file->input.file};
  // Those have been told, and the other steps are not here.
  source.info.notes.clear();
  source.info.times = {0.0};
  return source;
}

void apply_mask(Worker& worker, Source& source, const Array& mask) {
  VolumeInfo& info = source.info;
  const Array packed = worker.bring(source.layout.on_grid(mask));
  const bool is_of_samples = packed.extent == info.extent;
  INKVIS_ASSERT(packed.type == SampleType::uint8 && (is_of_samples || packed.extent + Int3{1, 1, 1} == info.extent));
  BitGrid cells = info.hidden_cells ? *info.hidden_cells : BitGrid(info.extent);
  cells.set_all(cells_hidden_by(worker.device(), packed, info.extent));
  info.hidden_cells = std::make_shared<const BitGrid>(std::move(cells));
  if (!is_of_samples) return;
  source.samples = with_nan_outside(worker.device(), source.samples, packed);
  info.type = source.samples.type;
  source.file.reset();
}

}  // namespace inkvis::python
