// A folder of volumes, and ways to wait for a session.
#pragma once

#include <unistd.h>

#include <fstream>

#include "kernels/support.hpp"
#include "session/session.hpp"

namespace inkvis::test {

namespace fs = std::filesystem;

class WithFiles : public OnEachBackend {
 protected:
  void SetUp() override {
    OnEachBackend::SetUp();
    fs::create_directories(folder_);
  }
  void TearDown() override { fs::remove_all(folder_); }

  std::string path_of(const std::string& name) const { return folder_ / name; }

  /// A cube of hundreds, `side` samples wide, in a 64-cubed volume.
  std::string write_step(int number, int side) const {
    const fs::path path = folder_ / ("step_" + std::to_string(number) + ".nrrd");
    std::ofstream out(path, std::ios::binary);
    out << "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 64 64 64\nencoding: raw\n\n";
    for (int i = 0; i < 64 * 64 * 64; ++i) {
      const Int3 p = position_of(i, {64, 64, 64});
      out.put(std::min({p.x, p.y, p.z}) >= 2 && std::max({p.x, p.y, p.z}) < 2 + side ? 100 : 0);
    }
    return path;
  }

  template <class Done>
  static void run_until(Session& session, Done done) {
    for (int i = 0; session.update(false), !done(); ++i) {
      ASSERT_LT(i, 120000);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  static void finish(Session& session) {
    run_until(session, [&] { return !session.activity(); });
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / ("inkvis-session-" + std::to_string(getpid()));
};

}  // namespace inkvis::test
