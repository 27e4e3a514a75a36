#include "render/gl/view_thread.hpp"

namespace inkvis {
namespace {

/// A frame that is done within this is shown together with the controls that caused it.
constexpr std::chrono::milliseconds kPatience{20};

bool has_ended(const std::future<void>& work) {
  return work.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

struct ViewThread::Studio {
  explicit Studio(const MachineOptions& machine) : interop(machine), presenter(interop, machine.raster) {}

  GlInterop interop;
  Presenter presenter;
  ViewRenderer view{presenter.renderer()};
  /// The window draws from one while the other is filled.
  std::array<gl::Framebuffer, 2> pictures;

  /// `window_done` is passed once the window's earlier commands, which may read either picture, have ended.
  ViewRenderer::State draw(const Scene& scene, const Contents& contents, const ViewRenderer::Frame& frame,
                           GLsync window_done, Shown& shown) {
    glWaitSync(window_done, 0, GL_TIMEOUT_IGNORED);
    glDeleteSync(window_done);
    const ViewRenderer::State state = view.refresh(scene, contents, frame);
    shown.problem = view.problem();
    shown.omissions = view.omissions();
    if (state == ViewRenderer::State::drew && !shown.problem) {
      if (const gl::Framebuffer& picture = presenter.picture(); picture.width() > 0) {
        gl::Framebuffer& free = pictures[++shown.number % 2];
        free.resize(picture.width(), picture.height());
        picture.copy_to(free, GL_COLOR_BUFFER_BIT);
        glFinish();
        shown.texture = free.texture();
      }
    }
    shown.camera = scene.view.camera;
    shown.status = presenter.renderer().status();
    shown.samples = view.samples();
    shown.is_preview = view.is_preview();
    shown.is_by_opengl = presenter.draws_with_opengl();
    shown.copy_reason = interop.copy_reason();
    return state;
  }
};

ViewThread::ViewThread(std::function<void(bool)> hold_context, const MachineOptions& machine,
                       std::function<void()> wake)
    : wake_(std::move(wake)), thread_([this, hold_context = std::move(hold_context)] { serve(hold_context); }) {
  try {
    post([&] {
      studio_ = std::make_unique<Studio>(machine);
      fallback_reason_ = studio_->interop.fallback_reason();
      shown_.copy_reason = studio_->interop.copy_reason();
    }).get();
    device_ = studio_->interop.device().sibling();
  } catch (...) {
    stop();
    throw;
  }
}

ViewThread::~ViewThread() { stop(); }

void ViewThread::stop() {
  progress_->cancel();
  device_.reset();
  {
    const std::lock_guard lock(mutex_);
    tasks_.emplace_back();
  }
  changed_.notify_one();
  thread_.join();
}

void ViewThread::serve(const std::function<void(bool)>& hold_context) {
  hold_context(true);
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !tasks_.empty(); });
    std::packaged_task<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    if (!task.valid()) break;
    task();
    if (!is_awaited_) wake_();
  }
  studio_.reset();
  hold_context(false);
}

std::future<void> ViewThread::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  changed_.notify_one();
  // What the task holds goes when it has run, and not only with its future.
  return tasks_.emplace_back([task = std::move(task)]() mutable { std::exchange(task, nullptr)(); }).get_future();
}

bool ViewThread::poll() {
  if (frame_.valid() && has_ended(frame_)) {
    frame_.get();
    shown_ = drawn_;
  }
  if (loan_.valid() && has_ended(loan_)) loan_.get();
  return !is_busy();
}

bool ViewThread::refresh(const Scene& scene, const Contents& contents, const ViewRenderer::Frame& frame) {
  if (!poll()) return false;
  GLsync window_done = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
  glFlush();
  is_awaited_ = true;
  frame_ = post([=, this] { state_ = studio_->draw(scene, contents, frame, window_done, drawn_); });
  if (frame_.wait_for(kPatience) != std::future_status::ready) is_awaited_ = false;
  return poll() && state_ != ViewRenderer::State::at_rest;
}

std::optional<ViewThread::Pick> ViewThread::pick(int x, int y) {
  if (!poll()) return std::nullopt;
  Pick found;
  is_awaited_ = true;
  if (shown_.texture != 0 && !shown_.problem)
    post([&] { found = {studio_->view.pick(x, y), studio_->view.label_at(x, y)}; }).get();
  return found;
}

std::future<std::string> ViewThread::lend(std::function<std::string(Renderer&, Progress&)> work) {
  progress_ = std::make_unique<Progress>();
  const auto task = std::make_shared<std::packaged_task<std::string(Renderer&, Progress&)>>(
      [work = std::move(work)](Renderer& renderer, Progress& progress) mutable {
        return std::exchange(work, nullptr)(renderer, progress);
      });
  std::future<std::string> result = task->get_future();
  is_awaited_ = false;
  loan_ = post([this, task, &progress = *progress_] {
    studio_->view.forget();
    (*task)(studio_->presenter.renderer(), progress);
  });
  return result;
}

}  // namespace inkvis
