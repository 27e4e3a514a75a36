// Which rows a table of labels has, and in what order.
#pragma once

#include "engine/label_set.hpp"

namespace inkvis {

enum class LabelColumn { name, id, voxels, volume, area, x, y, z, mean };

/// The numbers of the labels that have voxels, and whose name holds `search` in any letter case, or whose id it is.
/// Five digits or more may also be a part of an id.
/// `means` may be null. Labels without a mean come last.
std::vector<uint32_t> label_rows(const LabelSet& set, const LabelMeans* means, std::string_view search,
                                 LabelColumn order, bool rises);

}  // namespace inkvis
