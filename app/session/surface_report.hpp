// A surface set's counts and measurements, for scripts, spreadsheets and people.
#pragma once

#include "engine/surface_set.hpp"

namespace inkvis {

/// For a method's description: how the file's samples were taken, each clause after a semicolon.
std::string sampling_clauses(const Input& input, const VolumeInfo& info);

/// `with_table` adds every piece.
std::string surface_json(const SurfaceSet& set, bool with_table);

/// One row per piece, each naming how it was made. Needs measurements.
std::string pieces_csv(const SurfaceSet& set);

/// As .csv or .json, by the extension. Needs measurements.
void write_pieces(const SurfaceSet& set, const std::filesystem::path& path);

/// Pairs of a label and its value.
std::vector<std::pair<std::string, std::string>> surface_summary(const SurfaceSet& set);

}  // namespace inkvis
