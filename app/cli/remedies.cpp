#include "cli/remedies.hpp"

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/error.hpp"
#include "session/wording.hpp"

namespace inkvis {
namespace {

std::string remedy_for(const Shortage& shortage, bool has_limit) {
  using Kind = Shortage::Kind;
  if (shortage.kind == Kind::other) return "";
  std::string remedy = "; ";
  if (has_limit) {
    const bool knows_how_far = shortage.kind == Kind::budget && shortage.needed > shortage.available;
    remedy += "raise --memory-limit" +
              (knows_how_far ? " by " + describe_bytes(shortage.needed - shortage.available) : "") + ", or ";
  }
  if (shortage.kind == Kind::labels) return remedy + "try fewer --labels, --crop or --bin";
  return remedy + (shortage.kind == Kind::mesh ? "try another level, --crop or --bin" : "try --crop or --bin");
}

const char* positive_values(LoadOption option) {
  if (option == LoadOption::bin) return " 1 or more";
  return option == LoadOption::spacing ? " numbers above 0" : " above 0";
}

std::string in_flags(const Advice& advice) { return advice_in(as_flag, advice); }

}  // namespace

std::string advice_in(Spelling spell, const Advice& advice) {
  using Kind = Advice::Kind;
  std::string flags = named_options(advice, [&](const Setting& setting) {
    const bool shows_form = advice.kind == Kind::give && setting.name == "dims";
    return spell(setting.name) + (shows_form ? " " + std::string(setting.placeholder) : "");
  });
  switch (advice.kind) {
    case Kind::give: {
      const std::string values = allowed_values(advice);
      return "give " + flags + (values.empty() ? "" : " " + values);
    }
    case Kind::give_positive: return "give " + flags + positive_values(advice.options.back());
    case Kind::check: return "check " + flags;
    case Kind::turn_on: return "add " + flags;
    case Kind::leave_out: return "leave out " + flags + (advice.choices.empty() ? "" : " " + advice.choices[0].value);
    case Kind::ignored: return flags + (advice.options.size() > 1 ? " do not apply" : " does not apply");
    case Kind::offer: break;
  }
  return flags;
}

std::string with_flags_to_try(const std::exception& error, bool has_memory_limit) {
  std::string cause = with_advice(error, in_flags);
  if (const auto* large = dynamic_cast<const TooLarge*>(&error))
    return cause + remedy_for(large->shortage(), has_memory_limit);
  if (dynamic_cast<const DeviceError*>(&error) != nullptr) return cause + "; start again, or use --backend cpu";
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    return "out of host memory; try --crop, --bin or --memory-limit";
  return cause;
}

std::vector<std::string> with_flags_to_try(const std::vector<Note>& notes) {
  std::vector<std::string> sentences;
  sentences.reserve(notes.size());
  for (const Note& one : notes) sentences.push_back(with_advice(one, in_flags));
  return sentences;
}

}  // namespace inkvis
