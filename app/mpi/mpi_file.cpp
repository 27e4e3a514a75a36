#include "mpi/mpi_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <mpi.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <numeric>
#include <optional>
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
  }
  MpiFile(const MpiFile&) = delete;
  MpiFile& operator=(const MpiFile&) = delete;
  ~MpiFile() override {
    if (file_ != MPI_FILE_NULL) MPI_File_close(&file_);
    if (descriptor_ >= 0) close(descriptor_);
  }

  void write(std::string_view bytes) override {
    if (section_end_) team_.check();
    if (section_end_ || team_.is_first()) {
      MPI_Status status;
      int written = 0;
      require(MPI_File_write_at(file_, offset_, bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, &status));
      MPI_Get_count(&status, MPI_BYTE, &written);
      if (written != std::ssize(bytes)) require(MPI_ERR_IO);
      write_behind(offset_ + written);
    }
    offset_ += std::ssize(bytes);
  }

  void begin_section(uint64_t own_bytes) override {
    const std::vector<MPI_Offset> sizes = team_.gather(static_cast<MPI_Offset>(own_bytes));
    section_end_ = std::reduce(sizes.begin(), sizes.end(), offset_);
    sent_ = offset_ = std::reduce(sizes.begin(), sizes.begin() + team_.rank(), offset_);
  }

  void end_section() override { offset_ = std::exchange(section_end_, std::nullopt).value(); }

  void commit() override {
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
    descriptor_ = open(name.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
  }

  /// Keeps the disk busy while the ranks encode. MPI has no call for that, and without it only the end takes longer.
  void write_behind(MPI_Offset end) {
    // Whole stretches only, since a page that is on its way may have to arrive before it can be written to again.
    constexpr MPI_Offset kStretch = 4 << 20;
    end -= end % kStretch;
    if (end <= sent_) return;
    sync_file_range(descriptor_, sent_, end - sent_, SYNC_FILE_RANGE_WRITE);
    sent_ = end;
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
  MPI_File file_ = MPI_FILE_NULL;
  int descriptor_ = -1;
  /// Of what this rank writes next, and of the first of its bytes that the disk has not been asked to take.
  MPI_Offset offset_ = 0, sent_ = 0;
  std::optional<MPI_Offset> section_end_;
};

}  // namespace

std::unique_ptr<MeshFile> create_mpi_file(Team& team, const std::filesystem::path& path) {
  return std::make_unique<MpiFile>(team, path);
}

}  // namespace inkvis
