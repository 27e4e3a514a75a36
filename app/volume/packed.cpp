#include "volume/packed.hpp"

#include "inkvis/core/progress.hpp"

namespace inkvis::io {
namespace {

/// How far a stream is decoded, on the way to the first rows, between looks at whether the load is cancelled.
constexpr uint64_t kHopBytes = uint64_t{16} << 20;

/// In bytes.
struct Strides {
  uint64_t start = 0, row = 0, slice = 0;
  size_t row_size = 0;
  /// 1 where the bytes are in order already.
  size_t swapped_size = 1;
};

class PackedRows final : public RowReader {
 public:
  PackedRows(BytesPointer bytes, Strides strides, const Progress& progress)
      : bytes_(std::move(bytes)), strides_(strides), progress_(progress) {}

  void read(Rows rows, std::byte* out) override {
    const uint64_t start = strides_.start + rows.z * strides_.slice + rows.y * strides_.row;
    for (; !bytes_->seeks() && reached_ + kHopBytes < start; reached_ += kHopBytes) {
      if (progress_.cancelled()) throw Cancelled();
      if (bytes_->read_text(reached_ + kHopBytes, 1).empty()) break;
    }
    const size_t size = strides_.row_size;
    if (strides_.row == size) {
      bytes_->read(start, {out, size * rows.count});
    } else {
      for (int y = 0; y < rows.count; ++y) bytes_->read(start + y * strides_.row, {out + y * size, size});
    }
    reached_ = start + rows.count * strides_.row;
    swap_bytes({out, size * rows.count}, strides_.swapped_size);
  }

  void finish() override { bytes_->verify(); }

 private:
  BytesPointer bytes_;
  Strides strides_;
  const Progress& progress_;
  uint64_t reached_ = 0;
};

/// In values.
struct Run {
  uint64_t size = 1, stride = 0;
};

}  // namespace

uint64_t Packed::values() const {
  uint64_t count = 1;
  for (const PackedAxis& axis : axes) count = product({count, axis.size});
  return count;
}

std::vector<PackedAxis> grid_axes(Extent extent, uint64_t components) {
  const auto sizes = extent.as<uint64_t>();
  return {{Role::component, components}, {Role::space, sizes.x}, {Role::space, sizes.y}, {Role::space, sizes.z}};
}

void attach_packed(RowSource& source, const Packed& packed, const Request& request) {
  std::vector<Run> space;
  Run component, time;
  uint64_t stride = 1;
  for (const auto [role, size] : packed.axes) {
    if (role == Role::space) {
      space.push_back({size, stride});
    } else if (Run& run = role == Role::time ? time : component; run.size == 1) {
      run = {size, stride};
    } else if (size == 1 || run.stride * run.size == stride) {
      run.size = product({run.size, size});
    } else {
      fail("it has more axes than space, time and components account for; export one volume from it");
    }
    stride = product({stride, size});
  }
  if (space.empty() || space.size() > 3) fail("it has {} axes in space; export a 3D volume from it", space.size());
  space.resize(3);

  source.info.extent = checked_extent(space[0].size, space[1].size, space[2].size);
  source.components = checked_components(component.size);
  const size_t value_size = size_of(source.type);
  const BytesPointer bytes = packed.bytes();
  bytes->require(sum({packed.offset, product({stride, value_size})}));
  set_steps(source, time.size, request.options.time);

  // Axes that run faster than x lie within a sample, as lanes.
  source.lanes = checked_components(space[0].stride);
  const auto in_lanes = [&](Run run) { return run.size > 1 && run.stride < space[0].stride; };
  if (in_lanes(component)) source.lane_step = static_cast<int>(component.stride);
  source.planar = component.size > 1 && !in_lanes(component);
  const uint64_t step_start = time.stride * request.options.time;
  source.first_lane = in_lanes(time) ? static_cast<int>(step_start) : 0;
  source.most_readers = bytes->seeks() ? SIZE_MAX : 1;

  const Strides strides{.start = packed.offset + (in_lanes(time) ? 0 : step_start * value_size),
                        .row = space[1].stride * value_size,
                        .slice = space[2].stride * value_size,
                        .row_size = source.row_bytes(),
                        .swapped_size = packed.big_endian ? value_size : 1};
  source.open = [open = packed.bytes, strides, plane_size = component.stride * value_size,
                 &progress = request.progress](int plane) {
    Strides shifted = strides;
    shifted.start += plane * plane_size;
    return std::make_unique<PackedRows>(open(), shifted, progress);
  };
}

}  // namespace inkvis::io
