#include "inkvis/surface/cuda/emit.cuh"

namespace inkvis::cuda {

void emit(const VolumeView& volume, const StoredLevel& level, Int3 offset, const Selection& selection,
          const surface::CaseTable* cases, const MeshSpan& mesh, Queue& queue) {
  visit_type(volume.type, [&]<class T>(T) {
    emitting::launch_emit<T, true>(surface::VertexMaker<T>(volume, level, offset), selection, cases, mesh, queue);
  });
}

}  // namespace inkvis::cuda
