#include "serve/link_pacer.hpp"

#include <algorithm>

namespace inkvis::serve {
namespace {

/// A frame may fill the link for this long, and frames leave at most this often.
constexpr double kFrameSeconds = 0.02, kLeastGapSeconds = 0.004;
/// The link is left idle for a part of the time, so that a queue which has formed drains.
constexpr double kSlack = 1.15;
/// One probe that is late must not make the link seem quicker than it is.
constexpr uint32_t kFramesPerProbe = 8, kProbesKept = 4;
constexpr double kLeastBudget = 4e3, kMostBudget = 4e6;

using Seconds = std::chrono::duration<double>;

LinkPacer::Time after(LinkPacer::Time time, double seconds) {
  return time + std::chrono::duration_cast<LinkPacer::Clock::duration>(Seconds(seconds));
}

}  // namespace

std::optional<LinkPacer::Time> LinkPacer::free_at() const {
  // This holds frames back if the page is slow to draw them, or the link has become slower than it was.
  const auto frames = static_cast<double>(std::ranges::count_if(sent_, [](const Sent& one) { return one.bytes > 0; }));
  const bool is_full = frames >= 1.5 + std::min(round_trip_seconds_, 1.0) / kFrameSeconds;
  return is_full ? std::nullopt : std::optional(drained_at_);
}

size_t LinkPacer::budget() const {
  return static_cast<size_t>(std::clamp(bytes_per_second() * kFrameSeconds, kLeastBudget, kMostBudget));
}

bool LinkPacer::wants_probe(Time now) const {
  return next_number_ % kFramesPerProbe == 0 || (sent_.empty() && now - last_arrival_ > std::chrono::seconds(1));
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
  if (frame.bytes == 0) {
    probes_.push_back(seconds);
    if (probes_.size() > kProbesKept) probes_.pop_front();
    round_trip_seconds_ = std::ranges::min(probes_);
  }
  round_trip_seconds_ = std::min(round_trip_seconds_, seconds);
  // For this long, the link carried this frame alone.
  const double busy = Seconds(arrival - std::max(after(frame.at, round_trip_seconds_), last_arrival_)).count();
  last_arrival_ = arrival;
  // The time of a small frame is mostly noise, unless it is long.
  if (frame.bytes >= budget() / 4 || (busy > kFrameSeconds && static_cast<double>(frame.bytes) > kLeastBudget)) {
    constexpr double kKept = 0.7, kClockSeconds = 1e-4;
    // The delay itself varies, so a time that is short beside it is no proof of a quicker link.
    const double doubt =
        std::min({round_trip_seconds_ / 5, 0.8 * kFrameSeconds, static_cast<double>(frame.bytes) / bytes_per_second()});
    recent_bytes_ = kKept * recent_bytes_ + static_cast<double>(frame.bytes);
    recent_seconds_ = kKept * recent_seconds_ + std::max({busy, doubt, kClockSeconds});
  }
  return true;
}

}  // namespace inkvis::serve
