#include "mpi/mpi_team.hpp"

#include <mpi.h>

#include <algorithm>
#include <thread>

#include "inkvis/core/error.hpp"
#include "mpi/mpi_file.hpp"

namespace inkvis {
namespace {

constexpr int kMessageTag = 1, kStopTag = 2;
/// MPI counts in 32 bits.
constexpr size_t kMostPerSend = size_t{1} << 30;

/// MPI's own waiting would keep a core busy, which the ranks that still work can use.
void wait_for(std::span<MPI_Request> requests) {
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0;
       MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE), done == 0;) {
    if (std::chrono::steady_clock::now() - start > std::chrono::milliseconds(2))
      std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

/// Calls `start(offset, count, request)` for each piece of a message.
template <class Start>
void in_pieces(size_t bytes, std::vector<MPI_Request>& requests, Start start) {
  for (size_t done = 0; done < bytes; done += kMostPerSend)
    start(done, static_cast<int>(std::min(kMostPerSend, bytes - done)), &requests.emplace_back());
}

}  // namespace

MpiTeam::MpiTeam() {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &neighbours_.place);
  MPI_Comm_size(host, &neighbours_.count);
  MPI_Comm_free(&host);
}

std::vector<MpiTeam::Envelope> MpiTeam::meet(Envelope own) {
  std::vector<Envelope> all(size_);
  if (!failure_) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, MPI_COMM_WORLD, &request);
    wait_for({&request, 1});
    const auto failed = std::ranges::find_if(all, [](const Envelope& one) { return one.status != 0; });
    if (failed == all.end()) return all;
    failure_ = {static_cast<int>(failed->status), failed - all.begin() == rank_};
  }
  throw Cancelled();
}

std::vector<Team::Message> MpiTeam::exchange(std::span<const std::byte> message, int to) {
  const std::vector<Envelope> all = meet({0, to, message.size()});
  std::vector<Message> received(size_);
  if (std::ranges::count(all, 0, &Envelope::bytes) == size_) return received;
  for (int rank = 0; rank < size_; ++rank) {
    if (all[rank].to == rank_ || all[rank].to == kEveryone) received[rank].resize(all[rank].bytes);
  }
  // Finding room for them may have failed.
  meet({});
  std::vector<MPI_Request> requests;
  for (int rank = 0; rank < size_; ++rank) {
    in_pieces(received[rank].size(), requests, [&](size_t offset, int count, MPI_Request* request) {
      MPI_Irecv(&received[rank][offset], count, MPI_BYTE, rank, kMessageTag, MPI_COMM_WORLD, request);
    });
    in_pieces(to == rank || to == kEveryone ? message.size() : 0, requests,
              [&](size_t offset, int count, MPI_Request* request) {
                MPI_Isend(&message[offset], count, MPI_BYTE, rank, kMessageTag, MPI_COMM_WORLD, request);
              });
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  return received;
}

void MpiTeam::check() {
  int is_told = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, kStopTag, MPI_COMM_WORLD, &is_told, MPI_STATUS_IGNORE);
  if (is_told != 0) meet({});
}

std::unique_ptr<MeshFile> MpiTeam::create(const std::filesystem::path& path) { return create_mpi_file(*this, path); }

Team::Outcome MpiTeam::conclude(int status) {
  for (int rank = 0; rank < size_ && status != 0 && !failure_; ++rank) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, rank, kStopTag, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
  }
  try {
    meet({status});
    return {};
  } catch (const Cancelled&) {
    return failure_.value();
  }
}

}  // namespace inkvis
