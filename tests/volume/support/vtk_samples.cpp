#include <vtkCellData.h>
#include <vtkDataSetWriter.h>
#include <vtkDoubleArray.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkRectilinearGrid.h>
#include <vtkShortArray.h>
#include <vtkStringArray.h>
#include <vtkXMLImageDataWriter.h>
#include <vtkXMLRectilinearGridWriter.h>

#include "volume/support/phantom.hpp"

namespace inkvis::test {
namespace {

/// The phantom is the active array, and comes after others that a reader must pass over.
void fill(vtkDataSet& data, vtkDataSetAttributes& attributes, const std::vector<double>& values) {
  const vtkNew<vtkStringArray> remarks;
  remarks->SetName("remarks");
  remarks->InsertNextValue("two words");
  data.GetFieldData()->AddArray(remarks);
  const vtkNew<vtkShortArray> flow, density;
  flow->SetName("flow rate");
  flow->SetNumberOfComponents(2);
  flow->SetComponentName(0, "only the first has a name");
  density->SetName("density");
  for (const double value : values) {
    flow->InsertNextTuple2(1, 2);
    density->InsertNextTuple1(value);
  }
  flow->GetRange(-1);  // Leaves metadata behind.
  attributes.AddArray(flow);
  attributes.SetScalars(density);
}

/// Holds slices `first` to `last`, under an extent that starts below zero.
vtkSmartPointer<vtkDataSet> image_of(const Grid& grid, bool on_cells = false, int first = 0, int last = -1) {
  if (last < 0) last = grid.extent.z - 1;
  const int extra = on_cells ? 1 : 0;
  const auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetExtent(-2, grid.extent.x - 3 + extra, 0, grid.extent.y - 1 + extra, first, last + extra);
  image->SetOrigin(list_of(grid.geometry.to_world(on_cells ? Double3{1.5, -0.5, -0.5} : Double3{2, 0, 0})).data());
  image->SetSpacing(list_of(grid.geometry.spacing()).data());
  double direction[9];
  for (int i = 0; i < 9; ++i) direction[i] = normalized(grid.geometry.axes.column[i % 3])[i / 3];
  image->SetDirectionMatrix(direction);
  const int slice = grid.extent.x * grid.extent.y;
  fill(*image, *image->GetAttributes(on_cells ? vtkDataObject::CELL : vtkDataObject::POINT),
       {grid.values.begin() + first * slice, grid.values.begin() + (last + 1) * slice});
  return image;
}

vtkSmartPointer<vtkDataSet> rectilinear() {
  const Grid grid = phantom({0, 1, 2}, {1, -1, 1});
  const auto data = vtkSmartPointer<vtkRectilinearGrid>::New();
  data->SetDimensions(grid.extent.x, grid.extent.y, grid.extent.z);
  const vtkNew<vtkDoubleArray> coordinates[3];
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i < grid.extent[axis]; ++i)
      coordinates[axis]->InsertNextValue(grid.geometry.to_world(Double3{1, 1, 1} * i)[axis]);
  }
  data->SetXCoordinates(coordinates[0]);
  data->SetYCoordinates(coordinates[1]);
  data->SetZCoordinates(coordinates[2]);
  fill(*data, *data->GetPointData(), grid.values);
  return data;
}

enum class Form { text, inline_base64, appended_raw, appended_base64 };

/// An odd `variety` gives big-endian data, and 2 or 3 gives 64-bit sizes.
template <class Writer = vtkXMLImageDataWriter>
std::string write_xml(vtkDataSet* data, const std::string& path, Form form, int compressor, int variety = 0) {
  const vtkNew<Writer> writer;
  writer->SetInputData(data);
  writer->SetFileName(path.c_str());
  writer->SetDataMode(std::min(static_cast<int>(form), int{Writer::Appended}));
  writer->SetEncodeAppendedData(form == Form::appended_base64);
  writer->SetCompressorType(compressor);
  writer->SetBlockSize(1000);
  writer->SetByteOrder(variety % 2 == 1 ? Writer::BigEndian : Writer::LittleEndian);
  writer->SetHeaderType(variety % 4 >= 2 ? Writer::UInt64 : Writer::UInt32);
  writer->Write();
  return path;
}

std::string write_legacy(vtkDataSet* data, const std::string& path, int file_type) {
  const vtkNew<vtkDataSetWriter> writer;
  writer->SetInputData(data);
  writer->SetFileName(path.c_str());
  writer->SetFileType(file_type);
  writer->Write();
  return path;
}

std::string write_parallel(const Folder& folder) {
  write_xml(image_of(phantom(), false, 0, 3), folder / "a_0.vti", Form::appended_raw, 1);
  write_xml(image_of(phantom(), false, 2, 5), folder / "a_1.vti", Form::inline_base64, 0, 1);
  return folder.write("a.pvti", R"(<VTKFile type="PImageData">
    <PImageData WholeExtent="-2 16 0 16 0 5" Origin="1 0 0" Spacing="0.5 0.75 1.25">
    <Piece Extent="-2 16 0 16 0 3" Source="a_0.vti"/><Piece Extent="0 -1 0 -1 0 -1" Source="idle.vti"/>
    <Piece Extent="-2 16 0 16 2 5" Source="a_1.vti"/></PImageData></VTKFile>)");
}

}  // namespace

void add_vtk_samples(std::vector<Sample>& samples) {
  const char* forms[] = {"Text", "Inline", "Appended", "AppendedBase64"};
  const char* compressors[] = {"", "Zlib", "Lz4", "Lzma"};
  for (int form = 0; form < 4; ++form) {
    for (int compressor = 0; compressor < (form == 0 ? 1 : 4); ++compressor) {
      samples.push_back({std::string("Vti") + forms[form] + compressors[compressor], [=](const Folder& f) {
                           return write_xml(image_of(phantom({1, 2, 0}, {-1, 1, 1})), f / "a.vti",
                                            static_cast<Form>(form), compressor, form + compressor);
                         }});
    }
  }
  samples.push_back({"VtiCells", [](const Folder& f) {
                       return write_xml(image_of(phantom(), true), f / "a.vti", Form::appended_raw, 0);
                     }});
  samples.push_back({"Vtr", [](const Folder& f) {
                       return write_xml<vtkXMLRectilinearGridWriter>(rectilinear(), f / "a.vtr", Form::appended_raw, 1,
                                                                     1);
                     }});
  samples.push_back({"Pvti", write_parallel});
  samples.push_back({"Pvd",
                     [](const Folder& f) {
                       write_parallel(f);
                       return f.write("a.pvd",
                                      R"(<VTKFile type="Collection"><Collection><DataSet timestep="2.5" file="a.pvti"/>
      <DataSet timestep="1" file="not read until it is asked for.vti"/></Collection></VTKFile>)");
                     },
                     {.time = 1}});
  for (const int type : {VTK_ASCII, VTK_BINARY}) {
    const std::string name = type == VTK_ASCII ? "LegacyText" : "LegacyBinary";
    samples.push_back({name, [=](const Folder& f) {
                         return write_legacy(image_of(phantom(), type == VTK_ASCII), f / "a.vtk", type);
                       }});
    samples.push_back(
        {name + "Rectilinear", [=](const Folder& f) { return write_legacy(rectilinear(), f / "a.vtk", type); }});
  }
}

}  // namespace inkvis::test
