// Writes the surfaces of the labels that a layer shows.
#pragma once

#include "scene/label_looks.hpp"

namespace inkvis {

/// The numbers of those that are shown and have voxels.
std::vector<uint32_t> exported_labels(const LabelSet& set, const LabelLooks& looks);
/// How many of the labels that have voxels are not among them.
size_t hidden_count(const LabelSet& set, const Look& look);

/// Whether a path has {label} or {name} in it, and so stands for a file for each label.
bool is_label_pattern(std::string_view path);
/// The files that `write_labels` would write.
std::vector<std::string> label_paths(const LabelSet& set, const Look& look, const std::string& path);
/// A pattern's folders are made as needed. Any other path gets one file of named parts. Returns warnings.
std::vector<std::string> write_labels(Device& device, const LabelSet& set, const Look& look, const std::string& path,
                                      Progress& progress);

}  // namespace inkvis
