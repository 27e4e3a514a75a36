// The parts of a volume that are loaded more finely than its overview: the crop box, and the three slices.
#pragma once

#include "session/contents.hpp"

namespace inkvis {

/// For the layer's box, where `volume` is an overview.
std::optional<Input> detail_input(const Layer& layer, const Volume& volume);

/// A few samples' thickness of a multiscale store, round one slice through the crosshair.
struct Section {
  Input input;
  int coarseness;

  bool operator==(const Section&) const = default;
};

/// The one across a grid axis. Nothing if no slices are shown, or it would be no finer than `volume`.
std::optional<Section> section_for(const Scene& scene, size_t layer, const Volume& volume, int axis,
                                   const Device& device);
SharedVolume load_section(Device& device, const SharedSource& source, const Section& section, Progress& progress);

/// What a slice through `point` is drawn from: a section that holds it, or else the volume. A `normal` of zero
/// takes any section.
const SharedVolume& volume_for_slice(const LayerContents& contents, Double3 point, Double3 normal);

/// Loads the details of a scene's multiscale stores, and changes the scene to match. `with_sections` adds those.
void load_finer_data(Device& device, Scene& scene, Contents& contents, bool with_sections, Progress& progress);

/// Makes a layer of a chunked store load only what surfaces in its box need, unless its levels need all values.
void narrow_to_box(Layer& layer, Opened& opened, Progress& progress);

}  // namespace inkvis
