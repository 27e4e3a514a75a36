// Whether a volume fits, and the binned stand-in that is shown where it does not.
#pragma once

#include "scene/dataset.hpp"

namespace inkvis {

/// Null if the volume cannot be held now, with a little to spare.
SharedDataset load_dataset_if_it_fits(Backend& backend, const Source& source, uint64_t memory_limit,
                                      Progress& progress);

/// The least factor to bin the volume by that leaves room for its surface and pictures; 1 if it fits as it is.
int overview_bin_for(const Backend& backend, const Source& source, uint64_t memory_limit, Progress& progress);

/// As `load_dataset`, but binned by that factor, with a note that says so.
SharedDataset load_dataset_or_overview(Backend& backend, const Source& source, uint64_t memory_limit,
                                       Progress& progress);

}  // namespace inkvis
