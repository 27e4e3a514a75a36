// After Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics", 1997.
#pragma once

#include "inkvis/core/vec.hpp"

namespace inkvis {

/// A symmetric 3x3 matrix.
struct Symmetric3 {
  /// xx, yy and zz; and yz, zx and xy.
  Float3 diagonal, off;

  INKVIS_HD Float3 operator*(Float3 v) const {
    return diagonal * v + Float3{off.z * v.y + off.y * v.z, off.z * v.x + off.x * v.z, off.y * v.x + off.x * v.y};
  }

  /// The sum of the eigenvalues' products in pairs: zero for parallel planes, and a third of the trace's square at
  /// most.
  INKVIS_HD float minors() const { return dot(diagonal, Float3{diagonal.y, diagonal.z, diagonal.x}) - dot(off, off); }

  INKVIS_HD Symmetric3 inverse() const {
    const Float3 d = diagonal, o = off;
    const Float3 new_diagonal = Float3{d.y * d.z, d.z * d.x, d.x * d.y} - o * o;
    const Float3 new_off = Float3{o.y * o.z, o.z * o.x, o.x * o.y} - o * d;
    const float scale = 1 / (d.x * new_diagonal.x + o.z * new_off.z + o.y * new_off.y);
    return {new_diagonal * scale, new_off * scale};
  }
};

/// A weighted sum of squared distances to planes: x'Ax + 2b'x + c. Each vertex's is about that vertex, not the grid's
/// origin, which is what lets float32 hold it.
struct alignas(8) Quadric {
  Symmetric3 a;
  Float3 b;
  float c = 0;

  /// For a plane through the origin. `normal` is not zero, and its length is the weight.
  INKVIS_HD void add_plane(Float3 normal) {
    const Float3 unit = normalized(normal);
    a.diagonal = a.diagonal + normal * unit;
    a.off = a.off + Float3{normal.y * unit.z, normal.z * unit.x, normal.x * unit.y};
  }

  INKVIS_HD float weight() const { return a.diagonal.x + a.diagonal.y + a.diagonal.z; }
  INKVIS_HD float operator()(Float3 x) const { return dot(x, a * x + b * 2) + c; }
  /// The same function, with its origin moved to `origin`.
  INKVIS_HD Quadric about(Float3 origin) const { return {a, b + a * origin, (*this)(origin)}; }

  friend INKVIS_HD Quadric operator+(const Quadric& p, const Quadric& q) {
    return {{p.a.diagonal + q.a.diagonal, p.a.off + q.a.off}, p.b + q.b, p.c + q.c};
  }
};

}  // namespace inkvis
