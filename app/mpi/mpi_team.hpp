// The ranks of MPI_COMM_WORLD as a team.
#pragma once

#include <cstdint>
#include <optional>

#include "engine/team.hpp"

namespace inkvis {

class MpiTeam final : public Team {
 public:
  /// MPI has been started.
  MpiTeam();

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  Neighbours on_this_host() const override { return neighbours_; }
  std::vector<Message> exchange(std::span<const std::byte> message, int to) override;
  void check() override;
  std::unique_ptr<MeshFile> create(const std::filesystem::path& path) override;
  Outcome conclude(int status) override;

 private:
  /// Every exchange starts with these, so that a rank which has failed can answer whichever the others have come to.
  struct Envelope {
    int64_t status = 0, to = kNobody;
    uint64_t bytes = 0;
  };

  /// Throws Cancelled if another rank has failed.
  std::vector<Envelope> meet(Envelope own);

  int rank_ = 0, size_ = 1;
  Neighbours neighbours_;
  /// Set once it is known that a rank has failed.
  std::optional<Outcome> failure_;
};

}  // namespace inkvis
