#include "volume/resampling/xml_grid.hpp"

#include <vtkCellArray.h>
#include <vtkIdTypeArray.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>
#include <vtkVersionMacros.h>

#include "volume/formats/vtk_grid.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

/// Up to `most` from its end. Reading those shows that all before them are there. None if it is not of numbers.
std::vector<double> last_values_of(const VtkDocument& document, const XmlElement& array, uint64_t tuples,
                                   uint64_t most = 1) {
  const std::optional<Stored> type = stored_named(array.get("type"));
  const uint64_t count = product({tuples, count_of(array.get("NumberOfComponents", "1"), "NumberOfComponents")});
  if (!type || count == 0) return {};
  const VtkValues values = values_of(document, array, *type, count);
  const BytesPointer bytes = values.bytes();
  bytes->require(product({count, size_of(*type)}));
  std::vector<double> last(std::min(count, most));
  std::vector<std::byte> stored(last.size() * size_of(*type));
  bytes->read((count - last.size()) * size_of(*type), stored);
  if (values.big_endian) swap_bytes(stored, size_of(*type));
  to_doubles(*type, stored.data(), 1, last);
  return last;
}

const XmlElement* find_named(const XmlElement& cells, std::string_view name) {
  const auto array = std::ranges::find(cells.children, name, [](const XmlElement& one) { return one.get("Name"); });
  return array != cells.children.end() ? &*array : nullptr;
}

/// As `last_values_of`, for one of the arrays that make up the cells.
std::vector<uint64_t> indices_in(const VtkDocument& document, const XmlElement& cells, std::string_view name,
                                 uint64_t count, uint64_t most = UINT64_MAX) {
  const XmlElement* array = find_named(cells, name);
  if (array == nullptr) fail_damaged("its Cells have no {}", name);
  std::vector<uint64_t> indices;
  for (const double value : last_values_of(document, *array, count, most)) {
    if (!(value >= 0 && value < 0x1p53)) fail_damaged("its {} hold {:g}", name, value);
    indices.push_back(static_cast<uint64_t>(value));
  }
  if (indices.size() != std::min(count, most)) fail_damaged("its {} are not one number each", name);
  return indices;
}

void check_cells(const VtkDocument& document, const XmlElement& cells, uint64_t count) {
  indices_in(document, cells, "types", count, 1);
  indices_in(document, cells, "connectivity", indices_in(document, cells, "offsets", count, 1)[0], 1);
}

/// Lists of indices, each of which ends where `ends` says.
struct Lists {
  std::vector<uint64_t> ends, indices;

  Lists(const VtkDocument& document, const XmlElement& cells, const char* ends_name, const char* name, uint64_t count)
      : ends(indices_in(document, cells, ends_name, count)),
        indices(indices_in(document, cells, name, ends.empty() ? 0 : ends.back())) {
    if (!std::ranges::is_sorted(ends)) fail_damaged("its {} do not rise", ends_name);
  }

  std::span<const uint64_t> operator[](uint64_t list) const {
    const uint64_t first = list == 0 ? 0 : ends[list - 1];
    return std::span(indices).subspan(first, ends[list] - first);
  }
  /// One more than the highest index.
  uint64_t reach() const { return indices.empty() ? 0 : std::ranges::max(indices) + 1; }
};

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
        for (const XmlElement& array : arrays->children) last_values_of(document, array, tuples);
      }
    }
  }
}

void add_newer_faces([[maybe_unused]] const VtkDocument& document, [[maybe_unused]] vtkUnstructuredGrid& grid) {
#if VTK_MAJOR_VERSION == 9 && VTK_MINOR_VERSION < 4
  const auto pieces = document.root.needed("UnstructuredGrid").all("Piece");
  if (pieces.size() != 1 || grid.GetNumberOfCells() == 0) return;
  const XmlElement& cells = pieces[0]->needed("Cells");
  if (find_named(cells, "polyhedron_to_faces") == nullptr) return;
  const Lists of_cells(document, cells, "polyhedron_offsets", "polyhedron_to_faces", grid.GetNumberOfCells());
  const Lists of_faces(document, cells, "face_offsets", "face_connectivity", of_cells.reach());
  if (of_faces.reach() > static_cast<uint64_t>(grid.GetNumberOfPoints()))
    fail_damaged("a face has a point that it lacks");
  // The older form has a polyhedron's number of faces, and then each face's number of points and those.
  const vtkNew<vtkIdTypeArray> starts, stream;
  const auto add = [&](uint64_t value) { stream->InsertNextValue(static_cast<vtkIdType>(value)); };
  for (size_t cell = 0; cell < of_cells.ends.size(); ++cell) {
    starts->InsertNextValue(of_cells[cell].empty() ? -1 : stream->GetNumberOfValues());
    if (!of_cells[cell].empty()) add(of_cells[cell].size());
    for (const uint64_t face : of_cells[cell]) {
      add(of_faces[face].size());
      std::ranges::for_each(of_faces[face], add);
    }
  }
  grid.SetCells(grid.GetCellTypesArray(), grid.GetCells(), starts, stream);
#endif
}

}  // namespace inkvis::io
