#include "mpi/mpi_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <mpi.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <numeric>
#include <optional>
#include <thread>
#include <utility>

#include "base/output_file.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis {
namespace {

/// The name that the file has until it is whole, on the rank that made it.
char unfinished[PATH_MAX];

/// A launcher sends this to the other ranks when one has been killed, and a batch system when time is up.
extern "C" void remove_unfinished(int signal) {
  unlink(unfinished);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// The first rank makes the file under another name, and renames it once all have written and closed it. Each rank
/// opens it by itself, so that one which fails need not wait for the others to close it.
class MpiFile final : public MeshFile {
 public:
  MpiFile(Team& team, const std::filesystem::path& path) : team_(team), path_(path) {
    std::string name;
    if (team.is_first()) {
      name = owned_.emplace(path, OutputFile::Naming::named).temporary_name();
      name.copy(unfinished, sizeof unfinished - 1);
      std::signal(SIGTERM, remove_unfinished);
    }
    const std::vector<char> told = team.send<char>(name, Team::kEveryone);
    open_as(std::string(told.begin(), told.end()));
    if (owned_)
      behind_ = std::jthread([&file = *owned_](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(10))) file.write_behind();
      });
  }
  MpiFile(const MpiFile&) = delete;
  MpiFile& operator=(const MpiFile&) = delete;
  ~MpiFile() override {
    if (file_ != MPI_FILE_NULL) MPI_File_close(&file_);
  }

  void write(std::string_view bytes) override {
    if (section_end_) team_.check();
    if (section_end_ || team_.is_first()) {
      MPI_Status status;
      int written = 0;
      require(MPI_File_write_at(file_, offset_, bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, &status));
      MPI_Get_count(&status, MPI_BYTE, &written);
      if (written != std::ssize(bytes)) require(MPI_ERR_IO);
    }
    offset_ += std::ssize(bytes);
  }

  void begin_section(uint64_t own_bytes) override {
    const std::vector<MPI_Offset> sizes = team_.gather(static_cast<MPI_Offset>(own_bytes));
    section_end_ = std::reduce(sizes.begin(), sizes.end(), offset_);
    offset_ = std::reduce(sizes.begin(), sizes.begin() + team_.rank(), offset_);
  }

  void end_section() override { offset_ = std::exchange(section_end_, std::nullopt).value(); }

  void commit() override {
    behind_ = {};
    require(MPI_File_sync(file_));
    require(MPI_File_close(&file_));
    team_.exchange({}, Team::kNobody);
    if (owned_) owned_->commit();
  }

 private:
  void open_as(const std::filesystem::path& name) {
    // MPI takes what comes before a colon for the kind of file system, and a folder's name may have one.
    const bool has_colon = name.native().find(':') != std::string::npos;
    const int folder = has_colon ? open(name.parent_path().c_str(), O_PATH | O_CLOEXEC) : -1;
    const std::string plain =
        has_colon ? fmt::format("/proc/self/fd/{}/{}", folder, name.filename().string()) : name.string();
    const int code = MPI_File_open(MPI_COMM_SELF, plain.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &file_);
    if (has_colon) close(folder);
    require(code);
  }

  void require(int code) const {
    if (code == MPI_SUCCESS) return;
    char reason[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(code, reason, &length);
    throw Error(
        fmt::format("{}: rank {} cannot write it ({}); choose a folder that has space, and that all ranks share",
                    path_.string(), team_.rank(), std::string_view(reason, length)));
  }

  Team& team_;
  std::filesystem::path path_;
  std::optional<OutputFile> owned_;
  /// Keeps the disk busy while the ranks encode.
  std::jthread behind_;
  MPI_File file_ = MPI_FILE_NULL;
  MPI_Offset offset_ = 0;
  std::optional<MPI_Offset> section_end_;
};

}  // namespace

std::unique_ptr<MeshFile> create_mpi_file(Team& team, const std::filesystem::path& path) {
  return std::make_unique<MpiFile>(team, path);
}

}  // namespace inkvis
