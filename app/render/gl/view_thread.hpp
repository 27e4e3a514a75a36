// Draws a window's 3D view, and saves its pictures, on a thread with an OpenGL context of its own. So however slow a
// frame is, the window's controls go on answering.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "render/gl/presenter.hpp"
#include "render/view_renderer.hpp"

namespace inkvis {

/// For the window's thread, whose context shares its objects with the other and is current throughout.
class ViewThread {
 public:
  /// The last picture that was finished.
  struct Shown {
    /// Premultiplied, and 0 until there is one.
    GLuint texture = 0;
    /// It goes up with each.
    uint64_t number = 0;
    Camera camera;
    FrameStatus status;
    int samples = 0;
    bool is_preview = false;
    bool is_by_opengl = false;
    /// Why there is none.
    std::optional<TooLarge> problem;
    std::vector<ViewRenderer::Omission> omissions;
    /// Why results pass through host memory; empty if they do not.
    std::string copy_reason;
  };
  struct Pick {
    /// Of the opaque surface.
    std::optional<Double3> position;
    std::optional<PickedLabel> label;
  };

  /// `hold_context(held)` makes the other context current on the calling thread, or lets go of it. `wake` is called on
  /// the new thread when work that the window did not wait for has ended.
  ViewThread(std::function<void(bool)> hold_context, const MachineOptions& machine, std::function<void()> wake);
  ViewThread(const ViewThread&) = delete;
  ViewThread& operator=(const ViewThread&) = delete;
  ~ViewThread();

  /// For the window's own use.
  Device& device() const { return *device_; }
  /// Why that is not a GPU.
  const std::string& fallback_reason() const { return fallback_reason_; }
  const Shown& shown() const { return shown_; }

  /// Takes in any work that has ended, and rethrows what that threw. Returns whether the thread is free.
  bool poll();
  /// As of the last poll.
  bool is_busy() const { return frame_.valid() || loan_.valid(); }
  /// Unless it is busy, it has the picture brought up to date, and waits a moment for that. It returns whether to call
  /// again soon. `scene` has its defaults resolved.
  bool refresh(const Scene& scene, const Contents& contents, const ViewRenderer::Frame& frame);
  /// At a pixel, counted from the top left. Unset while it is busy.
  std::optional<Pick> pick(int x, int y);

  /// Lends the renderer to `work` once the present frame is done. The picture stays as it is meanwhile.
  std::future<std::string> lend(std::function<std::string(Renderer&, Progress&)> work);
  /// That of such work.
  Progress& progress() { return *progress_; }

 private:
  /// All that belongs to the other context.
  struct Studio;

  std::future<void> post(std::function<void()> task);
  void serve(const std::function<void(bool)>& hold_context);
  void stop();

  std::function<void()> wake_;
  std::unique_ptr<Studio> studio_;
  std::unique_ptr<Device> device_;
  std::string fallback_reason_;
  std::unique_ptr<Progress> progress_ = std::make_unique<Progress>();
  /// The thread writes the second, which is read only while it is free.
  Shown shown_, drawn_;
  ViewRenderer::State state_ = ViewRenderer::State::at_rest;
  std::future<void> frame_, loan_;
  std::atomic<bool> is_awaited_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  /// One that is not valid ends the thread.
  std::deque<std::packaged_task<void()>> tasks_;
  std::thread thread_;
};

}  // namespace inkvis
