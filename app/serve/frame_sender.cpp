#include "serve/frame_sender.hpp"

namespace inkvis::serve {
namespace {

/// A picture that has not changed for this long is at rest.
constexpr std::chrono::milliseconds kRest{120};

}  // namespace

std::optional<FrameSender::Time> FrameSender::due_at() const {
  const std::optional<Time> free = pacer_.free_at();
  if (!free || is_new_) return free;
  return coder_.is_exact() ? std::nullopt : std::optional(std::max(*free, changed_at_ + kRest));
}

std::optional<FrameSender::Time> FrameSender::next_turn() const {
  const std::optional<Time> due = due_at(), stalled = pacer_.stalls_at();
  return due && stalled ? std::min(due, stalled) : due ? due : stalled;
}

void FrameSender::send() {
  const Time now = LinkPacer::Clock::now();
  if (now < due_at().value_or(Time::max())) return;
  std::vector<Patch> patches;
  if (std::exchange(is_new_, false)) {
    patches = coder_.changes(readback_.read(source_), source_.width(), source_.height(), pacer_.budget());
    if (patches.empty()) return;
    changed_at_ = now;
  } else {
    patches = coder_.refinement(pacer_.budget());
  }
  if (pacer_.wants_probe(now)) transmit({});
  transmit(patches);
}

void FrameSender::transmit(std::span<const Patch> patches) {
  std::string bytes = frame_message({pacer_.next_number(), answered_, coder_.width(), coder_.height()}, patches);
  pacer_.send(patches.empty() ? 0 : bytes.size(), LinkPacer::Clock::now());
  server_.send_frame(page_, std::move(bytes));
}

}  // namespace inkvis::serve
