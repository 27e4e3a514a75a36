// An OpenGL context that needs no display.
#pragma once

namespace inkvis {

/// Current on the constructing thread for as long as it lives. Prefers the card with the given CUDA ordinal, then any
/// NVIDIA card, then any other, then software.
class HeadlessContext {
 public:
  /// Throws Error.
  explicit HeadlessContext(int cuda_ordinal = 0);
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;
  ~HeadlessContext();

  /// Makes a second context, which shares this one's objects, current on another thread, or lets go of it.
  void hold_second(bool is_held);

 private:
  void* display_ = nullptr;
  void* context_ = nullptr;
  void* second_ = nullptr;
};

}  // namespace inkvis
