#include "inkvis/streaming/slab_feed.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "inkvis/analysis/filters.hpp"

namespace inkvis {
namespace {

/// Larger slabs would take longer to allocate, and leave more work for when the last has arrived.
constexpr uint64_t kSlabBytes = 128 << 20;
/// Shallower ones would spend most of their work on the halo.
constexpr int kUsefulDepth = 16;
/// A staging buffer takes time to pin, and each use of one leaves a short gap on the link. On an H200's host, the sum
/// is least with about this many uses.
constexpr uint64_t kChunks = 256;
constexpr uint64_t kLeastChunkBytes = 16 << 20;
constexpr uint64_t kMostChunkBytes = 128 << 20;
/// Extraction's bits, first vertices and first guess at a list, for 32 samples.
constexpr uint64_t kScratchPerWord = 24;

size_t layer_bytes_of(const VolumeView& volume) {
  return sample_count({volume.extent.x, volume.extent.y, 1}) * size_of(volume.type);
}

const std::byte* layer_of(const VolumeView& volume, int layer) {
  return static_cast<const std::byte*>(volume.samples) + layer * layer_bytes_of(volume);
}

}  // namespace

VolumeView Slab::layers(int begin, int end) const {
  return {layer_of(view, begin - first), view.type, {view.extent.x, view.extent.y, end - begin}, view.rescale};
}

SlabSource pageable_source(const VolumeView& volume, Device& cpu) {
  return {volume, [volume, &cpu](int first, int count, std::byte* out) {
            cpu.copy(out, layer_of(volume, first), count * layer_bytes_of(volume));
          }};
}

/// Fills the two slots in turn, on a thread of its own. Destroying it stops that thread.
class SlabFeed::Sender {
 public:
  Sender(SlabFeed& feed, const std::vector<Slab>& slabs, Progress& progress)
      : feed_(feed), slabs_(slabs), progress_(progress), thread_([this](const std::stop_token& stop) { run(stop); }) {}

  /// Gives up the slab before it, and waits for this one. Rethrows what reading threw.
  const Slab& await(size_t number) {
    std::unique_lock lock(mutex_);
    released_ = number;
    changed_.notify_all();
    changed_.wait(lock, [&] { return arrived_ > number || failure_; });
    if (failure_) std::rethrow_exception(failure_);
    return slabs_[number];
  }

 private:
  void run(const std::stop_token& stop) {
    try {
      feed_.copier_->enter_thread();
      try {
        for (size_t number = 0; number < slabs_.size(); ++number) send(number, stop);
      } catch (...) {
        feed_.copier_->wait();  // No copy may outlive the run, whose buffers are about to go.
        throw;
      }
      announce(slabs_.size());
    } catch (...) {
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
      changed_.notify_all();
    }
  }

  /// Waits for the copies started so far, which complete that many slabs.
  void announce(size_t arrived) {
    feed_.copier_->wait();
    const std::lock_guard lock(mutex_);
    arrived_ = arrived;
    changed_.notify_all();
  }

  /// Waits until the slab's slot is free, and starts it with the layers that the slab before has brought already.
  void begin(size_t number, int shared, const std::stop_token& stop) {
    announce(number);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return number < released_ + feed_.slots_.size(); });
    lock.unlock();
    if (stop.stop_requested()) throw Cancelled();
    if (shared == 0) return;
    const Slab& before = slabs_[number - 1];
    feed_.copier_->start_copy(slot(number), layer_of(before.view, slabs_[number].first - before.first),
                              shared * feed_.layer_bytes_);
  }

  void send(size_t number, const std::stop_token& stop) {
    const SlabSource& source = feed_.source_;
    const Slab& slab = slabs_[number];
    const int end = slab.first + slab.view.extent.z;
    int layer = number == 0 ? slab.first : slabs_[number - 1].first + slabs_[number - 1].view.extent.z;
    const auto place = [&] { return slot(number) + (layer - slab.first) * feed_.layer_bytes_; };
    progress_.report(static_cast<double>(layer) / source.volume.extent.z);

    if (feed_.chunk_ == 0 || layer == end) {
      begin(number, layer - slab.first, stop);
      if (layer == end) return;
      if (source.read) return source.read(layer, end - layer, place());
      return feed_.copier_->start_copy(place(), layer_of(source.volume, layer), (end - layer) * feed_.layer_bytes_);
    }
    // One staging buffer is read into while the other is sent, also from one slab to the next.
    for (bool begun = false; layer < end; layer += feed_.chunk_, turn_ ^= 1) {
      const int count = std::min(feed_.chunk_, end - layer);
      source.read(layer, count, feed_.staging_[turn_].data());
      std::exchange(begun, true) ? feed_.copier_->wait() : begin(number, layer - slab.first, stop);
      feed_.copier_->start_copy(place(), feed_.staging_[turn_].data(), count * feed_.layer_bytes_);
    }
  }

  std::byte* slot(size_t number) const { return feed_.slots_[number % feed_.slots_.size()].data(); }

  SlabFeed& feed_;
  const std::vector<Slab>& slabs_;
  Progress& progress_;
  int turn_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  size_t arrived_ = 0;
  size_t released_ = 0;
  std::exception_ptr failure_;
  std::jthread thread_;
};

SlabFeed::SlabFeed(Device& device, SlabSource source, uint64_t budget)
    : device_(device),
      source_(std::move(source)),
      budget_(budget),
      layer_bytes_(layer_bytes_of(source_.volume)),
      halo_(kSlabHalo + (source_.blur ? blur_reach(source_.blur->z, extent().z) : 0)) {
  const Extent layer{extent().x, extent().y, 1};
  const uint64_t per_layer =
      slots_.size() * layer_bytes_ + kScratchPerWord * sample_count({divide_up(layer.x, 32), layer.y, 1}) +
      (source_.blur ? 2 * size_of(blurred_type(source_.volume.type, source_.volume.rescale)) * sample_count(layer) : 0);
  const int extra = 2 * halo_ + 1;
  const auto allowed = static_cast<int>(std::min<uint64_t>(budget / 2 / per_layer, 4 * kMaxAxis));
  if (const int least = std::min(extra + 1, extent().z); allowed < least) {
    throw TooLarge("the memory allowed holds too few layers of this volume",
                   {Shortage::Kind::budget, 2 * per_layer * (least + 1), budget});
  }
  const int wanted = std::max(
      {static_cast<int>(std::min<uint64_t>(kSlabBytes / layer_bytes_, extent().z / 8)), kUsefulDepth, 2 * halo_});
  depth_ = allowed >= extent().z ? wanted : std::min(wanted, allowed - extra);
  if (!device.on_gpu() && source_.volume.samples != nullptr) return;

  copier_ = device.sibling();
  for (Buffer& slot : slots_) slot = Buffer(std::min(depth_ + extra, extent().z) * layer_bytes_, device.memory());
  if (!device.on_gpu() || !source_.read) return;
  const uint64_t bytes = std::clamp<uint64_t>(std::max<uint64_t>(source_.grain, extent().z / kChunks) * layer_bytes_,
                                              kLeastChunkBytes, kMostChunkBytes);
  chunk_ = static_cast<int>(std::clamp<uint64_t>(bytes / layer_bytes_, 1, depth_));
  for (Buffer& buffer : staging_) buffer = Buffer(chunk_ * layer_bytes_, device.staging_memory());
}

Slab SlabFeed::slab_at(int low, int last) const {
  Slab slab{source_.volume, std::max(low - halo_, 0), low, std::min(low + depth_, last)};
  // It ends at the last seam that it reaches, if that leaves it some depth.
  for (int high = slab.high; source_.next_seam && slab.high < last && high > low + depth_ / 2; --high) {
    if (source_.next_seam(high + halo_ + 1) != high + halo_ + 1) continue;
    slab.high = high;
    break;
  }
  slab.view.extent.z = std::min(slab.high + halo_ + 1, extent().z) - slab.first;
  return slab;
}

void SlabFeed::use_blurred(Slab slab, const std::function<void(const Slab&)>& use) const {
  if (!source_.blur) return use(slab);
  const Buffer blurred = blur(device_, slab.view, *source_.blur);
  slab.view = {blurred.data(), blurred_type(slab.view.type, slab.view.rescale), slab.view.extent, {}};
  use(slab);
}

void SlabFeed::run(int low, int high, Progress& progress, const std::function<void(const Slab&)>& use) {
  std::vector<Slab> slabs;
  for (; slabs.empty() || low < high; low = slabs.back().high) {
    Slab slab = slab_at(low, high);
    slab.view.samples = copier_ ? slots_[slabs.size() % slots_.size()].data() : layer_of(source_.volume, slab.first);
    slabs.push_back(slab);
  }
  if (!copier_) {
    for (const Slab& slab : slabs) {
      progress.report(static_cast<double>(slab.low) / extent().z);
      use_blurred(slab, use);
    }
    return;
  }
  Sender sender(*this, slabs, progress);
  for (size_t number = 0; number < slabs.size(); ++number) {
    use_blurred(sender.await(number), use);
    device_.wait();
  }
}

}  // namespace inkvis
