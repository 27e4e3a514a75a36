#include "volume/dicom/frames.hpp"

#include <chrono>

#include "volume/placement.hpp"

namespace inkvis::io::dicom {
namespace {

/// Dimension Index Values beyond these are not looked at.
constexpr size_t kMostDimensions = 8;

double digits_at(std::string_view text, size_t start, size_t count) {
  return start < text.size() ? to_real(text.substr(start, count)).value_or(0) : 0;
}

/// In seconds; 0 where the file does not say. A series is taken to keep to one time zone.
double acquisition_moment(const Frame& frame) {
  const auto text = [&](Tag tag) { return frame.file().text(tag, frame.index); };
  std::string date(text(Tag::acquisition_date)), time(text(Tag::acquisition_time));
  for (const Tag tag : {Tag::acquisition_date_time, Tag::frame_reference_date_time, Tag::frame_date_time}) {
    const std::string_view both = text(tag).substr(0, text(tag).find_first_of("+-"));
    if (both.size() <= 8) continue;
    date = both.substr(0, 8);
    time = both.substr(8);
  }
  // ACR-NEMA wrote 1993.08.22 and 07:09:07.
  std::erase(date, '.');
  std::erase(time, ':');
  const auto part = [&](size_t start, size_t count) { return std::clamp(digits_at(date, start, count), 0.0, 9999.0); };
  const auto day =
      std::chrono::year(static_cast<int>(part(0, 4))) / static_cast<int>(part(4, 2)) / static_cast<int>(part(6, 2));
  const double days = day.ok() ? static_cast<double>(std::chrono::sys_days(day).time_since_epoch().count()) : 0;
  const double seconds =
      ((days * 24 + digits_at(time, 0, 2)) * 60 + digits_at(time, 2, 2)) * 60 + digits_at(time, 4, 9);
  return std::isfinite(seconds) ? seconds : 0;
}

/// `offsets` are an RT dose grid's.
std::optional<Double3> position_of(const Frame& frame, const std::vector<double>& offsets) {
  const File& file = frame.file();
  const auto given = file.numbers(Tag::position, 3, frame.index);
  if (given.empty()) return std::nullopt;
  const Double3 position = vector_at(given.data());
  if (frame.image->frames() == 1) return position;
  if (frame.index < file.per_frame.size() && file.per_frame[frame.index].contains(Tag::position)) return position;
  const Double3 normal = normal_of(directions_of(frame));
  if (!offsets.empty()) return position + normal * (offsets[frame.index] - offsets[0]);
  // Its stack spreads such frames out by their locations.
  if (frame.location) return position;
  if (frame.stated_gap() == 0) return std::nullopt;
  const double slice = frame.slice_number > 0 ? frame.slice_number - 1 : static_cast<double>(frame.index);
  return position + normal * (frame.stated_gap() * slice);
}

}  // namespace

double Frame::stated_gap() const {
  const double spacing = number(Tag::slice_spacing, 0);
  return spacing != 0 ? spacing : number(Tag::slice_thickness, 0);
}

std::vector<StepKey> Frame::step_keys() const {
  using Kind = StepKey::Kind;
  const auto either = [&](Tag first, Tag second) { return number(first, number(second, 0)); };
  const auto hashed = [&](Tag tag) {
    return static_cast<double>(std::hash<std::string_view>()(file().text(tag, index)));
  };
  std::vector<double> dimensions = file().numbers(Tag::dimension_indices, 0, index);
  dimensions.resize(kMostDimensions);
  std::vector<StepKey> keys;
  keys.reserve(dimensions.size());
  for (const double dimension : dimensions) keys.push_back({Kind::label, dimension});
  keys.insert(keys.end(), {{Kind::label, number(Tag::echo_number, 0)},
                           {Kind::temporal_position, either(Tag::temporal_index, Tag::temporal_position)},
                           {Kind::label, energy_window},
                           {Kind::label, interval},
                           {Kind::label, time_slot},
                           {Kind::label, number(Tag::respiratory_phase, 0)},
                           {Kind::label, number(Tag::cardiac_phase, 0)},
                           {Kind::clock, number(Tag::respiratory_delay, 0)},
                           {Kind::trigger, either(Tag::trigger_delay, Tag::trigger_time)},
                           {Kind::clock, either(Tag::time_offset, Tag::frame_reference_time)},
                           {Kind::moment, acquisition_moment(*this)},
                           {Kind::label, number(Tag::b_value, 0)},
                           {Kind::label, either(Tag::effective_echo_time, Tag::echo_time)},
                           {Kind::clock, number(Tag::inversion_time, 0)},
                           {Kind::unordered_label, hashed(Tag::gradient_direction)},
                           {Kind::unordered_label, hashed(Tag::image_type)},
                           {Kind::acquisition, number(Tag::acquisition_number, 0)},
                           {Kind::clock, number(Tag::image_index, 0)},
                           {Kind::clock, number(Tag::instance_number, 0)},
                           {Kind::clock, static_cast<double>(index)}});
  return keys;
}

std::vector<Frame> frames_of(const std::shared_ptr<const Image>& image) {
  const File& file = image->file();
  const size_t count = image->frames();
  std::vector<Frame> frames(count, Frame{image});
  const auto spread = [&](Tag tag, auto member) {
    const std::vector<double> values = file.numbers(tag, count);
    for (size_t i = 0; i < count && !values.empty(); ++i) frames[i].*member = values[i];
  };
  spread(Tag::slice_vector, &Frame::slice_number);
  spread(Tag::energy_window_vector, &Frame::energy_window);
  spread(Tag::interval_vector, &Frame::interval);
  spread(Tag::time_slot_vector, &Frame::time_slot);
  spread(count == 1 ? Tag::slice_location : Tag::slice_location_vector, &Frame::location);
  const std::vector<double> offsets = file.numbers(Tag::frame_offsets, count);
  for (size_t i = 0; i < count; ++i) {
    frames[i].index = i;
    frames[i].position = position_of(frames[i], offsets);
  }
  return frames;
}

Directions directions_of(const Frame& frame) {
  const auto cosines = frame.file().numbers(Tag::orientation, 6, frame.index);
  if (cosines.empty()) return std::nullopt;
  const Double3 row = normalized(vector_at(cosines.data())), column = normalized(vector_at(&cosines[3]));
  return length(cross(row, column)) > 0.5 ? Directions({row, column}) : std::nullopt;
}

Double3 normal_of(const Directions& directions) {
  return directions ? normalized(cross((*directions)[0], (*directions)[1])) : Double3{0, 0, 1};
}

}  // namespace inkvis::io::dicom
