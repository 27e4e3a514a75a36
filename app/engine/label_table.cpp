#include "engine/label_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace inkvis {
namespace {

std::string name_key(std::string_view name) {
  std::string key = folded(name);
  std::ranges::replace(key, ' ', '_');
  return key;
}

}  // namespace

LabelTable::LabelTable(std::vector<Label> labels) : labels_(std::move(labels)) {
  for (uint32_t number = 1; number <= highest(); ++number) {
    const std::string& name = (*this)[number].name;
    if (!name.empty()) by_name_.emplace(name_key(name), number);
    most_commas_ = std::max<size_t>(most_commas_, std::ranges::count(name, ','));
  }
}

uint32_t LabelTable::number_of(LabelId id) const {
  const auto found = std::ranges::partition_point(labels_, [id](const Label& label) { return label.id < id; });
  return found != labels_.end() && found->id == id ? static_cast<uint32_t>(found - labels_.begin()) + 1 : 0;
}

std::vector<uint32_t> LabelTable::numbers_for(std::string_view word) const {
  if (const uint32_t number = number_of(to_label_id(word).value_or(0)); number != 0) return {number};
  std::vector<uint32_t> numbers;
  for (auto [entry, end] = by_name_.equal_range(name_key(word)); entry != end; ++entry)
    numbers.push_back(entry->second);
  return numbers;
}

std::vector<std::string_view> LabelTable::words_in(std::string_view list) const {
  const std::vector<std::string_view> pieces = split(list, ',');
  std::vector<std::string_view> words;
  for (size_t first = 0; first < pieces.size(); ++first) {
    if (pieces[first].empty()) continue;
    std::string_view word = pieces[first];
    // A list of ids is never a name.
    bool has_text = !to_label_id(word);
    for (size_t last = first + 1, end = std::min(last + most_commas_, pieces.size()); last < end; ++last) {
      if (pieces[last].empty()) continue;
      has_text = has_text || !to_label_id(pieces[last]);
      const std::string_view longer(word.begin(), pieces[last].end());
      if (has_text && by_name_.contains(name_key(longer))) word = longer, first = last;
    }
    words.push_back(word);
  }
  return words;
}

std::string to_text(LabelId id) { return fmt::format("{}", id); }

std::string title_of(const Label& label) { return label.name.empty() ? "Label " + to_text(label.id) : label.name; }

Float3 usual_colour(LabelId id) {
  // Multiples of the golden ratio for the hue, and of two other irrational numbers for the rest.
  const auto share = [&](uint64_t step) {
    return static_cast<float>(static_cast<uint64_t>(id) * step >> 40) * 0x1p-24F;
  };
  const float hue = 6 * share(0x9e3779b97f4a7c15), value = 0.78F + 0.2F * share(0xc13fa9a902a6328f);
  const float saturation = 0.42F + 0.3F * share(0x91e10da5c79e7b1d);
  const auto channel = [&](float offset) {
    const float place = std::fmod(hue + offset, 6.0F);
    return std::round(255 * value * (1 - saturation * std::clamp(std::min(place, 4 - place), 0.0F, 1.0F))) / 255;
  };
  return {channel(5), channel(3), channel(1)};
}

}  // namespace inkvis
