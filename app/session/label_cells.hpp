// The numbers in a table of labels, as text.
#pragma once

#include "engine/label_set.hpp"

namespace inkvis {

/// So that the points line up, a column has the same number of decimals throughout.
struct LabelDecimals {
  int volume = 0, area = 0, centroid = 0, mean = 0;
};

/// For the labels with these numbers. In both functions, `means` may be null.
LabelDecimals decimals_for(const LabelSet& set, const LabelMeans* means, const std::vector<uint32_t>& rows);
/// The id, voxels, volume, area and centroid, and then any mean.
std::vector<std::string> label_cells(const LabelSet& set, const LabelMeans* means, uint32_t number,
                                     const LabelDecimals& decimals);

}  // namespace inkvis
