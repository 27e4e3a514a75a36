// Three-component vectors and 3x3 matrices for host and device code.
#pragma once

#include <cmath>

#include "inkvis/core/portable.hpp"

namespace inkvis {

template <class T>
struct Vec3 {
  T x{}, y{}, z{};

  INKVIS_HD constexpr T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  INKVIS_HD constexpr T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }

  template <class U>
  INKVIS_HD constexpr Vec3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  friend INKVIS_HD constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend INKVIS_HD constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend INKVIS_HD constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
  friend INKVIS_HD constexpr Vec3 operator*(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend INKVIS_HD constexpr Vec3 operator*(Vec3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  friend INKVIS_HD constexpr Vec3 operator/(Vec3 a, Vec3 b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
  friend INKVIS_HD constexpr Vec3 operator/(Vec3 a, T s) { return {a.x / s, a.y / s, a.z / s}; }
  friend INKVIS_HD constexpr bool operator==(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
};

using Int3 = Vec3<int32_t>;
using Float3 = Vec3<float>;
using Double3 = Vec3<double>;

template <class T>
INKVIS_HD constexpr T dot(Vec3<T> a, Vec3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
INKVIS_HD constexpr Vec3<T> cross(Vec3<T> a, Vec3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
INKVIS_HD T length(Vec3<T> a) {
  return std::sqrt(dot(a, a));
}

/// The zero vector stays zero.
template <class T>
INKVIS_HD Vec3<T> normalized(Vec3<T> a) {
  const T size = length(a);
  return size > 0 ? a * (1 / size) : a;
}

template <class T>
INKVIS_HD constexpr Vec3<T> lesser(Vec3<T> a, Vec3<T> b) {
  return {lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)};
}

template <class T>
INKVIS_HD constexpr Vec3<T> greater(Vec3<T> a, Vec3<T> b) {
  return {greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)};
}

/// Held as columns. The default is the identity.
template <class T>
struct Matrix3 {
  Vec3<T> column[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  INKVIS_HD constexpr Vec3<T> operator*(Vec3<T> v) const { return column[0] * v.x + column[1] * v.y + column[2] * v.z; }
  INKVIS_HD constexpr T determinant() const { return dot(column[0], cross(column[1], column[2])); }

  INKVIS_HD constexpr Matrix3 transposed() const {
    return {{{column[0].x, column[1].x, column[2].x},
             {column[0].y, column[1].y, column[2].y},
             {column[0].z, column[1].z, column[2].z}}};
  }

  /// Takes gradients, and so normals, where the matrix itself takes positions.
  INKVIS_HD constexpr Matrix3 inverse_transposed() const {
    const T d = determinant();
    return {{cross(column[1], column[2]) / d, cross(column[2], column[0]) / d, cross(column[0], column[1]) / d}};
  }

  INKVIS_HD constexpr Matrix3 inverse() const { return inverse_transposed().transposed(); }

  template <class U>
  INKVIS_HD constexpr Matrix3<U> as() const {
    return {{column[0].template as<U>(), column[1].template as<U>(), column[2].template as<U>()}};
  }
};

}  // namespace inkvis
