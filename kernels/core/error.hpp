// What host code throws. Messages are for users, and name the cause. The next step depends on what the user can
// reach, so for TooLarge and DeviceError each front adds its own.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace inkvis {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// Puts the name of the file that it is about in front of the message.
  void name_file(const std::string& name) {
    std::runtime_error::operator=(std::runtime_error(name + ": " + what()));
    names_file_ = true;
  }
  /// For a message that has the name in it already.
  void set_names_file() { names_file_ = true; }
  bool names_file() const { return names_file_; }

 private:
  bool names_file_ = false;
};

/// What there was too little of.
struct Shortage {
  enum class Kind {
    /// A limit of a format or a strategy, for which the message gives the next step itself.
    other,
    /// The system had no more memory to give, or the volume is too large to work on in one piece.
    memory,
    /// The device's memory budget is spent.
    budget,
    /// The surface at this level is too large.
    mesh,
    /// The surfaces of a map's labels are too large.
    labels
  };

  Kind kind = Kind::other;
  /// In bytes, or 0 where they are not known.
  uint64_t needed = 0;
  uint64_t available = 0;
};

/// Host or device memory ran out, or a result would pass a stated limit. Smaller work can still succeed.
class TooLarge : public Error {
 public:
  using Error::Error;
  TooLarge(const std::string& cause, Shortage shortage) : Error(cause), shortage_(shortage) {}

  const Shortage& shortage() const { return shortage_; }
  void set_kind(Shortage::Kind kind) { shortage_.kind = kind; }

 private:
  Shortage shortage_;
};

/// A CUDA call failed; the device may be unusable for the rest of the process.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The user stopped the work.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace inkvis
