// Whole-number sums for each label, which any thread may add to. Only .cu files may include this.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <utility>
#include <vector>
#include "inkvis/device/for_each.hpp"
#include "inkvis/labels/wide.hpp"

namespace inkvis::labelling {

/// `kWidth` sums for each label. So that a map of few labels is no slower than one of many, a GPU's threads that run
/// together add to different copies, and a CPU's each have a Batch.
template <int kWidth>
class LabelSums {
 public:
  /// Sums wrap round, so only the totals need fit.
  using Row = std::array<int64_t, kWidth>;

  struct View {
    uint64_t* sums;
    uint32_t rows, copies;

    /// `copy` may be any number. The background is left out.
    INKVIS_HD void add(uint64_t copy, uint32_t label, int column, uint64_t value) const {
      if (label != 0 && value != 0) atomic_add(sums + ((copy & (copies - 1)) * rows + label) * kWidth + column, value);
    }
    /// An item adds a few of the other copies of a sum to the first.
    static constexpr uint32_t kFew = 16;
    uint64_t items() const { return uint64_t{rows} * kWidth * divide_up(copies - 1, kFew); }
    INKVIS_HD void operator()(uint64_t item) const {
      const uint32_t entries = rows * kWidth, entry = static_cast<uint32_t>(item) % entries,
                     first = 1 + static_cast<uint32_t>(item) / entries * kFew;
      uint64_t sum = 0;
      for (uint32_t copy = first; copy < lesser(first + kFew, copies); ++copy) sum += sums[copy * entries + entry];
      if (sum != 0) atomic_add(sums + entry, sum);
    }
  };

  /// Gathers one CPU thread's additions, and passes them on when it ends or needs the room. It lasts for a whole pass,
  /// since a shorter one would pass on each label many times, at a cost that grows with their number.
  class Batch {
   public:
    /// The labels in a layer of a map should all find room, but a short pass must not pay for clearing it.
    Batch(const View& view, uint64_t items)
        : view_(view),
          labels_(std::bit_ceil(std::min<uint64_t>({view.rows, items / 16, 1 << 15}))),
          sums_(labels_.size() * kWidth) {}
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch() {
      for (size_t entry = 0; entry < labels_.size(); ++entry) flush(entry, 0);
    }

    /// An `add(label, column, value)`, which keeps what it needs in registers.
    auto adder() {
      return [this, labels = labels_.data(), sums = sums_.data(), size = labels_.size()](uint32_t label, int column,
                                                                                         uint64_t value) {
        const size_t entry = label & (size - 1);
        if (labels[entry] != label) [[unlikely]]
          flush(entry, label);
        sums[entry * kWidth + column] += value;
      };
    }

   private:
    void flush(size_t entry, uint32_t next) {
      const uint32_t label = std::exchange(labels_[entry], next);
      for (int column = 0; column < kWidth; ++column)
        view_.add(0, label, column, std::exchange(sums_[entry * kWidth + column], 0));
    }

    View view_;
    std::vector<uint32_t> labels_;
    std::vector<uint64_t> sums_;
  };

  /// These two make a functor of a `Body` whose `operator()(item, add)` calls `add(label, column, value)`.
  template <class Body>
  struct AddingOnGpu : Body {
    View view;

    INKVIS_HD void operator()(uint64_t item) const {
      Body::operator()(item, [&](uint32_t label, int column, uint64_t value) { view.add(item, label, column, value); });
    }
  };
  /// If the body has a `run(begin, end, add)`, the items go through that.
  template <class Body>
  struct AddingOnHost : Body {
    Batch* batch;

    void run(uint64_t begin, uint64_t end) const {
      const auto add = batch->adder();
      if constexpr (requires { Body::run(begin, end, add); }) {
        Body::run(begin, end, add);
      } else {
        for (uint64_t item = begin; item < end; ++item) Body::operator()(item, add);
      }
    }
  };

  /// For labels up to `highest`. The sums are kept in `room`, a buffer of the device's.
  LabelSums(Device& device, uint32_t highest, Buffer& room) : device_(device), view_{nullptr, highest + 1, 1} {
    constexpr uint64_t kEnoughRows = 1 << 16;
    while (device.on_gpu() && view_.copies < 256 && uint64_t{view_.copies} * view_.rows < kEnoughRows)
      view_.copies *= 2;
    view_.sums = room.reserve_for<uint64_t>(entries());
  }

  /// Enqueues such a body for each item below `count`. Returns where the sums will be in the device's memory, label
  /// after label, until the next call.
  template <class Body>
  const int64_t* add_up([[maybe_unused]] const char* name, uint64_t count, const Body& body) {
    device_.fill(view_.sums, 0, entries() * sizeof(uint64_t));
    const auto* sums = reinterpret_cast<const int64_t*>(view_.sums);
#ifdef __CUDACC__
    if (cuda::Queue* queue = device_.queue()) {
      for_each(*queue, name, count, AddingOnGpu<Body>{body, view_});
      for_each(*queue, "labels: totals", view_.items(), view_);
      return sums;
    }
#endif
    device_.parallel_for_by_thread(count, [&](uint64_t items) {
      return [&body, batch = std::make_shared<Batch>(view_, items)](uint64_t begin, uint64_t end) {
        wide(AddingOnHost<Body>{body, batch.get()}).run(begin, end);
      };
    });
    return sums;
  }
  /// The same, but it waits, and returns them on the host.
  template <class Body>
  std::vector<Row> sum(const char* name, uint64_t count, const Body& body) {
    return device_.download(reinterpret_cast<const Row*>(add_up(name, count, body)), view_.rows);
  }

 private:
  uint64_t entries() const { return uint64_t{view_.copies} * view_.rows * kWidth; }

  Device& device_;
  View view_;
};

}  // namespace inkvis::labelling
