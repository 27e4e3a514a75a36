// A producer of items on the CPU, and a place for their list.
#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "inkvis/compaction/strategy.hpp"
#include "inkvis/core/portable.hpp"

namespace inkvis::cpu {

/// Offers items in words of 32, a tile of words at a time.
struct Producer {
  uint64_t words = 0;
  uint32_t tile_words = 0;
  /// Does the work of `count` words from `first`, and sets a bit in `keep` for each item to list. Strategies that
  /// compact after the kernel may ask twice.
  std::function<void(uint64_t first, uint32_t count, uint32_t* keep)> produce;
  /// What goes in the list for each item; null lists the item's own number.
  const uint64_t* names = nullptr;

  static Producer of_flags(const uint32_t* flags, uint64_t words, const uint64_t* names = nullptr);
};

/// Items past `capacity` are dropped, but counted.
struct ItemList {
  uint64_t* items;
  uint64_t capacity;
};

inline constexpr uint32_t kMaxTileWords = 4096;

/// One tile's masks, produced on construction.
class Tile {
 public:
  static uint64_t count_in(const Producer& producer) { return divide_up<uint64_t>(producer.words, size_in(producer)); }

  Tile(const Producer& producer, uint64_t tile)
      : names_(producer.names),
        first_(tile * size_in(producer)),
        words_(static_cast<uint32_t>(std::min<uint64_t>(size_in(producer), producer.words - first_))) {
    producer.produce(first_, words_, keep_.data());
  }

  uint64_t kept() const {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < words_; ++i) sum += keep_[i] != 0 ? count_bits(keep_[i]) : 0;
    return sum;
  }

  /// Lists each kept item at `next_place()`.
  template <class NextPlace>
  void write(const ItemList& list, NextPlace next_place) const {
    for (uint32_t i = 0; i < words_; ++i) {
      for (uint32_t keep = keep_[i]; keep != 0; keep &= keep - 1) {
        const uint64_t item = (first_ + i) * 32 + lowest_bit(keep);
        if (const uint64_t place = next_place(); place < list.capacity) list.items[place] = name(names_, item);
      }
    }
  }

  void write_from(const ItemList& list, uint64_t place) const {
    write(list, [&] { return place++; });
  }

  /// Writes every index: kept ones from place `front`, the others from their own run of the `kept_in_all` after.
  void split(uint32_t* indices, uint64_t front, uint64_t kept_in_all) const {
    uint64_t back = kept_in_all + first_ * 32 - front;
    for (uint32_t i = 0; i < words_; ++i) {
      for (uint32_t bit = 0; bit < 32; ++bit) {
        const uint32_t kept = keep_[i] >> bit & 1;
        indices[kept != 0 ? front : back] = static_cast<uint32_t>((first_ + i) * 32 + bit);
        front += kept;
        back += 1 - kept;
      }
    }
  }

  static uint64_t name(const uint64_t* names, uint64_t item) { return names != nullptr ? names[item] : item; }

 private:
  static uint32_t size_in(const Producer& producer) { return std::min(producer.tile_words, kMaxTileWords); }

  const uint64_t* names_;
  uint64_t first_;
  uint32_t words_;
  std::array<uint32_t, kMaxTileWords> keep_;
};

/// Lists the producer's items in one pass, and returns their number.
uint64_t list_by_ink(const Producer& producer, const ItemList& list, Ordering ordering);

}  // namespace inkvis::cpu
