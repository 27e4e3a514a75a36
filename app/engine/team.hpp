// Several processes that work on one volume, such as the ranks of an MPI job.
#pragma once

#include <cstring>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "mesh/mesh_file.hpp"

namespace inkvis {

/// For one thread at a time. All members of a team make the same calls in the same order, `check` aside. Once one of
/// them has failed, the others' calls throw Cancelled.
class Team {
 public:
  using Message = std::vector<std::byte>;
  static constexpr int kEveryone = -1, kNobody = -2;

  /// Of the ranks on one host.
  struct Neighbours {
    int place = 0, count = 1;
  };
  struct Outcome {
    /// That of the first rank that failed, or 0.
    int status = 0;
    /// Whether this is that rank, which is to say why.
    bool is_own = false;
  };

  virtual ~Team() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual Neighbours on_this_host() const = 0;
  /// Sends to a rank, to everyone or to nobody. Returns, for each rank, what that one sent to this one.
  virtual std::vector<Message> exchange(std::span<const std::byte> message, int to) = 0;
  /// Returns at once. Call it now and then during long work.
  virtual void check() = 0;
  /// One file, which all write.
  virtual std::unique_ptr<MeshFile> create(const std::filesystem::path& path) = 0;
  /// Each rank's last call, which one that has failed makes at once, with a status other than 0.
  virtual Outcome conclude(int status) = 0;

  /// That one speaks for all, and does what cannot be shared.
  bool is_first() const { return rank() == 0; }

  /// As `exchange`, for items that can be copied as bytes, which it joins in the order of the ranks.
  template <class T>
  std::vector<T> send(std::span<const T> items, int to) {
    std::vector<T> all;
    for (Message& message : exchange(std::as_bytes(items), to)) {
      if (message.empty()) continue;
      const size_t count = message.size() / sizeof(T);
      all.resize(all.size() + count);
      std::memcpy(static_cast<void*>(&all[all.size() - count]), message.data(), message.size());
      message = {};
    }
    return all;
  }

  /// Every rank's.
  template <class T>
  std::vector<T> gather(const T& own) {
    return send(std::span(&own, 1), kEveryone);
  }
};

}  // namespace inkvis
