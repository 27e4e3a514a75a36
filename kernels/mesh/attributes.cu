#include "inkvis/mesh/attributes.hpp"

#include "inkvis/analysis/any_sample.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

struct SampleVertex {
  const Vertex* vertices;
  ValueReader reader;
  Float3 shift;
  float* values;

  INKVIS_HD void operator()(uint64_t i) const { values[i] = reader.between(vertices[i].position + shift); }
};

struct SampleForeignVertex {
  const Vertex* vertices;
  ForeignValues volume;
  float* values;

  INKVIS_HD void operator()(uint64_t i) const { values[i] = volume.at(vertices[i].position); }
};

}  // namespace

void sample_at_vertices(Device& device, const MeshSpan& mesh, const VolumeView& volume, Float3 shift, double centre,
                        float* values) {
  for_each(device, "sample at vertices", mesh.size.vertices,
           SampleVertex{mesh.vertices, ValueReader(volume, centre), shift, values});
}

void sample_at_vertices(Device& device, const MeshSpan& mesh, const ForeignValues& volume, float* values) {
  for_each(device, "sample at vertices", mesh.size.vertices, SampleForeignVertex{mesh.vertices, volume, values});
}

}  // namespace inkvis
