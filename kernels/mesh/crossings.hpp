// An extracted mesh's vertices as functions of the samples: exactly where they lie, and how they move.
//
// Each function needs a mesh that is as it was extracted, without caps, and samples that are not rescaled. All pointers
// are to the device's memory, and on a GPU the work is only enqueued. `Real` is float or double.
#pragma once

#include "inkvis/core/bit_grid.hpp"
#include "inkvis/core/geometry.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

struct Crossings {
  VolumeView volume;
  double level;
  /// Of an even grid.
  Matrix3<double> axes;
  Double3 origin;
  /// The cells that the mesh leaves out, if any.
  BitGridView hidden;
};

/// With an entry for each vertex. The last two may be null.
template <class Real>
struct CrossingArrays {
  /// In the world, from samples that are rounded to `Real`. Unlike the mesh's own, one may lie on a sample.
  Vec3<Real>* positions;
  /// 3 times the number of the sample that the vertex's edge leaves, plus its axis.
  int64_t* edges;
  /// The widest range of values in one of the cells round that edge.
  float* ranges;
};

template <class Real>
void place_crossings(Device& device, const MeshSpan& mesh, const Crossings& crossings, CrossingArrays<Real> arrays);

/// Given the gradient of anything by those positions, writes its gradient by every sample. The sums are the same on
/// every run. A vertex whose edge has an end that is not finite does not move.
template <class Real>
void pull_back_gradient(Device& device, const Crossings& crossings, const int64_t* edges, const Vec3<Real>* by_position,
                        uint64_t vertices, Real* by_sample);

}  // namespace inkvis
