// Keeps one page's picture up with a framebuffer, as fast as the link allows.
#pragma once

#include "render/gl/readback.hpp"
#include "serve/link_pacer.hpp"
#include "serve/picture_coder.hpp"
#include "serve/server.hpp"

namespace inkvis::serve {

/// Only the newest picture is ever read, so those that were drawn while the link was busy are dropped.
class FrameSender {
 public:
  using Time = LinkPacer::Time;

  FrameSender(Server& server, uint64_t page, const gl::Framebuffer& source)
      : server_(server), page_(page), source_(source) {}

  /// The framebuffer has a new picture.
  void note_drawn() { is_new_ = true; }
  /// As in FrameHeader, for the picture that it has now.
  void note_answered(uint32_t count) { answered_ = count; }
  /// Returns false if the page cannot have had that frame.
  bool acknowledge(const Acknowledged& shown, Time when) {
    return pacer_.acknowledge(shown.frame, when, shown.held_milliseconds / 1000);
  }
  bool has_stalled() const { return LinkPacer::Clock::now() >= pacer_.stalls_at().value_or(Time::max()); }

  /// Sends a frame if one is due.
  void send();
  /// When to call `send` or `has_stalled` next, unless something happens first.
  std::optional<Time> next_turn() const;

 private:
  std::optional<Time> due_at() const;
  void transmit(std::span<const Patch> patches);

  Server& server_;
  uint64_t page_;
  const gl::Framebuffer& source_;
  gl::Readback readback_;
  LinkPacer pacer_;
  PictureCoder coder_;
  bool is_new_ = false;
  uint32_t answered_ = 0;
  Time changed_at_;
};

}  // namespace inkvis::serve
