// What an Input asks for beyond reading, as it affects a volume's description. Loading and streaming share it.
#pragma once

#include "engine/input.hpp"
#include "volume/volume_info.hpp"

namespace inkvis {

/// By so many degrees about the x, y and z axes in turn.
Double3 turned(Double3 way, Double3 degrees);

/// Converts the geometry to the input's space, unit and frame, noting any assumption, and then turns and moves it.
void apply_placement(VolumeInfo& info, const Input& input);
/// What a volume of that input is in once it is placed, given the geometry in its file.
WorldFrame frame_of(const Input& input, const Geometry& in_file);
/// Whether the two differ only in where they are put, and in which other volume colours them.
bool has_same_samples(const Input& one, const Input& other);

/// In samples along each axis.
Double3 denoising_sigmas(const Input& input, const VolumeInfo& info);

/// Describes the samples as a blur leaves them.
void describe_blurred(VolumeInfo& info);

/// Returns what `work` does, and puts the input's file, if it has one, in front of any Error that names none.
template <class Work>
auto naming_file_of(const Input& input, Work work) try {
  return work();
} catch (const Cancelled&) {
  throw;
} catch (const DeviceError&) {
  throw;
} catch (Error& error) {
  if (!error.names_file() && !input.file.empty()) error.name_file(input.file);
  throw;
}

}  // namespace inkvis
