#include "volume/resampling/blocks.hpp"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkInformation.h>
#include <vtkLogger.h>
#include <vtkOutputWindow.h>
#include <vtkPointData.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkStructuredGrid.h>
#include <vtkStructuredGridReader.h>
#include <vtkUnstructuredGrid.h>
#include <vtkUnstructuredGridReader.h>
#include <vtkXMLGenericDataObjectReader.h>

#include <mutex>

#include "volume/formats.hpp"
#include "volume/io/paths.hpp"
#include "volume/resampling/xml_grid.hpp"

namespace inkvis::io {
namespace {

/// VTK's readers complain, and then go on with whatever they have.
class Complaints final : public vtkOutputWindow {
 public:
  static Complaints* New() {  // NOLINT(readability-identifier-naming): VTK's name for it
    auto* complaints = new Complaints;
    complaints->InitializeObjectBase();
    return complaints;
  }

  void DisplayText(const char* text) override {
    // The first line is a place in VTK's source, and the second may start with an object's address.
    std::string_view words = trimmed(text);
    words.remove_prefix(words.find('\n') + 1);
    if (const size_t object = words.find("): "); object != std::string_view::npos) words.remove_prefix(object + 3);
    const std::lock_guard lock(mutex_);
    if (first.empty()) first = printable(words.substr(0, std::min<size_t>(words.find('\n'), 200)));
  }

  std::string first;

 private:
  std::mutex mutex_;
};

/// How many points a cell of the type has at least, or 0 if it has no volume.
int least_points_of(int type) {
  switch (type) {
    case VTK_TETRA:
    case VTK_POLYHEDRON:
    case VTK_CONVEX_POINT_SET:
    case VTK_LAGRANGE_TETRAHEDRON:
    case VTK_BEZIER_TETRAHEDRON: return 4;
    case VTK_PYRAMID: return 5;
    case VTK_WEDGE:
    case VTK_LAGRANGE_WEDGE:
    case VTK_BEZIER_WEDGE: return 6;
    case VTK_VOXEL:
    case VTK_HEXAHEDRON:
    case VTK_LAGRANGE_HEXAHEDRON:
    case VTK_BEZIER_HEXAHEDRON: return 8;
    case VTK_PENTAGONAL_PRISM:
    case VTK_QUADRATIC_TETRA: return 10;
    case VTK_HEXAGONAL_PRISM:
    case VTK_QUADRATIC_LINEAR_WEDGE: return 12;
    case VTK_QUADRATIC_PYRAMID: return 13;
    case VTK_QUADRATIC_WEDGE: return 15;
    case VTK_BIQUADRATIC_QUADRATIC_WEDGE: return 18;
    case VTK_QUADRATIC_HEXAHEDRON: return 20;
    case VTK_BIQUADRATIC_QUADRATIC_HEXAHEDRON: return 24;
    case VTK_TRIQUADRATIC_HEXAHEDRON: return 27;
    case VTK_TRIQUADRATIC_PYRAMID:
      fail("VTK interpolates wrongly in its pyramids of 19 points; apply Tetrahedralize in ParaView");
    default: return 0;
  }
}

/// Returns whether any cell has a volume.
bool check_cells(vtkUnstructuredGrid& grid) {
  vtkCellArray* cells = grid.GetCells();
  if (!cells->IsValid()) fail_damaged("its cells' offsets and points do not agree");
  const double* ids = cells->GetConnectivityArray()->GetRange();
  if (ids[0] < 0 || ids[1] >= static_cast<double>(grid.GetNumberOfPoints()))
    fail_damaged("a cell has a point that is not among its {}", grid.GetNumberOfPoints());
  bool has_volume = false;
  for (vtkIdType cell = 0; cell < cells->GetNumberOfCells(); ++cell) {
    const int least = least_points_of(grid.GetCellType(cell));
    if (cells->GetCellSize(cell) < least) fail_damaged("its cell {} has too few points for its type", cell);
    has_volume = has_volume || least > 0;
  }
  return has_volume;
}

bool is_solid(vtkDataSet& grid) {
  if (grid.GetNumberOfCells() == 0 || grid.IsA("vtkPolyData") != 0) return false;
  if (auto* unstructured = vtkUnstructuredGrid::SafeDownCast(&grid)) return check_cells(*unstructured);
  if (auto* structured = vtkStructuredGrid::SafeDownCast(&grid)) {
    Int3 sizes;
    structured->GetDimensions(&sizes.x);
    if (sample_count(sizes) != static_cast<uint64_t>(grid.GetNumberOfPoints()))
      fail_damaged("it has {} points for a grid of {}", grid.GetNumberOfPoints(), describe(sizes));
    return std::min({sizes.x, sizes.y, sizes.z}) > 1;
  }
  return least_points_of(grid.GetCellType(0)) > 0;
}

/// The files that an element, or those in it, refer to.
void list_pieces(const XmlElement& element, const std::string& path, std::vector<std::string>& files) {
  if (const std::string_view name = element.get("Source", element.get("file")); !name.empty())
    files.push_back(referred_file(path, name));
  for (const XmlElement& child : element.children) list_pieces(child, path, files);
}

template <class Reader, class Grid>
void read_legacy(const std::string& path, GridBlocks& blocks) {
  const vtkNew<Reader> reader;
  reader->ReadAllScalarsOn();
  reader->ReadAllVectorsOn();
  reader->ReadAllNormalsOn();
  reader->ReadAllTensorsOn();
  reader->ReadAllFieldsOn();
  const vtkNew<Grid> grid;
  // The pipeline would read the file twice, and its first pass crashes on a value that is no number.
  minding_vtk([&] { reader->ReadMeshSimple(path, grid); });
  blocks.add(grid);
}

void read_xml(const Request& request, const VtkDocument& document, GridBlocks& blocks) {
  const vtkNew<vtkXMLGenericDataObjectReader> reader;
  reader->SetFileName(request.path.c_str());
  minding_vtk([&] { reader->UpdateInformation(); });
  vtkInformation* about = reader->GetOutputInformation(0);
  auto* steps = vtkStreamingDemandDrivenPipeline::TIME_STEPS();
  const bool has_steps = about->Length(steps) > 0;
  if (has_steps) blocks.times.assign(about->Get(steps), about->Get(steps) + about->Length(steps));
  check_step(blocks.times.size(), request.options.time);
  if (has_steps) about->Set(vtkStreamingDemandDrivenPipeline::UPDATE_TIME_STEP(), blocks.times[request.options.time]);
  minding_vtk([&] { reader->Update(); });
  if (auto* grid = vtkUnstructuredGrid::SafeDownCast(reader->GetOutputDataObject(0))) add_newer_faces(document, *grid);
  blocks.add(reader->GetOutputDataObject(0));
}

}  // namespace

void minding_vtk(const std::function<void()>& work) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const vtkNew<Complaints> complaints;
  vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_OFF);
  vtkOutputWindow::SetInstance(complaints);
  work();
  if (!complaints->first.empty()) fail_damaged("VTK cannot read it ({})", trimmed(complaints->first));
}

void GridBlocks::add(vtkDataObject* data) {
  vtkDataSet* grid = vtkDataSet::SafeDownCast(data);
  if (grid == nullptr || !is_solid(*grid)) return;
  for (const int kind : {vtkDataObject::POINT, vtkDataObject::CELL}) {
    vtkDataSetAttributes* arrays = grid->GetAttributes(kind);
    for (int i = 0; i < arrays->GetNumberOfArrays(); ++i) {
      if (arrays->GetAbstractArray(i)->GetNumberOfTuples() < grid->GetNumberOfElements(kind))
        fail_damaged("one of its arrays has too few values");
    }
  }
  grids.emplace_back(grid);
}

void read_blocks(const Request& request, GridBlocks& blocks, int depth) {
  blocks.files.push_back(request.path);
  const Format* format = identify(request.path, {});
  if (format != nullptr && format->name == "VTK legacy") {
    blocks.format = format->name;
    return check_legacy_grid(request)
               ? read_legacy<vtkUnstructuredGridReader, vtkUnstructuredGrid>(request.path, blocks)
               : read_legacy<vtkStructuredGridReader, vtkStructuredGrid>(request.path, blocks);
  }
#if INKVIS_HAS_HDF5
  if (format != nullptr && format->name == "HDF5") return read_hdf_blocks(request, blocks);
#endif
  const VtkDocument document(request);
  const std::string_view type = document.root.get("type");
  if (is_one_of(type, {"UnstructuredGrid", "StructuredGrid", "ImageData", "RectilinearGrid"})) {
    check_xml_grid(document);
    read_xml(request, document, blocks);
  } else if (!contains(type, "PolyData")) {
    // VTK's own readers of pieces crash on one that is damaged, or whose types differ from those listed.
    constexpr int kDeepestPiece = 3;
    if (depth == kDeepestPiece) fail_damaged("its pieces refer to pieces more than {} deep", kDeepestPiece);
    std::vector<std::string> pieces;
    list_pieces(document.root, request.path, pieces);
    for (const std::string& piece : pieces) {
      request.check_cancelled();
      with_file_name(piece, [&] { read_blocks(request.for_file(piece), blocks, depth + 1); });
    }
  }
  blocks.format = "VTK XML " + printable(type);
}

}  // namespace inkvis::io
