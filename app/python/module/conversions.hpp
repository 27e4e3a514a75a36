// Text, arrays and geometry, between Python's forms and the engine's.
#pragma once

#include <nanobind/ndarray.h>

#include <array>

#include "python/module/lease.hpp"
#include "python/source.hpp"

namespace inkvis::python {

using ReadArray = nb::ndarray<nb::ro>;
using WrittenArray = nb::ndarray<nb::c_contig>;
/// The first three rows of a matrix from an array's indices to the world, one after another.
using Affine = std::array<double, 12>;

/// As file names are, so that no byte is lost either way.
nb::str to_python(std::string_view text);
std::string from_python(nb::handle text);
Keywords keywords_from(const nb::dict& keywords);

/// Its owner keeps `given` alive. Raises TypeError or ValueError unless it has three axes of real numbers.
ForeignArray foreign_array(const ReadArray& given);
/// For an array that may be None.
Outlet::Wanted wanted_in(const WrittenArray& array);

Geometry geometry_from(const Affine& affine, nb::handle unit, std::string_view space);
/// For an array of the volume's samples, whose axes are z, y and x. On an uneven axis, it holds at both ends.
Affine affine_of(const VolumeInfo& info);

nb::dlpack::dtype dtype_of(SampleType type);

/// Makes the engine's errors arrive as Python's own.
void translate_errors();

}  // namespace inkvis::python
