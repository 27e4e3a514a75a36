#include "serve/browser.hpp"

#include "base/output_file.hpp"
#include "render/gl/headless_context.hpp"
#include "serve/frame_sender.hpp"
#include "serve/page_input.hpp"
#include "ui/application.hpp"

namespace inkvis::serve {
namespace {

using Clock = std::chrono::steady_clock;

/// What lasts only as long as one page's connection.
struct Page {
  uint64_t number;
  FrameSender frames;
  bool has_size = false;
  /// Counts of its messages: those that have come, that the controls have taken, and that the 3D view is working on.
  uint32_t heard = 0, taken = 0, begun = 0;
  /// The title, the cursor and the number of the last file, as it has been told them.
  std::tuple<std::string, std::string, uint64_t> told;
};

class Browser final : public ui::Screen {
 public:
  Browser(const std::optional<Scene>& scene, const MachineOptions& machine, const Options& options)
      : first_scene_(scene),
        options_(options),
        server_(options.port, options.ends_with_stdin, inbox_, downloads_),
        context_(machine.device.value_or(0)),
        watch_([this, own = destination_of(ui::state_folder())](const std::filesystem::path& path) {
          if (path.parent_path() != own) downloads_.add(path);
        }) {}

  void hold_second_context(bool is_held) override { context_.hold_second(is_held); }
  void wake() override { inbox_.put({Event::Kind::woken}); }

  void attach(ui::Workspace& workspace) override {
    workspace_ = &workspace;
    input_.emplace(workspace);
    ui::send_copied_text_to([this](const char* text) {
      if (page_) server_.send_notice(page_->number, {{"copied_text", text}});
    });
    options_.announce(server_.port(), server_.token());
  }
  void detach() override {
    if (workspace_->session.failure) options_.note(workspace_->session.failure->message);
    page_.reset();
  }

  /// What a page asked for just before it went is still done.
  Shape shape() override { return {size_.width, size_.height, size_.scale, 1, !page_ || !page_->has_size}; }
  void begin_frame() override {
    const Clock::time_point now = Clock::now();
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {static_cast<float>(size_.width), static_cast<float>(size_.height)};
    io.DeltaTime = std::max(std::chrono::duration<float>(now - std::exchange(last_frame_, now)).count(), 1e-6F);
    ui::set_pointer(workspace_->events.position().value_or(ImVec2{-FLT_MAX, -FLT_MAX}));
  }
  void bind(int width, int height) override {
    framebuffer_.resize(width, height);
    framebuffer_.bind();
  }
  void swap() override { page_->frames.note_drawn(); }
  void set_title(const std::string& title) override { title_ = title; }

  void poll() override {
    if (page_) {
      count_answers();
      tell_page();
      page_->frames.send();
    }
    take_events(Clock::now());
  }

  bool sleep(std::optional<double> most_seconds) override {
    const Clock::time_point end = most_seconds
                                      ? Clock::now() + std::chrono::microseconds(std::llround(*most_seconds * 1e6))
                                      : Clock::time_point::max();
    while (!std::exchange(is_stirred_, false)) {
      if (Clock::now() >= end) return false;
      const Clock::time_point until = std::min(end, page_ ? page_->frames.next_turn().value_or(end) : end);
      take_events(until == Clock::time_point::max() ? std::nullopt : std::optional(until));
      // With new input, the link is kept for the frame that answers it.
      if (page_ && !is_stirred_) page_->frames.send();
    }
    return true;
  }

  bool is_local() const override { return false; }
  void copy_png(std::string bytes) override {
    downloads_.set_copied_picture(std::move(bytes));
    has_copied_picture_ = true;
  }

 private:
  /// A message is answered once the 3D view has finished a picture that was begun after it.
  void count_answers() {
    const ViewThread& view = workspace_->view;
    if (workspace_->events.is_empty()) page_->taken = page_->heard;
    const bool has_finished = std::exchange(picture_, view.shown().number) != view.shown().number;
    if (!view.is_busy() || has_finished) page_->frames.note_answered(view.is_busy() ? page_->begun : page_->taken);
    if (!std::exchange(was_busy_, view.is_busy()) || has_finished) page_->begun = page_->taken;
  }

  void tell_page() {
    if (has_copied_picture_.exchange(false)) server_.send_notice(page_->number, {{"copied_picture", true}});
    auto& [title, cursor, last_file] = page_->told;
    Json notice = Json::object();
    if (std::exchange(title, title_) != title_) notice["title"] = title_;
    if (std::exchange(cursor, cursor_name()) != cursor_name()) notice["cursor"] = cursor;
    // One export may write thousands.
    if (!workspace_->is_writing() && last_file != downloads_.last_number()) {
      last_file = downloads_.last_number();
      notice["files"] = downloads_.list();
    }
    if (!notice.empty()) server_.send_notice(page_->number, notice);
  }

  void take_events(std::optional<Clock::time_point> deadline) {
    for (const Event& event : inbox_.take(deadline)) take(event);
    if (page_ && page_->frames.has_stalled()) drop_page();
    // Esc, or a write that fails, calls off only an end that was asked for in the page.
    workspace_->quitting = workspace_->quitting || must_end_;
    if (!std::exchange(was_quitting_, workspace_->quitting) && workspace_->quitting && !is_abandoned_) begin_to_end();
  }

  void begin_to_end() {
    if (workspace_->session.volume() || first_scene_)
      options_.keep_scene(workspace_->session.volume() ? workspace_->scene() : *first_scene_);
    if (must_end_ && workspace_->is_writing())
      options_.note("waiting for a file to be written; another Ctrl-C abandons it");
  }

  void take(const Event& event) {
    const bool is_of_page = page_ && event.page == page_->number;
    switch (event.kind) {
      case Event::Kind::message:
        return is_of_page ? std::visit([&](const auto& message) { hear(message, event.time); }, event.message) : void();
      case Event::Kind::came: page_.emplace(event.page, FrameSender(server_, event.page, framebuffer_)); break;
      case Event::Kind::went:
        input_->release();
        page_.reset();
        break;
      case Event::Kind::abandoned: is_abandoned_ = true; [[fallthrough]];
      case Event::Kind::interrupted: must_end_ = true; break;
      case Event::Kind::woken: break;
    }
    is_stirred_ = true;
  }

  void hear(const Acknowledged& shown, Clock::time_point when) {
    if (!page_->frames.acknowledge(shown, when)) drop_page();
  }

  template <class Input>
  void hear(const Input& message, Clock::time_point /*when*/) {
    ++page_->heard;
    is_stirred_ = true;
    if constexpr (std::is_same_v<Input, Resized>) {
      size_ = message;
      page_->has_size = true;
      workspace_->frames_to_present = 2;
    } else {
      (*input_)(message);
    }
    if (workspace_->events.size() <= Inbox::kMostEvents) return;
    input_->discard();
    drop_page();
  }

  void drop_page() {
    server_.drop(page_->number);
    page_.reset();
  }

  const std::optional<Scene>& first_scene_;
  const Options& options_;
  Inbox inbox_;
  Downloads downloads_;
  Server server_;
  HeadlessContext context_;
  gl::Framebuffer framebuffer_;
  OutputWatch watch_;
  ui::Workspace* workspace_ = nullptr;
  std::optional<PageInput> input_;
  std::optional<Page> page_;
  Resized size_{};
  std::string title_;
  Clock::time_point last_frame_ = Clock::now();
  std::atomic<bool> has_copied_picture_ = false;
  /// The 3D view's, as of the last frame.
  uint64_t picture_ = 0;
  bool was_busy_ = false;
  bool is_stirred_ = false, was_quitting_ = false, must_end_ = false, is_abandoned_ = false;
};

}  // namespace

void run_in_browser(const std::optional<Scene>& scene, const std::string& scene_file, const MachineOptions& machine,
                    const Options& options) {
  Browser browser(scene, machine, options);
  ui::run_application(browser, scene, scene_file, machine);
}

}  // namespace inkvis::serve
