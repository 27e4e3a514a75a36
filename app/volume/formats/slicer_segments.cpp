#include <map>
#include <set>

#include "volume/formats/segment_names.hpp"

namespace inkvis::io {
namespace {

void set_segment_field(NamedLabel& segment, std::string_view key, std::string_view value) {
  const std::string field = lowered(key.substr(key.find('_') + 1));
  if (field == "name") {
    // NRRD writes a backslash as two, and a line break as one and an n.
    segment.name.clear();
    for (size_t i = 0; i < value.size(); ++i) {
      const bool is_escape = value.substr(i).starts_with("\\\\") || value.substr(i).starts_with("\\n");
      segment.name += is_escape && value[++i] == 'n' ? ' ' : value[i];
    }
    segment.name = printable(segment.name);
  } else if (field == "color") {
    const std::vector<std::string_view> words = words_of(value);
    const auto channel = [&](size_t i) { return quick_clamp(static_cast<float>(to_real(words[i]).value_or(0)), 0, 1); };
    if (words.size() >= 3) segment.colour = Float3{channel(0), channel(1), channel(2)};
  } else if (field == "labelvalue") {
    segment.value = to_label_id(value).value_or(0);
    segment.fills_plane = false;
  } else if (field == "layer") {
    segment.plane = static_cast<int>(std::clamp<int64_t>(to_integer(value).value_or(0), 0, kMaxComponents));
  }
}

}  // namespace

void read_slicer_segments(const KeyValues& keys, bool has_list, VolumeInfo& info) {
  constexpr std::string_view kStart = "Segment";
  std::map<int64_t, NamedLabel> segments;
  for (const auto& [key, value] : keys) {
    const size_t bar = key.find('_');
    if (!key.starts_with(kStart) || bar == std::string::npos) continue;
    const std::optional<int64_t> number = to_integer(key.substr(kStart.size(), bar - kStart.size()));
    info.is_segmentation = info.is_segmentation || number || key.starts_with("Segmentation_");
    if (!number) continue;
    // Before 4.11, Slicer gave each segment a plane of its own, and said nothing of that.
    const NamedLabel usual{.plane = has_list ? static_cast<int>(std::clamp<int64_t>(*number, 0, kMaxComponents)) : 0,
                           .value = 1,
                           .fills_plane = true};
    set_segment_field(segments.try_emplace(*number, usual).first->second, key, value);
  }
  std::set<LabelId> values;
  for (const auto& [number, segment] : segments) values.insert(segment.value);
  for (auto& [number, segment] : segments) {
    segment.id = values.size() == segments.size() ? segment.value : static_cast<LabelId>(info.labels.size()) + 1;
    segment.fills_plane = segment.fills_plane && (has_list || segments.size() == 1);
    info.labels.push_back(std::move(segment));
  }
}

}  // namespace inkvis::io
