#include <cuda_fp16.h>

#include "inkvis/core/error.hpp"
#include "inkvis/rays/texture_copy.hpp"

namespace inkvis::rays {
namespace {

constexpr uint64_t kTexelBytes = sizeof(float) + 4 * sizeof(__half);
/// On every card from sm_75.
constexpr int kLongestTextureSide = 16384;
/// A block copies a tile of one slice, which suits both rows in memory and the texture's own layout.
constexpr int kCopyWidth = 16, kCopyHeight = 16;

struct CopyTile {
  Grid grid;
  Extent tiles;
  float per_gradient_unit;
  cudaSurfaceObject_t values, gradients;

  /// A central difference, or a one-sided one on the volume's faces and beside what is not finite.
  template <class T>
  __device__ float slope(const T* sample, float here, int64_t stride, int index, int size) const {
    const auto beside = [&](bool exists, int64_t offset) {
      return exists ? grid.as_float(read_only(sample + offset)) : NAN;
    };
    const float before = here - beside(index > 0, -stride), after = beside(index + 1 < size, stride) - here;
    if (!std::isfinite(before)) return std::isfinite(after) ? after : 0;
    return std::isfinite(after) ? before / 2 + after / 2 : before;
  }
};

template <class T>
__global__ void __launch_bounds__(kCopyWidth* kCopyHeight) copy_to_textures(const __grid_constant__ CopyTile copy) {
  const Samples<T> samples(copy.grid.volume);
  const Int3 at = position_of(blockIdx.x, copy.tiles) * Int3{kCopyWidth, kCopyHeight, 1} +
                  Vec3<uint32_t>{threadIdx.x % kCopyWidth, threadIdx.x / kCopyWidth, 0}.as<int>();
  if (at.x >= samples.extent.x || at.y >= samples.extent.y) return;
  const T* sample = samples.address(at);
  const float here = copy.grid.as_float(read_only(sample));
  Float3 gradient = copy.grid.world_normal({copy.slope(sample, here, 1, at.x, samples.extent.x),
                                            copy.slope(sample, here, samples.extent.x, at.y, samples.extent.y),
                                            copy.slope(sample, here, samples.slice(), at.z, samples.extent.z)});
  // One that is too steep for float16 keeps its direction, which is all that lighting then takes from it.
  constexpr float kSteepest = 60000;
  const float size = std::fabs(gradient.x) + std::fabs(gradient.y) + std::fabs(gradient.z);
  gradient = size < INFINITY ? gradient * lesser(copy.per_gradient_unit, kSteepest / size) : Float3{};
  const auto bits = [](float value) { return __half_as_ushort(__float2half(value)); };
  surf3Dwrite(std::isfinite(here) ? here : NAN, copy.values, at.x * int{sizeof(float)}, at.y, at.z);
  surf3Dwrite(ushort4{bits(gradient.x), bits(gradient.y), bits(gradient.z), 0}, copy.gradients,
              at.x * int{sizeof(ushort4)}, at.y, at.z);
}

}  // namespace

/// A 3D array, with one handle to write it and one to read it, filtered.
class TextureCopy::Texture {
 public:
  Texture(Extent extent, const cudaChannelFormatDesc& format) : Texture() {
    const char* const what = "making a texture";
    cuda::check(
        cudaMalloc3DArray(&array_, &format, make_cudaExtent(extent.x, extent.y, extent.z), cudaArraySurfaceLoadStore),
        what);
    cudaResourceDesc resource{cudaResourceTypeArray};
    resource.res.array.array = array_;
    const cudaTextureDesc reading{{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp},
                                  cudaFilterModeLinear};
    cuda::check(cudaCreateSurfaceObject(&writer_, &resource), what);
    cuda::check(cudaCreateTextureObject(&reader_, &resource, &reading, nullptr), what);
  }
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() {
    if (reader_ != 0) cuda::succeeded(cudaDestroyTextureObject(reader_));
    if (writer_ != 0) cuda::succeeded(cudaDestroySurfaceObject(writer_));
    if (array_ != nullptr) cuda::succeeded(cudaFreeArray(array_));
  }

  cudaSurfaceObject_t writer() const { return writer_; }
  cudaTextureObject_t reader() const { return reader_; }

 private:
  /// Delegating to it has the destructor run if the other constructor throws.
  Texture() = default;

  cudaArray_t array_ = nullptr;
  cudaSurfaceObject_t writer_ = 0;
  cudaTextureObject_t reader_ = 0;
};

TextureCopy::TextureCopy(Device& device)
    : device_(device), loan_(device.budget(), [this, ordinal = device.info().ordinal] {
        cuda::succeeded(cudaSetDevice(ordinal));
        // A picture that reads them may still be under way.
        if (values_) cuda::succeeded(cudaDeviceSynchronize());
        values_.reset();
        gradients_.reset();
        held_ = {};
      }) {}

TextureCopy::~TextureCopy() = default;

bool TextureCopy::allocate(Extent extent) {
  if (greater(extent.x, greater(extent.y, extent.z)) > kLongestTextureSide) return false;
  if (!loan_.borrow(sample_count(extent) * kTexelBytes, device_.available_bytes())) return false;
  try {
    values_ = std::make_unique<Texture>(extent, cudaCreateChannelDesc<float>());
    gradients_ = std::make_unique<Texture>(extent, cudaCreateChannelDescHalf4());
  } catch (const TooLarge&) {
    loan_.repay();
    return false;
  }
  extent_ = extent;
  return true;
}

void TextureCopy::fill(const Grid& grid, float gradient_unit) {
  const Extent tiles{divide_up(extent_.x, kCopyWidth), divide_up(extent_.y, kCopyHeight), extent_.z};
  const CopyTile copy{grid, tiles, 1 / gradient_unit, values_->writer(), gradients_->writer()};
  visit_type(grid.volume.type, [&]<class T>(T) {
    device_.queue()->launch("copy to textures", copy_to_textures<T>, sample_count(tiles), kCopyWidth * kCopyHeight,
                            copy);
  });
}

std::optional<TextureSampler> TextureCopy::sampler(const Grid& grid, const BrickIndex& index, float steepness) {
  if (extent_ != grid.volume.extent) loan_.repay();
  if (std::exchange(last_serial_, index.serial()) != index.serial() || !std::isnormal(steepness)) return std::nullopt;
  if (!values_ && !allocate(grid.volume.extent)) return std::nullopt;
  // In steps of 16, so that most edits of the transfer function leave the copy as it is.
  const float unit = std::ldexp(1.0F, -std::ilogb(steepness) / 4 * 4);
  const auto& [x, y, z] = grid.from_world.column;
  if (const Key wanted{index.serial(), grid.centre.value, {x, y, z}, unit}; std::exchange(held_, wanted) != wanted)
    fill(grid, unit);
  return TextureSampler{values_->reader(), gradients_->reader(), unit};
}

}  // namespace inkvis::rays
