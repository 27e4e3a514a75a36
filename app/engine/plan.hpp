// Whether a volume is held whole, shown binned or streamed. This is the one place that divides up memory.
#pragma once

#include "engine/input.hpp"
#include "volume/volume_info.hpp"

namespace inkvis {

enum class Purpose {
  /// A stand-in will do, but it must stay in memory, beside its meshes and the next volume.
  show,
  /// Every sample counts, but each is needed only for a moment.
  compute
};

struct Plan {
  enum class Kind { whole, overview, streamed, no_room };

  Kind kind;
  /// Above 1 only for an overview.
  int coarseness = 1;

  bool operator==(const Plan&) const = default;
};

/// The device's memory that loading and extracting a volume take, the mesh aside.
uint64_t working_bytes(const VolumeInfo& info, const Input& input);

/// The finest that fits in `room` bytes. An overview has at least the coarseness `least`.
Plan plan_volume(const VolumeInfo& info, const Input& input, Purpose purpose, uint64_t room, int least = 1);
/// That of the finest level of a multiscale store that loads in a moment. It is 1 if the input names a level.
int quick_coarseness(const VolumeInfo& info, const Input& input);
/// Whether so many samples of a store, which lie round a slice across `axis`, may be held beside its overview.
bool fits_as_section(const Device& device, const VolumeInfo& info, Extent extent, int axis);

inline constexpr uint64_t kLeastCacheBytes = 16 << 20;
/// For decoding the chunks of a volume that is being loaded whole.
uint64_t room_for_chunks(const Device& device, const VolumeInfo& info, const Input& input);

/// The room that plans have now: for slabs, and for a whole volume, which also passes through host memory.
uint64_t room_for_slabs(const Device& device);
uint64_t room_for_volume(const Device& device);
/// For a volume to show in place of one that holds `held` bytes: what it would have alone, if it fits beside that one.
uint64_t room_to_replace(const Device& device, uint64_t held);
/// For a whole mesh of a volume that is held, which is also copied to the host and worked on there.
uint64_t room_for_mesh(const Device& device, const VolumeInfo& info);
/// For a streamed mesh that must be gathered in host memory.
uint64_t room_for_gathered_mesh();

}  // namespace inkvis
