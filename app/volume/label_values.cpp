#include "volume/label_values.hpp"

#include <algorithm>
#include <mutex>

#include <cstring>
#include "volume/io/failures.hpp"
#include "volume/io/parallel.hpp"

namespace inkvis {
namespace {

/// Calls `visit(bits)` with a zero of the unsigned type of that size.
template <class Visit>
void visit_width(size_t bytes, Visit visit) {
  if (bytes == 1) return visit(uint8_t{});
  if (bytes == 2) return visit(uint16_t{});
  return bytes == 4 ? visit(uint32_t{}) : visit(uint64_t{});
}

/// Calls `run(begin, end)` for parts of so many samples, on all cores.
void in_parts(size_t samples, const std::function<void(size_t, size_t)>& run) {
  constexpr size_t kPart = 1 << 20;
  const size_t parts = divide_up(samples, kPart);
  if (parts == 0) return;
  io::run_tasks(parts, std::min(parts, io::usable_cores()),
                [&](size_t part, size_t /*worker*/) { run(part * kPart, std::min(samples, (part + 1) * kPart)); });
}

/// Calls `visit(bits, begin, end)` for each run of equal samples, for as long as it returns true.
template <class Bits, class Visit>
void for_each_run(const std::byte* bytes, size_t begin, size_t end, Visit visit) {
  const auto at = [&](size_t i) {
    Bits bits = 0;
    std::memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
    return bits;
  };
  for (size_t next = begin; begin < end; begin = next) {
    const Bits bits = at(begin);
    while (next < end && at(next) == bits) ++next;
    if (!visit(bits, begin, next)) return;
  }
}

}  // namespace

double LabelValues::real_value(uint64_t bits) const {
  return info_.rescale.to_value(visit_type(info_.type, [&]<class T>(T sample) -> double {
    std::memcpy(&sample, &bits, sizeof sample);
    return sample;
  }));
}

std::optional<LabelId> LabelValues::whole_value(uint64_t bits) const {
  if (info_.wide_integers == WideIntegers::uint64) return bits;
  if (info_.wide_integers == WideIntegers::int64) return static_cast<int64_t>(bits);
  const double value = real_value(bits);
  if (std::isnan(value) && info_.hidden_samples > 0) return 0;
  // Headers round a slope and an intercept to float32, so that 255 times 1/255 just misses 1.
  const auto [slope, intercept] = info_.rescale;
  const bool is_rounded = is_integer(info_.type) && (slope != std::floor(slope) || intercept != std::floor(intercept));
  const double slack = is_rounded ? std::min(0x1p-22 * (std::abs(value - intercept) + std::abs(intercept)), 0.01) : 0;
  const double whole = std::round(value);
  return std::abs(value - whole) <= slack && whole >= -0x1p63 && whole < 0x1p64
             ? std::optional(static_cast<LabelId>(whole))
             : std::nullopt;
}

void LabelValues::collect(std::span<const std::byte> samples, int first_layer, size_t most) {
  std::mutex mutex;
  std::pair<size_t, uint64_t> first_fault{SIZE_MAX, 0};
  in_parts(samples.size() / size_of(info_.type), [&](size_t begin, size_t end) {
    std::unordered_map<uint64_t, Entry> found;
    std::pair<size_t, uint64_t> fault{SIZE_MAX, 0};
    visit_width(size_of(info_.type), [&]<class Bits>(Bits) {
      for_each_run<Bits>(samples.data(), begin, end, [&](Bits bits, size_t at, size_t /*end*/) {
        if (found.contains(bits)) return true;
        const std::optional<LabelId> value = whole_value(bits);
        if (value) found.emplace(bits, Entry{*value, 0});
        if (!value) fault = {at, bits};
        return value.has_value();
      });
    });
    const std::lock_guard lock(mutex);
    first_fault = std::min(first_fault, fault);
    entries_.merge(found);
    if (entries_.size() > most)
      throw TooLarge(fmt::format("it has over {} different values, the limit for labels; open it as values, or crop it",
                                 grouped(most)));
  });
  if (first_fault.first == SIZE_MAX) return;
  const Int3 stored = position_of(first_fault.first, info_.extent) + Int3{0, 0, first_layer};
  const Int3 at = info_.users_index ? info_.users_index(stored) : stored;
  const double value = real_value(first_fault.second);
  io::fail(
      "labels are whole numbers, but sample {}, {}, {} is {}; open it as values, or resample the map by nearest "
      "neighbours",
      at.x, at.y, at.z,
      std::abs(value) < 1e30 && static_cast<float>(value) == value ? fmt::format("{}", static_cast<float>(value))
                                                                   : fmt::format("{}", value));
}

std::vector<LabelId> LabelValues::values() const {
  std::vector<LabelId> all;
  for (const auto& [bits, entry] : entries_) {
    if (entry.value != 0) all.push_back(entry.value);
  }
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

void LabelValues::set_numbers(const std::function<uint32_t(LabelId)>& number_of) {
  for (auto& [bits, entry] : entries_) entry.number = entry.value != 0 ? number_of(entry.value) : 0;
}

void LabelValues::renumber(std::span<const std::byte> samples, SampleType type, std::byte* out) const {
  in_parts(samples.size() / size_of(info_.type), [&](size_t begin, size_t end) {
    visit_width(size_of(info_.type), [&]<class Bits>(Bits) {
      visit_width(size_of(type), [&]<class Number>(Number) {
        for_each_run<Bits>(samples.data(), begin, end, [&](Bits bits, size_t from, size_t to) {
          const auto entry = entries_.find(bits);
          if (entry == entries_.end()) io::fail("it changed while it was being read; try again");
          std::fill(reinterpret_cast<Number*>(out) + from, reinterpret_cast<Number*>(out) + to,
                    static_cast<Number>(entry->second.number));
          return true;
        });
      });
    });
  });
}

}  // namespace inkvis
