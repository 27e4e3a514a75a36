// Says when a link can take another frame, and how large it may be, from the times at which earlier ones arrived.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>

namespace inkvis::serve {

/// A frame leaves only once the one before is expected to be through the link's narrowest part, so none queues there.
class LinkPacer {
 public:
  using Clock = std::chrono::steady_clock;
  using Time = Clock::time_point;
  /// A page that takes longer to acknowledge a frame has stalled.
  static constexpr std::chrono::seconds kPatience{10};

  /// Unset until an acknowledgement has come.
  std::optional<Time> free_at() const;
  /// The bytes that the link carries in a frame's time.
  size_t budget() const;
  /// Whether an empty frame should go first, to measure the delay afresh.
  bool wants_probe(Time now) const;
  /// Unset while no frame is under way.
  std::optional<Time> stalls_at() const;

  /// The number for the frame that is sent next.
  uint32_t next_number() const { return next_number_; }
  /// A probe has no bytes.
  void send(size_t bytes, Time now);
  /// Returns false unless that is the oldest frame under way.
  bool acknowledge(uint32_t number, Time now, double held_seconds);

 private:
  struct Sent {
    Time at;
    size_t bytes;
  };

  double bytes_per_second() const { return recent_bytes_ / recent_seconds_; }

  std::deque<Sent> sent_;
  uint32_t next_number_ = 0;
  Time drained_at_, last_arrival_;
  /// The seconds that the last few probes took, and the least of them or of any frame since.
  std::deque<double> probes_;
  double round_trip_seconds_ = 0;
  /// Sums in which older frames count less. They start at 8 Mbit/s, with little weight.
  double recent_bytes_ = 2000, recent_seconds_ = 0.002;
};

}  // namespace inkvis::serve
