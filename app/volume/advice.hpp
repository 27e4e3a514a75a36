// How a reader points to load options. It gives the cause as text and the next step as data, and each front words that
// with its own flags, controls or keywords.
#pragma once

#include <memory>
#include <vector>

#include "volume/load_options.hpp"

namespace inkvis {

/// One thing to do with load options. Its words name no option, since each front has its own names for them.
struct Advice {
  enum class Kind {
    /// Give the options values: within `range` or among `choices`, where there are those.
    give,
    /// Give them values above 0.
    give_positive,
    /// Their values do not agree with the file.
    check,
    turn_on,
    /// `choices` may hold the value that was given.
    leave_out,
    /// For a note: the option is there if it is wanted, and `after` says what it does, such as "picks another".
    offer,
    /// For a note: the options were given in vain, and the note says why.
    ignored
  };

  struct Choice {
    std::string value;
    std::string description;

    bool operator==(const Choice&) const = default;
  };

  /// Both ends are included.
  struct Range {
    int first = 0, last = 0;

    bool operator==(const Range&) const = default;
  };

  Kind kind = Kind::give;
  std::vector<LoadOption> options;
  std::optional<Range> range;
  std::vector<Choice> choices;
  /// Values of the last option that would agree with the file.
  std::vector<std::string> fitting;
  /// Words around the step, such as "correct it, or" and "in another unit". Either may hold users' text.
  std::string before, after;

  static Advice give(LoadOption option, std::string after = {});
  static Advice offer(LoadOption option, std::string effect);

  bool operator==(const Advice&) const = default;
};

/// An assumption that users must be told of.
struct Note {
  Note(std::string sentence) : text(std::move(sentence)) {}
  Note(std::string sentence, const Advice& step);

  /// A short sentence with its full stop, which is complete without the advice.
  std::string text;
  /// Null if no load option changes it.
  std::shared_ptr<const Advice> advice;
};

/// Bad input that other load options may mend. `what()` gives the cause alone.
class NeedsOptions : public Error {
 public:
  NeedsOptions(const std::string& cause, std::initializer_list<Advice> advice);

  /// Any one of these may help.
  const std::vector<Advice>& advice() const { return *advice_; }

 private:
  /// Shared, so that copying the error cannot throw.
  std::shared_ptr<const std::vector<Advice>> advice_;
};

/// A raw file whose size or type is unknown or does not fit: the window answers it with a form.
class NeedsRawLayout : public NeedsOptions {
 public:
  using NeedsOptions::NeedsOptions;
};

/// A grid that is not regular: the window answers it by asking how finely to sample it.
class NeedsResampling : public NeedsOptions {
 public:
  using NeedsOptions::NeedsOptions;
};

}  // namespace inkvis
