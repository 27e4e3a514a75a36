// Writes the surfaces of the labels that a layer shows.
#pragma once

#include <filesystem>

#include "scene/label_looks.hpp"

namespace inkvis {

/// The numbers of those that are shown and have voxels.
std::vector<uint32_t> exported_labels(const LabelSet& set, const LabelLooks& looks);
/// How many of the labels that have voxels are not among them.
size_t hidden_count(const LabelSet& set, const Look& look);

/// Whether a path has {label} or {name} in it, and so stands for a file for each label.
bool is_label_pattern(std::string_view path);
/// Whether a file is in a folder that is missing now, but that a pattern's files would be in or below.
bool makes_folder_of(const std::string& pattern, const std::filesystem::path& file);
/// With those above it. Throws Error.
void make_folder_of(const std::filesystem::path& file);
/// The files that `write_labels` would write.
std::vector<std::string> label_paths(const LabelSet& set, const Look& look, const std::string& path);
/// A pattern's folders are made as needed. Any other path gets one file of named parts. Returns warnings.
std::vector<std::string> write_labels(Device& device, const LabelSet& set, const Look& look, const std::string& path,
                                      Progress& progress);

}  // namespace inkvis
