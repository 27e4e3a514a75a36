#include "engine/label_reader.hpp"

#include <set>

#include <algorithm>
#include "inkvis/labels/walls.hpp"
#include "volume/io/failures.hpp"

namespace inkvis {
namespace {

/// Readers give each core whole layers.
constexpr int kLabelLayersPerRead = 16;
/// Among fewer, all but the first may well be segments that are yet to be drawn.
constexpr size_t kManyNames = 5;

LabelTable table_of(std::vector<NamedLabel> named) {
  std::stable_sort(named.begin(), named.end(), [](const NamedLabel& a, const NamedLabel& b) { return a.id < b.id; });
  std::vector<Label> labels;
  for (NamedLabel& label : named) {
    if (label.id == 0 || (!labels.empty() && labels.back().id == label.id)) continue;
    labels.push_back({label.id, std::move(label.name), label.colour.value_or(usual_colour(label.id))});
  }
  return LabelTable(std::move(labels));
}

}  // namespace

LabelReader::LabelReader(const ArraySource& source, const Input& input, const Region& region, bool holds,
                         uint64_t cache_bytes, Progress& progress)
    : input_(input) {
  if (input.derive != Derived::none || input.denoise > 0 || region.magnitude)
    io::fail("labels cannot be denoised, derived or taken as a magnitude; leave that out");
  Region own = region;
  for (int plane = 0; plane < info_.label_planes; ++plane) {
    std::unique_ptr<RegionReader> reader = source.open(own, progress);
    reader->allow_cache(cache_bytes);
    if (plane == 0) info_ = reader->info();
    if (info_.label_planes > 1 && region.component.value_or(0) != 0)
      io::fail("all planes of a segmentation are read together; leave the component out");
    layer_bytes_ = sample_count({info_.extent.x, info_.extent.y, 1}) * size_of(info_.type);
    collect(planes_.emplace_back(Plane{std::move(reader), LabelValues(info_), Buffer()}), holds);
    own.component = plane + 1;
  }
  make_table();
  info_.type = table_->highest() <= UINT8_MAX    ? SampleType::uint8
               : table_->highest() <= UINT16_MAX ? SampleType::uint16
                                                 : SampleType::uint32;
  info_.rescale = {};
  info_.wide_integers = WideIntegers::none;
  info_.padding.reset();
  info_.own_level = 0.5;
  info_.hidden_samples = 0;
  info_.hidden_cells.reset();
  info_.is_segmentation = true;
}

void LabelReader::collect(Plane& plane, bool holds) {
  if (holds) {
    plane.samples = plane.reader->read_all().samples;
    return plane.values.collect({plane.samples.data(), plane.samples.size()}, 0, kMostLabels);
  }
  plane.samples.reserve(layer_bytes_ * std::min(kLabelLayersPerRead, info_.extent.z));
  for (int first = 0; first < info_.extent.z; first += kLabelLayersPerRead) {
    const int count = std::min(kLabelLayersPerRead, info_.extent.z - first);
    plane.reader->read(first, count, plane.samples.data());
    plane.values.collect({plane.samples.data(), count * layer_bytes_}, first, kMostLabels);
  }
  plane.samples.clear();
}

std::vector<NamedLabel> LabelReader::found_labels() const {
  std::map<std::pair<int, LabelId>, const NamedLabel*> declared;
  std::set<LabelId> taken{0};
  for (const NamedLabel& label : info_.labels) {
    declared.emplace(std::pair(label.plane, label.value), &label);
    taken.insert(label.id);
  }
  std::vector<NamedLabel> found;
  for (int plane = 0; plane < std::ssize(planes_); ++plane) {
    const auto filler = std::ranges::find_if(
        info_.labels, [&](const NamedLabel& label) { return label.plane == plane && label.fills_plane; });
    for (const LabelId value : planes_[plane].values.values()) {
      if (const auto entry = declared.find({plane, value}); entry != declared.end()) {
        found.push_back(*entry->second);
      } else if (filler != info_.labels.end()) {
        found.emplace_back(*filler).value = value;
      } else {
        // A value that the header leaves out is its own id, unless another label has that.
        const LabelId id = taken.contains(value) ? *taken.rbegin() + 1 : value;
        found.push_back({*taken.insert(id).first, "", std::nullopt, plane, value});
      }
    }
  }
  if (found.size() > kMostLabels)
    throw TooLarge(fmt::format("it has over {} labels, which is the limit; crop it", grouped(kMostLabels)));
  return found;
}

std::vector<bool> LabelReader::chosen_among(const LabelTable& all, const std::vector<NamedLabel>& named) {
  const bool takes_all = lowered(trimmed(input_.labels)) == "all";
  std::vector<bool> chosen(all.highest() + 1, takes_all);
  if (takes_all) return chosen;
  const LabelTable known = table_of(named);
  const bool is_part = info_.times.size() > 1 || input_.load.crop || info_.middle;
  for (const std::string_view word : known.words_in(input_.labels)) {
    const std::vector<uint32_t> numbers = all.numbers_for(word);
    for (const uint32_t number : numbers) chosen[number] = true;
    if (!numbers.empty()) continue;
    if (!known.numbers_for(word).empty() || (is_part && to_label_id(word))) {
      info_.notes.emplace_back(fmt::format("The label {} has no voxels here.", quote(word)));
      continue;
    }
    std::vector<std::string> choices;
    for (uint32_t number = 1; number <= all.highest(); ++number)
      choices.push_back(to_text(all[number].id) + (all[number].name.empty() ? "" : " " + quote(all[number].name)));
    io::fail("it has no label {}; ask for all{}{}", quote(word), choices.empty() ? "" : ", or for some of ",
             listed(choices));
  }
  return chosen;
}

void LabelReader::make_table() {
  std::vector<NamedLabel> found = found_labels(), named = info_.labels;
  if (!input_.label_names.empty()) {
    std::vector<LabelId> present(found.size());
    std::ranges::transform(found, present.begin(), &NamedLabel::id);
    std::sort(present.begin(), present.end());
    const LabelNames names = read_label_names(input_.label_names, present);
    const std::vector<NamedLabel>& given = names.labels;
    info_.notes.insert(info_.notes.end(), names.notes.begin(), names.notes.end());
    std::map<LabelId, const NamedLabel*> by_id;
    for (const NamedLabel& label : given) {
      if (by_id.emplace(label.id, &label).first->second->name != label.name &&
          std::ranges::count(found, label.id, &NamedLabel::id) != 0)
        info_.notes.emplace_back(
            fmt::format("The table has several names for the label {}, and the first is used.", to_text(label.id)));
    }
    for (NamedLabel& label : found) {
      const auto entry = by_id.find(label.id);
      if (entry != by_id.end() && !entry->second->name.empty()) label.name = entry->second->name;
      if (entry != by_id.end() && entry->second->colour) label.colour = entry->second->colour;
    }
    named.insert(named.begin(), given.begin(), given.end());
  }
  const LabelTable all = table_of(found);
  if (all.highest() == 0) info_.notes.emplace_back("Every sample is 0, so there are no labels.");
  // nibabel's users pass an image's header on to what they make of it.
  if (all.highest() == 1 && all[1].id == 1 && info_.labels.size() >= kManyNames && input_.label_names.empty()) {
    info_.notes.emplace_back(fmt::format(
        "Its header names {} labels, but it has only the label 1, {}. If it is a mask made from another map, that name "
        "is not its own.",
        info_.labels.size(), quote(title_of(all[1]))));
  }
  const std::vector<bool> chosen = chosen_among(all, named);
  std::erase_if(found, [&](const NamedLabel& label) { return !chosen[all.number_of(label.id)]; });
  table_ = std::make_shared<const LabelTable>(table_of(found));

  std::map<std::pair<int, LabelId>, uint32_t> numbers;
  for (const NamedLabel& label : found) numbers[{label.plane, label.value}] = table_->number_of(label.id);
  for (int plane = 0; plane < std::ssize(planes_); ++plane)
    planes_[plane].values.set_numbers([&](LabelId value) { return numbers[{plane, value}]; });
}

std::shared_ptr<Volume> LabelReader::load(Device& device) {
  std::vector<Array> arrays;
  for (Plane& plane : planes_) {
    Buffer numbers(sample_count(info_.extent) * size_of(info_.type));
    plane.values.renumber({plane.samples.data(), plane.samples.size()}, info_.type, numbers.data());
    plane.samples.clear();
    arrays.push_back(Array::owning(device.adopt(std::move(numbers)), info_.type, info_.extent, device.info().ordinal));
  }
  const std::shared_ptr<Volume> volume = volume_of(device, arrays[0], info_);
  volume->labels = table_;
  volume->further_planes.assign(arrays.begin() + 1, arrays.end());
  return volume;
}

SlabSource LabelReader::slabs_of(int plane) {
  const auto read = [this, &own = planes_[plane]](int first, int count, std::byte* out) {
    own.samples.reserve(count * layer_bytes_);
    own.reader->read(first, count, own.samples.data());
    own.values.renumber({own.samples.data(), count * layer_bytes_}, info_.type, out);
  };
  return {{nullptr, info_.type, info_.extent, {}}, read, kLabelLayersPerRead};
}

}  // namespace inkvis
