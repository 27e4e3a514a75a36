#include "session/finer_data.hpp"

#include <algorithm>

#include "engine/plan.hpp"

namespace inkvis {
namespace {

/// `box` is in the indices of what the input gives now.
Input cropped(Input input, Box box) {
  const Box outer = input.load.crop.value_or(Box{{}, {kMaxAxis, kMaxAxis, kMaxAxis}});
  const int bin = input.load.bin;
  input.load.crop =
      Box{outer.low + box.low * bin, outer.low + box.high * bin + Int3{1, 1, 1} * (bin - 1)}.within(outer);
  return input;
}

bool is_ordered(Box box) { return lesser(box.low, box.high) == box.low; }

double voxel_volume(const Volume& volume) { return std::abs(volume.info.geometry.axes.determinant()); }

}  // namespace

std::optional<Input> detail_input(const Layer& layer, const Volume& volume) {
  if (!volume.overview || !layer.box || !volume.source->is_stored() || volume.labels) return std::nullopt;
  return cropped(volume.input, *layer.box);
}

std::optional<Section> section_for(const Scene& scene, size_t layer, const Volume& volume, int axis,
                                   const Device& device) {
  const VolumeInfo& full = volume.full_info();
  Input input = volume.input;
  // A filter or a slab needs the samples to either side.
  if (!scene.view.shows_slices() || scene.view.slice.slab > 0 || !scene.view.crosshair ||
      !scene.layers[layer].visible || !volume.overview || full.resolutions.empty() || volume.labels ||
      input.denoise > 0 || input.derive != Derived::none)
    return std::nullopt;
  input.colour_by.clear();
  input.colour_source.clear();
  const Box whole = Box::whole(full.extent), shown = scene.layers[layer].box.value_or(whole).within(whole);
  const double place = full.geometry.to_index(*scene.view.crosshair)[axis];
  if (!is_ordered(shown) || !(place >= shown.low[axis] && place <= shown.high[axis])) return std::nullopt;
  for (int coarseness = 1; coarseness < volume.overview.coarseness; ++coarseness) {
    const Overview overview = Overview::of(full, input.load, coarseness);
    // The samples of a coarser level lie between those of the finest.
    const int margin = static_cast<int>(std::ceil(overview.step[axis] - 1e-6)) - 1;
    Box box = shown;
    box.high[axis] = std::min(static_cast<int>(place) + 1 + margin, whole.high[axis]);
    box.low[axis] = std::max(box.high[axis] - 1 - 2 * margin, 0);
    if (overview.bin == 1 && fits_as_section(device, full, overview.own_box(box).extent(), axis))
      return Section{cropped(input, box), coarseness};
  }
  return std::nullopt;
}

SharedVolume load_section(Device& device, const SharedSource& source, const Section& section, Progress& progress) {
  return load_overview(device, {section.input, source}, section.coarseness, progress);
}

const SharedVolume& volume_for_slice(const LayerContents& contents, Double3 point, Double3 normal) {
  for (int axis = 0; axis < 3; ++axis) {
    const SharedVolume& section = contents.sections[axis];
    if (!section || voxel_volume(*section) >= voxel_volume(*contents.volume)) continue;
    const Geometry& geometry = section->info.geometry;
    const Double3 across =
        normalized(cross(geometry.axes.column[(axis + 1) % 3], geometry.axes.column[(axis + 2) % 3]));
    const double place = geometry.to_index(point)[axis];
    if (length(cross(across, normal)) < 1e-6 && place >= 0 && place <= section->info.extent[axis] - 1) return section;
  }
  return contents.volume;
}

void load_finer_data(Device& device, Scene& scene, Contents& contents, bool with_sections, Progress& progress) {
  for (const size_t i : drawn_layers(scene, contents)) {
    LayerContents& own = contents[i];
    if (own.volume->info.resolutions.empty()) continue;
    if (const std::optional<Input> detail = detail_input(scene.layers[i], *own.volume)) {
      // The overview's memory comes back first.
      const SharedSource source = std::exchange(own.volume, nullptr)->source;
      own.volume = load_to_show(device, {*detail, source}, progress);
      scene.layers[i].input = *detail;
      scene.layers[i].box.reset();
    }
    for (int axis = 0; axis < 3 && with_sections; ++axis) {
      if (const std::optional<Section> section = section_for(scene, i, *own.volume, axis, device))
        own.sections[axis] = load_section(device, own.volume->source, *section, progress);
    }
  }
}

void narrow_to_box(Layer& layer, Opened& opened, Progress& progress) {
  const Input& input = opened.input;
  const auto is_value = [](const Surface& surface) { return surface.level.kind == Level::Kind::value; };
  if (!layer.box || !opened.source->is_stored() || !std::ranges::all_of(layer.surfaces, is_value) ||
      input.denoise > 0 || input.derive != Derived::none || !input.colour_by.empty())
    return;
  // Normals need one more sample each way.
  const Box box = layer.box->within({{}, {kMaxAxis, kMaxAxis, kMaxAxis}});
  const Box needed{greater(box.low - Int3{1, 1, 1}, Int3{}), box.high + Int3{1, 1, 1}};
  const Input narrowed = cropped(input, needed);
  const Box own{box.low - needed.low, box.high - needed.low};
  try {
    const std::unique_ptr<RegionReader> reader = opened.source->open(region_of(narrowed.load), progress);
    if (!reader->is_chunked() || !own.within(Box::whole(reader->info().extent)).has_cells()) return;
  } catch (const NeedsOptions&) {
    return;  // The box may lie outside the volume, and any other fault will be found again.
  }
  layer.input = opened.input = narrowed;
  layer.box = own;
}

}  // namespace inkvis
