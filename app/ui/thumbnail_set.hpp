// Small pictures that are made one after another in the background, and shown as they come.
#pragma once

#include <mutex>

#include "base/async.hpp"
#include "render/gl/objects.hpp"
#include "render/image.hpp"
#include "render/renderer.hpp"
#include "ui/widgets.hpp"

namespace inkvis::ui {

class ThumbnailSet {
 public:
  /// It runs on another thread. One that throws Error gets no picture.
  using Make = std::function<Image(size_t number, Renderer&, Progress&)>;

  explicit ThumbnailSet(const std::function<void()>& wake) : wake_(wake), work_(wake) {}

  /// Starts on so many, unless it has already.
  void want(const Device& device, size_t count, Make make);
  /// Stops, and lets go of all.
  void clear();

  /// A button with a picture, and with lines of text under it. The first is its name.
  bool tile(size_t number, ImVec2 picture_size, const std::vector<std::string>& lines, bool is_chosen = false);
  /// The size, in pixels, to make one that is shown so large.
  static int pixels_for(float size) { return static_cast<int>(size * ImGui::GetIO().DisplayFramebufferScale.x); }

 private:
  struct Arrivals {
    std::mutex mutex;
    std::vector<std::pair<size_t, Image>> images;
  };

  std::function<void()> wake_;
  std::shared_ptr<Arrivals> arrivals_;
  std::map<size_t, gl::Object> textures_;
  Async<bool, bool> work_;
};

}  // namespace inkvis::ui
