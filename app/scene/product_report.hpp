// A product's counts and measurements, for scripts, spreadsheets and people.
#pragma once

#include "scene/product.hpp"

namespace inkvis {

/// `with_table` adds every piece.
std::string product_json(const Product& product, bool with_table);

/// One row per piece, each naming how it was made. Needs measurements.
std::string pieces_csv(const Product& product);

/// As .csv or .json, by the extension. Needs measurements.
void write_pieces(const Product& product, const std::filesystem::path& path);

/// Pairs of a label and its value.
std::vector<std::pair<std::string, std::string>> product_summary(const Product& product);

}  // namespace inkvis
