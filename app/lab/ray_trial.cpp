// The race on a picture's live rays.
#include <algorithm>

#include "inkvis/film/compositor.hpp"
#include "inkvis/lab/rivals.hpp"
#include "lab/trial.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

class RayTrial final : public Trial {
 public:
  RayTrial(Device& device, int width, int height) : device_(device), width_(width), height_(height) {}

  /// A thread has one ray, and so the tuned forms are the textbook ones again.
  std::vector<StrategyInfo> entrants() const override {
    std::vector<StrategyInfo> strategies = strategies_on(device_);
    std::erase_if(strategies, [](const StrategyInfo& strategy) { return !strategy.textbook.empty(); });
    strategies.insert(strategies.begin(), kSingleKernel);
    return strategies;
  }

  LevelResults prepare(const RaceSubject& subject) override {
    volume_ = subject.volume;
    request_ = ray_request(subject.scene, RayMode::surfaces, device_, *volume_);
    request_.width = width_;
    request_.height = height_;
    request_.camera = view_of(subject.scene, *volume_, static_cast<double>(width_) / height_);
    request_.strategy = "";
    trace();
    reference_ = develop(device_, film_);
    hits_ = reference_.size() - std::ranges::count(reference_, 0U);
    return {subject.scene.first().surfaces[0].level.amount,
            static_cast<double>(hits_) / static_cast<double>(reference_.size())};
  }

  bool verify(StrategyResult& entry) override {
    device_.fill(film_.colours, 0x55, film_.pixels() * sizeof(Colour));
    request_.strategy = entry.strategy.name == kSingleKernel.name ? "" : entry.strategy.name;
    const RayReport report = trace();
    entry.active = hits_;
    entry.scratch_bytes = report.queue_bytes;
    entry.launches = report.launches;
    entry.host_waits = report.host_waits;
    entry.passes = report.passes;
    // Kernels may round differently, which moves a few grazing rays to the other side of an edge.
    return differing_pixels(develop(device_, film_), reference_) <= reference_.size() / 2000;
  }

  StageTimes time() override { return {.select = trace().milliseconds}; }

 private:
  RayReport trace() {
    film_ = film_buffer_.reserve(width_, height_, {});
    const auto render = [&](int sample) {
      request_.sample = sample;
      film_.exposures = sample + 1;
      return renderer_.render(volume_->view(), volume_->index(device_), volume_->info.geometry, request_, film_);
    };
    // Shadow and occlusion rays start with the second sample of a picture.
    const RayReport first = render(0);
    return request_.shadows || request_.occlusion ? render(1) : first;
  }

  Device& device_;
  int width_;
  int height_;
  SharedVolume volume_;
  RayRequest request_;
  RayRenderer renderer_{device_, lab::make_ray_lister};
  FilmBuffer film_buffer_{device_};
  Film film_;
  std::vector<uint32_t> reference_;
  uint64_t hits_ = 0;
};

}  // namespace

std::unique_ptr<Trial> make_ray_trial(Device& device, int width, int height) {
  return std::make_unique<RayTrial>(device, width, height);
}

}  // namespace inkvis
