// MRC and CCP4 maps, after Cheng et al., "MRC2014: Extensions to the MRC format header", J. Struct. Biol. 192, 2015.
#include <numbers>

#include "volume/formats.hpp"
#include "volume/formats/binary_header.hpp"
#include "volume/io/compression.hpp"
#include "volume/packed.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

// Byte offsets in the header.
constexpr size_t kSizes = 0, kMode = 12, kStarts = 16, kSampling = 28, kCellLengths = 40, kCellAngles = 52,
                 kAxisOrder = 64, kMinimum = 76, kMaximum = 80, kSpaceGroup = 88, kExtendedSize = 92, kVersion = 108,
                 kImodStamp = 152, kImodFlags = 156, kOrigin = 196, kHeaderSize = 1024;

/// The machine stamp is often missing or wrong, so take the byte order under which the header makes sense.
bool is_plausible(const BinaryHeader& header) {
  const Int3 sizes = header.triple<int32_t>(kSizes);
  return header.get<uint32_t>(kMode) < 256 && header.get<uint32_t>(kAxisOrder) <= 3 &&
         std::min({sizes.x, sizes.y, sizes.z}) > 0 && std::max({sizes.x, sizes.y, sizes.z}) <= kMaxAxis;
}

constexpr int kImodSignedBytes = 1, kImodStandardOrigin = 4;

bool is_imod(const BinaryHeader& header) { return header.get<int32_t>(kImodStamp) == 0x444F4D49; }
bool has_imod_flag(const BinaryHeader& header, int flag) { return (header.get<int32_t>(kImodFlags) & flag) != 0; }
bool is_mrc2014(const BinaryHeader& header) { return header.get<int32_t>(kVersion) / 10000 == 2; }

Stored byte_type(const BinaryHeader& header, RowSource& source) {
  if (is_imod(header)) return has_imod_flag(header, kImodSignedBytes) ? Stored::int8 : Stored::uint8;
  if (is_mrc2014(header) || header.get<float>(kMinimum) < 0 || !(header.get<float>(kMaximum) > 127))
    return Stored::int8;
  source.note("The bytes are read as unsigned, since the header gives a maximum above 127.");
  return Stored::uint8;
}

/// Returns the values in a sample.
int set_mrc_type(const BinaryHeader& header, RowSource& source) {
  const auto mode = header.get<int32_t>(kMode);
  switch (mode) {
    case 0: source.type = byte_type(header, source); break;
    case 1:
    case 3: source.type = Stored::int16; break;
    case 2:
    case 4: source.type = Stored::float32; break;
    case 6: source.type = Stored::uint16; break;
    case 12: source.type = Stored::float16; break;
    case 16: source.type = Stored::uint8; break;
    default: fail("its mode {} is not supported; convert it to mode 0, 1, 2, 6 or 12", mode);
  }
  source.is_vector = mode == 3 || mode == 4;
  return source.is_vector ? 2 : mode == 16 ? 3 : 1;
}

/// Unit vectors along the cell's edges: a along x, and b in the xy plane.
Matrix3<double> cell_directions(Double3 degrees, RowSource& source) {
  if (degrees == Double3{90, 90, 90} || degrees == Double3{}) return {};
  const auto cosine = [](double angle) { return angle == 90 ? 0 : std::cos(angle * std::numbers::pi / 180); };
  const double alpha = cosine(degrees.x), beta = cosine(degrees.y), gamma = cosine(degrees.z);
  const double sine = std::sqrt(1 - gamma * gamma);
  const double y = (alpha - beta * gamma) / sine;
  const Matrix3<double> directions{{{1, 0, 0}, {gamma, sine, 0}, {beta, y, std::sqrt(1 - beta * beta - y * y)}}};
  if (spans_volume(directions)) return directions;
  source.note("The cell's angles are impossible, so right angles are assumed.");
  return {};
}

void place_mrc(const BinaryHeader& header, RowSource& source) {
  const Int3 stored_order = header.triple<int32_t>(kAxisOrder);
  const std::array order{stored_order.x, stored_order.y, stored_order.z};
  if (std::is_permutation(order.begin(), order.end(), std::array{1, 2, 3}.begin())) {
    source.axis_order = stored_order - Int3{1, 1, 1};
  } else {
    source.note("The header gives no valid axis order, so x, y, z is assumed.");
  }

  Geometry& geometry = source.info.geometry;
  const Matrix3<double> directions = cell_directions(header.triple<float>(kCellAngles).as<double>(), source);
  for (int axis = 0; axis < 3; ++axis) {
    const int edge = source.axis_order[axis];
    const auto sampling = header.get<int32_t>(kSampling, edge);
    const double step =
        double{header.get<float>(kCellLengths, edge)} / (sampling > 0 ? sampling : source.info.extent[axis]);
    const bool known = std::isfinite(step) && step > 0;
    source.has_spacing &= known;
    geometry.axes.column[axis] = directions.column[edge] * (known ? step : 1);
  }
  if (source.has_spacing) geometry.unit = "Å";

  // IMOD's own origin is where zero lies as seen from the first sample, which is the other way round.
  const bool reversed = is_imod(header) && !has_imod_flag(header, kImodStandardOrigin) && !is_mrc2014(header);
  const Double3 origin = header.triple<float>(kOrigin).as<double>() * (reversed ? -1.0 : 1.0);
  const Double3 starts = header.triple<int32_t>(kStarts).as<double>();
  const bool has_origin = std::isnormal(length(origin));
  geometry.origin = has_origin ? origin : geometry.axes * starts;
  if (has_origin && starts != Double3{})
    source.note("The header has both an origin and start indices; the origin is used.");
}

}  // namespace

RowSource open_mrc(const Request& request) {
  BinaryHeader header{open_contents(request.path)->read_text(0, kHeaderSize)};
  header.require(kHeaderSize);
  header.big_endian = !is_plausible(header);
  if (!is_plausible(header)) fail_damaged("the MRC header's sizes, mode or axis order are beyond their limits");
  const auto extended = header.get<int32_t>(kExtendedSize);
  if (extended < 0) fail_damaged("its extended header has the size {}", extended);

  RowSource source;
  const int values = set_mrc_type(header, source);
  Extent extent = header.triple<int32_t>(kSizes);
  // Space groups from 401 mark a stack of volumes, each as deep as the sampling along z.
  const auto group = header.get<int32_t>(kSpaceGroup), depth = header.get<int32_t>(kSampling, 2);
  const int steps = group > 400 && group <= 630 && depth > 0 && extent.z % depth == 0 ? extent.z / depth : 1;
  extent.z /= steps;

  Packed packed{[path = request.path] { return open_contents(path); }, grid_axes(extent, values),
                kHeaderSize + extended, header.big_endian};
  packed.axes.push_back({Role::time, static_cast<uint64_t>(steps)});
  attach_packed(source, packed, request);
  place_mrc(header, source);
  return source;
}

}  // namespace inkvis::io
