#include "mesh/encoder.hpp"

#include <tbb/parallel_pipeline.h>

#include <memory>

namespace inkvis {

void Encoder::write_runs(ItemKind kind, uint64_t first, uint64_t count, size_t max_bytes_each,
                         const EncodeRun& encode) {
  const auto write = [&](std::string_view bytes) { file.write(bytes); };
  if (mesh_.share() == nullptr) return in_chunks(first, count, max_bytes_each, encode, write);
  for (const MeshShare::Run& run : mesh_.share()->runs) {
    // The processes after this one need to know its length before it is written, so text is encoded twice.
    const uint64_t own = run.size.*kind, tried = is_text ? own : std::min<uint64_t>(own, 1);
    uint64_t bytes = 0;
    in_chunks(run.first.*kind, tried, max_bytes_each, encode, [&](std::string_view part) { bytes += part.size(); });
    file.begin_section(is_text ? bytes : bytes * own);
    in_chunks(run.first.*kind, own, max_bytes_each, encode, write);
    file.end_section();
  }
}

void Encoder::in_chunks(uint64_t first, uint64_t count, size_t max_bytes_each, const EncodeRun& encode,
                        const std::function<void(std::string_view)>& take) {
  constexpr size_t kInFlight = 8;
  constexpr size_t kChunkBytes = 1 << 20;
  const uint64_t per_chunk = kChunkBytes / max_bytes_each;
  if (count <= per_chunk) {
    progress_.report(0);
    const auto block = std::make_unique_for_overwrite<char[]>(count * max_bytes_each);
    return take(std::string_view(block.get(), encode(first, first + count, block.get())));
  }
  std::vector<char> blocks(kInFlight * kChunkBytes);
  uint64_t next = 0;
  const auto number = [&](tbb::flow_control& flow) {
    if (next * per_chunk >= count) flow.stop();
    progress_.report(static_cast<double>(next * per_chunk) / static_cast<double>(count + per_chunk));
    if (mesh_.spool() != nullptr && next % (MeshSpool::kResidentBytes / kChunkBytes / 2) == 0) mesh_.spool()->let_go();
    return next++;
  };
  const auto fill = [&](uint64_t chunk) {
    char* block = &blocks[chunk % kInFlight * kChunkBytes];
    return std::string_view(block,
                            encode(first + chunk * per_chunk, first + std::min(count, (chunk + 1) * per_chunk), block));
  };
  tbb::parallel_pipeline(kInFlight,
                         tbb::make_filter<void, uint64_t>(tbb::filter_mode::serial_in_order, number) &
                             tbb::make_filter<uint64_t, std::string_view>(tbb::filter_mode::parallel, fill) &
                             tbb::make_filter<std::string_view, void>(tbb::filter_mode::serial_in_order, take));
}

}  // namespace inkvis
