// Every tuning number of the extraction chain. Those of the GPU were chosen by inkvis_bench's suite on an H100.
#pragma once

namespace inkvis::surface::tuning {

inline constexpr int kClassifyThreads = 256;
/// 16-byte loads in flight per thread.
inline constexpr int kClassifyLoads = 8;
/// Above this share of mixed bricks, the index is passed over.
inline constexpr double kMaxMixedShare = 0.4;

inline constexpr int kSelectThreads = 384;
/// Sets the register budget: threads that should fit on a multiprocessor, where it can hold that many.
inline constexpr int kSelectResidentThreads = 1152;
/// Words that a thread screens: a power of two up to 32.
inline constexpr int kSelectWords = 16;
/// The same for volumes that are too small to fill the device with such tiles.
inline constexpr int kSmallSelectWords = 4;
inline constexpr unsigned kSmallWordsPerMultiprocessor = 12000;
/// Candidates per warp whose counts wait in shared memory: a multiple of 32.
inline constexpr int kSelectRemembered = 128;
/// Cells per warp that can be staged for coalesced stores.
inline constexpr int kSelectStagedCells = 256;
/// The same two where a multiprocessor has 100 KB of shared memory or less.
inline constexpr int kLeanSelectRemembered = 64;
inline constexpr int kLeanSelectStagedCells = 128;

inline constexpr int kEmitThreads = 128;
inline constexpr int kEmitResidentThreads = 1024;
/// Vertices that a warp can queue; at least 72.
inline constexpr int kEmitQueue = 80;

/// A dense bar keeps one warp busy for 0.05 ms or more, so in a smaller volume the rest of the device would wait for
/// it.
inline constexpr unsigned kBarWordsPerMultiprocessor = 24000;
/// The register budgets of extraction by bars, and the cells or edges that a warp lists at a time.
inline constexpr int kBarSelectResidentThreads = 960;
inline constexpr int kBarEmitResidentThreads = 1280;
inline constexpr unsigned kBarListed = 256;

inline constexpr int kCapThreads = 256;

/// Words that one CPU task selects from, and cells that one emits.
inline constexpr int kCpuTileWords = 4096;
inline constexpr int kCpuEmitCells = 1024;
/// In a volume up to this size, prefetching costs emit more than it saves.
inline constexpr unsigned kCpuCachedBytes = 8 << 20;

}  // namespace inkvis::surface::tuning
