// The table of the labels that a layer shows, for scripts, spreadsheets and people.
#pragma once

#include <filesystem>

#include "scene/scene.hpp"

namespace inkvis {

/// `mean_of` is the name of the layer that the set has means of, if it has any.
std::string labels_json(const LabelSet& set, const Look& look, const std::string& mean_of);
/// That, or a CSV, by the extension.
void write_label_table(const LabelSet& set, const Look& look, const std::string& mean_of,
                       const std::filesystem::path& path);
/// For a terminal: the totals, and a row for each of the first labels.
std::string labels_summary(const LabelSet& set, const Look& look);

}  // namespace inkvis
