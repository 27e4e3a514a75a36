// The parts of inkvis_bench.
#pragma once

#include "bench/report.hpp"
#include "engine/load.hpp"
#include "inkvis/backend/backend.hpp"

namespace inkvis::bench {

/// A volume in a device's memory, and the level to use on it.
struct Subject {
  std::string name;
  SharedVolume volume;
  double level;
};

/// A file, and its level if one was given.
struct GivenFile {
  std::string path;
  std::optional<double> level;
};

struct Context {
  Report& report;
  std::vector<GivenFile> files;
  /// A shell command that runs the section's script, flying_edges.py or surface_nets.py; or empty.
  std::string peer;
};

Subject gyroid(Device& device, Extent extent, int periods, SampleType type);
inline Extent cube(int side) { return {side, side, side}; }
/// With a `side`, it is resampled to about that many samples cubed, keeping its proportions and type.
Subject from_file(Device& device, const GivenFile& file, int side = 0);

void run_suite(const Context& context);
void run_sizes(const Context& context);
void run_files(const Context& context);
void run_cpu(const Context& context);
void run_frames(const Context& context);
void run_host_copy_frames(const Context& context);
void run_cpu_frames(const Context& context);
void run_rays(const Context& context);
void run_meshes(const Context& context);
void run_finishing(const Context& context);
void run_streaming(const Context& context);
void run_labels(const Context& context);
void run_cpu_labels(const Context& context);
void run_layers(const Context& context);

}  // namespace inkvis::bench
