// FreeSurfer's .mgh, and .mgz, which is that gzipped. Positions are the scanner's RAS, and frames are time steps.
#include "volume/formats.hpp"
#include "volume/formats/binary_header.hpp"
#include "volume/io/compression.hpp"
#include "volume/packed.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

constexpr size_t kMghHeaderBytes = 284;

Stored mgh_type(int32_t code) {
  switch (code) {
    case 0: return Stored::uint8;
    case 1: return Stored::int32;
    case 3: return Stored::float32;
    case 4: return Stored::int16;
    case 10: return Stored::uint16;
    default: fail("its MGH type {} is not a plain number; convert it with mri_convert -odt float", code);
  }
}

}  // namespace

RowSource open_mgh(const Request& request) {
  const BinaryHeader header{open_contents(request.path)->read_text(0, kMghHeaderBytes), true};
  header.require(kMghHeaderBytes);
  // The higher bytes say what it is meant for.
  if ((header.get<uint32_t>(0) & 0xFF) != 1) fail("it is not an MGH volume of version 1; convert it with mri_convert");
  const auto sizes = header.triple<uint32_t>(4);
  const Extent extent = checked_extent(sizes.x, sizes.y, sizes.z);

  RowSource source;
  source.type = mgh_type(header.get<int32_t>(20));
  Geometry& geometry = source.info.geometry;
  geometry.space = Space::ras;
  geometry.unit = "mm";
  Double3 centre;
  if (header.get<int16_t>(28) > 0) {
    for (size_t axis = 0; axis < 3; ++axis)
      geometry.axes.column[axis] = header.triple<float>(42 + 12 * axis).as<double>();
    scale_axes(geometry, header.triple<float>(30).as<double>());
    centre = header.triple<float>(78).as<double>();
  } else {
    geometry.axes = {{{-1, 0, 0}, {0, 0, -1}, {0, 1, 0}}};
    source.note("The file gives no orientation, so FreeSurfer's coronal slices of 1 mm are assumed.");
  }
  geometry.origin = centre - geometry.axes * (extent.as<double>() / 2);
  Packed packed{[path = request.path] { return open_contents(path); }, grid_axes(extent), kMghHeaderBytes, true};
  packed.axes.push_back({Role::time, header.get<uint32_t>(16)});
  attach_packed(source, packed, request);
  return source;
}

}  // namespace inkvis::io
