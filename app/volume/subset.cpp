#include "volume/subset.hpp"

#include <numeric>
#include <utility>

#include <fmt/format.h>
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

/// Returns whether the image has its size.
bool take_grid(VolumeInfo& info, const ImageGrid& image) {
  const bool has_levels = !info.resolutions.empty();
  if (image.extent != (has_levels ? info.resolutions[0].extent : info.extent)) return false;
  const Resolution level = has_levels ? info.resolutions[info.resolution] : Resolution{info.extent, {1, 1, 1}, {}};
  const Geometry own = std::exchange(info.geometry, image.resampled(info.extent, level.origin, level.step));
  if (info.geometry.space == Space::none) info.geometry.space = own.space;
  if (info.geometry.unit.empty()) info.geometry.unit = own.unit;
  return true;
}

void apply_spacing(RowSource& source, const std::optional<Double3>& spacing) {
  Geometry& geometry = source.info.geometry;
  if (!spacing) {
    if (!source.has_spacing)
      source.note_with(Advice::offer(LoadOption::spacing, "sets it"),
                       "The file gives no spacing, or not for every axis, so 1 is assumed.");
    return;
  }
  const Geometry before = geometry;
  for (int axis = 0; axis < 3; ++axis) {
    const double step = (*spacing)[source.axis_order[axis]];
    if (!std::isfinite(step) || step <= 0)
      fail_with({Advice::Kind::give_positive, {LoadOption::spacing}}, "the spacing {:g} is no length", step);
    set_spacing(geometry, axis, step);
  }
  move_with_grid(source.info.molecule, before, geometry);
}

std::optional<int> choose_component(RowSource& source, const LoadOptions& options) {
  const int count = source.components;
  if (options.magnitude) return std::nullopt;
  if (options.component) {
    if (*options.component >= 0 && *options.component < count) return options.component;
    fail_with({.kind = Advice::Kind::give, .options = {LoadOption::component}, .range = Advice::Range{0, count - 1}},
              "it has no component {}", *options.component);
  }
  if (count == 1 || source.info.label_planes > 1) return 0;
  if (source.is_vector) {
    source.note_with(Advice::offer(LoadOption::component, "picks one"), "Showing the magnitude of {} components.",
                     count);
    return std::nullopt;
  }
  source.note_with(Advice::offer(LoadOption::component, "picks another"), "Showing the first of {} channels.", count);
  return 0;
}

bool is_usable(Rescale rescale) { return std::isnormal(rescale.slope) && std::isfinite(rescale.intercept); }

/// Leaves `slice_rescales` empty unless they differ.
void settle_rescale(RowSource& source) {
  auto& slices = source.slice_rescales;
  const auto like_first = [&](Rescale r) { return r.slope == slices[0].slope && r.intercept == slices[0].intercept; };
  if (!slices.empty() && std::all_of(slices.begin(), slices.end(), like_first)) {
    source.info.rescale = slices[0];
    slices.clear();
  }
  if (!is_usable(source.info.rescale)) {
    source.info.rescale = {};
    source.note("The file's slope or intercept is unusable, so stored values are shown.");
  }
}

/// For an uneven axis, whose extent is the new one already.
void crop_and_bin_table(VolumeInfo& info, int axis, int low, int bin, bool as_labels) {
  Geometry& geometry = info.geometry;
  std::vector<double>& table = geometry.tables[axis];
  const int count = info.extent[axis];
  const double start = geometry.coordinate(axis, low - 0.5), end = geometry.coordinate(axis, low + count * bin - 0.5);
  for (int i = 0; i < count; ++i) {
    const auto block = table.begin() + low + static_cast<ptrdiff_t>(i) * bin;
    table[i] = as_labels ? block[(bin - 1) / 2] : std::accumulate(block, block + bin, 0.0) / bin;
  }
  table.resize(count);
  if (count == 1) {
    // One entry cannot say how thick its slice is.
    set_spacing(geometry, axis, length(geometry.axes.column[axis]) * (end - start));
  } else if (const double slip = std::max(std::abs(geometry.coordinate(axis, -0.5) - start),
                                          std::abs(geometry.coordinate(axis, count - 0.5) - end));
             as_labels && bin == 1 && slip > 0.01 * (end - start) / count) {
    info.notes.emplace_back(
        "The crop ends where the spacing of the slices changes, so labels in its outermost slices get other volumes; "
        "crop one slice wider.");
  }
}

void crop_and_bin(Subset& subset, const LoadOptions& options) {
  VolumeInfo& info = subset.info;
  const Box box = options.crop.value_or(Box::whole(info.extent)).within(Box::whole(info.extent));
  if (box.high.x < box.low.x || box.high.y < box.low.y || box.high.z < box.low.z) {
    fail_with(Advice::give(LoadOption::crop, "indices within that size"), "the crop box holds none of its {} samples",
              describe(info.extent));
  }
  if (options.bin < 1)
    fail_with({Advice::Kind::give_positive, {LoadOption::bin}}, "blocks of {} samples cannot be averaged", options.bin);
  if (options.crop || options.bin > 1) info.middle = info.geometry.to_world(middle_of(info));
  subset.takes_middle = options.as_labels;
  subset.low = box.low;
  subset.bin = lesser(box.extent(), Int3{options.bin, options.bin, options.bin});

  Geometry& geometry = info.geometry;
  for (int axis = 0; axis < 3; ++axis) {
    const int bin = subset.bin[axis], middle = (bin - 1) / 2;
    info.extent[axis] = box.extent()[axis] / bin;
    if (geometry.tables[axis].empty()) {
      geometry.origin = geometry.origin +
                        geometry.axes.column[axis] * (box.low[axis] + (options.as_labels ? middle : (bin - 1) / 2.0));
      geometry.axes.column[axis] = geometry.axes.column[axis] * bin;
    } else {
      crop_and_bin_table(info, axis, box.low[axis], bin, options.as_labels);
    }
  }
  if (subset.bin == Int3{1, 1, 1}) return;
  const bool whole = info.extent * subset.bin == box.extent();
  info.notes.emplace_back(fmt::format("Blocks of {} samples {}{}", describe(subset.bin),
                                      options.as_labels ? "take their middle label" : "are averaged",
                                      whole ? "." : "; the last samples, which fill no block, are left out."));
}

/// `marks` on the subset's grid. A block is marked if any part of it is. `shift` is in half samples.
BitGrid selected(const BitGrid& marks, const Subset& subset, Int3 shift) {
  const Extent extent = subset.info.extent;
  if (extent == marks.extent()) return marks;
  BitGrid result(extent);
  marks.for_each_set([&](Int3 at) {
    Int3 block = (at - subset.low) * 2 + shift;
    for (int axis = 0; axis < 3; ++axis) {
      if (block[axis] < 0) return;
      block[axis] /= 2 * subset.bin[axis];
      if (block[axis] >= extent[axis]) return;
    }
    result.set(block);
  });
  return result;
}

void select_hidden(const RowSource& source, Subset& subset) {
  if (!source.hidden_samples && !source.hidden_cells) return;
  VolumeInfo& info = subset.info;
  // A cell goes to the binned cell that holds its centre.
  BitGrid cells =
      source.hidden_cells ? selected(*source.hidden_cells, subset, Int3{2, 2, 2} - subset.bin) : BitGrid(info.extent);
  if (source.hidden_samples) {
    const BitGrid samples = selected(*source.hidden_samples, subset, source.hidden_low * 2);
    info.hidden_samples = samples.count();
    cells.set_touching(samples);
    if (is_integer(info.type)) info.type = size_of(info.type) <= 2 ? SampleType::float32 : SampleType::float64;
  }
  if (cells.count() == 0) return;
  info.hidden_cells = std::make_shared<const BitGrid>(std::move(cells));
  info.notes.emplace_back(info.is_resampled
                              ? "Samples outside the file's cells are hidden, so there is no surface there."
                              : "The file hides some points or cells as no data, so there is no surface there.");
}

}  // namespace

void check_scale(const VolumeInfo& info) {
  const Geometry& geometry = info.geometry;
  double shortest = HUGE_VAL, longest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Double3 column = geometry.axes.column[axis];
    const std::vector<double>& table = geometry.tables[axis];
    const double step = std::hypot(column.x, column.y, column.z) *
                        (table.size() > 1 ? (table.back() - table[0]) / static_cast<double>(table.size() - 1) : 1);
    if (!(step >= kMinSpacing && step <= kMaxSpacing)) {
      fail_with(Advice::give(LoadOption::spacing, "in another unit"),
                "its spacing of {:g} is outside the limits of {:g} and {:g}", step, kMinSpacing, kMaxSpacing);
    }
    if (info.extent[axis] == 1) continue;
    shortest = std::min(shortest, step);
    longest = std::max(longest, step);
  }
  if (longest > kMaxSpacingRatio * shortest) {
    fail_with(Advice::give(LoadOption::spacing, "in one unit for all axes"),
              "its spacings of {:g} and {:g} differ by more than the limit of {:g} times", shortest, longest,
              kMaxSpacingRatio);
  }
  if (length(geometry.origin) > kMaxOriginSteps * shortest) {
    fail_with({.kind = Advice::Kind::give, .options = {LoadOption::spacing}, .before = "correct it, or"},
              "its origin is more than the limit of {:g} samples from zero", kMaxOriginSteps);
  }
}

Subset select(RowSource& source, const LoadOptions& options) {
  VolumeInfo& info = source.info;
  check_step(info.times.size(), options.time);
  check_resolution(std::max<size_t>(info.resolutions.size(), 1), options);
  checked_piece(source.row_bytes());
  const bool has_arrays = !info.arrays.empty();
  if (!has_arrays) {
    info.arrays = {{"values", std::string(name_of(source.type)), source.components}};
    choose_array(info.arrays, options.array);
  }
  if (info.series.empty() && !options.series.empty())
    fail_with({Advice::Kind::leave_out, {LoadOption::series}}, "it holds no series to choose from");
  if ((options.dims || !options.type.empty() || options.offset != 0 || options.big_endian) &&
      !info.format.starts_with("raw")) {
    source.note_with(
        {Advice::Kind::ignored, {LoadOption::dims, LoadOption::type, LoadOption::offset, LoadOption::big_endian}},
        "The file has a header.");
  }
  if (options.resample && !info.is_resampled)
    source.note_with({Advice::Kind::ignored, {LoadOption::resample}}, "The grid is regular already.");
  complete_geometry(source);
  info.lacks_spacing = !options.spacing && !source.has_spacing;
  source.has_spacing = source.has_spacing || (options.image && take_grid(info, *options.image));
  apply_spacing(source, options.spacing);
  check_scale(info);
  settle_rescale(source);

  Subset subset;
  subset.component = choose_component(source, options);
  subset.applies_rescale = !subset.component || !source.slice_rescales.empty();
  info.channels.resize(source.components);
  const bool is_photo =
      source.type == Stored::uint8 && !source.planar && (source.components == 3 || source.components == 4);
  info.are_channels = source.components > 1 && !source.is_vector && !is_photo && (!has_arrays || source.has_channels) &&
                      !info.is_segmentation;
  subset.info = info;
  subset.info.type = widened(source.type);
  if (subset.applies_rescale) {
    subset.info.rescale = {};
    if (subset.info.type != SampleType::float64) subset.info.type = SampleType::float32;
  }
  crop_and_bin(subset, options);
  select_hidden(source, subset);
  const bool is_stored_value = !subset.applies_rescale && info.rescale.slope == 1 && info.rescale.intercept == 0;
  if (options.as_labels && is_stored_value) {
    if (source.type == Stored::uint64) subset.info.wide_integers = WideIntegers::uint64;
    if (source.type == Stored::int64) subset.info.wide_integers = WideIntegers::int64;
  }
  const bool same_type =
      name_of(source.type) == name_of(subset.info.type) || subset.info.wide_integers != WideIntegers::none;
  subset.converts = subset.applies_rescale || source.hidden_samples || !same_type;
  return subset;
}

}  // namespace inkvis::io
