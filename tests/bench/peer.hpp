// Has another program time the same work.
#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <memory>
#include <sstream>

#include "inkvis/core/error.hpp"
#include "inkvis/core/volume_view.hpp"

namespace inkvis::bench {

/// Runs the shell command with the volume's size and type and then `arguments`, and with its samples, which are on the
/// host, as standard input. Returns the line that it prints.
inline std::istringstream ask_peer(const std::string& command, const VolumeView& volume, const std::string& arguments) {
  const std::unique_ptr<FILE, int (*)(FILE*)> samples(std::tmpfile(), std::fclose);
  if (!samples || std::fwrite(volume.samples, volume.bytes(), 1, samples.get()) != 1 || std::fflush(samples.get()) != 0)
    throw Error("cannot write the samples to a temporary file");
  const std::string line = fmt::format("{} {} {} {} {} {} < /dev/fd/{}", command, volume.extent.x, volume.extent.y,
                                       volume.extent.z, name_of(volume.type), arguments, fileno(samples.get()));
  // NOLINTNEXTLINE(bugprone-command-processor): the user gave a shell command.
  const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(line.c_str(), "r"), pclose);
  char answer[200] = {};
  if (!output || std::fgets(answer, sizeof answer, output.get()) == nullptr) throw Error("no answer from " + command);
  return std::istringstream(answer);
}

}  // namespace inkvis::bench
