#include "volume/resampling/xml_checks.hpp"

#include "volume/formats/vtk_grid.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

/// Reading it shows that all before it are there. It is 0 for an array that is empty, or not of numbers.
double last_value_of(const VtkDocument& document, const XmlElement& array, uint64_t tuples) {
  const std::optional<Stored> type = stored_named(array.get("type"));
  const uint64_t count = product({tuples, count_of(array.get("NumberOfComponents", "1"), "NumberOfComponents")});
  if (!type || count == 0) return 0;
  const VtkValues values = values_of(document, array, *type, count);
  std::vector<std::byte> stored(size_of(*type));
  const BytesPointer bytes = values.bytes();
  bytes->require(product({count, stored.size()}));
  bytes->read((count - 1) * stored.size(), stored);
  if (values.big_endian) swap_bytes(stored, stored.size());
  double value = 0;
  to_doubles(*type, stored.data(), 1, {&value, 1});
  return value;
}

void check_cells(const VtkDocument& document, const XmlElement& cells, uint64_t count) {
  const auto last_of = [&](std::string_view name, uint64_t tuples) {
    const auto array = std::ranges::find(cells.children, name, [](const XmlElement& one) { return one.get("Name"); });
    if (array == cells.children.end()) fail_damaged("its Cells have no {}", name);
    return last_value_of(document, *array, tuples);
  };
  last_of("types", count);
  const double ids = last_of("offsets", count);
  if (!(ids >= 0 && ids < 0x1p53)) fail_damaged("its cells' offsets end at {:g}", ids);
  last_of("connectivity", static_cast<uint64_t>(ids));
}

}  // namespace

void check_xml_grid(const VtkDocument& document) {
  const std::string_view type = document.root.get("type");
  const XmlElement& grid = document.root.needed(type);
  for (const XmlElement* piece : grid.all("Piece")) {
    uint64_t points = 0, cells = 0;
    if (type == "UnstructuredGrid") {
      points = count_of(piece->get("NumberOfPoints"), "NumberOfPoints");
      cells = count_of(piece->get("NumberOfCells"), "NumberOfCells");
      if (cells > 0) check_cells(document, piece->needed("Cells"), cells);
    } else if (!is_empty_piece(*piece)) {
      const Extent extent = extent_in(*piece, "Extent").points;
      points = sample_count(extent);
      cells = sample_count(cells_of(extent));
    }
    for (const auto& [name, tuples] : {std::pair("Points", points), {"PointData", points}, {"CellData", cells}}) {
      for (const XmlElement* arrays : piece->all(name)) {
        for (const XmlElement& array : arrays->children) last_value_of(document, array, tuples);
      }
    }
  }
}

}  // namespace inkvis::io
