#pragma once

#include "inkvis/core/error.hpp"

namespace inkvis {

/// The user asked for something that cannot be understood or must not be done; on the command line, wrong usage.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace inkvis
