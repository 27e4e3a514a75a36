// A window's slices. Each is made again only when it has changed, and on another thread.
#pragma once

#include "base/job.hpp"
#include "render/gl/objects.hpp"
#include "render/slice_painter.hpp"

namespace inkvis {

class SliceRenderer {
 public:
  struct Wanted {
    /// From 0 to 2.
    int number;
    RayCamera camera;
    int width, height;
  };
  struct Picture {
    /// Opaque, with rows from the bottom up. It is 0 until there is one, or if there was no memory for it.
    gl::Object texture;
    /// What it shows, which may be an earlier view.
    Wanted of{};
    bool had_no_room = false;
  };

  /// `wake` is called, on another thread, when pictures are ready.
  SliceRenderer(const Device& device, std::function<void()> wake) : device_(device.sibling()), wake_(std::move(wake)) {}

  /// Starts on those that are stale, and waits a moment for them. While a button `is_held`, slow ones are made
  /// coarsely. Returns whether a texture has changed. `scene` has its defaults resolved.
  bool refresh(const Scene& scene, const Contents& contents, std::vector<Wanted> wanted, float line_width,
               bool is_held);
  const Picture& picture(int number) const { return pictures_.at(number); }

 private:
  struct Painted {
    Wanted of;
    /// Empty if there was no memory.
    std::vector<uint32_t> pixels;
  };
  /// What was last asked of a slice.
  struct Key {
    Scene scene;
    SeenContents contents;
    std::array<Double3, 3> camera;
    int width, height;
    bool operator==(const Key&) const = default;
  };

  bool collect();

  std::unique_ptr<Device> device_;
  std::function<void()> wake_;
  SlicePainter painter_{*device_};
  std::array<Picture, 3> pictures_;
  std::array<std::optional<Key>, 3> keys_;
  /// The job writes it, and it is read only while there is none.
  double milliseconds_per_pixel_ = 0;
  std::unique_ptr<Job<std::vector<Painted>>> job_;
};

}  // namespace inkvis
