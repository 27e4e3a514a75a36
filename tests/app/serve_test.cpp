// The pacing of frames on a simulated link, and their encoding.
#include <gtest/gtest.h>
#include <png.h>

#include <random>

#include "serve/link_pacer.hpp"
#include "serve/picture_coder.hpp"

namespace inkvis::serve {
namespace {

/// Frames that fill their budget go through a link with an endless buffer, in steps of a millisecond.
class SimulatedLink {
 public:
  explicit SimulatedLink(double round_trip) : round_trip_(round_trip) {}

  struct Outcome {
    /// The longest time that a frame spent beyond the link's delay, and the share of the link that was used.
    double longest_wait = 0, use = 0;
  };

  Outcome run(double seconds, double bytes_per_second) {
    Outcome outcome;
    rate_ = bytes_per_second;
    for (const double end = now_ + seconds; now_ < end; now_ += 0.001) {
      for (; !answers_.empty() && answers_.front() <= now_; answers_.pop_front())
        EXPECT_TRUE(pacer_.acknowledge(answered_++, time(answers_.front()), 0));
      if (time(now_) < pacer_.free_at().value_or(LinkPacer::Time::max())) continue;
      if (pacer_.wants_probe(time(now_))) send(0);
      outcome.use += static_cast<double>(pacer_.budget()) / rate_ / seconds;
      send(pacer_.budget());
      outcome.longest_wait = std::max(outcome.longest_wait, free_at_ - now_);
    }
    return outcome;
  }

 private:
  static LinkPacer::Time time(double seconds) {
    return LinkPacer::Time(std::chrono::microseconds(std::llround(seconds * 1e6)));
  }

  void send(size_t bytes) {
    pacer_.send(bytes, time(now_));
    free_at_ = std::max(free_at_, now_) + static_cast<double>(bytes) / rate_;
    // Now and then an answer is late, and holds up those behind it.
    const double lateness = pacer_.next_number() % 50 == 1 ? round_trip_ / 10 : 0;
    answers_.push_back(std::max(free_at_ + round_trip_ + lateness, answers_.empty() ? 0 : answers_.back()));
  }

  LinkPacer pacer_;
  double round_trip_, rate_ = 1, now_ = 10, free_at_ = 0;
  std::deque<double> answers_;
  uint32_t answered_ = 0;
};

TEST(LinkPacer, FillsALinkWithoutAQueueAndFollowsItsRate) {
  for (const double round_trip : {0.001, 0.02, 0.1, 0.3}) {
    SimulatedLink link(round_trip);
    for (const double rate : {2.5e6, 5e5, 1e8, 1e7}) {
      SCOPED_TRACE(testing::Message() << round_trip << " s, " << rate << " bytes a second");
      link.run(8, rate);
      const auto [longest_wait, use] = link.run(2, rate);
      EXPECT_LT(longest_wait, 0.03);
      EXPECT_GT(use, 0.6);
    }
  }
}

TEST(LinkPacer, TakesOnlyTheOldestFramesAcknowledgement) {
  LinkPacer pacer;
  const LinkPacer::Time now = LinkPacer::Clock::now();
  EXPECT_FALSE(pacer.acknowledge(0, now, 0));
  pacer.send(100, now);
  pacer.send(100, now);
  EXPECT_EQ(pacer.stalls_at(), now + LinkPacer::kPatience);
  EXPECT_FALSE(pacer.free_at());
  EXPECT_FALSE(pacer.acknowledge(1, now, 0));
  EXPECT_TRUE(pacer.acknowledge(0, now, 1e6) && pacer.acknowledge(1, now, 0));
  EXPECT_FALSE(pacer.stalls_at());
}

/// Onto a picture whose rows run upwards. A lossy patch leaves zeros. Returns the bytes.
size_t paint(const std::vector<Patch>& patches, std::vector<uint32_t>& canvas, int width) {
  size_t bytes = 0;
  for (const Patch& patch : patches) {
    std::vector<uint32_t> pixels(static_cast<size_t>(patch.width) * patch.height);
    png_image png{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&png, patch.bytes.data(), patch.bytes.size()) != 0) {
      EXPECT_EQ(png.width * png.height, pixels.size());
      png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr);
    }
    for (int y = 0; y < patch.height; ++y)
      std::copy_n(&pixels[y * patch.width], patch.width, &canvas[canvas.size() - (patch.y + y + 1) * width + patch.x]);
    bytes += patch.bytes.size();
  }
  return bytes;
}

TEST(PictureCoder, KeepsToItsBudgetAndEndsExactWhateverChanges) {
  std::mt19937 random(7);
  PictureCoder coder;
  std::array<std::vector<uint32_t>, 2> pictures;
  size_t turn = 0;
  for (const auto& [width, height] : {std::pair(1, 1), {641, 385}, {385, 641}, {63, 129}, {1024, 256}}) {
    std::vector<uint32_t> truth(static_cast<size_t>(width) * height, 0xff204060), canvas(truth.size());
    const size_t budget = 30000 + random() % 100000;
    const auto send = [&, w = width, h = height] { return coder.changes(pictures[turn++ % 2] = truth, w, h, budget); };
    for (int edit = 0; edit < 8; ++edit) {
      const size_t first = random() % truth.size(), most = edit % 2 == 0 ? truth.size() - first : 1;
      std::generate_n(&truth[first], 1 + random() % most, [&] { return random() | 0xff000000; });
      EXPECT_LE(paint(send(), canvas, width), budget + budget / 4);
      if (edit % 3 == 0 && !coder.is_exact()) paint(coder.refinement(budget), canvas, width);
    }
    EXPECT_TRUE(send().empty());
    while (!coder.is_exact()) EXPECT_LE(paint(coder.refinement(budget), canvas, width), budget);
    EXPECT_TRUE(canvas == truth) << width << " by " << height;
  }
}

}  // namespace
}  // namespace inkvis::serve
