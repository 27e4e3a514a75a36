#include "app/flying_edges.hpp"

#include <vtkDataArray.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTypeTraits.h>

namespace inkvis {

MeshSize flying_edges(const VolumeView& volume, double level, std::vector<OracleVertex>* vertices) {
  const int type = visit_type(volume.type, []<class T>(T) { return vtkTypeTraits<T>::VTKTypeID(); });
  const auto samples = vtkSmartPointer<vtkDataArray>::Take(vtkDataArray::CreateDataArray(type));
  samples->SetVoidArray(const_cast<void*>(volume.samples), static_cast<vtkIdType>(sample_count(volume.extent)), 1);
  const vtkNew<vtkImageData> image;
  image->SetDimensions(volume.extent.x, volume.extent.y, volume.extent.z);
  image->GetPointData()->SetScalars(samples);
  const vtkNew<vtkFlyingEdges3D> filter;
  filter->SetInputData(image);
  filter->SetValue(0, level);
  filter->ComputeNormalsOn();
  filter->ComputeScalarsOff();
  filter->Update();
  for (vtkIdType i = 0; vertices != nullptr && i < filter->GetOutput()->GetNumberOfPoints(); ++i) {
    const double* at = filter->GetOutput()->GetPoint(i);
    const double* normal = filter->GetOutput()->GetPointData()->GetNormals()->GetTuple3(i);
    vertices->push_back({{at[0], at[1], at[2]}, {normal[0], normal[1], normal[2]}});
  }
  return {static_cast<uint64_t>(filter->GetOutput()->GetNumberOfPoints()),
          static_cast<uint64_t>(filter->GetOutput()->GetNumberOfPolys())};
}

}  // namespace inkvis
