// Every tuning number of the extraction chain. tests/bench/extraction.cpp measures them.
#pragma once

namespace inkvis::surface::tuning {

#ifndef T_CV
#define T_CV 8
#endif
#ifndef T_ST
#define T_ST 256
#endif
#ifndef T_SW
#define T_SW 16
#endif
#ifndef T_SB
#define T_SB 5
#endif
#ifndef T_ET
#define T_ET 256
#endif
#ifndef T_EB
#define T_EB 4
#endif
inline constexpr int kClassifyThreads = 256;
/// 16-byte loads in flight per thread.
inline constexpr int kClassifyLoads = T_CV;
/// Above this share of mixed bricks, the index is passed over.
inline constexpr double kMaxMixedShare = 0.6;

inline constexpr int kSelectStagedCells = 256;
inline constexpr int kSelectThreads = T_ST;
/// Candidates per warp whose counts wait in shared memory: whole warps' worth.
#ifndef T_SR
#define T_SR 128
#endif
inline constexpr int kSelectRemembered = T_SR;
/// Words that a thread screens: a power of two up to 32.
inline constexpr int kSelectWords = T_SW;
inline constexpr int kSelectResidentThreads = T_SB * 256;

#ifndef T_EQ
#define T_EQ 80
#endif
#ifndef T_ER
#define T_ER 4
#endif
/// Vertices that a warp can queue; at least 64.
inline constexpr int kEmitQueue = T_EQ;
inline constexpr int kEmitThreads = T_ET;
/// Sets the register budget: threads that should fit on a multiprocessor, where it can hold that many.
inline constexpr int kEmitResidentThreads = T_EB * 256;

inline constexpr int kCapThreads = 256;

/// Words that one CPU task selects from, and cells that one emits.
inline constexpr int kCpuTileWords = 4096;
inline constexpr int kCpuEmitCells = 4096;

}  // namespace inkvis::surface::tuning
