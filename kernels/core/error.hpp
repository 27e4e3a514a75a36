// What host code throws. Messages are for users: they name the cause and the next step.
#pragma once

#include <stdexcept>

namespace inkvis {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Host or device memory ran out, or a result would pass a stated limit. Smaller work can still succeed.
class TooLarge : public Error {
 public:
  using Error::Error;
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
