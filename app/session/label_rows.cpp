#include "session/label_rows.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace inkvis {
namespace {

std::string searchable(std::string_view words) {
  std::string plain = folded(trimmed(words));
  std::ranges::replace(plain, '_', ' ');
  return plain;
}

double amount_in(const LabelSet& set, const LabelMeans* means, LabelColumn column, uint32_t number) {
  const LabelMeasures& measures = set.measures[number];
  switch (column) {
    case LabelColumn::voxels: return static_cast<double>(set.voxels[number]);
    case LabelColumn::volume: return measures.volume;
    case LabelColumn::area: return measures.area;
    case LabelColumn::x: return measures.centroid.x;
    case LabelColumn::y: return measures.centroid.y;
    case LabelColumn::z: return measures.centroid.z;
    case LabelColumn::mean: return means != nullptr ? (*means)[number] : NAN;
    default:
      // Numbers rise with the ids, which a double could not hold.
      return number;
  }
}

}  // namespace

std::vector<uint32_t> label_rows(const LabelSet& set, const LabelMeans* means, std::string_view search,
                                 LabelColumn order, bool rises) {
  const LabelTable& table = *set.table;
  const std::string wanted = searchable(search);
  // A label without a name is listed as "Label 5".
  const std::string wanted_id = wanted.substr(wanted.starts_with("label ") ? wanted.find(' ') + 1 : 0);
  /// Fewer must be a whole id.
  constexpr size_t kFewestDigitsOfPart = 5;
  std::vector<std::string> names(table.highest() + 1);
  std::vector<uint32_t> rows;
  for (uint32_t number = 1; number <= table.highest(); ++number) {
    if (!wanted.empty() || order == LabelColumn::name) names[number] = searchable(table[number].name);
    const auto has_id = [&] {
      const std::string id = to_text(table[number].id);
      return id == wanted_id || (wanted_id.size() >= kFewestDigitsOfPart && contains(id, wanted_id));
    };
    if (set.voxels[number] > 0 && (contains(names[number], wanted) || has_id())) rows.push_back(number);
  }
  if (order == LabelColumn::name) {
    std::ranges::stable_sort(rows, {}, [&](uint32_t number) -> const std::string& { return names[number]; });
    if (!rises) std::ranges::reverse(rows);
    return rows;
  }
  std::ranges::stable_sort(rows, {}, [&](uint32_t number) {
    const double amount = amount_in(set, means, order, number);
    return std::isnan(amount) ? INFINITY : rises ? amount : -amount;
  });
  return rows;
}

}  // namespace inkvis
