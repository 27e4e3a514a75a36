// Whether a volume fits, and the binned stand-in that is shown where it does not.
#pragma once

#include "scene/dataset.hpp"

namespace inkvis {

/// Null if the volume cannot be held now, with a little to spare.
SharedDataset load_dataset_if_it_fits(Backend& backend, const Source& source, uint64_t memory_limit,
                                      Progress& progress);

/// The least factor to bin the volume by that leaves room for its surface and pictures; 1 if it fits as it is.
int overview_bin_for(const Backend& backend, const Source& source, uint64_t memory_limit, Progress& progress);

/// Whether another time step, binned alike, can be loaded while this one is held.
bool has_room_for_next_step(const Backend& backend, const Dataset& dataset, uint64_t memory_limit);

/// A dataset to show, binned by exactly `bin`, with a note if that is above 1. Throws as `load_dataset` does.
SharedDataset load_overview(Backend& backend, const Source& source, int bin, Progress& progress,
                            uint64_t room = UINT64_MAX);

/// Binned as little as leaves room, but by at least `least_bin`.
SharedDataset load_dataset_or_overview(Backend& backend, const Source& source, uint64_t memory_limit,
                                       Progress& progress, int least_bin = 1);

}  // namespace inkvis
