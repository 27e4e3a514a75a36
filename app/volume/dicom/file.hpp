// The attributes of one DICOM file (PS3.5 and PS3.10), and where its pixels lie. GDCM is not used for this: it aborts
// on damaged files, writes to the console, and builds a large dictionary whenever the program starts.
#pragma once

#include <map>

#include "volume/io/paths.hpp"
#include "volume/row_source.hpp"

namespace inkvis::io::dicom {

/// The attributes that we use. No others are kept.
enum class Tag : uint32_t {
  transfer_syntax = 0x00020010,
  character_set = 0x00080005,
  image_type = 0x00080008,
  class_uid = 0x00080016,
  instance_uid = 0x00080018,
  acquisition_date = 0x00080022,
  acquisition_date_time = 0x0008002A,
  acquisition_time = 0x00080032,
  modality = 0x00080060,
  series_description = 0x0008103E,
  slice_thickness = 0x00180050,
  echo_time = 0x00180081,
  inversion_time = 0x00180082,
  echo_number = 0x00180086,
  slice_spacing = 0x00180088,
  trigger_time = 0x00181060,
  imager_pixel_spacing = 0x00181164,
  slice_location_vector = 0x00182005,
  frame_date_time = 0x00189074,
  effective_echo_time = 0x00189082,
  b_value = 0x00189087,
  gradient_direction = 0x00189089,
  series_uid = 0x0020000E,
  series_number = 0x00200011,
  acquisition_number = 0x00200012,
  instance_number = 0x00200013,
  position = 0x00200032,
  orientation = 0x00200037,
  temporal_position = 0x00200100,
  frame_reference_date_time = 0x00189151,
  slice_location = 0x00201041,
  temporal_index = 0x00209128,
  trigger_delay = 0x00209153,
  dimension_indices = 0x00209157,
  cardiac_phase = 0x00209241,
  respiratory_phase = 0x00209245,
  respiratory_delay = 0x00209255,
  time_offset = 0x0020930D,
  samples_per_pixel = 0x00280002,
  photometric = 0x00280004,
  planar_configuration = 0x00280006,
  frame_count = 0x00280008,
  rows = 0x00280010,
  columns = 0x00280011,
  pixel_spacing = 0x00280030,
  bits_allocated = 0x00280100,
  bits_stored = 0x00280101,
  high_bit = 0x00280102,
  pixel_representation = 0x00280103,
  padding_value = 0x00280120,
  padding_limit = 0x00280121,
  rescale_intercept = 0x00281052,
  rescale_slope = 0x00281053,
  rescale_type = 0x00281054,
  modality_lut = 0x00283000,
  energy_window_vector = 0x00540010,
  interval_vector = 0x00540060,
  time_slot_vector = 0x00540070,
  slice_vector = 0x00540080,
  pet_units = 0x00541001,
  frame_reference_time = 0x00541300,
  image_index = 0x00541330,
  segmentation_type = 0x00620001,
  own_segment_number = 0x00620004,
  segment_label = 0x00620005,
  segment_number = 0x0062000B,
  segment_colour = 0x0062000D,
  most_fraction = 0x0062000E,
  segments_overlap = 0x00620013,
  dose_units = 0x30040002,
  frame_offsets = 0x3004000C,
  dose_scaling = 0x3004000E,
};

/// Values as text, binary ones too, without padding. Empty values are left out.
using Attributes = std::map<Tag, std::string>;

struct ByteRange {
  uint64_t offset = 0, size = 0;
};

struct File {
  std::string path;
  /// As it was parsed. The attributes and offsets would not fit any other.
  FileVersion version;
  Attributes top, shared;
  /// One for each frame of an enhanced multi-frame image, with its functional groups flattened.
  std::vector<Attributes> per_frame;
  /// The items of a segmentation's Segment Sequence.
  std::vector<Attributes> segments;
  /// Of the first series that a segmentation refers to.
  Attributes drawn_on;

  bool big_endian = false, float_pixels = false;
  /// Whether the pixels are stored as 16-bit words, even if they are bytes.
  bool pixels_in_words = false;
  /// Where the deflated data set starts, if it is one. Offsets then count inflated bytes.
  uint64_t deflated_at = 0;
  std::optional<ByteRange> native_pixels;
  /// Of compressed pixels. The first is the basic offset table.
  std::vector<ByteRange> fragments;

  /// From the frame's own groups, the shared ones or the top level. Empty if absent.
  std::string_view text(Tag tag, size_t frame = 0) const;
  /// Empty unless there are at least `count`, all finite.
  std::vector<double> numbers(Tag tag, size_t count, size_t frame = 0) const;
  double number(Tag tag, double fallback, size_t frame = 0) const;

  bool has_pixels() const { return native_pixels || fragments.size() > 1; }
  /// The bytes that the ranges refer to.
  BytesPointer open() const;
};

/// Given `file.path`, fills in the rest without reading pixels. What was read before an error stays in `file`.
void parse(File& file);

}  // namespace inkvis::io::dicom
