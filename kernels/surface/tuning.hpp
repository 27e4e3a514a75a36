// Every tuning number of the extraction chain. tests/bench/extraction.cpp measures them.
#pragma once

namespace inkvis::surface::tuning {

#ifndef T_CV
#define T_CV 4
#endif
#ifndef T_ST
#define T_ST 256
#endif
#ifndef T_SW
#define T_SW 16
#endif
#ifndef T_SB
#define T_SB 6
#endif
#ifndef T_ET
#define T_ET 256
#endif
#ifndef T_EB
#define T_EB 5
#endif
inline constexpr int kClassifyThreads = 256;
/// 16-byte loads in flight per thread.
inline constexpr int kClassifyLoads = T_CV;
/// Above this share of mixed bricks, the index is passed over.
inline constexpr double kMaxMixedShare = 0.6;

inline constexpr int kSelectThreads = T_ST;
/// Words that a thread screens; at most 31.
inline constexpr int kSelectWords = T_SW;
inline constexpr int kSelectResidentThreads = T_SB * 256;

inline constexpr int kEmitThreads = T_ET;
/// Sets the register budget: threads that should fit on a multiprocessor, where it can hold that many.
inline constexpr int kEmitResidentThreads = T_EB * 256;

inline constexpr int kCapThreads = 256;

/// Words that one CPU task selects from, and cells that one emits.
inline constexpr int kCpuTileWords = 4096;
inline constexpr int kCpuEmitCells = 4096;

}  // namespace inkvis::surface::tuning
