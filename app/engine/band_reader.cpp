#include "engine/band_reader.hpp"

#include <algorithm>

namespace inkvis {

BandReader::BandReader(Team& team, RegionReader& reader, Band whole, int halo) : team_(team), reader_(reader) {
  const VolumeInfo info = reader.info();
  layer_bytes_ = sample_count({info.extent.x, info.extent.y, 1}) * size_of(info.type);
  const int overlap = 2 * halo + 1, end = std::min(whole.high + halo + 1, info.extent.z);
  // Where each rank starts to read. Each takes an even share of what is left.
  std::vector<int> starts{std::max(whole.low - halo, 0)};
  for (int left = team.size(); left > 1; --left) {
    const int start = reader.next_seam(starts.back() + std::max((end - starts.back()) / left, overlap));
    if (start + overlap > end || start + halo >= whole.high) break;
    starts.push_back(start);
  }
  const int rank = team.rank(), last = static_cast<int>(starts.size()) - 1;
  if (rank <= last)
    band_ = {rank == 0 ? whole.low : starts[rank] + halo, rank == last ? whole.high : starts[rank + 1] + halo};
  if (rank < last) tail_first_ = starts[rank + 1];
  if (last == 0) return;
  if (rank > last) {
    team.exchange({}, Team::kNobody);
    return;
  }
  head_end_ = starts[rank] + overlap;
}

void BandReader::begin(int first, int count, std::byte* out) {
  const int overlap = head_end_ - first, given = std::min(count, overlap);
  reader_.read(first, count, out);
  head_.assign(out, out + given * layer_bytes_);
  head_.resize(overlap * layer_bytes_);
  if (given < overlap) reader_.read(first + given, overlap - given, &head_[given * layer_bytes_]);
  std::vector<Team::Message> received = team_.exchange(head_, team_.is_first() ? Team::kNobody : team_.rank() - 1);
  if (tail_first_ != kMaxAxis) tail_ = std::move(received[team_.rank() + 1]);
}

void BandReader::read(int first, int count, std::byte* out) {
  if (head_end_ > 0 && head_.empty()) {
    const int begun = std::min(count, tail_first_ - first);
    begin(first, begun, out);
    first += begun, count -= begun, out += begun * layer_bytes_;
  }
  const int end = first + count, own = std::clamp(head_end_, first, end), own_end = std::clamp(tail_first_, own, end);
  if (first < own)
    std::copy_n(&head_[head_.size() - (head_end_ - first) * layer_bytes_], (own - first) * layer_bytes_, out);
  if (own < own_end) reader_.read(own, own_end - own, out + (own - first) * layer_bytes_);
  if (own_end < end) {
    std::copy_n(&tail_[(own_end - tail_first_) * layer_bytes_], (end - own_end) * layer_bytes_,
                out + (own_end - first) * layer_bytes_);
  }
}

}  // namespace inkvis
