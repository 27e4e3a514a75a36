// From an Input to a Volume. Each function throws Error, TooLarge or Cancelled, and names the file in the message.
#pragma once

#include "engine/volume.hpp"

namespace inkvis {

/// An input, and the open source that it is a region of.
struct Opened {
  Input input;
  SharedSource source;
  /// Volumes that are loaded already, whose samples it or its colour source can share.
  std::vector<SharedVolume> at_hand;
};

/// Reuses the source of `earlier` if the two differ only in their region, or in what is done to it. It keeps those
/// volumes that `earlier` has at hand which are of use.
Opened open_input(const Input& input, Progress& progress, const Opened& earlier = {});
/// Those of `volumes` that have the samples of the input or its colour source. Any of them may be null.
std::vector<SharedVolume> of_use_to(const Input& input, const std::vector<SharedVolume>& volumes);
/// As it is stored, from the header alone.
VolumeInfo read_header(const Opened& opened, Progress& progress);
inline Opened opened_of(const AnyVolume& volume) { return {volume.input, volume.source}; }

/// Every sample, read once. Nothing else is worked out yet.
SharedVolume load_volume(Device& device, const Opened& opened, Progress& progress);
/// The same, but null if the plan is to stream it.
SharedVolume load_if_it_fits(Device& device, const Opened& opened, Progress& progress);

/// With its survey and index, and as fine as leaves room and is quick to load, but with at least the coarseness
/// `least`.
SharedVolume load_to_show(Device& device, const Opened& opened, Progress& progress, int least = 1);
/// The same with exactly that coarseness.
SharedVolume load_overview(Device& device, const Opened& opened, int coarseness, Progress& progress);
/// The one that `load_to_show` would give another step of `volume` now, while that one is held.
int coarseness_of_next_step(const Device& device, const Volume& volume);
/// The same for a finer view that is to replace an overview, and so needs room beside it only for a moment. Only one
/// that comes over a network has to be quick.
int coarseness_to_refine_to(const Device& device, const Volume& overview);

}  // namespace inkvis
