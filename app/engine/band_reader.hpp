// Divides a volume's layers among a team, so that no two ranks read the same ones.
#pragma once

#include "engine/team.hpp"
#include "volume/array_source.hpp"

namespace inkvis {

/// The cells between two heights. It is empty for a rank that is not needed.
struct Band {
  int low = 0, high = 0;
};

/// Neighbouring bands overlap by a few layers. The upper rank reads those, and sends them to the lower one.
class BandReader {
 public:
  /// Gives this rank its part of `whole`, with `halo` more layers at each end. The first ranks get parts, and their
  /// ends lie where chunks do. The whole team must call it. The reader must outlive it.
  BandReader(Team& team, RegionReader& reader, Band whole, int halo);

  Band band() const { return band_; }
  /// As RegionReader::read, within the band and its halo. The first read must start where those do, and is a call of
  /// the team's, which a rank that has a band must make before any other.
  void read(int first, int count, std::byte* out);

 private:
  /// Sends the first layers on once they are read for this rank's own use. Read by themselves, they would leave the
  /// rest of their chunks in a cache.
  void begin(int first, int count, std::byte* out);

  Team& team_;
  RegionReader& reader_;
  size_t layer_bytes_;
  Band band_;
  /// The layers that end at `head_end_`, and those from `tail_first_` on.
  Team::Message head_, tail_;
  int head_end_ = 0, tail_first_ = kMaxAxis;
};

}  // namespace inkvis
