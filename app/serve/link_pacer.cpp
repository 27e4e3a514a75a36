#include "serve/link_pacer.hpp"

#include <algorithm>

namespace inkvis::serve {
namespace {

/// A frame may fill the link for this long, and frames leave at most this often.
constexpr double kFrameSeconds = 0.02, kLeastGapSeconds = 0.004;
/// The link is left idle for a part of the time, so that a queue which has formed drains.
constexpr double kSlack = 1.15;
constexpr double kLeastBudget = 4e3, kMostBudget = 4e6;

using Seconds = std::chrono::duration<double>;

LinkPacer::Time after(LinkPacer::Time time, double seconds) {
  return time + std::chrono::duration_cast<LinkPacer::Clock::duration>(Seconds(seconds));
}

}  // namespace

std::optional<LinkPacer::Time> LinkPacer::free_at() const {
  // This holds frames back if the page is slow to draw them, or the link has become slower than it was.
  const bool is_full =
      static_cast<double>(sent_.size()) >= 2 + std::min(round_trip_seconds_, 1.0) / kFrameSeconds - 0.5;
  return is_full ? std::nullopt : std::optional(drained_at_);
}

size_t LinkPacer::budget() const {
  return static_cast<size_t>(std::clamp(bytes_per_second() * kFrameSeconds, kLeastBudget, kMostBudget));
}

std::optional<LinkPacer::Time> LinkPacer::stalls_at() const {
  return sent_.empty() ? std::nullopt : std::optional(sent_.front().at + kPatience);
}

void LinkPacer::send(size_t bytes, Time now) {
  sent_.push_back({now, bytes});
  ++next_number_;
  if (bytes > 0)
    drained_at_ = after(now, std::max(kSlack * static_cast<double>(bytes) / bytes_per_second(), kLeastGapSeconds));
}

bool LinkPacer::acknowledge(uint32_t number, Time now, double held_seconds) {
  if (sent_.empty() || number != static_cast<uint32_t>(next_number_ - sent_.size())) return false;
  const Sent frame = sent_.front();
  sent_.pop_front();
  const Time arrival = std::max(after(now, -held_seconds), frame.at);
  const double seconds = Seconds(arrival - frame.at).count();
  if (frame.bytes == 0 || seconds < round_trip_seconds_) round_trip_seconds_ = seconds;
  // For this long, the link carried this frame alone.
  const double busy = Seconds(arrival - std::max(after(frame.at, round_trip_seconds_), last_arrival_)).count();
  last_arrival_ = arrival;
  // The time of a small frame is mostly noise, unless it is long.
  if (frame.bytes >= budget() / 4 || (busy > kFrameSeconds && static_cast<double>(frame.bytes) > kLeastBudget)) {
    constexpr double kKept = 0.7, kClockSeconds = 1e-4;
    recent_bytes_ = kKept * recent_bytes_ + static_cast<double>(frame.bytes);
    recent_seconds_ = kKept * recent_seconds_ + std::max(busy, kClockSeconds);
  }
  return true;
}

}  // namespace inkvis::serve
